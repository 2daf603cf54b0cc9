//! Expressions that give vectors, and the scalars that stand beside them.

use super::machine::{Int, Lanes, slot};
use super::{Code, Generator, NOTES, TABLE, Variable, code};

pub const OPERATORS: [&str; 9] = ["+", "-", "*", "&", "|", "^", ">>", "/", "%"];

impl Variable {
    pub fn read(&self) -> Code<Lanes> {
        let slot = self.slot;
        code(self.name.clone(), move |machine| Some(machine.get(slot)))
    }
}

pub fn literal(ty: Int, value: i128) -> Code<Lanes> {
    code(format!("{value}{ty}"), move |machine| Some(machine.splat(value)))
}

pub fn binary(ty: Int, left: Code<Lanes>, operation: &'static str, right: Code<Lanes>) -> Code<Lanes> {
    let text = match operation.starts_with(char::is_alphabetic) {
        true => format!("{}.{operation}({})", left.text, right.text),
        false => format!("({} {operation} {})", left.text, right.text),
    };
    code(text, move |machine| {
        let (x, y) = ((left.run)(machine)?, (right.run)(machine)?);
        machine.each(|lane| ty.apply(operation, x[lane], y[lane]))
    })
}

fn mapped(text: String, value: Code<Lanes>, map: impl Fn(i128) -> i128 + 'static) -> Code<Lanes> {
    code(text, move |machine| Some((value.run)(machine)?.into_iter().map(&map).collect()))
}

/// The element at an index, unless that is out of bounds.
pub fn position(index: i128) -> Option<usize> {
    usize::try_from(index).ok().filter(|&index| index < TABLE)
}

impl Generator {
    pub fn variable(&mut self, ty: Int) -> Variable {
        let known: Vec<_> = self.vectors.iter().filter(|variable| variable.ty == ty).cloned().collect();
        self.pick(&known)
    }

    /// A vector that the macro can see.
    pub fn vector(&mut self, ty: Int) -> Code<Lanes> {
        let (is_main, compound) = (ty == self.types[0], self.random.u8(..4) > 0 && self.spend());
        one_of! { self;
            4 if !compound => self.variable(ty).read(),
            1 if !compound && is_main => self.swizzled(self.lanes),
            1 if compound && is_main => self.across_lanes(),
            8 if compound => {
                let operator = self.pick(&OPERATORS);
                binary(ty, self.vector(ty), operator, self.right_operand(ty, operator))
            },
            1 if compound => binary(ty, self.scalar(ty), "-", self.vector(ty)),
            2 if compound => {
                let method = self.pick(&["min", "max", "wrapping_div", "rem_euclid", "wrapping_div_euclid"]);
                binary(ty, self.vector(ty), method, self.right_operand(ty, method))
            },
            1 if compound => {
                let value = self.vector(ty);
                mapped(format!("(!{})", value.text), value, move |lane| ty.wrap(!lane))
            },
            2 if compound => {
                let from = self.any_type();
                let value = self.vector(from);
                mapped(format!("{}.cast::<{ty}>()", value.text), value, move |lane| ty.wrap(lane))
            },
            1 if compound => self.clamped(ty),
            1 if compound => self.selected(ty),
            3 if compound && is_main => self.gathered(),
            1 if compound && is_main => self.loaded(),
            3 if compound => self.branched_value(ty),
            6 if compound && !self.targets.is_empty() => {
                let (condition, value) = (self.mask(), self.vector(ty));
                self.or_jump(condition, value)
            },
            2 if compound => self.after_statements(|generator| generator.vector(ty)),
        }
    }

    /// A vector, seen or not, or a scalar.
    pub fn operand(&mut self, ty: Int) -> Code<Lanes> {
        one_of! { self;
            6 => self.vector(ty),
            3 => self.scalar(ty),
            1 if ty == self.types[0] => code("state.unseen".into(), |machine| Some(machine.get(slot::UNSEEN))),
            1 if ty == self.types[0] => self.note(),
        }
    }

    /// An operand that seldom makes the operation panic in an active lane, and often would in others.
    pub fn right_operand(&mut self, ty: Int, operation: &str) -> Code<Lanes> {
        let divides = matches!(operation, "/" | "%") || operation.contains('_');
        one_of! { self;
            1 => self.operand(ty),
            3 if divides => binary(ty, self.vector(ty), "|", literal(ty, 1)),
            6 if divides && !self.targets.is_empty() => self.guarded(ty, "!=", 0),
        }
    }

