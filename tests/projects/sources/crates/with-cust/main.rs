fn main() {
    let mut version = 0;
    // SAFETY: the driver writes one integer, and needs no `cuInit` for this call.
    unsafe { cust_raw::cuDriverGetVersion(&mut version) };
    assert!(version > 0);
}
