//! Conversions to and from `f16` and `bf16`, against the `half` crate. The bits of NaNs count too.

use crate::support::{emulated, on_each_target};
use half::{bf16, f16};
use vdsl::__private::{Backend, OnBackend, Vector, dispatch, targets};

#[derive(Clone, Copy)]
struct Convert<const N: usize>([u16; N], [f32; N]);

impl<const N: usize> OnBackend for Convert<N> {
    type Output = ([[u32; N]; 2], [[u16; N]; 2]);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<B: Backend>(self, backend: B) -> Self::Output {
        let (narrow, wide) = (Vector::from_array(backend, self.0), Vector::from_array(backend, self.1));
        (
            [narrow.f16_to_f32().retype().to_array(), narrow.bf16_to_f32().retype().to_array()],
            [wide.to_f16_bits().to_array(), wide.to_bf16_bits().to_array()],
        )
    }
}

/// Takes every `step`th 16-bit pattern, alone and as the top of floats that are at or beside a tie.
fn check<const N: usize>(step: usize) {
    const LOW_BITS: [u32; 11] = [0, 1, 0x0FFF, 0x1000, 0x1001, 0x3000, 0x4000, 0x7FFF, 0x8000, 0x8001, 0xF000];
    for start in (0..1 << 16).step_by(N * step * if emulated() { 17 } else { 1 }) {
        // Bochs rounds ties away from zero in `vcvtps2ph`, so it gets none.
        for low in LOW_BITS.map(|low| low | (cfg!(target_arch = "x86_64") && emulated()) as u32) {
            let narrow: [u16; N] = std::array::from_fn(|k| (start + k) as u16);
            let wide = narrow.map(|high| f32::from_bits(u32::from(high) << 16 | low));
            let want = (
                [
                    narrow.map(|bits| f16::from_bits(bits).to_f32_const().to_bits()),
                    narrow.map(|bits| bf16::from_bits(bits).to_f32().to_bits()),
                ],
                [wide.map(|x| f16::from_f32_const(x).to_bits()), wide.map(|x| bf16::from_f32(x).to_bits())],
            );
            on_each_target(|target| {
                let got = dispatch::<{ targets::ALL }, _>(
                    #[inline(always)]
                    |token| token.on_backend(Convert(narrow, wide)),
                );
                assert_eq!(got, want, "{N} lanes from {start:#x}, over {low:#x}, on {target}");
            });
        }
    }
}

#[test]
fn conversions_are_those_of_the_half_crate() {
    check::<32>(1);
    check::<3>(85);
    check::<8>(31);
    check::<19>(13);
}
