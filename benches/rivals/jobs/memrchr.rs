//! Finds the last place of a byte, 16 kB from the end.
use rivals::*;
use vdsl::prelude::*;

fn plain(needle: u8, text: &[u8]) -> Option<usize> {
    text.iter().rposition(|&byte| byte == needle)
}

#[vkernel]
fn looped(needle: u8, text: &[u8]) -> Option<usize> {
    for back in lanes(0..text.len()) {
        let i = text.len() - 1 - back;
        if text[i] == needle {
            return Some(i);
        }
    }
    None
}

#[vkernel]
fn tuned(needle: u8, mut text: &[u8]) -> Option<usize> {
    while let Some((rest, block)) = text.split_last_chunk::<256>() {
        let mut hits = u8x64::from_slice(block) == needle;
        for k in 1..4 {
            hits |= u8x64::from_slice(&block[64 * k..]) == needle;
        }
        if hits.any() {
            break;
        }
        text = rest;
    }
    while let Some((rest, block)) = text.split_last_chunk::<64>() {
        if let Some(i) = (u8x64::from_slice(block) == needle).to_bitmask().checked_ilog2() {
            return Some(rest.len() + i as usize);
        }
        text = rest;
    }
    plain(needle, text)
}

pub fn main() {
    let mut random = Random::default();
    let text = &*aligned(16_384 + 128, |k| if k == 70 || k == 99 { b'\n' } else { b' ' + random.below(90) as u8 });
    let job = Job::<fn(u8, &[u8]) -> Option<usize>>::new("memrchr", plain).looped(looped).tuned(tuned);
    let job = job.rival("memchr", memchr::memrchr);
    (0..700).for_each(|n| job.check(nothing(), |f, _| f(b'\n', &text[..n])));
    job.race(nothing(), |f, _| f(b'\n', text));
}
