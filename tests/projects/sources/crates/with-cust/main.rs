fn main() {
    let mut count = 0;
    // SAFETY: the driver writes one integer.
    unsafe {
        cust_raw::cuInit(0);
        cust_raw::cuDeviceGetCount(&mut count);
    }
    assert!(count > 0);
}
