//! What a complaint is about: the run of known words beside its phrase.
//!
//! One unknown noun makes it another thing. "The cuDNN library" is cuDNN, and "a cuDNN algorithm" is not.

use cuda_shim_detect::catalog::Lookup;
use cuda_shim_detect::formats::soname;

use super::symptom::{Wanted, WantedKind};

/// Words that change nothing in a subject.
const FILLERS: &str = "a an the any your valid usable working suitable compatible required necessary requested local \
    installed system default and or either both neither nor of to is are was were has have also some one main cmake \
    install runtime library libraries lib libs dynamic shared static file files package dependency support \
    environment env variable variables var version versions correct proper real packages capable enabled later newer higher above greater at least";
/// Words that make "CUDA" the toolkit.
const TOOLKIT: &str = "toolkit toolkits toolchain sdk compiler binary executable command program tool tools installation \
    installations header headers include includes inc development dev path paths home root dir dirs directory folder \
    location prefix bin";
const CUDA: &str = "cuda cudatoolkit cudahome cudadir cudaroot cudacxx nvidia gpu gpus";
const DEVICES: &str = "gpu gpus device devices driver drivers smi card";
const ARCHITECTURES: &str = "architecture architectures arch archs capability capabilities compute cap";
/// Words that may follow a subject without being its noun.
const ENDINGS: &str = "in on at for from with under via by because but so as if when while which that using please \
    found detected available automatically anywhere due not make try it you";
/// Before a subject, these make it a detail of something else, or a name in the project's code.
const GOVERNORS: &str =
    "for with without on from in by using name module attribute identifier option key feature extra";
/// Before "for", these start a configure step's question.
const PROBES: &str = "checking looking searching check test";
/// How the names of components start that are no ordinary words, as "driver" and "profiler" are.
const COMPONENTS: [&str; 6] = ["cu", "nv", "nccl", "npp", "tensorrt", "thrust"];

#[derive(Clone, Default)]
pub struct Subject {
    /// The file or the component that it names. Without one, it is CUDA as a whole.
    pub part: Option<Wanted>,
    pub version: Option<String>,
    pub is_toolkit: bool,
    pub is_runtime: bool,
    pub is_libraries: bool,
    pub is_device: bool,
    pub is_architecture: bool,
    names_cuda: bool,
}

impl Subject {
    /// The subject that `text` starts with.
    pub fn after(text: &str, lookup: &Lookup) -> Option<Self> {
        let mut subject = Self::default();
        for token in text.split_whitespace() {
            // A file's name is whole by itself, and what follows "and" may be another clause.
            let is_file = subject.part.as_ref().is_some_and(|part| part.name.contains('.'));
            if is_file || (subject.names_cuda && is_among("and or", token) && subject.version.is_none()) {
                break;
            }
            if !subject.take(bare(token), lookup) {
                // "Failed to run nvcc --version" and "could not find nvcc (is it installed?)"
                let is_noun = token.starts_with(char::is_alphanumeric) && !is_among(ENDINGS, bare(token));
                return subject.if_named().filter(|_| !is_noun);
            }
            // A colon may lead to the name, as in "missing library: cudnn".
            if ends_clause(token) && (subject.names_cuda || !token.ends_with(':')) {
                break;
            }
        }
        subject.if_named()
    }

    /// The subject that `text` ends with.
    pub fn before(text: &str, lookup: &Lookup) -> Option<Self> {
        let mut subject = Self::default();
        let mut tokens = text.split_whitespace().rev();
        while let Some(token) = tokens.next() {
            if ends_clause(token) && !is_qualifier(token) && (subject.names_cuda || !token.ends_with(':')) {
                break;
            }
            if !subject.take(bare(token), lookup) {
                let is_probe = token == "for" && tokens.next().is_some_and(|verb| is_among(PROBES, bare(verb)));
                if is_among(GOVERNORS, bare(token)) && !is_probe {
                    return None;
                }
                break;
            }
        }
        subject.if_named()
    }

    /// The version that `text` starts with, as after "must be at least".
    pub fn leading_version(text: &str) -> Option<String> {
        version(bare(text.split_whitespace().next()?))
    }

