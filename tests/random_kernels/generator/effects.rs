//! What a loop leaves behind: stores, and each use of a variable from outside it.

use crate::expressions::convert;
use crate::method::Variable;
use crate::types::*;
use crate::{Generator, choose};

#[derive(Clone)]
pub struct Reduction {
    place: String,
    ty: Type,
    /// An operator or a method.
    kind: &'static str,
}

impl Generator {
    pub fn effect(&mut self) -> String {
        let (ty, ordered) = (self.any_type(), !self.in_inner_loop());
        choose! { self;
            8 if self.scope.index.is_some() => self.store(ty),
            8 => self.reduction(),
            1 => {
                let ty = self.integer_type();
                format!("{} += {};", self.indexed("&mut ", ty.0, 1), self.operand(ty, 1))
            },
            1 if ordered => format!("{} = {};", self.indexed("&mut ", ty.0, 1), self.operand(ty, 2)),
            1 if ordered && !ty.is_generic() && (!ty.is_float() || self.scope.index.is_some()) => {
                let mut key = self.integer(1);
                // With a key that does not vary this is a reduction, and floats round in another order.
                if let Some(index) = self.scope.index.as_ref().filter(|_| ty.is_float()) {
                    key = format!("({key} as usize ^ {index})");
                }
                format!("{} {};", self.indexed_by(&key, "&mut ", ty.0), self.operation(ty, "=", 1))
            },
            2 if ordered => self.arg_extreme(),
            2 if ordered => {
                let value = self.operand(ty, 2);
                format!("{} = {value};", self.outer(ty))
            },
            2 if ordered => {
                let out = self.parameter("kept", "&mut ", format!("Vec<{ty}>"), format!("inputs.vec::<{ty}>(n % 3)"));
                format!("{out}.push({});", self.operand(ty, 2))
            },
            1 if ordered => {
                let (last, condition) = (self.outer(ty), self.condition());
                format!("{last} = {}; if {condition} {{ {last} = {}; }}", self.operand(ty, 1), self.operand(ty, 1))
            },
            1 if ordered => {
                let out = self.parameter("kept", "&mut ", format!("Vec<({ty}, u8)>"), "Vec::new()".into());
                format!("{out}.push(({}, {}));", self.operand(ty, 1), self.operand(U8, 1))
            },
            1 if ordered || self.scope.index.is_some() => self.store_whole(ty, ordered),
            6 if ordered => self.carried(),
        }
    }

    /// Makes the result depend on a value.
    pub fn observe(&mut self, value: &str, ty: Type) -> String {
        if self.scope.index.is_some() && self.chance(70) {
            format!("{} = {value};", self.own_elements(ty)[0])
        } else {
            let (sum, word) = (self.outer(U32), convert(value, ty, I32));
            format!("{sum} += {word} as u32;")
        }
    }

    fn store(&mut self, ty: Type) -> String {
        // The value comes first, so that it is sometimes a store with no load.
        let value = self.operand(ty, 2);
        let elements = self.own_elements(ty);
        let rest: String = elements[1..].iter().map(|place| format!(" {place} = {};", self.operand(ty, 1))).collect();
        format!("{} = {value};{rest}", elements[0])
    }

    fn store_whole(&mut self, ty: Type, may_scatter: bool) -> String {
        let [x, y, z] = [(); 3].map(|()| self.operand(ty, 1));
        let (element, value) = self.pick(&[
            (format!("[{ty}; 3]"), format!("[{x}, {y}, {z}]")),
            (format!("Record<{ty}, {ty}, {ty}>"), format!("Record {{ x: {x}, y: {y}, z: {z} }}")),
        ]);
        let place = match self.scope.index.clone().filter(|_| !may_scatter || self.chance(70)) {
            Some(i) => format!("{}[{i}]", self.slice("&mut ", &element, "n + 1")),
            None => self.indexed("&mut ", &element, 1),
        };
        format!("{place} = {value};")
    }

