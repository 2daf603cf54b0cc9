use vdsl::prelude::*;

#[vkernel]
fn recurrence(xs: &[u32]) -> u32 {
    let mut hash = 1;
    for &x in lanes(xs) {
        if x == 0 {
            hash = hash * 31 + x;
        }
    }
    hash
}

#[vkernel]
fn too_late(xs: &[u32]) {
    for &x in lanes(xs) {
        if x == 0 {
            println!("zero");
            vdsl::serial();
        }
    }
}

#[vkernel]
fn after_a_filter(xs: &[u32]) {
    lanes(xs).filter(|&&x| x == 0).for_each(|x| println!("{x}"));
}

fn main() {}
