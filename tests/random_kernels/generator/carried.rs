//! Variables that one iteration hands to the next. What is stored never depends on what is read, so none is a recurrence.

use crate::expressions::convert;
use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    pub fn carried(&mut self) -> String {
        let (ty, indexed) = (self.any_type(), self.scope.index.is_some());
        choose! { self;
            4 => self.earlier_value(ty),
            1 => self.earlier_whole(ty),
            1 => self.changes(ty),
            4 => self.scan(),
            2 => self.running_sum(),
            1 => self.records(),
            2 => self.induction(ty),
            5 => self.at_cursor(ty),
            9 if indexed => self.distance(ty),
            3 if indexed => self.column(ty),
            2 if indexed => self.bitmap(),
        }
    }

    pub fn sometimes(&mut self, statement: String) -> String {
        choose! { self;
            6 => statement,
            3 => format!("if {} {{ {statement} }}", self.condition()),
            1 => format!("if n % 3 != 1 {{ {statement} }}"),
        }
    }

    /// Puts a read before, between or after some statements, and lets the rest of the body use its value.
    pub fn read_among(&mut self, mut statements: Vec<String>, place: &str, ty: Type) -> String {
        let name = self.name("v");
        statements.insert(self.random.usize(0..=statements.len()), format!("let {name} = {place};"));
        self.bind(&name, ty, false);
        format!("{} {}", statements.join(" "), self.observe(&name, ty))
    }

    fn earlier_value(&mut self, ty: Type) -> String {
        let (last, mut statements) = (self.outer(ty), Vec::new());
        for _ in 0..self.pick(&[1, 1, 2]) {
            let assignment = format!("{last} = {};", self.operand(ty, 2));
            statements.push(self.sometimes(assignment));
        }
        if self.chance(70) {
            return self.read_among(statements, &last, ty);
        }
        let older = self.outer(ty);
        statements.insert(0, format!("{older} = {last};"));
        self.read_among(statements, &older, ty)
    }

    /// A value that is kept only where it differs from the last, in a variable or behind a cursor.
    fn changes(&mut self, ty: Type) -> String {
        let (name, value, effect) = (self.name("e"), self.expr(ty, 1), self.chance(50));
        let effect = if effect { self.observe(&name, ty) } else { String::new() };
        if self.chance(50) {
            let (start, is_guarded) = if self.chance(50) { ("0usize", true) } else { ("1usize", false) };
            let (cursor, out) = (self.outer_from(USIZE, start.into()), self.slice("&mut ", ty.0, "n"));
            let guard = if is_guarded { format!("{cursor} == 0 || ") } else { String::new() };
            return format!(
                "let {name} = {value}; if {guard}{name} != {out}[{cursor} - 1] {{ {out}[{cursor}] = {name}; {cursor} += 1; {effect} }}"
            );
        }
        let last = self.outer(ty);
        let test = choose! { self;
            1 => format!("if {name} != {last} {{ {effect} {last} = {name}; }}"),
            1 => format!("if {last} == {name} {{ {effect} }} else {{ {last} = {name}; }}"),
        };
        format!("let {name} = {value}; {}", self.read_among(vec![test], &last, ty))
    }

    fn earlier_whole(&mut self, ty: Type) -> String {
        let (name, [a, b], [x, y]) =
            (self.name("s"), [(); 2].map(|()| self.literal(ty)), [(); 2].map(|()| self.expr(ty, 1)));
        let (start, value, read) = self.pick(&[
            (format!("({a}, {b})"), format!("({x}, {y})"), format!("{name}.1")),
            (format!("[{a}, {b}]"), format!("[{x}, {y}]"), format!("{name}[0]")),
            (format!("None::<{ty}>"), format!("Some({x})"), format!("{name}.unwrap_or({a})")),
        ]);
        self.declarations.push(format!("let mut {name} = {start};"));
        self.results.push(name.clone());
        let assignment = self.sometimes(format!("{name} = {value};"));
        self.read_among(vec![assignment], &read, ty)
    }

    fn scan(&mut self) -> String {
        let ty = self.any_type();
        let ty = if ty.is_float() && !self.beyond_plain_rust { self.integer_type() } else { ty };
        let kind = choose! { self;
            4 if ty.is_integer() => "+",
            1 if ty.is_integer() => "*",
            2 if ty != BOOL => self.pick(&["min", "max"]),
            3 if !ty.is_float() => self.pick(&["^", "^", "&", "|"]),
        };
        let (sum, mut statements) = (self.outer(ty), Vec::new());
        for _ in 0..self.pick(&[1, 1, 2]) {
            let term = self.expr(ty, 1);
            let update = choose! { self;
                9 if kind.len() > 1 => format!("{sum} = {sum}.{kind}({term});"),
                9 if kind.len() == 1 => format!("{sum} {kind}= {term};"),
                3 if kind == "+" => format!("{sum} = {sum}.wrapping_sub({term});"),
                3 if kind == "+" && !ty.is_generic() => format!("{sum} += {};", convert(&self.condition(), BOOL, ty)),
            };
            statements.push(self.sometimes(update));
        }
        if "+^".contains(kind) && self.chance(25) {
            let reset = format!("if {} {{ {sum} = {}; }}", self.condition(), self.operand(ty, 1));
            statements.insert(self.random.usize(0..=statements.len()), reset);
        }
        self.read_among(statements, &sum, ty)
    }

    /// A prefix sum that is only added up, as in a checksum.
    fn running_sum(&mut self) -> String {
        let (ty, narrow) = (self.integer_type(), if self.chance(50) { U8 } else { self.integer_type() });
        let (sum, total, term) = (self.outer(ty), self.outer(ty), convert(&self.expr(narrow, 1), narrow, ty));
        let (update, taken) =
            (self.sometimes(format!("{sum} = {sum} + {term};")), format!("{total} = {total} + {sum};"));
        if self.chance(70) { update + &taken } else { taken + &update }
    }

    /// An arg-min whose every improvement shows.
    fn records(&mut self) -> String {
        let (ty, name) = (self.number_type(), self.name("e"));
        let (value, best, comparison) = (self.expr(ty, 2), self.outer(ty), self.pick(&["<", ">", "<=", ">="]));
        let effect = if self.chance(50) { self.observe(&name, ty) } else { String::new() };
        let test = format!("if {name} {comparison} {best} {{ {best} = {name}; {effect} }}");
        format!("let {name} = {value}; {}", self.read_among(vec![test], &best, ty))
    }

    fn induction(&mut self, element: Type) -> String {
        if self.chance(40) {
            let ty = self.integer_type();
            let (step, phase) = (self.uniform(ty), self.outer(ty));
            return self.read_among(vec![format!("{phase} = {phase}.wrapping_add({step});")], &phase, ty);
        }
        if self.chance(25) {
            let (j, name, source) =
                (self.outer_from(USIZE, "1usize".into()), self.name("v"), self.slice("&", element.0, "5 * n"));
            let (start, end) = (
                self.operand(element, 1),
                if self.chance(50) { "n % 6".into() } else { format!("{} % 5", self.expr(U8, 1)) },
            );
            self.bind(&name, element, false);
            let inner = format!("for _ in 0..{end} {{ {name} = {source}[{j}]; {j} += 1; }}");
            return format!("let mut {name} = {start}; {inner} {}", self.observe(&name, element));
        }
        let (ty, step) = (Type(self.pick(&["usize", "usize", "i32", "u8"])), self.random.usize(1..6));
        let (start, sign) = if self.chance(30) { (format!("({step} * (n + 2))"), '-') } else { ("1usize".into(), '+') };
        let (j, len) = (self.outer_from(ty, format!("{start} as {ty}")), format!("{step} * (n + 3)"));
        let moves = choose! { self;
            4 => vec![format!("{j} {sign}= {step};")],
            1 if step > 1 => vec![format!("{j} {sign}= 1;"), format!("{j} = {j} {sign} {};", step - 1)],
            1 => vec![format!("if {} {{ {j} {sign}= {step}; }} else {{ {j} {sign}= {step}; }}", self.condition())],
        };
        let index = if ty == USIZE { j.clone() } else { format!("{j} as usize") };
        if self.chance(50) {
            let place = format!("{}[{index}]", self.slice("&", element.0, &len));
            return self.read_among(moves, &place, element);
        }
        let store = format!("{}[{index}] = {};", self.slice("&mut ", element.0, &len), self.operand(element, 1));
        if self.chance(50) { store + &moves.concat() } else { moves.concat() + &store }
    }
}
