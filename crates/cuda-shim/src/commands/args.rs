//! The command line.

use std::ffi::OsString;
use std::str::FromStr;

use camino::Utf8PathBuf;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use cuda_shim_detect::{Choice, Platform, Version};
use cuda_shim_render::activation::{Activator, Format, Operation, is_identifier};
use cuda_shim_render::arch;
use cuda_shim_render::{Choices, LibraryPath};
use strum::VariantNames;

/// Makes CUDA findable, so that unmodified projects build against one coherent release.
#[derive(Parser)]
#[command(name = "cuda-shim", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Show every component, and the places that were searched
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write CMake packages, .pc files, a toolkit root and activation hooks into a prefix
    Install(InstallArgs),
    /// Remove all that `install` wrote and `fix` fetched
    Uninstall(PrefixArg),
    /// Show every install found, which is chosen, and why the others lost
    List(ListArgs),
    /// Print the variables that make CUDA found, for a shell to evaluate
    Env(EnvArgs),
    /// Run a command with CUDA set up, without writing to the prefix
    Run(RunArgs),
    /// Name what would break a CUDA build or its program, and the fix
    Doctor(DoctorArgs),
    /// Fetch what is missing into cuda-shim's own folders, then run `install`
    Fix(FixArgs),
    /// Print the GPU architectures to build for, as CMake, nvcc or PyTorch spells them
    Arch(ArchArgs),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the assignments that enter or leave an activation; hooks and the output of `env` run this
    #[command(hide = true)]
    Hook(HookArgs),

    /// Refresh this prefix, and tell by the exit status whether it is fit for use; the Python hook runs this
    #[command(hide = true)]
    PythonHook { prefix: Utf8PathBuf },
    /// Print the folder of the prefix's compatibility driver, if it works on this machine; the Python hook runs this
    #[command(hide = true)]
    CompatDriver { prefix: Utf8PathBuf },
    /// Set a prefix up for a Python that is about to need CUDA; cuda-shim-auto runs this
    #[command(hide = true)]
    Auto(AutoArgs),
    /// Load the driver and print its answer; other commands run this as a child
    #[command(hide = true)]
    AskDriver(AskDriverArgs),
}

#[derive(Args, Default)]
pub struct PrefixArg {
    /// Any folder [default: the active environment, else the project's, else your Python's]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = non_empty_path())]
    pub prefix: Option<Utf8PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    /// The toolkit: its folder, or a version such as 12, 12.4 or ">=12.4,<13"
    #[arg(long, value_name = "PATH|VERSION", value_hint = ValueHint::DirPath)]
    pub cuda: Option<Choice>,
    /// cuDNN: its folder, or a version
    #[arg(long, value_name = "PATH|VERSION", value_hint = ValueHint::DirPath)]
    pub cudnn: Option<Choice>,
    /// NCCL: its folder, or a version
    #[arg(long, value_name = "PATH|VERSION", value_hint = ValueHint::DirPath)]
    pub nccl: Option<Choice>,
    /// Fail unless these components are there, such as nvcc,cublas,cudnn; also all and compat
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub require: Vec<String>,
    /// Choose the libraries for another platform, such as aarch64-unknown-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<Platform>,
}

#[derive(Args, Clone, Default)]
pub struct Presentation {
    /// Export CUDAARCHS, TORCH_CUDA_ARCH_LIST and CUDA_COMPUTE_CAP: native, all, all-major, or a list such as 80,90a
    #[arg(long, value_name = "SPEC")]
    pub arch: Option<arch::ArchSpec>,
    /// What goes on LD_LIBRARY_PATH [default: auto]
    #[arg(long, value_name = "WHEN", value_parser = one_of::<LibraryPath>())]
    pub library_path: Option<LibraryPath>,
    /// Never export CMAKE_TOOLCHAIN_FILE
    #[arg(long)]
    pub no_toolchain_file: bool,
    /// Put nothing into site-packages, so that Python gets CUDA's variables only from an activated shell
    #[arg(long)]
    pub no_python_hook: bool,
}

