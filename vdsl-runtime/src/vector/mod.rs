//! Legalisation: any number of lanes of any type, on any back end's registers.
//!
//! A [`Vector`] is an array. Each operation reads it a register at a time, padding the last with zeros, and writes
//! its result the same way. Once inlined, LLVM keeps the arrays in registers.

/// Runs `$body` for each `$k` below the constant `$count`. Unrolling here rather than in LLVM lets the arrays become
/// registers before the optimiser's expensive passes see them.
#[cfg(not(unoptimized_tests))]
macro_rules! unrolled {
    ($k:ident < $count:expr => $body:expr) => {
        if const { matches!($count, 1 | 2 | 3 | 4 | 8) } {
            at_each!($k in [0] => $body);
            if const { $count > 1 } { at_each!($k in [1] => $body); }
            if const { $count > 2 } { at_each!($k in [2] => $body); }
            if const { $count > 3 } { at_each!($k in [3] => $body); }
            if const { $count > 4 } { at_each!($k in [4 5 6 7] => $body); }
        } else {
            looped!($k < $count => $body);
        }
    };
}

/// Runs `$body` with `$k` as each of the values.
macro_rules! at_each {
    ($k:ident in [$($value:literal)*] => $body:expr) => {{ $({ let $k: usize = $value; $body; })* }};
}

#[cfg(unoptimized_tests)]
macro_rules! unrolled {
    ($($loop:tt)*) => { looped!($($loop)*) };
}

/// A `for` over a constant range, without the calls that an iterator costs in a debug build.
macro_rules! looped {
    ($k:ident < $count:expr => $body:expr) => {{
        let mut $k = 0;
        while $k < const { $count } {
            $body;
            $k += 1;
        }
    }};
}

/// As `unrolled!`, for a long body, of which rustc then checks one copy and not nine.
macro_rules! unrolled_long {
    ($k:ident < $count:expr => $body:expr) => {{
        #[allow(unused_mut, reason = "only some bodies change what they capture")]
        let mut body = core::convert::identity(#[cfg_attr(not(unoptimized_tests), inline(always))] |$k: usize| { $body; });
        unrolled!(k < $count => body(k));
    }};
}

/// `unrolled!` over the registers of back end `$C` that `N` lanes of `$T` take, for the common operations. On the portable
/// back end there is no loop for any count, for the reason of `each_lane_of!`.
macro_rules! each_register {
    ($C:ty, $T:ty, |$r:ident| $body:expr) => {
        if $crate::vector::Registers::<$C, $T, N>::ARE_FEW {
            at_each!($r in [0] => $body);
            if $crate::vector::Registers::<$C, $T, N>::TWO { at_each!($r in [1] => $body); }
            if $crate::vector::Registers::<$C, $T, N>::THREE { at_each!($r in [2] => $body); }
            if $crate::vector::Registers::<$C, $T, N>::FOUR { at_each!($r in [3] => $body); }
            if $crate::vector::Registers::<$C, $T, N>::EIGHT { at_each!($r in [4 5 6 7] => $body); }
        } else if $crate::vector::Registers::<$C, $T, N>::ARE_LISTED {
            each_lane_of!(if $crate::vector::Registers::<$C, $T, N>::ARE_LISTED; [$T; N], [u8; 16], |$r| { $body; })
        } else {
            let mut $r = 0;
            while $r < $crate::vector::Registers::<$C, $T, N>::COUNT {
                $body;
                $r += 1;
            }
        }
    };
}

/// The vector whose lanes of type `$U` are `$result` of those of `$vector`. Where other back ends take several steps, the
/// portable one does this: it would take each step for each lane.
macro_rules! lane_by_lane {
    ($U:ty, |$lane:ident = $vector:ident $(, $other_lane:ident = $other:ident)?| $result:expr) => {{
        let mut result = Vector::<B, $U, N>::zero($vector.backend);
        each_lane_of!(if B::PORTABLE; [T; N], T, |k| {
            let $lane = T::from_raw($vector.lanes[k].to_raw());
            $(let $other_lane = T::from_raw($other.lanes[k].to_raw());)?
            result.lanes[k] = Lane::from_raw(<$U>::to_raw($result));
        });
        result
    }};
}

/// Evaluates `$body` with `$b` as the narrowest form of `$backend` whose register holds `$bytes`, or else the widest.
macro_rules! fitted {
    ($backend:expr, $bytes:expr, |$b:ident| $body:expr) => {
        if const { ($bytes) > B::BYTES / 2 || B::BYTES == 16 } {
            let $b = $backend;
            $body
        } else if const { ($bytes) > 16 } {
            let $b = $backend.half();
            $body
        } else {
            let $b = $backend.block();
            $body
        }
    };
}

#[macro_use]
mod registerwise;

mod arithmetic;
mod ascii;
mod bits;
mod cast;
mod compress;
mod divide;
mod float;
pub mod fold;
mod half;
mod icl;
pub(crate) mod indexed;
mod kept;
mod mask;
mod memory;
mod overflow;
mod pack;
mod patterns;
mod powers;
mod products;
mod reduce;
mod reverse;
mod scan;
pub(crate) mod shuffle;
mod strided;
mod sums;
mod transpose;
pub(crate) mod weighted;

pub use divide::Divisor;
pub use indexed::Extent;
pub(crate) use indexed::InBounds;
pub use kept::Kept;
pub(crate) use mask::chosen_lanes;
pub use mask::{Carried, Mask};
pub use memory::Room;
pub(crate) use patterns::{MAX_STRIDE, zipped};
pub(crate) use strided::is_shuffled;

use crate::backend::Backend;
use crate::lane::Lane;
use core::mem::MaybeUninit;

/// `N` lanes of `T`, with the token of the back end that computes on them.
///
/// The lanes are kept as plain bits, so that no operation can make an invalid `bool`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<B, T: Lane, const N: usize> {
    lanes: [T::Unsigned; N],
    backend: B,
}

