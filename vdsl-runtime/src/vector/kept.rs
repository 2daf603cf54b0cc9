//! A vector on its way round a loop.

use super::{Vector, assemble};
use crate::backend::{Backend, reinterpret};
use crate::lane::Lane;

/// LLVM carries eight bytes of lanes or fewer in an integer register, and moves them there and back on every trip.
/// As a float that it cannot see into, they stay where they are.
#[derive(Clone, Copy)]
pub struct Kept<B, T: Lane, const N: usize> {
    vector: Vector<B, T, N>,
    bits: f64,
}

impl<B: Backend, T: Lane, const N: usize> Kept<B, T, N> {
    const AS_FLOAT: bool = N * T::BYTES <= 8 && B::OPAQUE_MOVES;

    inlined! {
        pub fn new(vector: Vector<B, T, N>) -> Self {
            if const { !Self::AS_FLOAT } {
                return Self { vector, bits: 0.0 };
            }
            // SAFETY: a block is 16 plain bytes.
            let [bits, _]: [f64; 2] = unsafe { reinterpret(vector.register::<B::Block>(0)) };
            Self { vector, bits: hidden(bits) }
        }

        pub fn get(self) -> Vector<B, T, N> {
            if const { !Self::AS_FLOAT } {
                return self.vector;
            }
            // SAFETY: as in `new`.
            assemble!(self.vector.backend, B::Block, T, |_r| unsafe { reinterpret([self.bits, 0.0]) })
        }
    }
}

#[allow(unused_mut, reason = "only some architectures have the assembly")]
#[inline(always)]
fn hidden(mut bits: f64) -> f64 {
    // SAFETY: there is no instruction.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    unsafe {
        core::arch::asm!("/* {0} */", inout(xmm_reg) bits, options(pure, nomem, nostack, preserves_flags))
    };
    // SAFETY: as above.
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    unsafe {
        core::arch::asm!("/* {0:d} */", inout(vreg) bits, options(pure, nomem, nostack, preserves_flags))
    };
    bits
}
