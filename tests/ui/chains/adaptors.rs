use vdsl::prelude::*;

#[vkernel]
fn scan(xs: &[i32]) -> Vec<i32> {
    lanes(xs).scan(0, |sum, x| Some(*sum + x)).collect()
}

#[vkernel]
fn peekable(xs: &[i32]) {
    for _ in lanes(xs.iter().peekable()) {}
}

#[vkernel]
fn chars(text: &str) -> usize {
    lanes(text.chars()).count()
}

#[vkernel]
fn no_end(xs: &[i32]) -> i32 {
    let doubled = lanes(xs).map(|x| 2 * x);
    doubled.sum()
}

#[vkernel]
fn other_end(xs: &[i32]) -> bool {
    lanes(xs).is_sorted()
}

#[vkernel]
fn in_a_macro(xs: &[i32]) {
    assert!(lanes(xs).all(|&x| x > 0));
}

#[vkernel]
fn recurrence(xs: &[u32]) -> u32 {
    lanes(xs).fold(0, |hash, x| 31 * hash + x)
}

#[vkernel]
fn sort(triples: &mut [[u8; 3]]) {
    lanes(triples).for_each(|triple| triple.sort());
}

#[vkernel]
fn nested(xs: &[i32]) -> i32 {
    lanes(xs).map(|x| lanes(xs).map(|y| x * y).sum::<i32>()).sum()
}

#[vkernel]
fn inner_collection(xs: &[u8]) -> usize {
    lanes(xs).map(|&x| (0..x).collect::<Vec<_>>().len()).sum()
}

#[vkernel]
fn zipped_filters(xs: &[i32]) -> usize {
    lanes(xs).filter(|&&x| x > 0).zip(xs.iter().filter(|&&x| x < 0)).count()
}

#[vkernel]
fn counted_backwards(xs: &[u8]) -> Vec<u8> {
    lanes(xs).map(|x| x / 2).skip(1).take(9).rev().collect()
}

fn main() {}