/// Reads and writes through this need no alignment, and no call in a debug build.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct Unaligned<R>(pub R);

/// How `each_register!` goes through the registers of `C` that `N` lanes of `T` take. Unlike `const` blocks, these are
/// evaluated once for all operations.
pub(crate) struct Registers<C, T, const N: usize>(core::marker::PhantomData<(C, T)>);

impl<C: Backend, T: Lane, const N: usize> Registers<C, T, N> {
    pub const COUNT: usize = (N * T::BYTES).div_ceil(C::BYTES);
    pub const ARE_FEW: bool = !cfg!(unoptimized_tests) && matches!(Self::COUNT, 1..=4 | 8);
    pub const ARE_LISTED: bool = !cfg!(unoptimized_tests) && C::PORTABLE && !Self::ARE_FEW;
    /// Whether there are at least so many.
    pub const TWO: bool = Self::COUNT >= 2;
    pub const THREE: bool = Self::COUNT >= 3;
    pub const FOUR: bool = Self::COUNT >= 4;
    pub const EIGHT: bool = Self::COUNT >= 8;
}

/// The lanes of a vector that are left over after its last whole register.
struct Rest<C, T, const N: usize>(core::marker::PhantomData<(C, T)>);

impl<C: Backend, T: Lane, const N: usize> Rest<C, T, N> {
    const BYTES: usize = N * T::BYTES % C::BYTES;

    inlined! {
        /// LLVM keeps a register out of memory only if it is cut into equal pieces, which a plain copy does not do.
        ///
        /// # Safety
        /// That many bytes must be readable at `source`, and writable apart from them at `target`.
        unsafe fn copy(source: *const u8, target: *mut u8) {
            // SAFETY: the caller's promise. The pieces add up to the bytes.
            unsafe {
                if const { cfg!(unoptimized_tests) || Self::BYTES.is_multiple_of(8) || Self::BYTES > 8 * T::BYTES } {
                    core::ptr::copy_nonoverlapping(source, target, Self::BYTES);
                } else {
                    let (source, target) =
                        (source as *const Unaligned<T::Unsigned>, target as *mut Unaligned<T::Unsigned>);
                    unrolled!(k < Self::BYTES / T::BYTES => (*target.add(k)).0 = (*source.add(k)).0);
                }
            }
        }
    }
}

