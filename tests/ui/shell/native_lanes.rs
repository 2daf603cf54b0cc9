use vdsl::prelude::*;

const OUTSIDE: usize = native_lanes!(f32);

fn main() {}
