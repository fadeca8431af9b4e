//! Readers of file formats. Each reads a bounded amount and never waits on a FIFO or a device.

pub mod c_header;
pub mod elf;
pub mod fatbin;
pub(crate) mod ld_cache;
pub mod pe;
pub mod soname;
pub mod text;
pub(crate) mod wrapper;
