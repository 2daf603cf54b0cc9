//! Reverses the lanes of a vector that is a power of two of them, or whole registers.

use super::{Vector, assemble};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn reversed(self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.reversed_on(b))
        }

        fn reversed_on<C: Backend>(self, b: C) -> Self {
            if const { N * T::BYTES <= 16 } {
                let pattern = b.constant(bytes!(<_> |k| if k < N * T::BYTES {
                    (N - 1 - k / T::BYTES) * T::BYTES + k % T::BYTES
                } else {
                    128
                }));
                return assemble!(self.backend, C, T, |r| b.shuffle_blocks(self.register::<C>(r), pattern));
            }
            assert!(const { N * T::BYTES <= 16 || (N * T::BYTES).is_multiple_of(C::BYTES) });
            let within_blocks = b.constant(bytes!(<T> |k| (k % 16) ^ (16 - T::BYTES)));
            let blocks = b.xor(b.word_numbers(), b.splat((C::BYTES / 4 - 4) as u32));
            assemble!(self.backend, C, T, long |r| {
                let register = b.shuffle_blocks(self.register::<C>(N * T::BYTES / C::BYTES - 1 - r), within_blocks);
                if const { C::BYTES > 16 } { b.permute_words(register, blocks) } else { register }
            })
        }
    }
}
