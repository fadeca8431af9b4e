fn main() {
    pkg_config::probe_library("nvrtc").expect("pkg-config knows NVRTC");
}
