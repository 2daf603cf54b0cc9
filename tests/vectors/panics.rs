//! Panics say what went wrong, at the user's line, and only for active lanes.

use crate::support::{on_each_target, outcome};
use std::cell::RefCell;
use std::panic;
use vdsl::prelude::*;

thread_local!(static PLACE: RefCell<Option<(String, u32)>> = const { RefCell::new(None) });

/// The expression panics with this message, and the location is the line that holds it.
macro_rules! panics {
    ($line:expr, $kernel:expr, $message:literal) => {
        on_each_target(|target| {
            assert_eq!(outcome($kernel), concat!("panicked: ", $message), "on {target}");
            assert_eq!(PLACE.take(), Some((file!().to_owned(), $line)), "{} on {target}", $message);
        })
    };
}

const FIRST: u32 = line!() + 5;

#[vkernel]
fn fail(case: u32, mut v: i32x4, data: &mut [i32]) {
    match case {
        0 => _ = v / v,
        1 => v %= 0,
        2 => _ = i32::MIN / (v * 0 - 1),
        3 => _ = i32x4::from_slice(data),
        4 => v.copy_to_slice(data),
        5 => _ = data[v],
        6 => data[v - 1] = v,
        7 => _ = Simd::gather(data, v.cast::<u64>() << 32),
        8 => _ = v.compress_store(v > 0, data),
        9 => _ = v[data.len() + 2],
        10 => _ = v.clamp(2, v),
        11 => data[v & 1] /= v,
        12 => _ = if v == 2 { i32x4::from_slice(data) } else { v },
        13 => _ = if v != 2 { data[v] } else { v },
        14 => _ = if v < 3 { 1 / v } else { v },
        _ => assert!(v.yx.x == 0),
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "no hook can be set after a trap")]
fn messages_and_lines() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PLACE.set(info.location().map(|place| (place.file().to_owned(), place.line())));
        earlier(info);
    }));
    let run = |case| move || fail(case, i32x4::iota(), &mut [0; 2]);
    panics!(FIRST, run(0), "attempt to divide by zero");
    panics!(FIRST + 1, run(1), "attempt to calculate the remainder with a divisor of zero");
    panics!(FIRST + 2, run(2), "attempt to divide with overflow");
    panics!(FIRST + 3, run(3), "range end index 4 out of range for slice of length 2");
    panics!(FIRST + 4, run(4), "range end index 4 out of range for slice of length 2");
    panics!(FIRST + 5, run(5), "index out of bounds: the len is 2 but the index is 2");
    panics!(FIRST + 6, run(6), "index out of bounds: the len is 2 but the index is -1");
    panics!(FIRST + 7, run(7), "index out of bounds: the len is 2 but the index is 4294967296");
    panics!(FIRST + 8, run(8), "range end index 3 out of range for slice of length 2");
    panics!(FIRST + 9, run(9), "index out of bounds: the len is 4 but the index is 4");
    panics!(FIRST + 10, run(10), "min > max, or either was NaN");
    panics!(FIRST + 11, run(11), "attempt to divide by zero");
    panics!(FIRST + 12, run(12), "range end index 3 out of range for slice of length 2");
    panics!(FIRST + 13, run(13), "index out of bounds: the len is 2 but the index is 3");
    panics!(FIRST + 14, run(14), "attempt to divide by zero");
    panics!(FIRST + 15, run(15), "assertion failed: v.yx.x == 0");
}
