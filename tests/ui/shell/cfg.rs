use vdsl::prelude::*;

#[vkernel]
fn two_predicates() {
    #[cfg(unix, windows)]
    let _ = 0;
}

#[vkernel]
fn no_predicate() {
    #[cfg_attr()]
    let _ = 0;
}

#[vkernel]
fn operand(v: i32x4) -> i32x4 {
    v + #[cfg(false)] v
}

fn main() {}