    /// A new variable, field, element or referent outside the loop.
    pub fn outer_from(&mut self, ty: Type, start: String) -> String {
        let name = self.name("s");
        if self.is_method && self.chance(60) {
            self.results.push(format!("self.{name}"));
            self.variables.push(Variable { name: name.clone(), ty: ty.to_string(), start });
            return format!("self.{name}");
        }
        let (declaration, place) = choose! { self;
            6 => (format!("let mut {name} = {start};"), name),
            1 => (format!("let mut {name} = Field {{ it: {start} }};"), format!("{name}.it")),
            1 => (format!("let mut {name} = [{start}; 2];"), format!("{name}[1]")),
            1 => (format!("let {name}: &mut {ty} = &mut {{ {start} }};"), format!("(*{name})")),
            1 if !ty.is_generic() => (format!("let {name} = &mut ({start},).0;"), format!("(*{name})")),
        };
        self.declarations.push(declaration);
        self.results.push(place.clone());
        place
    }

    pub fn outer(&mut self, ty: Type) -> String {
        let start = self.literal(ty);
        self.outer_from(ty, start)
    }

    fn reduction(&mut self) -> String {
        if self.reductions.is_empty() || self.chance(70) {
            self.add_reduction();
        }
        let Reduction { place, ty, kind } = self.pick(&self.reductions.clone());
        let exact = ty.is_float() && !self.beyond_plain_rust;
        let narrow_sum = ty.is_integer() && !ty.is_generic() && kind == "+";
        let term = choose! { self;
            // Sums and products of these do not round, so their order does not matter.
            9 if exact && kind == "+" => convert(&format!("({} % 8)", self.integer(1)), U8, ty),
            9 if exact && kind == "*" => {
                convert(&format!("(if {} {{ -1i32 }} else {{ 1 }})", self.condition()), I32, ty)
            },
            9 if !(exact && "+*".contains(kind)) => self.expr(ty, 2),
            2 if narrow_sum => {
                let bytes = Type(self.pick(&["u8", "u8", "i8"]));
                format!("({}.abs_diff({}) as {ty})", self.expr(bytes, 0), self.expr(bytes, 0))
            },
            2 if narrow_sum => {
                let narrow = Type(self.pick(&["u8", "i8", "i16", "u16", "i32", "u32"]));
                format!("({} as {ty} * {} as {ty})", self.expr(narrow, 0), self.expr(narrow, 0))
            },
            1 if narrow_sum => {
                format!("(if {} {{ 2 }} else if {} {{ 0 }} else {{ 127 }})", self.condition(), self.condition())
            },
            2 if narrow_sum => "1".into(),
        };
        let method = kind.len() > 1;
        choose! { self;
            9 if method => format!("{place} = {place}.{kind}({term});"),
            9 if !method => format!("{place} {kind}= {term};"),
            2 if !method => format!("{place} = {place} {kind} {term};"),
            2 if kind == "+" => format!("{place} -= {term};"),
            2 if kind == "+" && ty.is_integer() => format!("{place} = {}.wrapping_add({term});", place.replace("(*", "(")),
            3 if kind == "+" && ty.is_float() => {
                format!("{place} = {term}.mul_add({}, {place});", convert("2u8", U8, ty))
            },
        }
    }

    fn add_reduction(&mut self) {
        let ty = self.any_type();
        let kind = choose! { self;
            6 if ty != BOOL => "+",
            1 if ty != BOOL => "*",
            3 if ty != BOOL => self.pick(&["min", "max"]),
            3 if !ty.is_float() => self.pick(&["&", "|", "^"]),
        };
        let start = if ty.is_float() && kind.len() == 1 { convert("3u8", U8, ty) } else { self.literal(ty) };
        let place = self.outer_from(ty, start);
        *self.results.last_mut().unwrap() = self.either_zero(place.clone(), ty);
        self.reductions.push(Reduction { place, ty, kind });
    }

    fn arg_extreme(&mut self) -> String {
        let (ty, name) = (self.number_type(), self.name("e"));
        let (value, best) = (self.expr(ty, 2), self.outer(ty));
        let guard = if self.chance(30) { self.condition() + " && " } else { String::new() };
        let mut payloads = String::new();
        for _ in 0..self.random.u8(0..3) {
            let (ty, value) = match self.scope.index.clone().filter(|_| self.chance(50)) {
                Some(index) => (USIZE, index),
                None => {
                    let ty = self.any_type();
                    (ty, self.purely(|generator| generator.operand(ty, 1)))
                }
            };
            payloads += &format!(" {} = {value};", self.outer(ty));
        }
        let comparison = self.pick(&["<", ">", "<=", ">="]);
        format!("let {name} = {value}; if {guard}{name} {comparison} {best} {{ {best} = {name};{payloads} }}")
    }
}
