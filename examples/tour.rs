//! Four kernels on a real file, checked against plain loops and timed on each target that this CPU has.
//!
//! `cargo run --release --example tour [FILE]`, which reads its own executable if there is no file.

mod support;

use std::hint::black_box;
use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

support::kernels! {
    pub fn count_lines(text: &[u8]) -> usize {
        let mut lines = 0;
        for &byte in lanes(text) {
            if byte == b'\n' {
                lines += 1;
            }
        }
        lines
    }

    /// With a `u32` sum, LLVM finds the SAD instruction for the plain loop too, and the gain is smaller.
    pub fn sad(a: &[u8], b: &[u8]) -> u64 {
        let mut sum = 0;
        for i in lanes(0..a.len()) {
            sum += a[i].abs_diff(b[i]) as u64;
        }
        sum
    }

    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        let mut sum = 0.0;
        for i in lanes(0..a.len()) {
            sum += a[i] * b[i];
        }
        sum
    }

    pub fn keep_positive(xs: &[i32], out: &mut Vec<i32>) {
        for &x in lanes(xs) {
            if x > 0 {
                out.push(x);
            }
        }
    }
}

/// A block this long fits in the first-level cache, in each of the forms below.
const BLOCK: usize = 4096;

/// Some bytes of the file, in the forms that the kernels take.
struct Block {
    bytes: Vec<u8>,
    reversed: Vec<u8>,
    /// Small whole numbers, whose dot product is exact in any order of summation.
    floats: Vec<f32>,
    signed: Vec<i32>,
}

impl Block {
    fn new(bytes: &[u8]) -> Self {
        Self {
            bytes: bytes.to_vec(),
            reversed: bytes.iter().rev().copied().collect(),
            floats: bytes.iter().map(|&byte| f32::from(byte % 16)).collect(),
            signed: bytes.iter().map(|&byte| i32::from(byte) - 96).collect(),
        }
    }
}

/// Returns a number, and may fill the `Vec`.
type Work = fn(&Block, &mut Vec<i32>) -> u64;

struct Task {
    name: &'static str,
    kernel: Work,
    plain: Work,
}

const TASKS: [Task; 4] = [
    Task {
        name: "count lines",
        kernel: |block, _| count_lines(&block.bytes) as u64,
        plain: |block, _| plain::count_lines(&block.bytes) as u64,
    },
    Task {
        name: "SAD",
        kernel: |block, _| sad(&block.bytes, &block.reversed),
        plain: |block, _| plain::sad(&block.bytes, &block.reversed),
    },
    Task {
        name: "dot product",
        kernel: |block, _| dot(&block.floats, &block.floats) as u64,
        plain: |block, _| plain::dot(&block.floats, &block.floats) as u64,
    },
    Task {
        name: "filter",
        kernel: |block, kept| {
            keep_positive(&block.signed, kept);
            kept.len() as u64
        },
        plain: |block, kept| {
            plain::keep_positive(&block.signed, kept);
            kept.len() as u64
        },
    },
];

/// Each task's total over the whole file, once every target has agreed with the plain loop on every block.
fn checked_totals(file: &[u8]) -> Result<[u64; 4]> {
    let mut totals = [0; 4];
    for block in file.chunks(BLOCK).map(Block::new) {
        let outcome = |work: Work| {
            let mut kept = Vec::new();
            (work(&block, &mut kept), kept)
        };
        for (task, total) in TASKS.iter().zip(&mut totals) {
            let expected = outcome(task.plain);
            if let Some(target) = Target::supported().find(|target| target.run(|| outcome(task.kernel)) != expected) {
                return Err(format!("{} on {target} differs from the plain loop", task.name).into());
            }
            *total += expected.0;
        }
    }
    Ok(totals)
}

fn seconds(work: Work, block: &Block) -> f64 {
    let mut kept = Vec::with_capacity(2 * BLOCK);
    let runs = if cfg!(debug_assertions) { 1 } else { 200 };
    let batch = || {
        for _ in 0..32 {
            kept.clear();
            black_box(work(black_box(block), &mut kept));
        }
    };
    support::fastest(runs, batch)
}

fn tour() -> Result {
    let path = support::arguments("[FILE]", |arguments| Ok(arguments.opt_free_from_os_str(support::path)?))?;
    let path = path.map_or_else(std::env::current_exe, Ok)?;
    let file = support::read(&path)?;
    if file.is_empty() {
        return Err(format!("{}: the file is empty", path.display()).into());
    }
    let totals = checked_totals(&file)?;
    println!("{}: {} bytes. Every target agrees with the plain loops.", path.display(), file.len());
    println!("Chosen target: {}\n", Target::current());

    let middle: Vec<u8> = file[file.len() / 2..].iter().chain(file.iter().cycle()).take(BLOCK).copied().collect();
    let sample = Block::new(&middle);
    let targets: String = Target::supported().map(|target| format!("{target:>10}")).collect();
    println!("{:12}{:>14}{targets}", "", "result");
    for (task, total) in TASKS.iter().zip(totals) {
        let plain = seconds(task.plain, &sample);
        let speed_up = |target: Target| format!("{:>9.1}x", plain / target.run(|| seconds(task.kernel, &sample)));
        println!("{:12}{total:>14}{}", task.name, Target::supported().map(speed_up).collect::<String>());
    }
    println!("\nSpeed-ups are over the same source without #[vkernel], on {BLOCK} elements in cache.");
    if cfg!(debug_assertions) {
        println!("This build is not optimised, so they mean little: add --release.");
    }
    Ok(())
}

fn main() -> ExitCode {
    support::exit(tour())
}
