//! The Rust items that earlier releases made public. The test is that this compiles; nothing here is called.

#![allow(dead_code, deprecated, clippy::type_complexity, clippy::extra_unused_lifetimes)]

/// Compiles only if the type has these traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        check::<$type>();
    }};
}

mod detect;
mod render;

/// Stands for a value of a type.
fn any<T>() -> T {
    unreachable!("this code is only compiled")
}
