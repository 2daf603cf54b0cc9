//! The operations of closures and of the standard library that the tree's other constructs cannot spell.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::Compare;
use crate::lanes::ir::tree::Library;
use syn::Result;

impl Flattener<'_> {
    pub(super) fn library(&mut self, operation: &Library, at: At) -> Result<Value> {
        match *operation {
            Library::Referent(operand) => self.eval(operand).and_then(|value| self.read(value.referent(), at)),
            Library::Equal(a, b) => {
                let operands = [self.eval(a)?, self.eval(b)?];
                self.comparison(Compare::Eq, operands, false, at).map(Value::Leaf)
            }
            Library::Panic => Ok(self.exit(false)),
            Library::Again(body) => {
                let outer = std::mem::replace(&mut self.in_loop, true);
                let value = self.eval(body);
                self.in_loop = outer;
                value
            }
        }
    }
}
