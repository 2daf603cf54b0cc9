//! Does not compile. Each line that says so must draw one error, which offers a slice.

use vdsl::prelude::*;

#[vkernel]
fn indexes(xs: &mut ndarray::Array1<f32>) {
    for i in lanes(0..xs.len()) {
        xs[i] *= 2.0; // error
    }
}

#[vkernel]
fn indexes_twice(matrix: &ndarray::Array2<f32>, out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = matrix[[0, i]]; // error
    }
}

#[vkernel]
fn iterates(xs: &ndarray::Array1<f32>) -> f32 {
    lanes(xs.iter()).map(|x| x * x).sum() // error
}

#[rustfmt::skip]
#[vkernel]
fn inverts(image: &mut image::RgbImage) {
    for pixel in lanes(image.pixels_mut()) { // error
        pixel[0] = 255 - pixel[0];
    }
}

fn main() {}
