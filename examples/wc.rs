//! Counts the lines, words and characters of UTF-8 text, as `wc -lwm` does.
//!
//! `cargo run --release --example wc [FILE]`, which reads stdin if there is no file.

mod support;

use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

/// Whether three bytes are one of Unicode's three-byte spaces.
#[vkernel(elemental)]
fn is_wide_space(a: u8, b: u8, c: u8) -> bool {
    matches!(
        (a, b, c),
        (0xe1, 0x9a, 0x80) | (0xe2, 0x80, 0x80..=0x8a | 0xa8 | 0xa9 | 0xaf) | (0xe2, 0x81, 0x9f) | (0xe3, 0x80, 0x80)
    )
}

/// Spaces around the text, so that each byte has three neighbours on both sides.
const MARGIN: &[u8] = b"   ";

#[vkernel]
fn count(padded: &[u8]) -> [usize; 3] {
    let (mut lines, mut words, mut characters) = (0, 0, 0);
    for i in lanes(3..padded.len() - 3) {
        let (a, b, c) = (padded[i - 3], padded[i - 2], padded[i - 1]);
        let (x, y, z) = (padded[i], padded[i + 1], padded[i + 2]);
        let follows_space =
            matches!(c, b'\t'..=b'\r' | b' ') | matches!((b, c), (0xc2, 0x85 | 0xa0)) | is_wide_space(a, b, c);
        let starts_space =
            matches!(x, b'\t'..=b'\r' | b' ') | matches!((x, y), (0xc2, 0x85 | 0xa0)) | is_wide_space(x, y, z);
        if x == b'\n' {
            lines += 1;
        }
        if follows_space && !starts_space {
            words += 1;
        }
        if x & 0xc0 != 0x80 {
            characters += 1;
        }
    }
    [lines, words, characters]
}

fn plain_count(text: &[u8]) -> [usize; 3] {
    [
        text.iter().filter(|&&byte| byte == b'\n').count(),
        String::from_utf8_lossy(text).split_whitespace().count(),
        text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count(),
    ]
}

fn wc() -> Result {
    let path = support::arguments("[FILE]", |arguments| Ok(arguments.opt_free_from_os_str(support::path)?))?;
    let text = support::read_input(path.as_deref())?;
    let padded = [MARGIN, &text, MARGIN].concat();
    let [lines, words, characters] = support::race("count", || count(&padded), || plain_count(&text))?;
    println!("{lines} {words} {characters}");
    Ok(())
}

fn main() -> ExitCode {
    support::exit(wc())
}
