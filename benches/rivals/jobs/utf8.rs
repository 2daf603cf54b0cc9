//! Validates UTF-8 in a mix of scripts. The plain validator is a state machine, so there is no lane loop.
use rivals::*;
use vdsl::prelude::*;

fn plain(text: &[u8]) -> bool {
    std::str::from_utf8(text).is_ok()
}

/// Bad pairs of bytes, as sets of nibbles: the first byte's high and low ones, and the second byte's high one.
const BAD_PAIRS: [[u16; 3]; 8] = [
    [0xf000, 0xffff, 0xf0ff], // a lead with no continuation
    [0x00ff, 0xffff, 0x0f00], // a continuation after ASCII
    [0x1000, 0x0003, 0x0f00], // two bytes where one would do
    [0x4000, 0x0001, 0x0300], // three where two would do
    [0x4000, 0x2000, 0x0c00], // a surrogate
    [0x8000, 0xffe1, 0x0100], // four where three would do, or too large
    [0x8000, 0xfff0, 0x0e00], // too large
    [0x0f00, 0xffff, 0x0f00], // two continuations, which an earlier lead may excuse
];

const fn table(nibble: usize) -> u8x16 {
    let (mut table, mut k) = ([0; 16], 0);
    while k < 128 {
        table[k % 16] |= ((BAD_PAIRS[k / 16][nibble] >> (k % 16) & 1) as u8) << (k / 16);
        k += 1;
    }
    u8x16::from_array(table)
}

/// Nonzero where one of the last 64 bytes cannot follow the three before it.
#[vkernel]
#[inline]
fn faults(window: &[u8; 67]) -> u8x64 {
    let (high, low, next): (u8x16, u8x16, u8x16) = const { (table(0), table(1), table(2)) };
    let (third, second) = (u8x64::from_slice(window), u8x64::from_slice(&window[1..]));
    let (last, byte) = (u8x64::from_slice(&window[2..]), u8x64::from_slice(&window[3..]));
    let pairs = high.swizzle_dyn(last >> 4) & low.swizzle_dyn(last & 15) & next.swizzle_dyn(byte >> 4);
    pairs ^ ((second.saturating_sub(0x60) | third.saturating_sub(0x70)) & 0x80)
}

#[vkernel]
fn tuned(text: &[u8]) -> bool {
    let mut head = [0; 67];
    head[3..3 + text.len().min(64)].copy_from_slice(&text[..text.len().min(64)]);
    let mut bad: u8x64 = faults(&head);
    if text.len() >= 64 {
        let mut rest = &text[61..];
        while let Some(window) = rest.first_chunk::<67>() {
            bad |= faults(window);
            rest = &rest[64..];
        }
        let mut tail = [0; 67];
        tail[..rest.len()].copy_from_slice(rest);
        bad |= faults(&tail);
    }
    (bad == 0).all()
}

fn rival(text: &[u8]) -> bool {
    simdutf8::basic::from_utf8(text).is_ok()
}

pub fn main() {
    let mut random = Random::default();
    let mut text = String::new();
    while text.len() < 32_000 {
        let first = [0x61, 0x61, 0x430, 0x4e00, 0x1f600][random.below(5)];
        text.extend((0..2 + random.below(7)).map(|_| char::from_u32(first + random.below(26) as u32).unwrap()));
        text.push(' ');
    }
    let text = &*aligned(text.len(), |k| text.as_bytes()[k]);
    let job = Job::<fn(&[u8]) -> bool>::new("utf8", plain).tuned(tuned).rival("simdutf8", rival);
    for _ in 0..5000 {
        let mut broken = text[..1 + random.below(200)].to_vec();
        let at = random.below(broken.len());
        broken[at] = random.bits() as u8;
        job.check(nothing(), |f, _| f(&broken));
    }
    job.race(nothing(), |f, _| f(text));
}
