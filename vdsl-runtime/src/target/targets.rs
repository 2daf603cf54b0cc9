//! Sets of targets, as bits. Scalar is in every set.
//!
//! A target's bit is that of its rank. It is zero where the target is not built: on another architecture, or when
//! `VDSL_BUILD_TARGETS` leaves it out.

use super::Target;

macro_rules! constants {
    ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*) => {
        $(pub const $BIT: u8 = ((cfg!$cfg && is_built(Target::$Target)) as u8) << $rank;)*
        pub const ALL: u8 = 0 $(| $BIT)*;
    };
}
with_targets!(constants!());

pub const SCALAR: u8 = 0;

/// The SIMD target of this architecture that every other includes, whether it is built or not.
pub(crate) const LEAST: u8 = 1;

/// Not a target: the macro adds this where the kernel's crate is built without optimisation.
pub const UNOPTIMIZED: u8 = 0x80;

/// The targets of a set that get a copy of the kernel. The `avx512` copy, where there is one, serves `avx512icl` too:
/// its back end tests for those instructions.
pub(crate) const fn copies(targets: u8) -> u8 {
    if targets & AVX512 != 0 { targets & !AVX512ICL } else { targets }
}

/// Whether `VDSL_BUILD_TARGETS` names the target, or names nothing.
const fn is_built(target: Target) -> bool {
    let Some(setting) = option_env!("VDSL_BUILD_TARGETS") else { return true };
    let (mut rest, mut is_empty, mut is_named) = (setting.as_bytes(), true, false);
    while !rest.is_empty() {
        let mut end = 0;
        while end < rest.len() && rest[end] != b',' && !rest[end].is_ascii_whitespace() {
            end += 1;
        }
        if end > 0 {
            let Some(named) = Target::named(rest.split_at(end).0) else { panic!("{}", UNKNOWN_NAME) };
            (is_empty, is_named) = (false, is_named || named as u8 == target as u8);
        }
        rest = rest.split_at(if end > 0 { end } else { 1 }).1;
    }
    is_empty || is_named
}

macro_rules! unknown_name {
    ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*) => {
        concat!("VDSL_BUILD_TARGETS has a name that is no target; the names are ", $(stringify!($name), ", ",)* "scalar")
    };
}
const UNKNOWN_NAME: &str = with_targets!(unknown_name!());

/// Checks the setting on an architecture with no SIMD target too.
const _: bool = is_built(Target::Scalar);