#[derive(Args, Default)]
pub struct InstallArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    #[command(flatten)]
    pub presentation: Presentation,
    /// Forget the recorded choices; without it, flags add to them
    #[arg(long)]
    pub reset: bool,
    /// List what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Move aside files that a package owns or that were edited; `uninstall` puts them back
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct ListArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct EnvArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    /// The language to print
    #[arg(long, default_value = "sh", value_parser = one_of::<Format>())]
    pub format: Format,
    /// Print what puts the variables back as they were
    #[arg(long)]
    pub undo: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    /// Check only what running programs needs, and nothing that only builds do
    #[arg(long)]
    pub runtime_only: bool,
    /// Also build and run small programs with nvcc, CMake and pkg-config, and a kernel where there is a GPU
    #[arg(long)]
    pub build: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Also examine a log (- for standard input), a program or shared library, or a build folder
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<Utf8PathBuf>,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(Args, Default)]
pub struct FixArgs {
    /// Leave out all that only builds need
    #[arg(long)]
    pub runtime_only: bool,
    /// Do not ask before fetching
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub install: InstallArgs,
}

#[derive(Args)]
pub struct ArchArgs {
    #[command(flatten)]
    pub prefix: PrefixArg,
    /// native, all, all-major, or a list such as 80,90a or "8.0;9.0+PTX" or sm_120
    #[arg(default_value = "native")]
    pub spec: arch::ArchSpec,
    /// Whose spelling to print
    #[arg(long, value_enum, default_value = "cmake")]
    pub format: ArchFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ArchFormat {
    /// For CUDAARCHS and CMAKE_CUDA_ARCHITECTURES
    Cmake,
    /// nvcc's -gencode flags
    Gencode,
    /// For TORCH_CUDA_ARCH_LIST
    Torch,
}

/// Saved scripts and running shells pass these arguments, so every later release must accept them.
#[derive(Args)]
pub struct HookArgs {
    pub shell: Format,
    #[command(subcommand)]
    pub action: HookAction,
}

#[derive(Subcommand)]
pub enum HookAction {
    /// Activate a prefix, after a refresh if it needs one
    Enter { activator: Activator, prefix: Utf8PathBuf },
    /// Put operations into effect
    Push {
        #[arg(value_parser = activation_key)]
        key: String,
        operations: Vec<Operation>,
        /// Guard against any nvcc that is not of this release
        #[arg(long, value_name = "RELEASE")]
        without_nvcc: Option<Version>,
    },
    /// End an activation
    Leave {
        #[arg(value_parser = activation_key)]
        key: String,
    },
}

fn activation_key(text: &str) -> Result<String, &'static str> {
    if is_identifier(text) { Ok(text.to_owned()) } else { Err("a key has only letters, digits and _") }
}

#[derive(Args)]
pub struct AutoArgs {
    pub prefix: Utf8PathBuf,
    /// The top-level module that is being imported, unless that is a build backend
    #[arg(long)]
    pub import: Option<String>,
    /// The prefix is a build's temporary environment
    #[arg(long)]
    pub temporary: bool,
}

#[derive(Args)]
pub struct AskDriverArgs {
    #[arg(long)]
    pub nvml: Option<Utf8PathBuf>,
    #[arg(long)]
    pub cuda: Option<Utf8PathBuf>,
    #[arg(long)]
    pub initialize: bool,
}

fn non_empty_path() -> impl TypedValueParser<Value = Utf8PathBuf> {
    NonEmptyStringValueParser::new().map(Utf8PathBuf::from)
}

/// Offers the values in help and completions, for a type that knows nothing of clap.
fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = strum::ParseError> + VariantNames + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

impl Selection {
    pub fn choices(&self) -> Choices {
        Choices {
            cuda: self.cuda.clone(),
            cudnn: self.cudnn.clone(),
            nccl: self.nccl.clone(),
            require: self.require.iter().map(|name| name.trim().to_owned()).collect(),
            target: self.target,
            ..Choices::default()
        }
    }
}

impl InstallArgs {
    pub fn choices(&self) -> Choices {
        let Presentation { arch, library_path, no_toolchain_file, no_python_hook } = self.presentation.clone();
        Choices { arch, library_path, no_toolchain_file, no_python_hook, ..self.selection.choices() }
    }
}
