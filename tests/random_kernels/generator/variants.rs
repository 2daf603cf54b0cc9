//! `Option`, `Result` and a marked enum, whose variant differs from lane to lane.

use crate::expressions::convert;
use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    /// Writes code in which a new variable of this type can be used. Gives its name and the code.
    fn with_value(&mut self, ty: Type, write: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let name = self.name("m");
        let code = self.scoped(|generator| {
            generator.bind(&name, ty, false);
            generator.purely(write)
        });
        (name, code)
    }

    fn option(&mut self, ty: Type, depth: u32) -> String {
        let (from, index, inner) = (self.any_type(), self.scope.index.clone(), depth.saturating_sub(1));
        let (is_integer, nests) = (ty.is_integer() && !ty.is_generic(), depth > 0);
        choose! { self;
            1 => format!("Some({})", self.expr(ty, inner)),
            3 => format!("(if {} {{ Some({}) }} else {{ None }})", self.condition(), self.expr(ty, inner)),
            2 => format!("{}.then_some({})", self.condition(), self.expr(ty, inner)),
            1 => format!("{}.then(|| {})", self.condition(), self.purely(|generator| generator.expr(ty, inner))),
            4 if is_integer => self.checked_call(ty, inner),
            2 if is_integer => format!("{ty}::try_from({}).ok()", self.integer(inner)),
            3 if index.is_some() => format!("{}[{}]", self.input(&format!("Option<{ty}>"), 1), index.unwrap()),
            2 if self.in_kernel() => format!("{}.get({} as usize).copied()", self.short_slice(ty), self.integer(inner)),
            2 if nests => {
                let (source, (name, value)) = (self.option(from, inner), self.with_value(from, |generator| generator.expr(ty, 1)));
                format!("{source}.map(|{name}| {value})")
            },
            1 if nests => {
                let (source, (name, value)) = (self.option(from, inner), self.with_value(from, |generator| generator.option(ty, 0)));
                format!("{source}.and_then(|{name}| {value})")
            },
            1 if nests => {
                let (source, (name, test)) = (self.option(ty, inner), self.with_value(ty, Self::condition));
                format!("{source}.filter(|&{name}| {test})")
            },
            2 if nests => format!("{}.{}({})", self.option(ty, inner), self.pick(&["or", "xor", "and"]), self.option(ty, inner)),
            1 if nests => format!("{}.ok_or({}).ok()", self.option(ty, inner), self.expr(from, 0)),
        }
    }

    /// A value of the harness's `Either<{left}, u8>`.
    fn either(&mut self, left: Type, depth: u32) -> String {
        let (ty, index) = (format!("Either<{left}, u8>"), self.scope.index.clone());
        choose! { self;
            1 => format!("Either::<{left}, u8>::Neither"),
            2 => format!("Either::<_, u8>::Left({})", self.expr(left, 1)),
            2 => format!("(Either::<{left}, u8>::Right {{ value: {} }})", self.expr(U8, 1)),
            3 if index.is_some() => format!("{}[{}]", self.input(&ty, 1), index.unwrap()),
            1 if self.in_kernel() => self.indexed("&", &ty, 0),
            8 if depth > 0 => {
                let (condition, then) = (self.condition(), self.either(left, depth - 1));
                format!("(if {condition} {{ {then} }} else {{ {} }})", self.either(left, depth - 1))
            },
        }
    }

    fn match_either(&mut self, value: &str, left: Type, ty: Type) -> String {
        let (first, on_left) = self.with_value(left, |generator| generator.expr(ty, 1));
        let (second, on_right) = self.with_value(U8, |generator| generator.expr(ty, 1));
        let (right, rest) = (self.pick(&["", " @ 2.."]), self.operand(ty, 0));
        format!(
            "(match {value} {{ Either::Left({first}) => {on_left}, Either::Right {{ value: {second}{right} }} => {on_right}, _ => {rest} }})"
        )
    }

    /// A number that comes out of an `Option` or an enum.
    pub fn unwrapped(&mut self, ty: Type, depth: u32) -> String {
        let from = self.any_type();
        choose! { self;
            4 => format!("{}.unwrap_or({})", self.option(ty, depth), self.operand(ty, 0)),
            1 => format!("{}.or({}).unwrap()", self.option(ty, depth), self.option(ty, 0)),
            1 => format!("{}.unwrap_or_default()", self.option(ty, depth)),
            4 => {
                let (option, or) = (self.option(from, depth), self.expr(ty, 0));
                let (name, value) = self.with_value(from, |generator| generator.expr(ty, 1));
                self.pick(&[
                    format!("{option}.map_or({or}, |{name}| {value})"),
                    format!("(if let Some({name}) = {option} {{ {value} }} else {{ {or} }})"),
                    format!("(match {option}.ok_or(1u8) {{ Ok({name}) => {value}, Err(_) => {or} }})"),
                ])
            },
            2 => {
                let test = format!("({} {} {})", self.option(from, 0), self.pick(&["==", "!=", "<", ">="]), self.option(from, 0));
                convert(&test, BOOL, ty)
            },
            3 => {
                let value = self.either(from, 2);
                self.match_either(&value, from, ty)
            },
        }
    }

    /// Keeps an `Option` or an enum in a variable, changes it under a condition or in an inner loop, and stores it.
    pub fn variant_statement(&mut self) -> String {
        let (ty, name, is_option) = (self.any_type(), self.name("v"), self.chance(50));
        let value = |generator: &mut Self| if is_option { generator.option(ty, 1) } else { generator.either(ty, 1) };
        let element = if is_option { format!("Option<{ty}>") } else { format!("Either<{ty}, u8>") };
        let change = choose! { self;
            2 => format!("if {}", self.condition()),
            1 => format!("for _ in 0..{} & 3", self.integer(0)),
        };
        let mut text = format!("let mut {name} = {}; {change} {{ {name} = {}; }} ", value(self), value(self));
        let (index, ordered) = (self.scope.index.clone(), !self.in_inner_loop());
        text += &choose! { self;
            3 if index.is_some() => format!("{}[{}] = {name};", self.slice("&mut ", &element, "n + 1"), index.unwrap()),
            2 if ordered => format!("{}.push({name});", self.parameter("kept", "&mut ", format!("Vec<{element}>"), "Vec::new()".into())),
            2 => {
                let value = if is_option { format!("{name}.unwrap_or({})", self.literal(ty)) } else { self.match_either(&name, ty, ty) };
                self.observe(&value, ty)
            },
        };
        text
    }
}
