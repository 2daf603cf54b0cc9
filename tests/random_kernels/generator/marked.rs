//! Marked structs, and the methods, operators and traits that they are given.
//!
//! The kernel and its plain twin share these items, so the twin calls their scalar forms.

use crate::shapes::{FIELDS, Shape};
use crate::types::*;
use crate::{Generator, Scope, choose};

impl Generator {
    pub fn marked_struct(&mut self, depth: u32) -> Shape {
        let middle = choose! { self;
            4 => Shape::Lane(U8),
            1 => Shape::Array(Box::new(Shape::Lane(self.number_type())), 2),
            1 if depth > 0 => self.marked_struct(depth - 1),
        };
        let (name, fields) =
            (self.name("Marked"), vec![Shape::Lane(self.any_type()), middle, Shape::Lane(self.number_type())]);
        let declared: String =
            FIELDS.iter().zip(&fields).map(|(name, field)| format!("{name}: {}, ", self.spelling(field))).collect();
        let layout = self.pick(&["", "", "#[repr(C)] "]);
        self.items += &format!(
            "#[vkernel(elemental)]\n#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]\n{layout}pub struct {name} {{ {declared}}}\n\n\
             crate::sampled!({name});\n\n"
        );
        Shape::Struct(name, fields)
    }

    /// Writes the body of a function whose parameters `declare` binds.
    fn function_body(&mut self, result: Type, declare: impl FnOnce(&mut Self)) -> String {
        let caller = std::mem::replace(&mut self.scope, Scope { returns: vec![result], ..Scope::default() });
        // It could not see what is defined in the template, or call from outside it.
        let (was_template, elementals) = (std::mem::take(&mut self.is_template), self.elementals.len());
        self.elementals.resize(elementals.max(2), String::new());
        declare(self);
        let count = self.random.usize(0..3);
        let body = self.statements(count, 2) + &self.returned(2);
        self.elementals.truncate(elementals);
        (self.scope, self.is_template) = (caller, was_template);
        body
    }

    /// Defines a method or an operator for a marked struct, and uses it.
    pub fn marked_call(&mut self, shape: &Shape) -> String {
        let (owner, name, parameter, variable) =
            (self.spelling(shape), self.name("method"), self.name("p"), self.name("v"));
        let (from, ty) = (self.any_type(), self.any_type());
        let receiver = self.pick(&["self", "mut self", "&self", "&mut self", "&mut self"]);
        let body = self.function_body(ty, |generator| {
            generator.bind(&parameter, from, false);
            for _ in 0..4 {
                let (path, ty) = generator.path(shape, false);
                generator.bind(format!("self{path}"), ty, receiver.contains("mut"));
            }
        });
        let signature = format!("fn {name}({}, {parameter}: {from}) -> {ty}", receiver.trim_start_matches("mut "));
        let method = format!("fn {name}({receiver}, {parameter}: {from}) -> {ty} {{\n{body}\n}}");
        let items = choose! { self;
            3 => format!("#[vkernel(elemental)]\nimpl {owner} {{\n{method}\n}}\n\n"),
            1 => {
                let name = self.name("Trait");
                format!("#[vkernel(elemental)]\ntrait {name} {{ {signature}; }}\n\n#[vkernel(elemental)]\nimpl {name} for {owner} {{\n{method}\n}}\n\n")
            },
        };
        self.items += &items;
        let argument = self.expr(from, 1);
        let (mut text, target) = match self.scope.index.clone().filter(|_| self.chance(40)) {
            Some(i) => (String::new(), format!("{}[{i}]", self.slice("&mut ", &owner, "n + 1"))),
            None => {
                let (whole, value) = (self.name("v"), self.whole(shape, 1));
                self.bind_whole(&whole, shape);
                (format!("let mut {whole} = {value}; "), whole)
            }
        };
        if self.chance(30) {
            let (operand, (operator, sign)) =
                (self.name("Operand"), self.pick(&[("Add", "+"), ("Mul", "*"), ("Shl", "<<")]));
            let function = operator.to_lowercase();
            self.items += &format!(
                "#[vkernel(elemental)]\nstruct {operand}({from});\n\n#[vkernel(elemental)]\nimpl std::ops::{operator}<{operand}> for {owner} {{\n\
                 type Output = {ty};\nfn {function}(mut self, operand: {operand}) -> {ty} {{ self.{name}(operand.0) }}\n}}\n\n"
            );
            text += &format!("let {variable} = {argument}; let {variable} = {target} {sign} {operand}({variable});");
        } else {
            // Where an element's type is not written, nothing else shows that the call may change it.
            let target =
                if target.contains('.') && receiver == "&mut self" { format!("(&mut {target})") } else { target };
            text += &format!("let {variable} = {argument}; let {variable} = {target}.{name}({variable});");
        }
        self.bind(&variable, ty, false);
        text + &self.observe(&variable, ty)
    }

    /// Defines a function that changes a lane's own variable or element, and calls it.
    pub fn lending_call(&mut self) -> String {
        let places: Vec<_> =
            self.places().filter(|place| place.mutable && !place.text.contains('.')).cloned().collect();
        if places.is_empty() {
            return self.binding(2);
        }
        let (place, name, parameter, result) =
            (self.pick(&places), self.name("change"), self.name("p"), self.name("v"));
        let (lent, ty) = (place.ty, self.any_type());
        let body = self.function_body(ty, |generator| generator.bind(format!("(*{parameter})"), lent, true));
        self.items += &format!("#[vkernel(elemental)]\nfn {name}({parameter}: &mut {lent}) -> {ty} {{\n{body}\n}}\n\n");
        self.bind(&result, ty, false);
        format!("let {result} = {name}(&mut {});", place.text)
    }
}
