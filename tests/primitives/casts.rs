//! Every conversion between lane types.

use crate::table::*;

table! {
    lanewise plain for [
        u8(2 8 64), u16(2 8 35), u32(2 8 35), u64(2 4 19), usize(3), f32(2 4 8 35),
        i8(2 4 35), i16(2 16 64), i32(2 4 8 32), i64(2 4 32), isize(3), f64(2 4 19)
    ] |a, b, c, case, memory| {
        a.cast::<u8>() => a as u8;
        a.cast::<u16>() => a as u16;
        a.cast::<u32>() => a as u32;
        a.cast::<u64>() => a as u64;
        a.cast::<i8>() => a as i8;
        a.cast::<i16>() => a as i16;
        a.cast::<i32>() => a as i32;
        a.cast::<i64>() => a as i64;
        a.cast::<f32>() => a as f32;
        a.cast::<f64>() => a as f64;
    }
}

macro_rules! saturated {
    ($a:ident as $U:ident) => {
        ($a as i128).clamp($U::MIN as i128, $U::MAX as i128) as $U
    };
}

table! {
    lanewise saturating for [u8(19), u16(35), u32(19), u64(19), i8(19), i16(3 32 64), i32(3 16 35), i64(3 19)]
    |a, b, c, case, memory| {
        a.saturating_cast::<u8>() => saturated!(a as u8);
        a.saturating_cast::<u16>() => saturated!(a as u16);
        a.saturating_cast::<u32>() => saturated!(a as u32);
        a.saturating_cast::<u64>() => saturated!(a as u64);
        a.saturating_cast::<i8>() => saturated!(a as i8);
        a.saturating_cast::<i16>() => saturated!(a as i16);
        a.saturating_cast::<i32>() => saturated!(a as i32);
        a.saturating_cast::<i64>() => saturated!(a as i64);
    }
}
