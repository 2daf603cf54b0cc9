//! Takes an integer that is joined from bytes out of their tile, and shifts a joined pair of words in 32-bit lanes.

use super::idioms::Idioms;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;

impl Idioms<'_> {
    /// For `a | b`, if that is the bytes of a tile side by side.
    pub(super) fn joined(&mut self, id: Id) -> Option<Id> {
        let (ty, p) = (self.p.ty(id), &mut *self.p);
        let (address, is_swapped) = p.joined_bytes(id, true)?;
        let (Route::Tile { tile, key }, len) = (address.route, p.types.bytes(ty)?) else { return None };
        // Short records are loaded whole.
        if let Index::Window(window, _) = address.index
            && !matches!(p.windows[window].stride, Stride::Literal(stride) if stride > 4 * len || stride % len != 0)
        {
            return None;
        }
        if let Op::Tile(tiling) = &mut p.nodes[tile.0].op {
            tiling.is_joined = true;
        }
        let word = |p: &mut Program, key, ty| p.place(Op::Joined, vec![tile, key], ty, Rate::Varying);
        let joined = if len <= 4 {
            word(p, key, ty)
        } else {
            let (next, bits) = (p.integer(p.as_integer(key)? + 4, Ty::USIZE), p.integer(32, Ty::U32));
            let [low, high] = [key, next].map(|key| word(p, key, Ty::U32));
            let [low, high] = [low, high].map(|half| p.cast(half, ty));
            let high = p.binary(Binary::Shl, high, bits);
            p.binary(Binary::Or, low, high)
        };
        Some(if is_swapped { p.place(Op::Method("swap_bytes"), vec![joined], ty, Rate::Varying) } else { joined })
    }

    /// For `(pair >> n) as T`, where `n` is below 32 and `T` no wider than that.
    pub(super) fn funnelled(&mut self, shifted: Id, ty: Ty) -> Option<Id> {
        let (p, is_narrow) =
            (&mut *self.p, |p: &Program| p.types.is_integer(ty) && matches!(p.types.bytes(ty), Some(..=4)));
        let (mut pair, count) = p.operands(shifted, Binary::Shr).filter(|_| is_narrow(p))?;
        if matches!(p[pair].op, Op::Retype) {
            pair = p[pair].args[0];
        }
        let (a, b) = p.operands(pair, Binary::Or).filter(|_| p.types.bytes(p.ty(pair)) == Some(8))?;
        let source = |id: Id| matches!(p[id].op, Op::Cast).then(|| p[id].args[0]);
        let upper =
            |id: Id| p.with_literal(id, Binary::Shl).filter(|&(_, bits)| bits == 32).and_then(|(high, _)| source(high));
        let (low, high) = source(a).zip(upper(b)).or(source(b).zip(upper(a)))?;
        let count = source(count).filter(|&narrow| p.types.same(p.ty(narrow), Ty::U32)).unwrap_or(count);
        let is_unsigned = p.types.primitive(p.ty(count)).is_some_and(|name| name.starts_with('u'));
        let is_small = matches!(p.with_literal(count, Binary::And), Some((_, 0..32)))
            || is_unsigned && matches!(p.with_literal(count, Binary::Rem), Some((_, 1..=32)));
        (is_small && p.varies(count)).then(|| {
            let args = vec![low, high, p.cast(count, Ty::U32)];
            let word = p.place(Op::Funnel(p.ty(pair)), args, Ty::U32, Rate::Varying);
            p.cast(word, ty)
        })
    }
}
