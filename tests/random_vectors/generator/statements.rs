//! Declarations, assignments and stores.

use super::machine::slot;
use super::values::{OPERATORS, position};
use super::{Code, Generator, TABLE, Variable, code};

pub fn sequence(parts: Vec<Code<()>>) -> Code<()> {
    let text = parts.iter().map(|part| &*part.text).collect();
    code(text, move |machine| parts.iter().try_for_each(|part| (part.run)(machine)))
}

impl Generator {
    pub fn body(&mut self) -> Code<()> {
        let mut parts = Vec::from_iter((self.random.u8(..8) == 0).then(|| self.prefix_xor()));
        while self.spend() {
            parts.push(self.rationed(30, |generator| match generator.random.bool() {
                true => generator.repetition(),
                false => generator.statement(),
            }));
        }
        sequence(parts)
    }

    /// Some statements, and then what `last` writes, which sees their variables.
    pub fn statements_and<T: 'static>(&mut self, most: usize, last: impl FnOnce(&mut Self) -> Code<T>) -> Code<T> {
        let known = self.vectors.len();
        let first = sequence((0..self.random.usize(1..=most)).map(|_| self.rationed(12, Self::statement)).collect());
        let last = last(self);
        self.vectors.truncate(known);
        code(format!("{}{}", first.text, last.text), move |machine| {
            (first.run)(machine).and_then(|()| (last.run)(machine))
        })
    }

    pub fn statements(&mut self, most: usize) -> Code<()> {
        self.statements_and(most, |_| sequence(Vec::new()))
    }

    /// A block that gives a value.
    pub fn after_statements<T: 'static>(&mut self, value: impl FnOnce(&mut Self) -> Code<T>) -> Code<T> {
        let block = self.statements_and(1, value);
        Code { text: format!("({{ {} }})", block.text), ..block }
    }

    fn statement(&mut self) -> Code<()> {
        let compound = self.spend();
        one_of! { self;
            5 => self.assignment(),
            3 => self.swizzle_assignment(),
            1 => self.declaration(),
            1 => self.exchange(),
            1 => self.mask_assignment(),
            2 => self.scatter(),
            1 => self.store(),
            4 if !self.targets.is_empty() => self.conditional_jump(),
            5 if compound => self.branch(),
            4 if compound && self.targets.len() < 3 => self.repetition(),
        }
    }

    fn assigned(&mut self) -> Variable {
        let mut places: Vec<_> = self.vectors.iter().filter(|variable| variable.mutable).cloned().collect();
        places.push(Variable { name: "state.unseen".into(), ty: self.types[0], slot: slot::UNSEEN, mutable: true });
        self.pick(&places)
    }

    fn assignment(&mut self) -> Code<()> {
        let Variable { name, ty, slot, .. } = self.assigned();
        let operator = if self.random.u8(..3) == 0 { "" } else { self.pick(&OPERATORS) };
        let value = if operator.is_empty() { self.vector(ty) } else { self.right_operand(ty, operator) };
        code(format!("{name} {operator}= {};\n", value.text), move |machine| {
            let (value, old) = ((value.run)(machine)?, machine.get(slot));
            machine.assign(slot, &machine.each(|lane| ty.apply(operator, old[lane], value[lane]))?);
            Some(())
        })
    }

    fn declaration(&mut self) -> Code<()> {
        let (ty, slot) = (self.any_type(), self.fresh());
        let (value, name) = (self.vector(ty), format!("v{slot}"));
        let text = one_of! { self;
            2 => format!("let mut {name} = {};\n", value.text),
            1 => format!("let mut {name}: {};\n{name} = {};\n", self.vector_type(ty), value.text),
        };
        self.vectors.push(Variable { name, ty, slot, mutable: true });
        code(text, move |machine| (value.run)(machine).map(|value| *machine.place(slot) = value))
    }

    fn exchange(&mut self) -> Code<()> {
        let places = [self.assigned(), self.assigned()];
        let values = [self.vector(places[0].ty), self.vector(places[1].ty)];
        let text = format!("({}, {}) = ({}, {});\n", places[0].name, places[1].name, values[0].text, values[1].text);
        code(text, move |machine| {
            let values = [(values[0].run)(machine)?, (values[1].run)(machine)?];
            places.iter().zip(&values).for_each(|(place, value)| machine.assign(place.slot, value));
            Some(())
        })
    }

    fn mask_assignment(&mut self) -> Code<()> {
        let (ty, operator) = (self.types[0], self.pick(&["", "&", "|", "^"]));
        let mask = self.compared(ty);
        code(format!("m {operator}= {};\n", mask.text), move |machine| {
            let (bits, old) = ((mask.run)(machine)?, machine.get(slot::MASK));
            machine.assign(slot::MASK, &machine.each(|k| ty.apply(operator, old[k], (bits >> k & 1).into()))?);
            Some(())
        })
    }

    fn scatter(&mut self) -> Code<()> {
        let (ty, operator) = (self.types[0], self.pick(&["", "+", "^"]));
        let (value, index) = (self.operand(ty), self.index());
        code(format!("out[{}] {operator}= {};\n", index.text, value.text), move |machine| {
            let (value, index, mut out) = ((value.run)(machine)?, (index.run)(machine)?, machine.get(slot::OUT));
            for lane in (0..machine.lanes).filter(|&lane| machine.is_active(lane)) {
                let element = &mut out[position(index[lane])?];
                *element = ty.apply(operator, *element, value[lane])?;
            }
            *machine.place(slot::OUT) = out;
            Some(())
        })
    }

    fn store(&mut self) -> Code<()> {
        let (value, start) = (self.vector(self.types[0]), self.random.usize(..TABLE));
        let method = self.pick(&["store_partial", "store_partial", "copy_to_slice"]);
        code(format!("{}.{method}(&mut out[{start}..]);\n", value.text), move |machine| {
            let (value, mut out) = ((value.run)(machine)?, machine.get(slot::OUT));
            for lane in (0..machine.lanes).filter(|&lane| machine.is_active(lane)) {
                match out.get_mut(start + lane) {
                    Some(element) => *element = value[lane],
                    None if method == "copy_to_slice" => return None,
                    None => {}
                }
            }
            *machine.place(slot::OUT) = out;
            Some(())
        })
    }
}
