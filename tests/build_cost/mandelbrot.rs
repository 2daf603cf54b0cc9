use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn mandelbrot(reals: &[f32], imaginary: f32, counts: &mut [u32]) {
    for i in lanes(0..reals.len()) {
        let (mut x, mut y, mut count) = (0.0, 0.0, 0);
        while x * x + y * y < 4.0 && count < 256 {
            (x, y) = (x * x - y * y + reals[i], 2.0 * x * y + imaginary);
            count += 1;
        }
        counts[i] = count;
    }
}
