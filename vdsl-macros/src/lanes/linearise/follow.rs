//! Lets an elemental function use what its caller knows. Each integer argument comes with its first lane and a constant
//! stride, if it has one. The function has code for each stride that matters, of which rustc compiles one.

use super::Lineariser;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use std::collections::BTreeMap;

/// A value as its first lane and what it grows by.
#[derive(Clone)]
struct Followed {
    first: Id,
    growth: Affine,
    /// The values on the way that were cast, and so must not have wrapped.
    casts: Vec<(Id, Affine)>,
}

impl Affine {
    /// `None` if this grows whatever the arguments do.
    fn when_shared(self) -> Option<Affine> {
        let factors = (0..8).filter(|&k| self.factors[k] != 0).fold(0, |set, k| set | 1 << k);
        (self.own == 0).then_some(Affine { shared: self.shared | factors, ..Affine::default() })
    }

    /// `self + scale * other`.
    fn plus(mut self, other: Affine, scale: i128) -> Option<Affine> {
        for (factor, added) in self.factors.iter_mut().zip(other.factors) {
            *factor = i8::try_from(*factor as i128 + scale * added as i128).ok()?;
        }
        let own = i8::try_from(self.own as i128 + scale * other.own as i128).ok()?;
        Some(Affine { own: own.into(), shared: self.shared | other.shared, ..self })
    }

    fn is_of_arguments(self) -> bool {
        self.shared != 0 || self.factors != [0; 8]
    }
}

/// How far back from an index its operands are followed.
const MAX_FOLLOWED: usize = 64;

type Known = BTreeMap<Id, Option<Followed>>;