/// A vector whose registers are being written.
pub(crate) struct Draft<B, T: Lane, const N: usize>(MaybeUninit<Vector<B, T, N>>);

impl<B: Backend, T: Lane, const N: usize> Draft<B, T, N> {
    inlined! {
        pub(crate) fn new(_proof: B) -> Self {
            Self(MaybeUninit::uninit())
        }

        /// Sets register `r`, less whatever lies beyond the last lane.
        pub(crate) fn set<C: Backend>(&mut self, r: usize, register: C::Reg) {
            assert!(r < const { (N * T::BYTES).div_ceil(C::BYTES) });
            // SAFETY: the register starts inside the lanes, and only the bytes up to their end are written.
            unsafe {
                let target = (&raw mut self.0 as *mut Unaligned<C::Reg>).add(r);
                if const { (N * T::BYTES).is_multiple_of(C::BYTES) } || r < const { N * T::BYTES / C::BYTES } {
                    (*target).0 = register;
                } else {
                    Rest::<C, T, N>::copy(&raw const register as *const u8, target as *mut u8);
                }
            }
        }

        /// # Safety
        /// Every register must have been set.
        pub(crate) unsafe fn finish(self) -> Vector<B, T, N> {
            // SAFETY: the lanes are initialised, any bits are valid for them, and `new` saw the zero-sized token.
            unsafe { self.0.assume_init() }
        }
    }
}