    fn if_named(self) -> Option<Self> {
        self.names_cuda.then_some(self)
    }

    /// Adds a word, unless it is unknown.
    fn take(&mut self, word: &str, lookup: &Lookup) -> bool {
        if let Some(file) = file(word, lookup) {
            self.names_cuda = true;
            self.part = Some(file);
            return true;
        }
        // Of a whole path, such as /usr/local/cuda, the last name tells what it is.
        let is_path = word.starts_with('/');
        let name = if is_path { word.trim_end_matches('/').rsplit('/').next().unwrap_or(word) } else { word };
        let mut taken = self.clone();
        taken.is_toolkit |= is_path;
        let mut pieces = name.trim_start_matches("torch.").split(['_', '-', '/', '>', '=']).filter(|it| !it.is_empty());
        let is_known = pieces.all(|piece| taken.take_piece(piece, lookup));
        if is_known {
            *self = taken;
        }
        is_known
    }

    /// Adds a plain word, or one of those in a name such as `CUDNN_ROOT_DIR`.
    fn take_piece(&mut self, piece: &str, lookup: &Lookup) -> bool {
        let [is_cuda, is_toolkit, is_device, is_architecture] =
            [CUDA, TOOLKIT, DEVICES, ARCHITECTURES].map(|words| is_among(words, piece));
        self.names_cuda |= is_cuda;
        self.is_runtime |= piece.eq_ignore_ascii_case("runtime");
        self.is_toolkit |= is_toolkit;
        self.is_libraries |= is_among("library libraries libs", piece);
        self.is_device |= is_device;
        self.is_architecture |= is_architecture;
        if is_cuda || is_toolkit || is_device || is_architecture || is_among(FILLERS, piece) {
            return true;
        }
        if let Some(version) = version(piece) {
            self.version = Some(version);
            return true;
        }
        let Some(component) = component(piece, lookup) else { return false };
        self.names_cuda = true;
        self.part.get_or_insert(component);
        true
    }
}

/// A header, a library or a program of CUDA, by its name or its path.
fn file(word: &str, lookup: &Lookup) -> Option<Wanted> {
    let name = word.rsplit(['/', '\\']).next()?;
    let (kind, name) = match soname::split(name) {
        Some((_, ".a")) => (WantedKind::Library, name),
        Some(_) => (WantedKind::Soname, name),
        None if name.ends_with(".h") => (WantedKind::Header, name),
        None if name.starts_with("-l") => (WantedKind::Library, &name[2..]),
        // nvcc's `crt` is a folder, and an ordinary abbreviation.
        None if name == "crt" => return None,
        None => (WantedKind::Tool, name),
    };
    Wanted::named(kind, name, lookup)
}

fn component(word: &str, lookup: &Lookup) -> Option<Wanted> {
    let name = match word.to_lowercase().as_str() {
        "libdevice" => "nvvm".to_owned(),
        "libcuda" => return Wanted::named(WantedKind::Soname, "libcuda.so.1", lookup),
        name => name.trim_start_matches("lib").to_owned(),
    };
    COMPONENTS.iter().find(|start| name.starts_with(*start))?;
    Wanted::named(WantedKind::Package, &name, lookup)
}

fn version(word: &str) -> Option<String> {
    let number = word.trim_start_matches(['v', 'V']).trim_end_matches(".x");
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && number.chars().all(|c| c == '.' || c.is_ascii_digit());
    is_number.then(|| number.to_owned())
}

/// The word without its quotes and punctuation.
fn bare(token: &str) -> &str {
    let word = token.rsplit("('").next().unwrap_or(token);
    word.trim_start_matches(|c: char| !c.is_alphanumeric() && !"/-_".contains(c))
        .trim_end_matches(|c: char| !c.is_alphanumeric())
}

fn ends_clause(token: &str) -> bool {
    token.trim_end_matches('\'').ends_with(['.', ',', ';', ':', '!', '?', ')', ']'])
}

/// Whether it is the `torch.cuda.` of `torch.cuda.is_available()`.
fn is_qualifier(token: &str) -> bool {
    token.ends_with(".cuda.")
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}
