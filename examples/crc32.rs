//! The CRC-32 of zlib and PNG, by carry-less multiplication.
//!
//! `cargo run --release --example crc32 [FILE]`, which reads stdin if there is no file.

mod support;

use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

/// A remainder times `x^power`. Its bits are reflected: the lowest is that of `x^31`.
const fn advanced(mut remainder: u32, mut power: usize) -> u32 {
    while power > 0 {
        remainder = (remainder >> 1) ^ ((remainder & 1) * 0xedb8_8320);
        power -= 1;
    }
    remainder
}

static TABLE: [u32; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = advanced(byte as u32, 8);
        byte += 1;
    }
    table
};

fn bytewise(crc: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(crc, |crc, &byte| (crc >> 8) ^ TABLE[(crc as u8 ^ byte) as usize])
}

/// For each pair of lanes, the factors that move it `N` lanes on in the message.
const fn keys<const N: usize>() -> Simd<u64, N> {
    let (mut keys, mut k) = ([0; N], 0);
    while k < N {
        keys[k] = (advanced(1 << 31, 64 * N + 32 - k % 2 * 64) as u64) << 1;
        k += 1;
    }
    Simd::from_array(keys)
}

#[vkernel]
fn crc32(bytes: &[u8]) -> u32 {
    // Four registers hide the latency of the products.
    const N: usize = 4 * native_lanes!(u64);
    let ([first, rows @ ..], rest) = bytes.as_chunks::<{ 8 * N }>() else { return !bytewise(!0, bytes) };
    let words = |row: &[u8; 8 * N]| std::array::from_fn(|k| u64::from_le_bytes(row.as_chunks().0[k]));
    let far: Simd<u64, N> = const { keys::<N>() };
    let mut state = Simd::<u64, N>::from_array(words(first)) ^ Simd::<u64, N>::load_or_default(&[u32::MAX as u64]);
    for row in rows {
        state = state.clmul_even(far) ^ state.clmul_odd(far) ^ Simd::<u64, N>::from_array(words(row));
    }

    let (mut pair, near) = (u64x2::splat(0), const { keys::<2>() });
    for next in state.as_array().chunks_exact(2) {
        pair = pair.clmul_even(near) ^ pair.clmul_odd(near) ^ u64x2::from_slice(next);
    }
    let last: u8x16 = pair.to_le_bytes();
    !bytewise(bytewise(0, last.as_array()), rest)
}

fn run() -> Result {
    let path = support::arguments("[FILE]", |arguments| Ok(arguments.opt_free_from_os_str(support::path)?))?;
    let bytes = support::read_input(path.as_deref())?;
    support::race("against a table", || crc32(&bytes), || !bytewise(!0, &bytes))?;
    println!("{:08x}", support::race("against crc32fast", || crc32(&bytes), || crc32fast::hash(&bytes))?);
    Ok(())
}

fn main() -> ExitCode {
    support::exit(run())
}
