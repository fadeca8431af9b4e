//! What a chosen toolkit lacks.

use crate::context::DetectContext;
use crate::{Problem, ProblemKind, Toolkit};

/// The gaps that do not stop a toolkit from being used, but will stop some builds.
pub(super) fn of(context: &DetectContext, toolkit: &Toolkit) -> Vec<Problem> {
    let release = toolkit.version.release();
    let lacks = |kind: ProblemKind, component: &str, message: String| {
        Problem::new(kind, message).with_fix(context.advisor.install(
            &[component],
            Some(&release),
            Some(&toolkit.source),
        ))
    };
    let name = format!("CUDA {release} in {}", toolkit.source.path);
    let mut problems = Vec::new();

    let cicc = format!("nvvm/bin/{}", toolkit.platform.program("cicc"));
    let has_nvcc = toolkit.nvcc.is_some();
    for (component, is_missing, effect) in [
        ("cudart", toolkit.component("cudart").is_none(), "cudart, so only the driver API can be used"),
        ("crt", toolkit.component("crt").is_none(), "crt/host_config.h, so cuda_runtime.h does not compile"),
        // From CUDA 12 on, cuda_fp16.h includes CCCL's nv/target.
        (
            "cccl",
            toolkit.component("cccl").is_none(),
            "CCCL, so Thrust, CUB and libcu++ (which cuda_fp16.h needs) do not compile",
        ),
        (
            "nvvm",
            has_nvcc && (toolkit.component("nvvm").is_none() || toolkit.tool(&cicc).is_none()),
            "libdevice or cicc, so nvcc compiles no kernel",
        ),
    ] {
        problems
            .extend(is_missing.then(|| lacks(ProblemKind::MissingPart, component, format!("{name} lacks {effect}"))));
    }
    if let Some(foreign) = &toolkit.foreign_nvcc {
        let version =
            foreign.version.as_ref().map_or("another release".into(), |version| version.release().to_string());
        let message = format!(
            "{name} has no nvcc, and {} is {version}; a CMake build that enables CUDA stops rather than mix them",
            foreign.path
        );
        problems.push(lacks(ProblemKind::ForeignNvcc, "nvcc", message));
    } else if !has_nvcc {
        problems.push(lacks(
            ProblemKind::MissingNvcc,
            "nvcc",
            format!("{name} has no nvcc, so .cu files cannot be compiled"),
        ));
    }
    if let Some(torch) = toolkit.torch.as_ref().filter(|torch| torch.major() != release.major()) {
        let message = format!(
            "PyTorch is built for CUDA {torch}, but the request chose {release}; its extensions will not build"
        );
        problems.push(Problem::new(ProblemKind::TorchMismatch, message).with_fix(format!(
            "choose CUDA {} with --cuda, or install a PyTorch built for CUDA {}",
            torch.major(),
            release.major()
        )));
    }
    problems
}
