//! A C library of kernels, which `scripts/test-packages` builds and `host.c` calls.

use std::ffi::c_int;
use vdsl::prelude::*;

/// # Safety
/// `a` and `b` must each point to `len` bytes.
#[vkernel]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sad(a: *const u8, b: *const u8, len: usize) -> u32 {
    let (a, b) = unsafe { (std::slice::from_raw_parts(a, len), std::slice::from_raw_parts(b, len)) };
    let mut sum = 0;
    for i in lanes(0..len) {
        sum += a[i].abs_diff(b[i]) as u32;
    }
    sum
}

#[vkernel]
#[unsafe(no_mangle)]
pub extern "C" fn runs_scalar() -> c_int {
    (Target::current() == Target::Scalar).into()
}
