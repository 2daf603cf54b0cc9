//! Facts about lane counts, as traits. `cargo check` reports a failed bound on the user's line, and never sees a
//! failed `const` assertion.

/// A number of lanes.
pub struct Count<const N: usize>;

/// The count that is one less.
pub trait Positive {
    type Less;
}

/// Holds for counts above `K`, which is below 16.
#[diagnostic::on_unimplemented(
    message = "this vector has no lane {K}",
    label = "lanes are numbered from 0, and `xyzw` and `rgba` name lanes 0 to 3",
    note = "name only lanes that the vector has, and give it a concrete length; `v[k]` works for any length"
)]
pub trait HasLane<const K: usize> {}

/// Holds for the count that is twice `H`.
#[diagnostic::on_unimplemented(
    message = "this vector does not split into halves of the length that is needed",
    label = "`.lo`, `.hi`, `.even`, `.odd` and `from_halves` need an even, concrete length",
    note = "name the lanes instead, as in `v.xy` or `shuffle!(v, [0, 1])`"
)]
pub trait Halves<const H: usize> {}

/// The count that is twice this one.
pub trait Doubles {
    type Twice;
}

/// Holds for a lane type of which `N` lanes are `BYTES` bytes.
#[diagnostic::on_unimplemented(
    message = "{N} lanes of `{Self}` are not a vector of {BYTES} bytes",
    note = "the lengths must be concrete, and a vector has at most 64 lanes"
)]
pub trait Fills<const N: usize, const BYTES: usize> {}

/// Holds for the count that is eight times `M`.
#[diagnostic::on_unimplemented(
    message = "this vector does not split into groups of eight bytes",
    label = "the length must be concrete, and a multiple of 8"
)]
pub trait Eights<const M: usize> {}

macro_rules! eights {
    ($($M:literal)*) => { $(#[diagnostic::do_not_recommend] impl Eights<$M> for Count<{ 8 * $M }> {})* };
}
eights!(1 2 3 4 5 6 7 8);

macro_rules! counts {
    ($($H:literal)*) => {$(
        impl Positive for Count<{ 2 * $H - 1 }> {
            type Less = Count<{ 2 * $H - 2 }>;
        }
        impl Positive for Count<{ 2 * $H }> {
            type Less = Count<{ 2 * $H - 1 }>;
        }
        #[diagnostic::do_not_recommend]
        impl Halves<$H> for Count<{ 2 * $H }> {}
        impl Doubles for Count<$H> {
            type Twice = Count<{ 2 * $H }>;
        }
    )*};
}
counts!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);

macro_rules! lanes {
    ($($K:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<C: Positive<Less: HasLane<{ $K - 1 }>>> HasLane<$K> for C {}
    )*};
}
#[diagnostic::do_not_recommend]
impl<C: Positive> HasLane<0> for C {}
lanes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

macro_rules! fills {
    ($($T:ty: $Bound:path;)*) => {$(
        impl<const N: usize, const BYTES: usize> Fills<N, BYTES> for $T where Count<N>: $Bound {}
    )*};
}
impl<const N: usize> Fills<N, N> for u8 {}
fills! {
    u16: Doubles<Twice = Count<BYTES>>;
    u32: Doubles<Twice: Doubles<Twice = Count<BYTES>>>;
    u64: Doubles<Twice: Doubles<Twice: Doubles<Twice = Count<BYTES>>>>;
}
#[cfg(target_pointer_width = "32")]
impl<const N: usize, const BYTES: usize> Fills<N, BYTES> for usize where u32: Fills<N, BYTES> {}
#[cfg(target_pointer_width = "64")]
impl<const N: usize, const BYTES: usize> Fills<N, BYTES> for usize where u64: Fills<N, BYTES> {}
