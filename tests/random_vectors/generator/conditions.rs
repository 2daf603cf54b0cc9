//! Masks, and `bool`s, which the model holds as all lanes or none.

use super::machine::{Bits, Int, Lanes, slot};
use super::values::literal;
use super::{Code, Generator, code};

const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub fn comparison(left: Code<Lanes>, relation: &'static str, right: Code<Lanes>) -> Code<Bits> {
    code(format!("({} {relation} {})", left.text, right.text), move |machine| {
        let (x, y) = ((left.run)(machine)?, (right.run)(machine)?);
        Some(machine.bits(|lane| match relation {
            "!=" => x[lane] != y[lane],
            _ => relation.contains(['<', '=', '>'][(x[lane].cmp(&y[lane]) as i8 + 1) as usize]),
        }))
    })
}

pub fn logic(left: Code<Bits>, operator: &'static str, right: Code<Bits>) -> Code<Bits> {
    code(format!("({} {operator} {})", left.text, right.text), move |machine| {
        let first = (left.run)(machine)?;
        Some(match operator {
            "&&" => first & machine.narrowed(first, &right.run)?,
            "||" => first | machine.narrowed(!first, &right.run)?,
            "&" => first & (right.run)(machine)?,
            _ => first ^ (right.run)(machine)?,
        })
    })
}

impl Generator {
    pub fn mask(&mut self) -> Code<Bits> {
        let (ty, compound) = (self.any_type(), self.random.bool() && self.spend());
        one_of! { self;
            6 => self.compared(ty),
            1 => code("m".into(), |machine| Some(machine.bits(|lane| machine.get(slot::MASK)[lane] == 1))),
            6 if compound => {
                let operator = self.pick(&["&&", "||"]);
                one_of! { self;
                    4 => logic(self.mask(), operator, self.mask()),
                    1 => logic(self.boolean(), operator, self.mask()),
                    1 => logic(self.mask(), operator, self.boolean()),
                }
            },
            1 if compound => {
                let operator = self.pick(&["&", "^"]);
                logic(self.mask(), operator, self.mask())
            },
            1 if compound => {
                let mask = self.mask();
                code(format!("(!{})", mask.text), move |machine| Some(!(mask.run)(machine)?))
            },
            2 if compound => self.after_statements(Self::mask),
        }
    }

    /// A mask as wide as `ty`.
    pub fn compared(&mut self, ty: Int) -> Code<Bits> {
        let (relation, left) = (self.pick(&RELATIONS), self.rationed(3, |generator| generator.vector(ty)));
        let right = if RELATIONS[4..].contains(&relation) { self.scalar(ty) } else { self.operand(ty) };
        comparison(left, relation, right)
    }

    pub fn boolean(&mut self) -> Code<Bits> {
        let (ty, relation) = (self.any_type(), self.pick(&RELATIONS));
        comparison(self.scalar(ty), relation, literal(ty, self.random.i128(0..6)))
    }

    pub fn condition(&mut self) -> Code<Bits> {
        if self.random.u8(..5) == 0 { self.boolean() } else { self.mask() }
    }
}
