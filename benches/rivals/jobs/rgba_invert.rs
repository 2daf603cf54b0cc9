//! Inverts the colours of pixels that are structs, in place. The length is a multiple of 16.
use rivals::*;
use std::array::from_fn;
use vdsl::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Rgba {
    r: u8,
    g: u8,
    b: u8,
    a: u8,
}
exact!(Rgba);

plain_and_looped! {
    fn(pixels: &mut [Rgba]) {
        for pixel in lanes(pixels.iter_mut()) {
            pixel.r = 255 - pixel.r;
            pixel.g = 255 - pixel.g;
            pixel.b = 255 - pixel.b;
        }
    }
}

// Safe code cannot view structs as bytes, so this copies the fields and counts on LLVM to merge the copies.
#[vkernel]
fn tuned(pixels: &mut [Rgba]) {
    for pixels in pixels.as_chunks_mut::<16>().0 {
        let fields: [[u8; 4]; 16] = from_fn(|k| [pixels[k].r, pixels[k].g, pixels[k].b, pixels[k].a]);
        let colours: u8x64 = u32x16::splat(0x00ff_ffff).to_le_bytes();
        let bytes = (u8x64::from_slice(fields.as_flattened()) ^ colours).to_array();
        for (pixel, &[r, g, b, a]) in pixels.iter_mut().zip(bytes.as_chunks().0) {
            *pixel = Rgba { r, g, b, a };
        }
    }
}

by_hand! {
    fn(pixels: &mut [Rgba]) {
        for pixels in pixels.chunks_exact_mut(W) {
            (I::load(pixels.as_ptr().cast()) ^ I::splat(0x00ff_ffff)).store(pixels.as_mut_ptr().cast());
        }
    }
}

pub fn main() {
    let mut random = Random::default();
    let pixels = aligned(4096, |_| {
        let [r, g, b, a, ..] = random.bits().to_le_bytes();
        Rgba { r, g, b, a }
    });
    let job = Job::<fn(&mut [Rgba])>::new("rgba_invert", plain).looped(looped).tuned(tuned).rival("hand", rival);
    job.race(pixels, |f, pixels| f(pixels));
}
