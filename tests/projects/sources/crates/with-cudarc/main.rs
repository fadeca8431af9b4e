fn main() {
    cudarc::driver::result::init().expect("the driver starts");
    let ptx = cudarc::nvrtc::compile_ptx("__global__ void kernel() {}").expect("NVRTC compiles");
    assert!(ptx.to_src().contains(".entry"));
}
