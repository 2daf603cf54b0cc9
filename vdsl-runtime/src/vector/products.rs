//! Sums of products, and carry-less multiplication.

use super::{Mask, Vector, assemble};
use crate::backend::{Backend, carryless::way};
use crate::lane::Lane;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// `self * a + c`, fused where that is quicker.
        pub fn mul_add_relaxed(self, a: Self, c: Self) -> Self {
            if const { T::FLOAT && B::FUSES } { self.mul_add(a, c) } else { self * a + c }
        }

        /// Reads `self` as 32-bit lanes, and adds to each the products of the lanes of `x` and `y` that have its place:
        /// four bytes, or two `i16`s. The factors may be shorter than `self`.
        pub(crate) fn add_products<X: Lane, Y: Lane, const M: usize>(self, x: Vector<B, X, M>, y: Vector<B, Y, M>) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| self.add_products_on(b, x, y))
        }

        fn add_products_on<C: Backend, X: Lane, Y: Lane, const M: usize>(
            self,
            b: C,
            x: Vector<B, X, M>,
            y: Vector<B, Y, M>,
        ) -> Self {
            assemble!(self.backend, C, T, long |r| {
                let sums = self.register::<C>(r);
                if r * C::BYTES >= M * X::BYTES {
                    sums
                } else if const { X::BYTES == 1 } {
                    b.add_byte_dots::<X, Y>(sums, x.register::<C>(r), y.register::<C>(r))
                } else {
                    b.add::<i32>(sums, b.mul_add_pairs(x.register::<C>(r), y.register::<C>(r)))
                }
            })
        }

        /// In each pair of 64-bit lanes, the carry-less product of the even lanes, or the odd, low half first.
        pub(crate) fn clmul<const ODD: bool>(self, other: Self) -> Self {
            fitted!(self.backend, N * T::BYTES, |b| match b.carryless_way() {
                // SAFETY: the CPU has that way.
                way::BY_REGISTERS => unsafe { self.clmul_on::<_, { way::BY_REGISTERS }, ODD>(b, other) },
                // SAFETY: as above.
                way::BY_BLOCKS => unsafe { self.clmul_on::<_, { way::BY_BLOCKS }, ODD>(b, other) },
                _ => {
                    crate::cold();
                    // SAFETY: every CPU has this one.
                    unsafe { self.clmul_on::<_, { way::BY_LANES }, ODD>(b, other) }
                }
            })
        }

        unsafe fn clmul_on<C: Backend, const WAY: u8, const ODD: bool>(self, b: C, other: Self) -> Self {
            // SAFETY: the caller's promise, as for `carryless_mul`.
            assemble!(self.backend, C, T, long |r| unsafe {
                b.carryless_mul::<WAY, ODD>(self.register::<C>(r), other.register::<C>(r))
            })
        }
    }
}

impl<B: Backend, T: Lane, const N: usize> Mask<B, T, N> {
    inlined! {
        /// Each lane is set if an odd number are, up to and with it. The shifts are as quick as a carry-less product,
        /// whose operands would have to travel to a vector register and back. `N` is at most 64.
        pub(crate) fn prefix_xor(self) -> Self {
            let mut bits = self.to_bits();
            looped!(k < N.next_power_of_two().ilog2() => bits ^= bits << (1 << k));
            Self::from_bits(self.0.backend, bits)
        }
    }
}
