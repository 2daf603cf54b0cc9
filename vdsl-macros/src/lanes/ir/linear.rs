//! Integer values as polynomials in the iteration number, which tell how an index moves from lane to lane.

use super::build::hash_of;
use super::types::Ty;
use super::{Binary, Id, Op, Program, Rate};
use crate::collections::Map;

/// Stands for the iteration number in a product.
const ITERATION: Id = Id(usize::MAX);
const MAX_TERMS: usize = 12;
const MAX_DEGREE: usize = 4;

/// A sum of products of uniform values, each taken `as usize`, with wrapping arithmetic. It equals the value that it
/// describes modulo the range of that value's type, provided that its `casts` lose nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Polynomial {
    terms: Map<Vec<Id>, i64>,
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
    fn plus(mut self, other: &Self, scale: i64) -> Self {
        for (factors, coefficient) in other.terms.entries() {
            self.add(factors.clone(), coefficient.wrapping_mul(scale));
        }
        for cast in &other.casts {
            if let Err(position) = self.casts.binary_search(cast) {
                self.casts.insert(position, *cast);
            }
        }
        self
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default().plus(self, 0).plus(other, 0);
        for (a, x) in self.terms.entries() {
            for (b, y) in other.terms.entries() {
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
        let terms = self.terms.entries();
        terms.len() <= MAX_TERMS && terms.iter().all(|(factors, _)| factors.len() <= MAX_DEGREE && linear(factors))
    }

    /// What the value grows by from one iteration to the next.
    pub fn stride(&self) -> Self {
        let mut stride = Self::default();
        for (factors, coefficient) in self.terms.entries() {
            if let [rest @ .., ITERATION] = &factors[..] {
                stride.add(rest.to_vec(), *coefficient);
            }
        }
        stride
    }

    /// The value in iteration 0.
    pub fn base(&self) -> Self {
        let mut base = Self::default();
        for (factors, coefficient) in self.terms.entries() {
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
        self.terms.entries().iter().all(|(factors, _)| factors.is_empty()).then(|| self.offset())
    }

    /// The one value that this is.
    pub fn as_value(&self) -> Option<Id> {
        match self.terms.entries() {
            [(factors, 1)] if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    pub fn is_invariant(&self, program: &Program) -> bool {
        let is_invariant = |&factor: &Id| factor == ITERATION || program.rate(factor) == Rate::Invariant;
        self.terms.entries().iter().all(|(factors, _)| factors.iter().all(is_invariant))
    }

    pub fn hash(&self, program: &Program) -> u64 {
        let factor = |&factor: &Id| if factor == ITERATION { 1 } else { program[factor].hash };
        let product = |factors: &Vec<Id>| factors.iter().map(factor).fold(0, u64::wrapping_add);
        self.terms.entries().iter().map(|(factors, c)| hash_of((product(factors), c))).fold(0, u64::wrapping_add)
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
            self.polynomials.push(polynomial);
        }
        self.polynomials[id.0].clone()
    }

    fn expand(&self, id: Id) -> Option<Polynomial> {
        let node = &self[id];
        let arg = |k: usize| self.polynomials[node.args[k].0].clone();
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
        let (mut polynomial, node) = (self.polynomials[source.0].clone()?, &self[source]);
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
        for &(ref factors, coefficient) in polynomial.terms.entries().iter().filter(|(factors, _)| !factors.is_empty())
        {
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
