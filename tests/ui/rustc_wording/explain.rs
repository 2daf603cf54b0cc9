#![deny(deprecated)]
#![allow(dead_code)]

use vdsl::prelude::*;

#[vkernel(explain)]
fn survey(rgb: &[u8], curve: &[u8; 256], counts: &mut [u32], out: &mut [u8], dark: &mut Vec<usize>) -> u32 {
    let mut sum = 0;
    for i in lanes(0..out.len()) {
        let green = rgb[3 * i + 1];
        out[i] = curve[green as usize];
        counts[green as usize] += 1;
        sum += green.abs_diff(128) as u32;
        if green < 10 {
            dark.push(i);
        }
    }
    sum
}

fn main() {}
