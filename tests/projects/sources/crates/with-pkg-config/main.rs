use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

type Program = *mut c_void;
type Strings = *const *const c_char;

unsafe extern "C" {
    fn nvrtcCreateProgram(
        program: *mut Program,
        source: *const c_char,
        name: *const c_char,
        header_count: c_int,
        headers: Strings,
        header_names: Strings,
    ) -> c_int;
    fn nvrtcCompileProgram(program: Program, option_count: c_int, options: Strings) -> c_int;
}

fn main() {
    let source = c"__global__ void kernel() {}";
    let mut program = null_mut();
    // SAFETY: the source outlives both calls, and NVRTC accepts null for the name and for empty lists.
    unsafe {
        assert_eq!(nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()), 0);
        assert_eq!(nvrtcCompileProgram(program, 0, null()), 0);
    }
}
