//! Tells NVIDIA's names from those that projects make up in the same style, such as `cuda_utils.h`.

/// How NVIDIA's headers go on after each prefix that projects use too.
const HEADERS: [(&str, &str); 10] = [
    (
        "cuda_",
        "awbarrier bf16 d3d device_runtime_api egl_interop fp1 fp4 fp6 fp8 gl_interop occupancy pipeline profiler_api \
         runtime. runtime_api stdint surface_types texture_types tf32 tile. vdpau_interop",
    ),
    ("cublas", ". _api. _v2. Lt. Xt."),
    ("cudnn", ". _adv _backend. _backend_v _cnn _gnn_ops _graph _ops _subquadratic_ops _v7 _v8 _v9 _version"),
    ("cufft", ". w. Xt. Mp."),
    ("curand", ". _discrete _globals _kernel. _lognormal _mrg32k3a _mtgp32 _normal _philox _poisson _precalc _uniform"),
    ("cusolver", "_common. Dn. Mg. Rf. Sp. Sp_"),
    ("cutensor", ". / Mg. Mp."),
    (
        "cupti",
        ". _activity _callbacks _checkpoint _common _driver _events _metrics _nvtx _open _p _r _sass _target _version",
    ),
    ("nccl", ". _common. _device _net. _profiler. _tuner."),
    ("cudaGL", ". Typedefs."),
];

/// The first word of each function of the runtime and the driver, after `cuda` or `cu`.
const FUNCTIONS: &str = "Array Bind Checkpoint Choose Configure Coredump Create Ctx D3D Destroy Dev Device Driver EGL \
    Event Execution External Flush Free Func GL Get Graph Graphics Green Host Import Init Ipc Kernel Launch Library Link \
    Logs Malloc Mem Memcpy Memset Mipmapped Module Multicast Occupancy Param Peek Pointer Profiler Runtime Set Setup \
    Signal Stream Surf Tensor Tex Thread Unbind User VDPAU Wait";

/// Whether the header starts like one of NVIDIA's, and is none of them.
pub fn is_projects_header(name: &str) -> bool {
    // libcu++ gives its public headers no extension.
    if let Some(rest) = name.strip_prefix("cuda/") {
        return rest.contains('.')
            && !rest.starts_with("std/")
            && !rest.starts_with("__")
            && !rest.starts_with("experimental/");
    }
    HEADERS.iter().any(|(prefix, endings)| {
        name.strip_prefix(prefix).is_some_and(|rest| !endings.split_whitespace().any(|ending| rest.starts_with(ending)))
    })
}

/// Whether the symbol starts like a function of the runtime or the driver, and is none of them.
pub fn is_projects_symbol(symbol: &str) -> bool {
    let Some(rest) = symbol.strip_prefix("cuda").or_else(|| symbol.strip_prefix("cu")) else { return false };
    // `cublasCreate` and `cuFileRead` belong to other libraries.
    if !rest.starts_with(char::is_uppercase) || symbol.starts_with("cuFile") {
        return false;
    }
    let is_first_word = |word| rest.strip_prefix(word).is_some_and(|after| !after.starts_with(char::is_lowercase));
    !FUNCTIONS.split_whitespace().any(is_first_word)
}