impl Lineariser<'_> {
    fn follow(&mut self, id: Id, known: &mut Known) -> Option<Followed> {
        if known.len() < MAX_FOLLOWED && !known.contains_key(&id) {
            known.insert(id, None);
            let followed = self.follow_anew(id, known);
            known.insert(id, followed);
        }
        known.get(&id).cloned().flatten()
    }

    fn follow_anew(&mut self, id: Id, known: &mut Known) -> Option<Followed> {
        let (Node { op, args, repr }, mut growth) = (self.p[id].clone(), Affine::default());
        let ty = Some(repr.ty).filter(|&ty| self.p.types.is_lane(ty) && repr.mask.is_none())?;
        let first = match op {
            Op::Splat | Op::Divisor => return self.follow(args[0], known),
            _ if !self.p.varies(id) => id,
            Op::Argument(k @ ..8) => {
                growth.factors[k] = 1;
                self.p.place(Op::First(k), args, ty, Rate::Uniform)
            }
            Op::Counter { .. } => {
                let iteration = self.p.place(Op::Iteration, Vec::new(), Ty::USIZE, Rate::Uniform);
                let iteration = self.p.cast(iteration, ty);
                growth.own = 1;
                self.p.binary(Binary::Add, args[0], iteration)
            }
            Op::Binary(_) | Op::Neg | Op::Cast | Op::Retype => return self.follow_operation(op, &args, ty, known),
            _ => return None,
        };
        Some(Followed { first, growth, casts: Vec::new() })
    }

    fn follow_operation(&mut self, op: Op, args: &[Id], ty: Ty, known: &mut Known) -> Option<Followed> {
        let operands = args.iter().map(|&arg| self.follow(arg, known)).collect::<Option<Vec<_>>>()?;
        let (a, b, none) = (&operands[0], &operands[operands.len() - 1], Affine::default());
        let mut casts: Vec<_> = operands.iter().flat_map(|operand| operand.casts.clone()).collect();
        let linear = match (&op, self.p.as_integer(a.first), self.p.as_integer(b.first)) {
            _ if self.p.types.is_float(ty) => None,
            (Op::Binary(Binary::Add), ..) => a.growth.plus(b.growth, 1),
            (Op::Binary(Binary::Sub), ..) => a.growth.plus(b.growth, -1),
            (Op::Binary(Binary::Mul), Some(factor), _) => none.plus(b.growth, factor),
            (Op::Binary(Binary::Mul), _, Some(factor)) => none.plus(a.growth, factor),
            (Op::Binary(Binary::Shl), _, Some(count @ 0..3)) => none.plus(a.growth, 1 << count),
            (Op::Cast, ..) if self.p.types.is_integer(ty) && casts.len() < 4 => {
                let is_exact = a.growth == none || matches!(self.p[args[0]].op, Op::Counter { wraps: false });
                casts.extend((!is_exact).then_some((a.first, a.growth)));
                Some(a.growth)
            }
            _ => None,
        };
        let growth = linear.or_else(|| a.growth.when_shared()?.plus(b.growth.when_shared()?, 1))?;
        let first = self.p.pure(op, operands.iter().map(|operand| operand.first).collect(), ty);
        Some(Followed { first, growth, casts })
    }

    /// Follows a value whose vector a step then seldom needs.
    fn followed(&mut self, id: Id, test: fn(&Followed) -> bool) -> Option<Followed> {
        let mut known = Known::new();
        let followed = self.follow(id, &mut known).filter(test)?;
        if followed.growth.when_shared().is_none() || followed.growth.factors != [0; 8] {
            self.p.followed.extend(
                known
                    .into_keys()
                    .filter(|&id| self.p.types.is_integer(self.p.nodes[id.0].repr.ty) || self.flow.result.is_none()),
            );
        }
        Some(followed)
    }

    /// A value as an argument.
    pub(super) fn line(&mut self, id: Id) -> Id {
        let (followed, vector) = (self.followed(id, |_| true), self.p.vector(id));
        let Some(Followed { first, growth, casts }) = followed else { return vector };
        // A type cannot say that nothing has wrapped.
        let growth = casts.iter().try_fold(growth, |growth, (_, cast)| growth.plus(cast.when_shared()?, 1));
        growth
            .map_or(vector, |growth| self.p.place(Op::Line(growth), vec![vector, first], self.p.ty(id), Rate::Varying))
    }

    /// A value as an index into an array in lanes.
    pub(super) fn position(&mut self, index: Id) -> Id {
        let index = self.p.before_cast(index);
        if self.flow.result.is_some() && self.p.varies(index) { self.line(index) } else { index }
    }

    /// `then` where the condition holds, and else `otherwise`.
    fn either(&mut self, condition: Id, ty: Ty, arms: [&mut dyn FnMut(&mut Self) -> Id; 2]) -> Id {
        let slot = self.p.slot(ty, true);
        let [then, otherwise] = arms.map(|arm| {
            let outer = std::mem::take(&mut self.p.block);
            let value = arm(self);
            self.p.set(slot, value);
            std::mem::replace(&mut self.p.block, outer)
        });
        self.p.block.push(Stmt::If(condition, then, otherwise));
        self.p.get(slot)
    }

    fn has_stride(&mut self, growth: Affine, stride: i64) -> Id {
        self.p.place(Op::HasStride(growth, stride), Vec::new(), Ty::BOOL, Rate::Uniform)
    }

    /// An operation that is much quicker if all lanes share this operand, as a division is.
    pub(super) fn with_shared(&mut self, operand: Id, make: &mut dyn FnMut(&mut Program, Id) -> Id) -> Id {
        let is_argument = self.flow.result.is_some() && self.p.varies(operand);
        let followed = is_argument.then(|| self.follow(operand, &mut Known::new())).flatten();
        let Some((first, growth)) = followed.and_then(|own| Some((own.first, own.growth.when_shared()?))) else {
            return make(&mut self.p, operand);
        };
        let (is_shared, outer) = (self.has_stride(growth, 0), std::mem::take(&mut self.p.block));
        let value = make(&mut self.p, first);
        let mut statements = std::mem::replace(&mut self.p.block, outer);
        let then = &mut |l: &mut Self| {
            l.p.block.append(&mut statements);
            value
        };
        self.either(is_shared, self.p.ty(value), [then, &mut |l| make(&mut l.p, operand)])
    }

    /// Loads from an address, by whole vectors if its index turns out to follow the caller's counter.
    pub(super) fn load_followed(&mut self, address: Address, ty: Ty) -> Option<Id> {
        let is_plain = self.flow.result.is_some()
            && address.part.iter().flat_map(|(_, inner)| inner).all(|&id| !self.p.varies(id));
        let (Index::Each(index), true) = (&address.index, is_plain) else { return None };
        let Followed { first, growth, mut casts } = self.followed(*index, |own| own.growth.is_of_arguments())?;
        if !self.p.types.same(self.p.ty(first), Ty::USIZE) {
            casts.push((first, growth));
        }
        let first = self.p.cast(first, Ty::USIZE);
        let exact = casts
            .into_iter()
            .map(|(value, growth)| self.p.place(Op::StaysExact(growth), vec![value], Ty::BOOL, Rate::Uniform));
        let is_exact = exact.collect::<Vec<_>>().into_iter().reduce(|a, b| self.p.and(a, b));
        let strides: Vec<i64> = (1..=4).filter(|&stride| growth.factors.contains(&(stride as i8))).chain([0]).collect();
        Some(self.load_by_strides(&strides, (&address, ty), (first, growth, is_exact)))
    }

    fn load_by_strides(&mut self, strides: &[i64], loaded: (&Address, Ty), line: (Id, Affine, Option<Id>)) -> Id {
        let ((address, ty), (first, growth, is_exact)) = (loaded, line);
        let load = |l: &mut Self, index| l.load_from(Address { index, ..address.clone() }, ty);
        let Some((&stride, others)) = strides.split_first() else { return load(self, address.index.clone()) };
        let index = if stride == 0 {
            Index::Uniform(first)
        } else {
            Index::Strided(first, Stride::Literal(stride as usize), 0)
        };
        let then = &mut |l: &mut Self| match is_exact.filter(|_| stride != 0) {
            Some(is_exact) => {
                l.either(is_exact, ty, [&mut |l| load(l, index.clone()), &mut |l| load(l, address.index.clone())])
            }
            None => load(l, index.clone()),
        };
        // Casts that wrap alike in all lanes do no harm, but these might only cancel out.
        let growth = if stride == 0 { growth.when_shared().unwrap_or(growth) } else { growth };
        let has_stride = self.has_stride(growth, stride);
        self.either(has_stride, ty, [then, &mut |l| l.load_by_strides(others, loaded, line)])
    }
}
