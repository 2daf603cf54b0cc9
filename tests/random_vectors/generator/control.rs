//! Branches, loops, labelled blocks and jumps.

use super::conditions::{comparison, logic};
use super::machine::{Bits, Int, Lanes, Machine};
use super::statements::sequence;
use super::values::{binary, literal};
use super::{Code, Generator, Target, Variable, code};

/// Runs both sides of a branch, each for its lanes.
fn both<A, B>(machine: &mut Machine, holds: Bits, then: &Code<A>, otherwise: &Code<B>) -> Option<(A, B)> {
    Some((machine.narrowed(holds, &then.run)?, machine.narrowed(!holds, &otherwise.run)?))
}

fn branch(condition: Code<Bits>, then: Code<()>, otherwise: Code<()>) -> Code<()> {
    let rest = if otherwise.text.is_empty() { String::new() } else { format!(" else {{\n{}}}", otherwise.text) };
    code(format!("if {} {{\n{}}}{rest}\n", condition.text, then.text), move |machine| {
        let holds = (condition.run)(machine)?;
        both(machine, holds, &then, &otherwise).map(drop)
    })
}

/// Takes up to `most` turns, as long as a lane is left.
fn repeat(text: String, label: usize, most: i128, turn: Code<()>) -> Code<()> {
    code(text, move |machine| {
        for count in 0..most {
            if machine.active == 0 {
                break;
            }
            *machine.place(label) = machine.splat(count);
            (turn.run)(machine)?;
            machine.rejoin(label, false);
        }
        machine.rejoin(label, true);
        Some(())
    })
}

impl Generator {
    /// A `break` or `continue`. If it `has_to_leave`, it does not continue the innermost loop.
    fn jump(&mut self, has_to_leave: bool) -> Code<()> {
        let depth = self.random.usize(..self.targets.len());
        let (Target { label, is_loop }, is_innermost) = (self.targets[depth], depth + 1 == self.targets.len());
        let breaks = !is_loop || has_to_leave && is_innermost || self.random.bool();
        let word = if breaks { "break" } else { "continue" };
        let is_bare = is_loop && is_innermost && !self.needs_label && self.random.bool();
        code(if is_bare { word.into() } else { format!("{word} 'l{label}") }, move |machine| {
            machine.jump(label, breaks)
        })
    }

    pub fn conditional_jump(&mut self) -> Code<()> {
        let (condition, nothing) = (self.rationed(3, Self::condition), sequence(Vec::new()));
        one_of! { self;
            3 => branch(condition, self.jump(false), nothing),
            1 => branch(condition, self.statements_and(1, |generator| generator.jump(false)), nothing),
        }
    }

    /// The value where the condition holds. The other lanes jump.
    pub fn or_jump(&mut self, condition: Code<Bits>, value: Code<Lanes>) -> Code<Lanes> {
        let (jump, jumps_first) = (self.jump(false), self.random.bool());
        let text = match jumps_first {
            true => format!("(if !{} {{ {} }} else {{ {} }})", condition.text, jump.text, value.text),
            false => format!("(if {} {{ {} }} else {{ {} }})", condition.text, value.text, jump.text),
        };
        code(text, move |machine| {
            let holds = (condition.run)(machine)?;
            Some(both(machine, holds, &value, &jump)?.0)
        })
    }

    pub fn branched_value(&mut self, ty: Int) -> Code<Lanes> {
        let (condition, then, otherwise) = one_of! { self;
            3 => (self.mask(), self.vector(ty), self.vector(ty)),
            1 => (self.mask(), self.scalar(ty), self.vector(ty)),
            1 => (self.boolean(), self.vector(ty), self.vector(ty)),
        };
        code(format!("(if {} {{ {} }} else {{ {} }})", condition.text, then.text, otherwise.text), move |machine| {
            let holds = (condition.run)(machine)?;
            let (then, otherwise) = both(machine, holds, &then, &otherwise)?;
            Some(machine.select(holds, &then, &otherwise))
        })
    }

    pub fn branch(&mut self) -> Code<()> {
        let (condition, then) = (self.rationed(4, Self::condition), self.statements(2));
        branch(condition, then, if self.random.bool() { self.statements(2) } else { sequence(Vec::new()) })
    }

    pub fn repetition(&mut self) -> Code<()> {
        let (label, needs_label) = (self.fresh(), self.needs_label);
        let written = one_of! { self;
            3 => self.counted(label),
            2 => self.conditioned(label),
            2 => self.endless(label),
            1 => {
                self.enter(label, false);
                let body = self.statements(3);
                repeat(format!("'l{label}: {{\n{}}}\n", body.text), label, 1, body)
            },
        };
        self.targets.pop();
        self.needs_label = needs_label;
        written
    }

    fn enter(&mut self, label: usize, is_loop: bool) {
        self.targets.push(Target { label, is_loop });
        self.needs_label = false;
    }

    fn counted(&mut self, label: usize) -> Code<()> {
        self.enter(label, true);
        self.counters.push(label);
        let (turns, body) = (self.random.i128(1..=3), self.statements(3));
        self.counters.pop();
        repeat(format!("'l{label}: for k{label} in 0..{turns}usize {{\n{}}}\n", body.text), label, turns, body)
    }

    /// A variable that counts each lane's turns down: its declaration, the test that it is above 0, and its step.
    fn countdown(&mut self) -> (Code<()>, Code<Bits>, Code<()>) {
        let (ty, slot) = (self.any_type(), self.fresh());
        let left = Variable { name: format!("left{slot}"), ty, slot, mutable: false };
        let first = binary(ty, self.variable(ty).read(), "&", literal(ty, 3));
        let next = binary(ty, left.read(), "-", literal(ty, 1));
        let declaration = code(format!("let mut {} = {};\n", left.name, first.text), move |machine| {
            (first.run)(machine).map(|first| *machine.place(slot) = first)
        });
        let step = code(format!("{} -= 1;\n", left.name), move |machine| {
            (next.run)(machine).map(|next| machine.assign(slot, &next))
        });
        let test = comparison(left.read(), ">", literal(ty, 0));
        self.vectors.push(left);
        (declaration, test, step)
    }

    fn conditioned(&mut self, label: usize) -> Code<()> {
        let (declaration, test, step) = self.countdown();
        self.needs_label = true;
        let test = one_of! { self;
            1 => test,
            2 => logic(test, "&&", self.rationed(4, Self::condition)),
            1 => logic(self.rationed(4, Self::condition), "&&", test),
        };
        self.enter(label, true);
        let body = sequence(vec![step, self.statements(3)]);
        let text = format!("'l{label}: while {} {{\n{}}}\n", test.text, body.text);
        let turn = code(String::new(), move |machine| {
            let holds = (test.run)(machine)?;
            machine.narrowed(!holds, |machine| machine.jump(label, true))?;
            (body.run)(machine)
        });
        sequence(vec![declaration, repeat(text, label, i128::MAX, turn)])
    }

    /// A `loop`, whose lanes may all leave by a jump to something around it.
    fn endless(&mut self, label: usize) -> Code<()> {
        let (declaration, test, step) = self.countdown();
        self.enter(label, true);
        let body = sequence(vec![branch(test, step, self.jump(true)), self.statements(3)]);
        sequence(vec![declaration, repeat(format!("'l{label}: loop {{\n{}}}\n", body.text), label, i128::MAX, body)])
    }
}
