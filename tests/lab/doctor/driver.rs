//! Drivers and GPUs that do not suit the toolkit, or do not work.

use super::{DoctorFixture, MockDriver};

#[test]
fn a_driver_of_an_earlier_major_is_an_error_and_of_an_earlier_minor_a_warning() {
    let fixture = DoctorFixture::real("conda129");
    MockDriver::new(11080, &[80]).system(&fixture.scratch);
    fixture.report().finds("error", "driver-too-old").names("up to 11.8").suggests("upgrade the driver");
    MockDriver::new(12020, &[80]).system(&fixture.scratch);
    fixture.report().lacks("driver-too-old").finds("warning", "driver-too-old-for-ptx").suggests("--require compat");
}

#[test]
fn a_gpu_that_nvcc_has_dropped_is_an_error_if_programs_would_use_it() {
    let fixture = DoctorFixture::real("wheels13");
    MockDriver::new(13000, &[70, 90]).system(&fixture.scratch);
    fixture.report().finds("error", "gpu-too-old").names("Mock GPU 70").suggests("--cuda 12.9");
    MockDriver::new(13000, &[90, 70]).system(&fixture.scratch);
    fixture.report().finds("warning", "gpu-too-old");
}
