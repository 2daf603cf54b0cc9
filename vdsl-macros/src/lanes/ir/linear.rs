//! Integer values as polynomials in the iteration number, which tell how an index moves from lane to lane.

use super::types::Ty;
use super::{Binary, Id, Op, Values};
use crate::lanes::costs::MAX_PERIOD;
use std::collections::BTreeMap;

/// Stands for the iteration number in a product.
const ITERATION: Id = Id(usize::MAX);
const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 4;

/// A sum of products of values, each taken `as usize`, with wrapping arithmetic. It equals the value that it
/// describes modulo the range of that value's type, provided that its `casts` lose nothing.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial {
    terms: BTreeMap<Vec<Id>, i64>,
    /// Values that were cast to another type on the way, and might have wrapped before that.
    pub casts: Vec<Id>,
}

impl Polynomial {
    fn term(factors: Vec<Id>, coefficient: i64) -> Self {
        let mut term = Self::default();
        term.add(factors, coefficient);
        term
    }

    fn add(&mut self, factors: Vec<Id>, coefficient: i64) {
        let sum = self.terms.remove(&factors).unwrap_or(0).wrapping_add(coefficient);
        if sum != 0 {
            self.terms.insert(factors, sum);
        }
    }

    /// `self + scale * other`.
    pub fn plus(mut self, other: &Self, scale: i64) -> Self {
        for (factors, coefficient) in &other.terms {
            self.add(factors.clone(), coefficient.wrapping_mul(scale));
        }
        for cast in &other.casts {
            if let Err(position) = self.casts.binary_search(cast) {
                self.casts.insert(position, *cast);
            }
        }
        self
    }

    /// The difference, provided that the casts of both lose nothing.
    pub fn less(&self, other: &Self) -> Self {
        Self { casts: Vec::new(), ..self.clone().plus(other, -1) }
    }

    /// The one factor that passes the test and the rest of the sum, if it is just added.
    pub fn without_one(&self, test: &dyn Fn(Id) -> bool) -> Option<(Id, Self)> {
        let factor = *self.terms.keys().flatten().find(|&&factor| factor != ITERATION && test(factor))?;
        let rest = self.clone().plus(&Self::term(vec![factor], 1), -1);
        rest.is_made_of(&|factor| !test(factor)).then_some((factor, rest))
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default().plus(self, 0).plus(other, 0);
        for (a, x) in &self.terms {
            for (b, y) in &other.terms {
                let mut factors = a.clone();
                for factor in b {
                    let (Ok(position) | Err(position)) = factors.binary_search(factor);
                    factors.insert(position, *factor);
                }
                product.add(factors, x.wrapping_mul(*y));
            }
        }
        product
    }

    fn is_simple(&self) -> bool {
        let linear = |factors: &Vec<Id>| factors.iter().filter(|&&factor| factor == ITERATION).count() <= 1;
        let terms = &self.terms;
        terms.len() <= MAX_TERMS && terms.iter().all(|(factors, _)| factors.len() <= MAX_DEGREE && linear(factors))
    }

    /// What the value grows by from one iteration to the next.
    pub fn stride(&self) -> Self {
        let mut stride = Self::default();
        for (factors, coefficient) in &self.terms {
            if let [rest @ .., ITERATION] = &factors[..] {
                stride.add(rest.to_vec(), *coefficient);
            }
        }
        stride
    }

    /// The value in iteration 0.
    pub fn base(&self) -> Self {
        let mut base = Self::default();
        for (factors, coefficient) in &self.terms {
            if !factors.contains(&ITERATION) {
                base.add(factors.clone(), *coefficient);
            }
        }
        base
    }

    pub fn offset(&self) -> i64 {
        self.terms.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn with_offset(&self, offset: i64) -> Self {
        self.clone().plus(&Self::term(Vec::new(), offset.wrapping_sub(self.offset())), 1)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.iter().all(|(factors, _)| factors.is_empty()).then(|| self.offset())
    }

    /// The one value that this is.
    pub fn as_value(&self) -> Option<Id> {
        let (factors, coefficient) = self.terms.first_key_value()?;
        (self.terms.len() == 1 && factors.len() == 1 && *coefficient == 1 && !self.moves()).then(|| factors[0])
    }

    /// Whether it has the iteration number in it.
    pub fn moves(&self) -> bool {
        self.terms.keys().any(|factors| factors.contains(&ITERATION))
    }

    /// The terms other than the constant one. The factor `None` is the iteration number.
    pub fn products(&self) -> impl Iterator<Item = (Vec<Option<Id>>, i64)> {
        let terms = self.terms.iter().filter(|(factors, _)| !factors.is_empty());
        terms.map(|(factors, c)| (factors.iter().map(|&factor| (factor != ITERATION).then_some(factor)).collect(), *c))
    }

    /// Whether every factor but the iteration number passes the test.
    pub fn is_made_of(&self, test: &dyn Fn(Id) -> bool) -> bool {
        self.terms.keys().flatten().all(|&factor| factor == ITERATION || test(factor))
    }

    /// Whether it grows by one from each iteration to the next, and has been through no cast.
    pub fn is_unit(&self) -> bool {
        self.stride().as_constant() == Some(1) && self.casts.is_empty()
    }
}

/// The polynomials of a flow's or a program's values. A value that has none is its own factor.
#[derive(Default)]
pub struct Polynomials {
    known: Vec<Polynomial>,
    /// For the first values, an earlier one that each is certainly equal to.
    equal: Vec<Id>,
}

impl Polynomials {
    pub fn identifying(equal: Vec<Id>) -> Self {
        Self { known: Vec::new(), equal }
    }

