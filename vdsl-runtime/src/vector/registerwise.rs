//! Applies a primitive to each register of some vectors.
//!
//! Most of a kernel is made of this, so it is shaped for build time. Registers go by raw pointer, because LLVM makes
//! stack slots and alias scopes for every value or reference that crosses an inlined call.

use super::{Draft, Vector};
use crate::backend::Backend;
use crate::lane::Lane;

/// A vector of type `$Out` whose every register is `$result` of the same register of each operand. The operands
/// have `$Out`'s size, and `$result` may name `T`, the given scalars, and the back end as `$b`.
macro_rules! registerwise {
    ($Out:ty, ($b:ident, $first:ident = $value:expr $(, $name:ident = $operand:expr)* $(; $scalar:ident: $S:ty)?)
        => $result:expr) => {{
        use $crate::vector::Unaligned;
        use $crate::vector::registerwise::{In, RegisterOp, applier};
        #[derive(Clone, Copy)]
        struct Op($($S)?);
        impl RegisterOp for Op {
            const OPERANDS: usize = [stringify!($first) $(, stringify!($name))*].len();
            #[cfg_attr(not(unoptimized_tests), inline(always))]
            unsafe fn apply<C: Backend, T: Lane>(self, $b: C, r: usize, result: *mut u8, x: In, y: In, z: In) {
                let (Op($($scalar)?), ($first, $($name,)* ..)) = (self, (x, y, z));
                // SAFETY: the caller's promise.
                let ($first, $($name,)*) = unsafe {
                    ((*($first as *const Unaligned<C::Reg>).add(r)).0, $((*($name as *const Unaligned<C::Reg>).add(r)).0,)*)
                };
                let register = $result;
                // SAFETY: the caller's promise.
                unsafe { (*(result as *mut Unaligned<C::Reg>).add(r)).0 = register }
            }
        }
        let first: &Vector<B, T, N> = &$value;
        let (second, third, ..) = ($(&$operand,)* first, first);
        let mut result = core::mem::MaybeUninit::<Vector<B, $Out, N>>::uninit();
        assert!(const { T::BYTES == <$Out>::BYTES });
        // SAFETY: all four are vectors of one size, and the applier writes the whole result.
        unsafe {
            let apply = veiled!(applier::<B, T, N, Op>());
            apply(Op($($scalar)?), &raw mut result as *mut u8, first, second, third);
            *(&raw const result as *const Vector<B, $Out, N>)
        }
    }};
}

pub(crate) type In = *const u8;

/// A function of up to three registers, for any register width.
pub(crate) trait RegisterOp: Copy {
    const OPERANDS: usize;

    /// # Safety
    /// Register `r` must be readable in each operand, and writable in `result`.
    unsafe fn apply<C: Backend, T: Lane>(self, b: C, r: usize, result: *mut u8, x: In, y: In, z: In);
}

/// Writes a vector to the first pointer, which must have room for it. The others must point to vectors.
type Applier<Op, V> = unsafe fn(Op, *mut u8, *const V, *const V, *const V);

/// Picks the registers as `fitted!` does. rustc then looks into only the function that is picked.
pub(crate) const fn applier<B: Backend, T: Lane, const N: usize, Op: RegisterOp>() -> Applier<Op, Vector<B, T, N>> {
    const fn on<B: Backend, C: Backend, T: Lane, const N: usize, Op: RegisterOp>() -> Applier<Op, Vector<B, T, N>> {
        if (N * T::BYTES).is_multiple_of(C::BYTES) { exact::<B, C, T, N, Op> } else { padded::<B, C, T, N, Op> }
    }
    match N * T::BYTES {
        bytes if bytes > B::BYTES / 2 || B::BYTES == 16 => on::<B, B, T, N, Op>(),
        17.. => on::<B, B::Half, T, N, Op>(),
        _ => on::<B, B::Block, T, N, Op>(),
    }
}

inlined! {
    /// An `Applier` for whole registers of `C`, which is `B` or a narrower form of it.
    unsafe fn exact<B: Backend, C: Backend, T: Lane, const N: usize, Op: RegisterOp>(
        op: Op,
        result: *mut u8,
        x: *const Vector<B, T, N>,
        y: *const Vector<B, T, N>,
        z: *const Vector<B, T, N>,
    ) {
        // SAFETY: the operands' token proves `C`, and each register lies inside the vectors.
        unsafe {
            let (b, x, y, z): (C, _, _, _) = (cut!((*x).backend), x as In, y as In, z as In);
            let apply = veiled!(Op::apply::<C, T> as unsafe fn(Op, C, usize, *mut u8, In, In, In));
            each_register!(C, T, |r| apply(op, b, r, result, x, y, z));
        }
    }

    /// As `exact`, with the last register padded.
    unsafe fn padded<B: Backend, C: Backend, T: Lane, const N: usize, Op: RegisterOp>(
        op: Op,
        result: *mut u8,
        x: *const Vector<B, T, N>,
        y: *const Vector<B, T, N>,
        z: *const Vector<B, T, N>,
    ) {
        // SAFETY: the operands' token proves `C`, a draft has a vector's layout, and the registers are local.
        unsafe {
            let (b, draft): (C, _) = (cut!((*x).backend), &mut *(result as *mut Draft<B, T, N>));
            let apply = veiled!(Op::apply::<C, T> as unsafe fn(Op, C, usize, *mut u8, In, In, In));
            each_register!(C, T, |r| {
                let mut x = (*x).register::<C>(r);
                let y = if const { Op::OPERANDS > 1 } { (*y).register::<C>(r) } else { x };
                let z = if const { Op::OPERANDS > 2 } { (*z).register::<C>(r) } else { x };
                apply(op, b, 0, &raw mut x as *mut u8, &raw const x as In, &raw const y as In, &raw const z as In);
                draft.set::<C>(r, x)
            });
        }
    }
}
