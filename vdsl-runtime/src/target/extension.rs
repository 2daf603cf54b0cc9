//! Instructions that only some CPUs of a target have. A back end tests for them where it would use one, so a kernel that
//! uses none has no more code for them. LLVM moves the test out of loops.
//!
//! They are assembly, since the kernel is not compiled with their features. LLVM could move `pure` assembly ahead of
//! its test, so only what takes an `Icl` as an operand is `pure`.

use super::choice::Usable;
use super::{targets, thread};
use core::sync::atomic::AtomicU8;

/// All that `avx512icl` adds to `avx512`.
pub const ICL: u8 = targets::AVX512ICL;
/// Carry-less multiplication in 16 bytes: PCLMULQDQ, or NEON's PMULL.
pub const CARRYLESS: u8 = 0x10;
/// The same in wider registers: VPCLMULQDQ.
pub const WIDE_CARRYLESS: u8 = 0x20;
/// NEON's SDOT and UDOT.
pub const DOT: u8 = 0x40;

/// The process's extensions. It is written once, before the first token exists, and so can be read as plain memory.
static ENABLED: AtomicU8 = AtomicU8::new(0);

/// Notes the extensions of a process that has this target. Whoever publishes that choice calls this first.
pub(super) fn detect(process: Usable) {
    let mut found = 0x80 | if process.has(ICL) { ICL } else { 0 };
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    for (extension, has) in [(CARRYLESS, cpu_has!("pclmulqdq")), (WIDE_CARRYLESS, cpu_has!("vpclmulqdq"))] {
        found |= if has { extension } else { 0 };
    }
    #[cfg(all(target_arch = "aarch64", feature = "std"))]
    for (extension, has) in [
        (CARRYLESS, std::arch::is_aarch64_feature_detected!("pmull")),
        (DOT, std::arch::is_aarch64_feature_detected!("dotprod")),
    ] {
        found |= if has { extension } else { 0 };
    }
    let _ = (&mut found, &ENABLED);
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    {
        use core::sync::atomic::Ordering::{AcqRel, Acquire};
        let _ = ENABLED.compare_exchange(0, found, AcqRel, Acquire);
    }
}

/// Whether this thread may use an extension.
///
/// # Safety
/// The thread must have seen the process's choice of target, as the token of a SIMD back end proves.
#[inline(always)]
pub unsafe fn is_enabled(extension: u8) -> bool {
    const EVERYWHERE: u8 = (CARRYLESS * cfg!(target_feature = "pclmulqdq") as u8)
        | (CARRYLESS * cfg!(all(target_arch = "aarch64", target_feature = "aes")) as u8)
        | (WIDE_CARRYLESS * cfg!(target_feature = "vpclmulqdq") as u8)
        | (DOT * cfg!(target_feature = "dotprod") as u8);
    // SAFETY: the only write came before the choice.
    let process = EVERYWHERE | unsafe { *ENABLED.as_ptr() };
    match if extension == ICL { thread::own() } else { None } {
        Some(own) => own.has(ICL),
        None => process & extension != 0,
    }
}

/// Proof that this thread may use the instructions of `avx512icl`. Its value means nothing, but does not exist before the
/// test, and so no instruction that takes it can run earlier.
#[derive(Clone, Copy)]
pub struct Icl(#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))] pub(crate) usize);

impl Icl {
    /// # Safety
    /// As for `is_enabled`.
    #[inline(always)]
    pub(crate) unsafe fn get() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the caller's promise, and the assembly is empty.
        unsafe {
            if ICL != 0 && is_enabled(ICL) {
                let value;
                core::arch::asm!("/* {} */", out(reg) value, options(nomem, nostack, preserves_flags));
                return Some(Self(value));
            }
        }
        None
    }
}
