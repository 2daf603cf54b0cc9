//! Questions about how a program's values are made, which decide the runtime function that computes or loads them.

use super::types::Ty;
use super::*;

impl Program {
    pub fn is_literal(&self, id: Id) -> bool {
        match self[id].op {
            Op::Splat | Op::Divisor => self.is_literal(self[id].args[0]),
            ref op => matches!(op, Op::Integer(_) | Op::Float(..)),
        }
    }

    /// Whether the code shows a value to be a `usize` or a 64-bit integer.
    pub fn is_long(&self, id: Id) -> bool {
        matches!(self.types.primitive(self.ty(id)), Some("usize" | "isize" | "u64" | "i64"))
    }

    /// The invariant start of a counter.
    pub fn counter_start(&self, id: Id) -> Option<Id> {
        matches!(self[id].op, Op::Counter { .. }).then(|| self[id].args[0])
    }

    /// An index as it was before `as usize`, in lanes that are often narrower.
    pub fn before_cast(&self, index: Id) -> Id {
        if matches!(self[index].op, Op::Cast) && self.varies(index) { self[index].args[0] } else { index }
    }

    /// Whether an index grows by the same amount from lane to lane, though not by a constant.
    pub fn is_linear(&self, id: Id, depth: usize) -> bool {
        match self[id].op {
            _ if self.types.is_float(self.ty(id)) => false,
            Op::Counter { .. } | Op::Ramp(_) | Op::OfStep("ramp") | Op::Splat => true,
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul) if depth > 0 => {
                self[id].args.iter().all(|&arg| self.is_linear(arg, depth - 1))
            }
            _ => false,
        }
    }

    /// How the indices of an address lie, if it has one for each lane.
    pub fn spread_of(&self, address: &Address) -> Option<Spread> {
        let Index::Each(index) = address.index else { return None };
        Some(match address.route {
            Route::Scaled(scaled) => Spread::Scaled(scaled),
            _ if self.follows_counter(index, 0) => Spread::Consecutive,
            _ if self.is_gradual(index) => Spread::Gradual,
            _ => Spread::Anywhere,
        })
    }

    /// Whether an index mostly grows by one from lane to lane: it is the counter, moved, clamped or wrapped round.
    pub fn follows_counter(&self, id: Id, depth: usize) -> bool {
        let follows = |arg: Id| depth < 8 && self.follows_counter(arg, depth + 1);
        let is_shared = |arg: Id| matches!(self[arg].op, Op::Splat | Op::Divisor);
        match (&self[id].op, &self[id].args[..]) {
            (Op::Counter { .. } | Op::Ramp(1), _) => true,
            (Op::Binary(Binary::Rem | Binary::And), &[_, period]) if matches!(self.as_integer(period), Some(..127)) => {
                false
            }
            (Op::Binary(Binary::Add | Binary::Min | Binary::Max), &[a, b]) if is_shared(a) => follows(b),
            (
                Op::Binary(Binary::Add | Binary::Sub | Binary::Min | Binary::Max | Binary::Rem | Binary::And),
                &[a, b],
            ) => is_shared(b) && follows(a),
            (Op::Cast | Op::Method("clamp" | "saturating_add" | "saturating_sub" | "abs"), &[a, ..]) => follows(a),
            (Op::Select, &[_, a, b]) => follows(a) || follows(b),
            _ => false,
        }
    }

    /// Whether an index is a line in the counter that is divided or rounded, and so may well grow by little from lane to lane.
    fn is_gradual(&self, mut id: Id) -> bool {
        let (mut is_scaled, is_shared) =
            (false, |arg: Id| !self.varies(arg) || matches!(self[arg].op, Op::Splat | Op::Divisor));
        for _ in 0..16 {
            let Node { op, args, .. } = &self[id];
            is_scaled |= self.types.is_float(self.ty(id)) || matches!(op, Op::Binary(Binary::Div | Binary::Shr));
            match op {
                Op::Counter { .. } | Op::Ramp(_) | Op::OfStep("ramp") => return is_scaled,
                // These would scatter the indices, or turn them round.
                Op::Binary(Binary::Or | Binary::Xor) => return false,
                Op::Binary(Binary::Mul | Binary::Shl) if !is_scaled => return false,
                Op::Binary(op) if op.fold() != Some(*op) && is_shared(args[0]) => return false,
                Op::Binary(_) | Op::Cast | Op::CastThrough(_) => {}
                Op::Method("clamp" | "floor" | "ceil" | "round" | "trunc" | "mul_add" | "saturating_sub") => {}
                _ => return false,
            }
            let [own] = args.iter().filter(|&&arg| !is_shared(arg)).collect::<Vec<_>>()[..] else { return false };
            id = *own;
        }
        false
    }

    /// The invariant that limits the lanes of every step, where a distance is known only at run time.
    pub fn room(&self) -> Option<Id> {
        self.block.iter().find_map(|statement| match *statement {
            Stmt::Let(id) if matches!(self[id].op, Op::OfStep("has_more_lanes")) => {
                Some(self[id].args[0]).filter(|room| self.captured.contains(room))
            }
            _ => None,
        })
    }

    /// Whether lanes may leave an inner loop after it has loaded from a row of theirs, and so because of what they found.
    pub fn searches_rows(&self, body: &[Stmt]) -> bool {
        let fills = body.iter().skip_while(
            |statement| !matches!(statement, Stmt::Fill(Fill { key, .. }) if self.as_integer(*key).is_none()),
        );
        let is_later = |lanes: Id| fills.clone().any(|statement| matches!(*statement, Stmt::Let(id) if id == lanes));
        fills.clone().any(|statement| matches!(*statement, Stmt::Let(id) if matches!(self[id].op, Op::Pin) && is_later(self[id].args[0])))
    }

    /// Whether an inner loop stores to each lane's row, and no trip waits for another. LLVM vectorises such a loop.
    pub fn maps_rows(&self, body: &[Stmt]) -> bool {
        let (mut stores, mut carries) = (false, false);
        walk(body, &mut |statement| match statement {
            Stmt::Effect(Effect::Store(address, _), _) => {
                stores |= matches!(address.index, Index::Stepped(..) | Index::Strided(..))
            }
            Stmt::Set(slot, _) => carries |= self.slots[slot.0].rate == Rate::Varying,
            _ => {}
        });
        stores && !carries
    }

    /// Whether an inner loop takes the fields of an element whose index it carries round.
    pub fn chases(&self, body: &[Stmt]) -> bool {
        body.iter().any(|statement| match statement {
            Stmt::Fill(Fill { tile, address: Address { index: Index::Each(index), .. }, .. }) => {
                matches!((&self[*tile].op, &self[*index].op), (Op::FieldTile, Op::Get(_)))
            }
            _ => false,
        })
    }

    /// Whether an integer grows by one from lane to lane.
    pub fn is_consecutive(&self, id: Id) -> bool {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Binary(Binary::Add), &[a, b]) if matches!(self[a].op, Op::Splat) => {
                matches!(self[b].op, Op::Counter { .. })
            }
            (Op::Binary(Binary::Add | Binary::Sub), &[a, b]) => {
                matches!((&self[a].op, &self[b].op), (Op::Counter { .. }, Op::Splat))
            }
            (op, _) => matches!(op, Op::Counter { .. }),
        }
    }

    /// The type that a vector was cast from, or one that holds its literal.
    pub fn source_type(&self, id: Id) -> Option<Ty> {
        match self[id].op {
            Op::Cast => Some(self.ty(self[id].args[0])),
            Op::Splat => self.source_type(self[id].args[0]),
            Op::Integer(0..=0x7FFF_FFFF) => Ty::named("i32"),
            _ => None,
        }
    }

    /// The window and the weight of each field, if this is a sum of literal multiples of three or four fields of its
    /// records, each cast to the sum's type.
    pub fn weighted_sum(&self, id: Id) -> Option<(usize, [i32; 4])> {
        let (mut window, mut weights, mut terms) = (None, [0i32; 4], vec![(id, 1i32)]);
        // A longer sum is something else, and going through it at each addition would take quadratic time.
        for _ in 0..16 {
            let Some((term, weight)) = terms.pop() else {
                return window.zip((weights.iter().filter(|&&weight| weight != 0).count() >= 3).then_some(weights));
            };
            let times = |factor: Id| weight.checked_mul(self.constant_factor(factor)?);
            match (&self[term].op, &self[term].args[..]) {
                (Op::Binary(Binary::Add), &[a, b]) => terms.extend_from_slice(&[(a, weight), (b, weight)]),
                (Op::Binary(Binary::Sub), &[a, b]) => {
                    terms.extend_from_slice(&[(a, weight), (b, weight.checked_neg()?)])
                }
                (Op::Binary(Binary::Mul), &[a, b]) => {
                    terms.push(times(a).map(|w| (b, w)).or(times(b).map(|w| (a, w)))?)
                }
                (Op::Cast, &[load]) => {
                    let Op::Load(Address { index: Index::Window(own, field @ 0..4), part: None, .. }) = self[load].op
                    else {
                        return None;
                    };
                    let Stride::Literal(stride @ (3 | 4)) = self.windows[own].stride else { return None };
                    if *window.get_or_insert(own) != own || field >= stride {
                        return None;
                    }
                    weights[field] = weights[field].checked_add(weight)?;
                }
                _ => return None,
            }
        }
        None
    }

    /// The address of the first byte and whether that is the highest, if this integer is put together from adjacent
    /// bytes of a window's records, or else of a tile.
    pub fn joined_bytes(&self, id: Id, in_tile: bool) -> Option<(&Address, bool)> {
        let (len, mut terms, mut bytes) = (self.types.bytes(self.ty(id))?, vec![id], Vec::new());
        while terms.len() + bytes.len() <= len
            && let Some(term) = terms.pop()
        {
            if let Some((a, b)) = self.operands(term, Binary::Or) {
                terms.extend([a, b]);
                continue;
            }
            let (cast, shift) = self.with_literal(term, Binary::Shl).unwrap_or((term, 0));
            let (Op::Cast, &[load]) = (&self[cast].op, &self[cast].args[..]) else { return None };
            let Op::Load(address) = &self[load].op else { return None };
            let (window, position) =
                match (address.route, &address.index, address.part.as_ref().map(|(_, inner)| &inner[..])) {
                    (Route::Tile { tile, key }, ..) if in_tile => (tile.0, (false, self.as_integer(key)?)),
                    _ if in_tile => return None,
                    (_, &Index::Window(window, offset), None) => (window, (false, offset as i128)),
                    (_, &Index::Window(window, 0), Some(&[index])) => (window, (true, self.as_integer(index)?)),
                    _ => return None,
                };
            bytes.push((self.types.same(self.ty(load), Ty::U8).then_some((window, position))?, shift, address));
        }
        bytes.sort_by_key(|&(place, ..)| place);
        let &((window, (is_inside, first)), shift, address) =
            bytes.first().filter(|_| terms.is_empty() && bytes.len() == len)?;
        let fits = |(k, byte): (i128, &(_, i128, _))| {
            (byte.0, byte.1) == ((window, (is_inside, first + k)), 8 * if shift == 0 { k } else { len as i128 - 1 - k })
        };
        (0..).zip(&bytes).all(fits).then_some((address, shift != 0))
    }

    /// An integer literal, negated or not.
    fn constant_factor(&self, id: Id) -> Option<i32> {
        match (&self[id].op, &self[id].args[..]) {
            (Op::Splat, &[scalar]) => self.constant_factor(scalar),
            (Op::Neg, &[positive]) => i32::try_from(-self.as_integer(positive)?).ok(),
            _ => i32::try_from(self.as_integer(id)?).ok(),
        }
    }
}