    pub fn of(&mut self, values: &dyn Values, id: Id) -> &Polynomial {
        // In order of creation, so that a long chain of operands needs no deep recursion.
        for earlier in (self.known.len()..=id.0).map(Id) {
            let polynomial = self.expand(values, earlier).filter(Polynomial::is_simple);
            self.known.push(polynomial.unwrap_or_else(|| self.exact(values, earlier)));
        }
        &self.known[id.0]
    }

    /// The value of a `usize` that is known at compile time.
    pub fn constant(&mut self, values: &dyn Values, id: Id) -> Option<u64> {
        let polynomial = self.of(values, id);
        polynomial.as_constant().filter(|_| polynomial.casts.is_empty()).map(|constant| constant as u64)
    }

    fn expand(&self, values: &dyn Values, id: Id) -> Option<Polynomial> {
        let args = values.args(id);
        let arg = |k: usize| self.known.get(args[k].0).cloned();
        // A pass may have made a value the sum of later ones.
        let term = |k: usize| match values.op(args[k]) {
            Op::Splat => arg(k).unwrap_or_else(|| self.exact(values, values.args(args[k])[0])),
            _ => arg(k).unwrap_or_else(|| self.exact(values, args[k])),
        };
        Some(match values.op(id) {
            Op::Counter { .. } => Polynomial::term(vec![ITERATION], 1).plus(&self.exact(values, args[0]), 1),
            Op::Iteration => Polynomial::term(vec![ITERATION], 1),
            Op::Splat | Op::Same => arg(0)?,
            Op::Neg => Polynomial::default().plus(&arg(0)?, -1),
            Op::Binary(Binary::Add) | Op::InChunk => term(0).plus(&term(1), 1),
            Op::Binary(Binary::Sub) => arg(0)?.plus(&arg(1)?, -1),
            Op::Binary(Binary::Mul) => arg(0)?.times(&arg(1)?),
            Op::Binary(Binary::Shl) => match values.op(args[1]) {
                Op::Integer(count @ 0..8) => Polynomial::default().plus(&arg(0)?, 1 << count),
                _ => return None,
            },
            Op::Cast if values.types().is_integer(values.ty(id)) => self.expand_cast(values, args[0], values.ty(id))?,
            _ => return None,
        })
    }

    /// A value `as usize`, with nothing left to wrap.
    fn exact(&self, values: &dyn Values, id: Id) -> Polynomial {
        match *values.op(id) {
            Op::Integer(value) => Polynomial::term(Vec::new(), value as i64),
            _ => Polynomial::term(vec![self.equal.get(id.0).copied().unwrap_or(id)], 1),
        }
    }

    fn expand_cast(&self, values: &dyn Values, source: Id, to: Ty) -> Option<Polynomial> {
        let (mut polynomial, types, ty) = (self.known.get(source.0)?.clone(), values.types(), values.ty(source));
        match (values.op(source), types.bytes(ty)) {
            (Op::Integer(_) | Op::Counter { wraps: false }, _) => {}
            _ if !polynomial.moves() => return None,
            (_, Some(8)) => {}
            // A `usize` may have wrapped at 32 bits.
            _ if types.same(ty, Ty::USIZE) && types.bytes(to) == Some(8) => return None,
            _ if types.same(ty, Ty::USIZE) => {}
            // An index this narrow, or one that is scrambled by a large factor, is meant to wrap.
            (_, Some(1 | 2)) => return None,
            _ if polynomial.stride().as_constant()?.unsigned_abs() > 64 => return None,
            _ => polynomial.casts.push(source),
        }
        Some(polynomial)
    }
}

/// `i` and `K`, if this is `i / K` or the same as a shift, for a small `K`.
pub fn as_quotient(values: &dyn Values, id: Id) -> Option<(Id, usize)> {
    let shifted = values.with_literal(id, Binary::Shr).filter(|(_, count)| (0..8).contains(count));
    let (dividend, divisor) = values.with_literal(id, Binary::Div).or(shifted.map(|(a, count)| (a, 1 << count)))?;
    (2..=MAX_PERIOD).contains(&divisor).then_some((dividend, divisor as usize))
}

/// `i` and `K`, if this is `i % K` for a small `K`, or with `true`, `i & (K - 1)`.
pub fn as_remainder(values: &dyn Values, id: Id) -> Option<(Id, usize, bool)> {
    let masked = values.with_literal(id, Binary::And).filter(|&(_, mask)| mask & (mask + 1) == 0);
    let (dividend, period) = values.with_literal(id, Binary::Rem).or(masked.map(|(a, mask)| (a, mask + 1)))?;
    (2..=MAX_PERIOD).contains(&period).then_some((dividend, period as usize, masked.is_some()))
}
