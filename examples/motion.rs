//! Finds how each block of a frame has moved, by the least sum of absolute differences (SAD).
//!
//! `cargo run --release --example motion BEFORE.png AFTER.png`

mod support;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::process::ExitCode;
use support::Result;
use support::picture::Picture;
use vdsl::prelude::*;

/// The side of a block, in pixels.
const BLOCK: usize = 16;
/// The longest move that is tried, along each axis.
const REACH: isize = 8;

/// Compares the blocks that start the two slices. A row of a block is one vector.
#[vkernel]
fn block_sad(a: &[u8], b: &[u8], stride: usize) -> u64 {
    let mut sum = 0;
    for row in 0..BLOCK {
        sum += u8x16::from_slice(&a[row * stride..]).sad(u8x16::from_slice(&b[row * stride..]));
    }
    sum
}

fn plain_block_sad(a: &[u8], b: &[u8], stride: usize) -> u64 {
    let mut sum = 0;
    for row in 0..BLOCK {
        for (a, b) in a[row * stride..][..BLOCK].iter().zip(&b[row * stride..][..BLOCK]) {
            sum += u64::from(a.abs_diff(*b));
        }
    }
    sum
}

/// The best move of each block. Of two that match equally well, the shorter wins.
fn search(before: &[u8], after: &[u8], width: usize, sad: impl Fn(&[u8], &[u8], usize) -> u64) -> Vec<(isize, isize)> {
    let height = before.len() / width;
    let moves = |from: usize, size: usize| {
        (-REACH..=REACH).filter_map(move |by| from.checked_add_signed(by).filter(|to| to + BLOCK <= size).zip(Some(by)))
    };
    let mut found = Vec::new();
    for y in (0..=height - BLOCK).step_by(BLOCK) {
        for x in (0..=width - BLOCK).step_by(BLOCK) {
            let mut best = (u64::MAX, 0, (0, 0));
            for (to_y, dy) in moves(y, height) {
                for (to_x, dx) in moves(x, width) {
                    let difference = sad(&before[y * width + x..], &after[to_y * width + to_x..], width);
                    best = best.min((difference, dx.abs() + dy.abs(), (dx, dy)));
                }
            }
            found.push(best.2);
        }
    }
    found
}

fn motion() -> Result {
    let (before, after) = support::arguments("BEFORE.png AFTER.png", |arguments| {
        Ok((arguments.free_from_os_str(support::path)?, arguments.free_from_os_str(support::path)?))
    })?;
    let (before, after) = (Picture::read(&before)?, Picture::read(&after)?);
    let (width, height) = (before.width, before.height);
    if (after.width, after.height) != (width, height) || width.min(height) < BLOCK {
        return Err(format!("the frames must have one size, of at least {BLOCK} by {BLOCK} pixels").into());
    }
    // Green carries most of the brightness.
    let [before, after]: [Vec<u8>; 2] = [before, after].map(|frame| frame.pixels.iter().map(|rgb| rgb[1]).collect());
    let moves = support::race(
        "search",
        || search(&before, &after, width, block_sad),
        || search(&before, &after, width, plain_block_sad),
    )?;

    let mut counts = BTreeMap::new();
    for by in moves {
        *counts.entry(by).or_insert(0) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, blocks)| Reverse(blocks));
    for (by, blocks) in counts.into_iter().take(5) {
        println!("{blocks} blocks moved by {by:?}");
    }
    Ok(())
}

fn main() -> ExitCode {
    support::exit(motion())
}
