//! Turns a PNG grey, and finds its edges with a Sobel filter.
//!
//! `cargo run --release --example image INPUT.png OUTPUT.png`

mod support;

use std::process::ExitCode;
use support::Result;
use support::picture::Picture;
use vdsl::prelude::*;

support::kernels! {
    /// The pixels are loaded whole and split into colours with shuffles.
    pub fn to_grey(pixels: &[[u8; 3]]) -> Vec<u8> {
        let mut grey = vec![0; pixels.len()];
        for i in lanes(0..pixels.len()) {
            let weighted = 77 * pixels[i][0] as u16 + 150 * pixels[i][1] as u16 + 29 * pixels[i][2] as u16;
            grey[i] = ((weighted + 128) >> 8) as u8;
        }
        grey
    }

    /// The border stays black.
    pub fn sobel(grey: &[u8], width: usize, height: usize) -> Vec<u8> {
        let mut edges = vec![0; grey.len()];
        for y in 1..height - 1 {
            let (above, row, below) = (&grey[(y - 1) * width..], &grey[y * width..], &grey[(y + 1) * width..]);
            for x in lanes(1..width - 1) {
                let left = above[x - 1] as i16 + 2 * row[x - 1] as i16 + below[x - 1] as i16;
                let right = above[x + 1] as i16 + 2 * row[x + 1] as i16 + below[x + 1] as i16;
                let top = above[x - 1] as i16 + 2 * above[x] as i16 + above[x + 1] as i16;
                let bottom = below[x - 1] as i16 + 2 * below[x] as i16 + below[x + 1] as i16;
                let (across, down) = ((right - left) as f32, (bottom - top) as f32);
                edges[y * width + x] = (across * across + down * down).sqrt() as u8;
            }
        }
        edges
    }
}

fn image() -> Result {
    let (input, output) = support::arguments("INPUT.png OUTPUT.png", |arguments| {
        Ok((arguments.free_from_os_str(support::path)?, arguments.free_from_os_str(support::path)?))
    })?;
    let Picture { width, height, pixels } = Picture::read(&input)?;
    let grey = support::race("grey", || to_grey(&pixels), || plain::to_grey(&pixels))?;
    let edges = support::race("edges", || sobel(&grey, width, height), || plain::sobel(&grey, width, height))?;
    Picture::from_grey(width, height, &edges).write(&output)
}

fn main() -> ExitCode {
    support::exit(image())
}