    pub fn index(&mut self) -> Code<Lanes> {
        let ty = self.any_type();
        one_of! { self;
            1 => self.vector(ty),
            4 => binary(ty, self.vector(ty), "&", literal(ty, TABLE as i128 - 1)),
            6 if !self.targets.is_empty() => self.guarded(ty, "<", TABLE as i128),
        }
    }

    /// A variable, in the lanes where it passes a test. The others jump.
    fn guarded(&mut self, ty: Int, relation: &'static str, bound: i128) -> Code<Lanes> {
        let variable = self.variable(ty);
        let passes = super::conditions::comparison(variable.read(), relation, literal(ty, bound));
        self.or_jump(passes, variable.read())
    }

    /// A scalar, which the model holds in every lane.
    pub fn scalar(&mut self, ty: Int) -> Code<Lanes> {
        let cast = |value: Code<Lanes>| mapped(format!("({} as {ty})", value.text), value, move |lane| ty.wrap(lane));
        one_of! { self;
            4 => literal(ty, self.random.i128(1..9)),
            2 => cast(self.note()),
            1 => cast(self.swizzled(1)),
            2 if !self.counters.is_empty() => cast(self.counter()),
            1 if !self.counters.is_empty() => {
                // The last turn of a loop is out of bounds.
                let counter = self.counter();
                cast(code(format!("source[{} * 4]", counter.text), move |machine| {
                    let (index, source) = ((counter.run)(machine)?[0] * 4, machine.get(slot::SOURCE));
                    let element = position(index).map(|index| source[index]);
                    Some(machine.splat(if machine.active == 0 { 0 } else { element? }))
                }))
            },
        }
    }

    pub fn counter(&mut self) -> Code<Lanes> {
        let slot = self.pick(&self.counters.clone());
        code(format!("k{slot}"), move |machine| Some(machine.get(slot)))
    }

    /// A scalar of the main type, whose evaluation is logged.
    fn note(&mut self) -> Code<Lanes> {
        let number = self.fresh() % NOTES;
        code(format!("(*notes[{number}])"), move |machine| {
            machine.log.extend((machine.active != 0).then_some(number));
            Some(machine.splat(number as i128))
        })
    }

    fn clamped(&mut self, ty: Int) -> Code<Lanes> {
        let (value, low) = (self.vector(ty), self.variable(ty));
        let high = match self.targets.is_empty() {
            true => binary(ty, self.vector(ty), "max", low.read()),
            false => {
                let high = self.variable(ty);
                self.or_jump(super::conditions::comparison(low.read(), "<=", high.read()), high.read())
            }
        };
        let low = low.read();
        code(format!("{}.clamp({}, {})", value.text, low.text, high.text), move |machine| {
            let (value, low, high) = ((value.run)(machine)?, (low.run)(machine)?, (high.run)(machine)?);
            machine.each(|lane| (low[lane] <= high[lane]).then(|| value[lane].clamp(low[lane], high[lane])))
        })
    }

    fn selected(&mut self, ty: Int) -> Code<Lanes> {
        let (mask, then, otherwise) = (self.mask(), self.vector(ty), self.operand(ty));
        code(format!("{}.select({}, {})", mask.text, then.text, otherwise.text), move |machine| {
            let (mask, then, otherwise) = ((mask.run)(machine)?, (then.run)(machine)?, (otherwise.run)(machine)?);
            Some(machine.select(mask, &then, &otherwise))
        })
    }

    fn gathered(&mut self) -> Code<Lanes> {
        let (index, vector) = (self.index(), self.vector_type(self.types[0]));
        let (text, table) = one_of! { self;
            2 => (format!("source[{}]", index.text), slot::SOURCE),
            2 => (format!("out[{}]", index.text), slot::OUT),
            1 => (format!("{vector}::gather(source, {})", index.text), slot::SOURCE),
        };
        code(text, move |machine| {
            let (index, table) = ((index.run)(machine)?, machine.get(table));
            machine.each(|lane| Some(table[position(index[lane])?]))
        })
    }

    fn loaded(&mut self) -> Code<Lanes> {
        let (ty, start) = (self.types[0], self.random.usize(..TABLE));
        let or = self.operand(ty);
        code(format!("{}::load_or(&source[{start}..], {})", self.vector_type(ty), or.text), move |machine| {
            let (or, source) = ((or.run)(machine)?, machine.get(slot::SOURCE));
            machine.each(|lane| Some(*source.get(start + lane).unwrap_or(&or[lane])))
        })
    }
}
