//! Integer values as polynomials in the iteration number, which tell how an index moves from lane to lane.

use super::build::hash_of;
use super::types::Ty;
use super::{Binary, Id, Op, Program, Rate};
use std::collections::BTreeMap;

/// Stands for the iteration number in a product.
const ITERATION: Id = Id(usize::MAX);
const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 4;

/// A sum of products of uniform values, each taken `as usize`, with wrapping arithmetic. It equals the value that it
/// describes modulo the range of that value's type, provided that its `casts` lose nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Polynomial {
    terms: BTreeMap<Vec<Id>, i64>,
    /// Values that were cast to another type on the way, and might have wrapped before that.
    pub casts: Vec<Id>,
}

impl Polynomial {
    fn term(factors: Vec<Id>, coefficient: i64) -> Self {
        Self::default().plus(&Self::sum(&mut std::iter::once((factors, coefficient))), 1)
    }

    /// The terms' factors must all differ.
    fn sum(terms: &mut dyn Iterator<Item = (Vec<Id>, i64)>) -> Self {
        let mut sum = Self::default();
        sum.terms.extend(terms);
        sum
    }

    /// `self + scale * other`.
    fn plus(mut self, other: &Self, scale: i64) -> Self {
        for (factors, coefficient) in &other.terms {
            let sum = self.terms.entry(factors.clone()).or_default();
            *sum = sum.wrapping_add(coefficient.wrapping_mul(scale));
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.casts.extend(&other.casts);
        self.casts.sort_unstable();
        self.casts.dedup();
        self
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default().plus(self, 0).plus(other, 0);
        for (a, x) in &self.terms {
            for (b, y) in &other.terms {
                let mut factors = [a.as_slice(), b].concat();
                factors.sort_unstable();
                product = product.plus(&Self::term(factors, *x), *y);
            }
        }
        product
    }

    fn is_simple(&self) -> bool {
        let linear = |factors: &Vec<Id>| factors.iter().filter(|&&factor| factor == ITERATION).count() <= 1;
        self.terms.len() <= MAX_TERMS && self.terms.keys().all(|factors| factors.len() <= MAX_DEGREE && linear(factors))
    }

    /// What the value grows by from one iteration to the next.
    pub fn stride(&self) -> Self {
        let moving = self.terms.iter().filter(|(factors, _)| factors.last() == Some(&ITERATION));
        Self::sum(&mut moving.map(|(factors, c)| (factors[..factors.len() - 1].to_vec(), *c)))
    }

    /// The value in iteration 0.
    pub fn base(&self) -> Self {
        let fixed = self.terms.iter().filter(|(factors, _)| !factors.contains(&ITERATION));
        Self::sum(&mut fixed.map(|(factors, c)| (factors.clone(), *c)))
    }

    pub fn offset(&self) -> i64 {
        self.terms.get(&Vec::new()).copied().unwrap_or(0)
    }

    pub fn with_offset(&self, offset: i64) -> Self {
        self.clone().plus(&Self::term(Vec::new(), offset.wrapping_sub(self.offset())), 1)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.keys().all(Vec::is_empty).then(|| self.offset())
    }

    /// The one value that this is.
    pub fn as_value(&self) -> Option<Id> {
        match self.terms.iter().next() {
            Some((factors, 1)) if self.terms.len() == 1 && factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    pub fn is_invariant(&self, program: &Program) -> bool {
        self.terms.keys().flatten().all(|&factor| factor == ITERATION || program.rate(factor) == Rate::Invariant)
    }

    pub fn hash(&self, program: &Program) -> u64 {
        let factor = |&factor: &Id| if factor == ITERATION { 1 } else { program[factor].hash };
        let product = |factors: &Vec<Id>| factors.iter().map(factor).fold(0, u64::wrapping_add);
        self.terms.iter().map(|(factors, c)| hash_of((product(factors), c))).fold(0, u64::wrapping_add)
    }
}

impl Program {
    /// `None` for a varying value that is not linear in the iteration number.
    pub fn polynomial(&mut self, id: Id) -> Option<Polynomial> {
        // In order of creation, so that a long chain of operands needs no deep recursion.
        for earlier in self.polynomials.len()..=id.0 {
            let earlier = Id(earlier);
            let whole = (self.rate(earlier) != Rate::Varying).then(|| Polynomial::term(vec![earlier], 1));
            let polynomial = self.expand(earlier).filter(Polynomial::is_simple).or(whole);
            self.polynomials.insert(earlier, polynomial);
        }
        self.polynomials[&id].clone()
    }

    fn expand(&self, id: Id) -> Option<Polynomial> {
        let node = &self[id];
        let arg = |k: usize| self.polynomials[&node.args[k]].clone();
        Some(match node.op {
            Op::Integer(value) => Polynomial::term(Vec::new(), value as i64),
            Op::Counter => Polynomial::term(vec![ITERATION], 1).plus(&self.exact(node.args[0]), 1),
            Op::Splat => arg(0)?,
            Op::Neg => Polynomial::default().plus(&arg(0)?, -1),
            Op::Binary(Binary::Add) => arg(0)?.plus(&arg(1)?, 1),
            Op::Binary(Binary::Sub) => arg(0)?.plus(&arg(1)?, -1),
            Op::Binary(Binary::Mul) => arg(0)?.times(&arg(1)?),
            Op::Binary(Binary::Shl) => match self[node.args[1]].op {
                Op::Integer(count @ 0..8) => Polynomial::default().plus(&arg(0)?, 1 << count),
                _ => return None,
            },
            Op::Cast | Op::Ramp(_)
                if !self.types.is_float(node.repr.ty) && self.types.primitive(node.repr.ty).is_some() =>
            {
                self.expand_cast(*node.args.last()?)?
            }
            _ => return None,
        })
    }

    /// A uniform value `as usize`, with nothing left to wrap.
    fn exact(&self, id: Id) -> Polynomial {
        match self[id].op {
            Op::Integer(value) => Polynomial::term(Vec::new(), value as i64),
            _ => Polynomial::term(vec![id], 1),
        }
    }

    fn expand_cast(&self, source: Id) -> Option<Polynomial> {
        let (mut polynomial, node) = (self.polynomials[&source].clone()?, &self[source]);
        match (&node.op, self.types.bytes(node.repr.ty)) {
            (Op::Integer(_) | Op::Counter, _) => {}
            _ if node.repr.rate != Rate::Varying => return None,
            (_, Some(8)) => {}
            // An index this narrow, or one that is scrambled by a large factor, is meant to wrap.
            (_, Some(1 | 2)) => return None,
            _ if polynomial.stride().as_constant()?.unsigned_abs() > 64 => return None,
            _ => polynomial.casts.push(source),
        }
        Some(polynomial)
    }

    /// The value of a `usize` that is known at compile time.
    pub fn constant(&mut self, id: Id) -> Option<i64> {
        let polynomial = self.polynomial(id)?;
        polynomial.as_constant().filter(|_| polynomial.casts.is_empty() && self.rate(id) != Rate::Varying)
    }

    /// Computes a polynomial as a `usize`, for the first lane of the step.
    pub fn evaluate(&mut self, polynomial: &Polynomial) -> Id {
        let mut sum = self.integer(polynomial.offset() as i128, Ty::USIZE);
        for (factors, &coefficient) in polynomial.terms.iter().filter(|(factors, _)| !factors.is_empty()) {
            let mut product = self.integer(coefficient as i128, Ty::USIZE);
            for &factor in factors {
                let factor = if factor == ITERATION { self.iteration() } else { self.cast(factor, Ty::USIZE) };
                product = self.binary(Binary::Mul, product, factor);
            }
            sum = self.binary(Binary::Add, sum, product);
        }
        sum
    }
}
