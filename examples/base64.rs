//! Encodes base64 with explicit byte shuffles, and checks it against the `base64` crate.
//!
//! `cargo run --release --example base64 [FILE]`, which reads stdin if there is no file.

mod support;

use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::Write;
use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

/// Puts each three bytes in a 32-bit lane, as one number with the first byte highest. The top byte is not used.
const SPREAD: [usize; 32] =
    [2, 1, 0, 0, 5, 4, 3, 3, 8, 7, 6, 6, 11, 10, 9, 9, 14, 13, 12, 12, 17, 16, 15, 15, 20, 19, 18, 18, 23, 22, 21, 21];

const ALPHABET: u8x64 = u8x64::from_array(*b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");

#[vkernel]
fn encode(bytes: &[u8]) -> Vec<u8> {
    let mut text = vec![0; bytes.len().div_ceil(3) * 4];
    let alphabet: u8x64 = ALPHABET;
    for (step, out) in text.chunks_mut(32).enumerate() {
        // Both ends take what is left of their slice, so the last step is like the others.
        let input = u8x32::load_or_default(&bytes[24 * step..]);
        let groups = u32x8::from_le_bytes(shuffle!(input, SPREAD));
        let digits =
            (groups >> 18 & 0x3f) | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f_0000) | (groups << 24 & 0x3f00_0000);
        alphabet.swizzle_dyn(digits.to_le_bytes()).store_partial(out);
    }
    text[(bytes.len() * 4).div_ceil(3)..].fill(b'=');
    text
}

fn run() -> Result {
    let path = support::arguments("[FILE]", |arguments| Ok(arguments.opt_free_from_os_str(support::path)?))?;
    let bytes = support::read_input(path.as_deref())?;
    let text = support::race("encode", || encode(&bytes), || BASE64_STANDARD.encode(&bytes).into_bytes())?;
    Ok(std::io::stdout().write_all(&text)?)
}

fn main() -> ExitCode {
    support::exit(run())
}