/// A `Vector<B, $T, N>` whose register `$r`, of back end `$C`, is `$register`. `long` is for a long expression,
/// and `each` for `each_register!`.
macro_rules! assemble {
    ($backend:expr, $C:ty, $T:ty, |$r:ident| $register:expr) => {
        $crate::vector::assemble!(@unrolled $backend, $C, $T, $r, $register)
    };
    ($backend:expr, $C:ty, $T:ty, long |$r:ident| $register:expr) => {
        $crate::vector::assemble!(@unrolled_long $backend, $C, $T, $r, $register)
    };
    ($backend:expr, $C:ty, $T:ty, each |$r:ident| $register:expr) => {{
        let mut draft = $crate::vector::Draft::<B, $T, N>::new($backend);
        each_register!($C, $T, |$r| draft.set::<$C>($r, $register));
        // SAFETY: the loop set every register.
        unsafe { draft.finish() }
    }};
    (@$unrolled:ident $backend:expr, $C:ty, $T:ty, $r:ident, $register:expr) => {{
        let mut draft = $crate::vector::Draft::<B, $T, N>::new($backend);
        $unrolled!($r < (N * <$T>::BYTES).div_ceil(<$C>::BYTES) => draft.set::<$C>($r, $register));
        // SAFETY: the loop set every register.
        unsafe { draft.finish() }
    }};
}
pub(crate) use assemble;

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        pub fn backend(self) -> B {
            self.backend
        }

        pub fn from_array(backend: B, lanes: [T; N]) -> Self {
            // SAFETY: `T` and its unsigned type have the same size, and any bits are a valid integer.
            Self { lanes: unsafe { *(&raw const lanes as *const [T::Unsigned; N]) }, backend }
        }

        pub fn to_array(self) -> [T; N] {
            let valid = self.valid();
            // SAFETY: the sizes agree, and every lane is now a valid `T`.
            unsafe { *(&raw const valid.lanes as *const [T; N]) }
        }

        /// Lane `k`, which must exist.
        pub fn lane(self, k: usize) -> T {
            T::from_raw(self.lanes[k].to_raw())
        }

        /// As `lane`, for a `k` that is not a constant. Indexing a copy keeps the vector itself out of memory.
        pub fn pick(self, k: usize) -> T {
            let mut lanes = [T::default(); N];
            self.store(&mut lanes);
            lanes[k]
        }

        pub fn splat(backend: B, value: T) -> Self {
            inlined_if_optimized!(Self::filled, backend, value)
        }

        fn filled(backend: B, value: T) -> Self {
            fitted!(backend, N * T::BYTES, |b| Self::repeated(backend, b, b.splat(value)))
        }

        /// The vector whose lanes all have these low bits.
        pub fn splat_raw(backend: B, raw: u64) -> Self {
            Vector::splat(backend, T::Unsigned::from_raw(raw)).retype()
        }

        pub fn zero(backend: B) -> Self {
            // SAFETY: zero bits are valid integers.
            Self { lanes: unsafe { core::mem::zeroed() }, backend }
        }

        /// The integers 0, 1, 2 and so on, wrapping.
        pub fn iota(backend: B) -> Self {
            let lanes = const {
                // SAFETY: zero bits are valid integers, and each write is to the lowest byte of a lane.
                unsafe {
                    let (mut lanes, mut k): ([T::Unsigned; N], usize) = (core::mem::zeroed(), 0);
                    let lowest = if cfg!(target_endian = "little") { 0 } else { T::BYTES - 1 };
                    while k < N {
                        *(&raw mut lanes[k] as *mut u8).add(lowest) = k as u8;
                        k += 1;
                    }
                    lanes
                }
            };
            Self { lanes, backend }
        }

        /// The same bits as lanes of another type of the same size.
        pub fn retype<U: Lane>(self) -> Vector<B, U, N> {
            assert!(const { T::BYTES == U::BYTES });
            // SAFETY: both hold `N` integers of the same size, and the same token.
            unsafe { *(&raw const self as *const Vector<B, U, N>) }
        }

        /// Clears the bits that a `bool` may not have, before lanes leave as `T`s.
        pub(crate) fn valid(self) -> Self {
            if T::BOOL { self & Self::splat_raw(self.backend, 1) } else { self }
        }

        /// Register `r`, padded with zeros.
        pub(crate) fn register<C: Backend>(&self, r: usize) -> C::Reg {
            if const { (N * T::BYTES).is_multiple_of(C::BYTES) } {
                assert!(r < const { N * T::BYTES / C::BYTES });
                // SAFETY: the register lies inside the lanes, and any bytes are valid for it.
                unsafe { (*(self as *const Self as *const Unaligned<C::Reg>).add(r)).0 }
            } else if r == const { N * T::BYTES / C::BYTES } {
                // SAFETY: the rest of the lanes starts there, and any bytes are valid for a register.
                unsafe {
                    let mut register: C::Reg = core::mem::zeroed();
                    Rest::<C, T, N>::copy(
                        (self as *const Self as *const u8).add(r * C::BYTES),
                        &raw mut register as *mut u8,
                    );
                    register
                }
            } else {
                self.bytes_at::<C>(r * C::BYTES, C::BYTES)
            }
        }

        /// A register that starts with up to `count` bytes from `offset` on, and is zero after them.
        pub(crate) fn bytes_at<C: Backend>(&self, offset: usize, count: usize) -> C::Reg {
            let count = count.min(C::BYTES).min((N * T::BYTES).saturating_sub(offset));
            // SAFETY: the copy lies inside both the lanes and the register, for which any bytes are valid.
            unsafe {
                let mut register: C::Reg = core::mem::zeroed();
                let source = (self as *const Self as *const u8).wrapping_add(offset);
                core::ptr::copy_nonoverlapping(source, &raw mut register as *mut u8, count);
                register
            }
        }

        fn repeated<C: Backend>(backend: B, _: C, register: C::Reg) -> Self {
            assemble!(backend, C, T, each |r| register)
        }

        /// Applies a scalar function to each pair of lanes, for what no instruction set can do.
        pub(crate) fn zip_lanes(self, other: Self, f: impl Fn(T, T) -> T) -> Self {
            let (mut lanes, other) = (self.to_array(), other.to_array());
            looped!(k < N => lanes[k] = f(lanes[k], other[k]));
            Self::from_array(self.backend, lanes)
        }
    }
}
