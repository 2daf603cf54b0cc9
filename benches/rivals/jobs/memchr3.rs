//! Finds the next of three bytes, as a CSV reader does: one call for each hit, with a hit every 16 bytes or so.
use rivals::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(a: u8, b: u8, c: u8, text: &[u8]) -> Option<usize> {
        for (i, &byte) in lanes(text.iter().enumerate()) {
            if byte == a || byte == b || byte == c {
                return Some(i);
            }
        }
        None
    }
}

#[vkernel]
fn tuned(a: u8, b: u8, c: u8, text: &[u8]) -> Option<usize> {
    let (chunks, rest) = text.as_chunks::<32>();
    for (k, chunk) in chunks.iter().enumerate() {
        let bytes = u8x32::from_slice(chunk);
        if let Some(i) = ((bytes == a) | (bytes == b) | (bytes == c)).first_set() {
            return Some(32 * k + i);
        }
    }
    plain(a, b, c, rest).map(|i| 32 * chunks.len() + i)
}

pub fn main() {
    let mut random = Random::default();
    let text = &*aligned(256 << 10, |_| *b",\"\n".get(random.below(48)).unwrap_or(&b'x'));
    let job = Job::<fn(u8, u8, u8, &[u8]) -> Option<usize>>::new("memchr3", plain).looped(looped).tuned(tuned);
    job.rival("memchr", memchr::memchr3).race(nothing(), |f, _| {
        let (mut at, mut sum) = (0, 0);
        while let Some(i) = f(b',', b'"', b'\n', &text[at..]) {
            at += i + 1;
            sum += at;
        }
        sum
    });
}
