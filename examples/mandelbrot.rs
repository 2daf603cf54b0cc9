//! Draws the Mandelbrot set, with threads across the rows and lanes along each.
//!
//! `cargo run --release --example mandelbrot -- [--width PIXELS] [--pan PIXELS] OUTPUT.png`

mod support;

use rayon::prelude::*;
use std::process::ExitCode;
use support::Result;
use support::picture::Picture;
use vdsl::prelude::*;

const LIMIT: u32 = 256;

support::kernels! {
    /// Each lane leaves the `while` loop in its own time.
    pub fn escape_times(left: f32, step: f32, imaginary: f32, row: &mut [u32]) {
        for i in lanes(0..row.len()) {
            let real = left + i as f32 * step;
            let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
            while count < LIMIT && x * x + y * y <= 4.0 {
                (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
                count += 1;
            }
            row[i] = count;
        }
    }
}

fn render(width: usize, height: usize, pan: i16, draw_row: fn(f32, f32, f32, &mut [u32])) -> Vec<u32> {
    let step = 3.2 / width as f32;
    let left = -2.25 + f32::from(pan) * step;
    let mut counts = vec![0; width * height];
    counts.par_chunks_mut(width).enumerate().for_each(|(y, row)| draw_row(left, step, y as f32 * step - 1.2, row));
    counts
}

fn colour(count: u32) -> [u8; 3] {
    let heat = if count == LIMIT { 0.0 } else { (count as f32 / 64.0).min(1.0) };
    [heat, heat.powf(0.7), heat.powf(0.35)].map(|level| (level * 255.0) as u8)
}

fn mandelbrot() -> Result {
    let (width, pan, output) = support::arguments("[--width PIXELS] [--pan PIXELS] OUTPUT.png", |arguments| {
        let width: usize = arguments.opt_value_from_str("--width")?.unwrap_or(1200);
        let pan = arguments.opt_value_from_str("--pan")?.unwrap_or(0);
        Ok((width, pan, arguments.free_from_os_str(support::path)?))
    })?;
    if !(2..=16384).contains(&width) {
        return Err("the width must be from 2 to 16384".into());
    }
    let height = width * 3 / 4;
    let counts = support::race(
        "render",
        || render(width, height, pan, escape_times),
        || render(width, height, pan, plain::escape_times),
    )?;
    Picture { width, height, pixels: counts.into_iter().map(colour).collect() }.write(&output)
}

fn main() -> ExitCode {
    support::exit(mandelbrot())
}
