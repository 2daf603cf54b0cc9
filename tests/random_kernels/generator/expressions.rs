//! Operators, casts, methods and conditional values.

use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    /// An expression that can stand anywhere with no more parentheses.
    pub fn expr(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.fuel <= 0 || self.chance(12) {
            return self.leaf(ty);
        }
        self.fuel -= 1;
        let depth = depth - 1;
        let expr = choose! { self;
            24 if ty == BOOL => self.test(depth),
            12 if ty != BOOL => self.operator(ty, depth),
            6 if ty != BOOL => self.cast(ty, depth),
            10 if ty != BOOL => self.method_call(ty, depth),
            1 if ty == U8 || ty.0 == "i8" => self.saturating_cast(ty, depth),
            4 => self.conditional(ty, depth),
            3 if self.has_chains && ty != BOOL && !ty.is_generic() && self.scope.inner.len() < 2 => self.inner_chain(ty),
            8 if self.has_variants => self.unwrapped(ty, depth),
            2 if !self.pure => self.shadowing(ty, depth),
            2 if self.in_kernel() => self.gather(ty, depth),
            1 if self.elementals.len() < 2 => self.elemental_call(&[ty], depth),
        };
        self.maybe_fragment(expr)
    }

    /// An expression, or a literal that takes its type from its use.
    pub fn operand(&mut self, ty: Type, depth: u32) -> String {
        if self.chance(25) { self.bare_literal(ty) } else { self.expr(ty, depth) }
    }

    pub fn integer(&mut self, depth: u32) -> String {
        let ty = self.integer_type();
        self.expr(ty, depth)
    }

    pub fn condition(&mut self) -> String {
        let depth = self.random.u32(0..2);
        self.test(depth)
    }

    fn leaf(&mut self, ty: Type) -> String {
        let all: Vec<_> = self.places().cloned().collect();
        let typed: Vec<_> = all.iter().filter(|place| place.ty == ty).cloned().collect();
        choose! { self;
            14 if !typed.is_empty() => self.pick(&typed).text,
            4 if !all.is_empty() => {
                let place = self.pick(&all);
                convert(&place.text, place.ty, ty)
            },
            6 if self.scope.index.is_some() => self.load(ty),
            1 if self.scope.index.is_some() => {
                let (i, period) = (self.scope.index.clone().unwrap(), self.pick(&[2, 3, 8, 50, 64]));
                let counted = choose! { self;
                    2 => format!("({i} % {period})"),
                    1 => format!("((({i} - 5) % {period} == 1) as usize)"),
                    1 => format!("(({i} as {} % {period}) as usize)", self.integer_type()),
                    2 => format!("(({i} + 7) {} (n / 2 + 1))", self.pick(&["/", "%"])),
                };
                convert(&counted, USIZE, ty)
            },
            1 if self.in_kernel() => self.uniform(ty),
            1 => self.literal(ty),
        }
    }

    fn test(&mut self, depth: u32) -> String {
        let (ty, integer) = (self.any_type(), self.integer_type());
        let comparison = self.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="]);
        let logic = self.pick(&["&&", "||", "&&", "||", "&", "|", "^"]);
        choose! { self;
            10 => format!("({} {comparison} {})", self.expr(ty, depth), self.operand(ty, depth)),
            3 => format!("({} & {} == 0)", self.expr(integer, depth), self.pick(&[1, 3, 4])),
            5 if depth > 0 => format!("({} {logic} {})", self.test(depth - 1), self.test(depth - 1)),
            1 => format!("(!{})", self.expr(BOOL, depth)),
            1 => self.expr(BOOL, 0),
            1 => {
                let range = format!("{}..={}", self.literal(integer), self.expr(integer, 0));
                format!("({range}).contains(&{{ {} }})", self.expr(integer, depth))
            },
            1 => format!("matches!({}, {})", self.for_a_macro(|generator| generator.expr(integer, depth)), self.pattern(integer)),
            4 => self.method_call(BOOL, depth),
        }
    }

    fn operator(&mut self, ty: Type, depth: u32) -> String {
        let left = self.expr(ty, depth);
        choose! { self;
            12 => format!("({left} {})", self.operation(ty, "", depth)),
            1 => format!("({} {} {left})", self.literal(ty), self.pick(&["+", "-", "*"])),
            1 if ty.is_integer() => format!("(!{left})"),
            1 if ty.is_float() || ty.is_signed() => format!("(-{left})"),
            1 if ty.is_integer() && !ty.is_generic() => {
                let (name, divisor, sign) = (self.name("d"), self.expr(ty, depth), self.pick(&["/", "%"]));
                format!("({{ let {name} = {divisor}; if {name} != 0 {{ {left} {sign} {name} }} else {{ {name} }} }})")
            },
        }
    }

    /// An operator, then `suffix`, then a right operand.
    pub fn operation(&mut self, ty: Type, suffix: &str, depth: u32) -> String {
        if ty.is_generic() {
            let (operator, right) = self.generic_operation(ty, depth);
            return format!("{operator}{suffix} {right}");
        }
        let (operator, right) = choose! { self;
            8 if ty != BOOL => (self.pick(&["+", "-", "*"]), self.operand(ty, depth)),
            4 if !ty.is_float() => (self.pick(&["&", "|", "^"]), self.operand(ty, depth)),
            2 if ty.is_float() => (self.pick(&["/", "/", "%"]), self.operand(ty, depth)),
            2 if ty.is_integer() => (self.pick(&["/", "%"]), self.divisor(ty, depth)),
            2 if ty.is_integer() => (self.pick(&["<<", ">>"]), self.random.u32(0..ty.bits()).to_string()),
            1 if ty.is_integer() => (self.pick(&["<<", ">>"]), self.integer(depth)),
        };
        format!("{operator}{suffix} {right}")
    }

    pub fn divisor(&mut self, ty: Type, depth: u32) -> String {
        if ty.is_generic() {
            return format!("({} | {ty}::ONE)", self.expr(ty, depth));
        }
        choose! { self;
            6 => self.pick(&[1, 2, 3, 7, 10, 16, 127]).to_string(),
            1 if ty.is_signed() => self.pick(&[-1, -3, -8]).to_string(),
            4 => format!("({} | 1)", self.expr(ty, depth)),
            2 if self.in_kernel() => self.uniform(ty),
            1 => self.expr(ty, depth),
        }
    }

    fn cast(&mut self, ty: Type, depth: u32) -> String {
        let source = self.any_type();
        let value = self.expr(source, depth);
        if ty.is_from(source) && self.chance(30) { format!("{ty}::from({value})") } else { convert(&value, source, ty) }
    }

    fn saturating_cast(&mut self, ty: Type, depth: u32) -> String {
        let wide = self.pick(&["i16", "i32", "i64"]);
        let (low, high) = if ty == U8 { (0, 255) } else { (-128, 127) };
        let bounded = self.pick(&[format!("clamp({low}, {high})"), format!("max({low}).min({high})")]);
        format!("({}.{bounded} as {ty})", self.expr(Type(wide), depth))
    }

    fn conditional(&mut self, ty: Type, depth: u32) -> String {
        let text = choose! { self;
            5 => {
                let (condition, then) = (self.condition(), self.value_block(ty, depth));
                format!("if {condition} {then} else {{ {} }}", self.operand(ty, depth))
            },
            2 => self.match_on(|generator| generator.expr(ty, depth)),
            1 => self.value_block(ty, depth),
            1 => {
                let items = [(); 3].map(|()| self.expr(ty, 0)).join(", ");
                format!("[{items}][{} as usize % 3]", self.integer(depth))
            },
            1 if self.scope.inner.len() < 2 && !self.pure => self.breakable_value(ty, depth),
        };
        format!("({text})")
    }

    fn value_block(&mut self, ty: Type, depth: u32) -> String {
        self.scoped(|generator| {
            let statement = choose! { generator;
                6 => String::new(),
                3 if !generator.pure => generator.binding(depth),
                2 if !generator.pure && generator.places().any(|place| place.mutable) => generator.assignment(),
            };
            let value = generator.expr(ty, depth);
            format!("{{ {statement} {} }}", generator.tail(value))
        })
    }
}

pub fn convert(value: &str, from: Type, to: Type) -> String {
    match from {
        _ if from == to => value.into(),
        _ if from.is_generic() => convert(&format!("({value} > {from}::ONE)"), BOOL, to),
        _ if to == GENERIC_FLOAT => format!("{to}::from({})", convert(value, from, F32)),
        _ if to == GENERIC_INTEGER => format!("{to}::from({})", convert(value, from, BOOL)),
        _ if to == BOOL => format!("({value} > 1 as {from})"),
        BOOL if to.is_float() => format!("({value} as u8 as {to})"),
        _ => format!("({value} as {to})"),
    }
}
