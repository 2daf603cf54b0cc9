//! Arrays, tuples and structs that move as one value, mostly with types that the macro cannot see.

use crate::shapes::{FIELDS, Shape, length_name};
use crate::types::*;
use crate::{Generator, Scope, choose};

impl Generator {
    pub fn whole(&mut self, shape: &Shape, depth: u32) -> String {
        if let Shape::Lane(ty) = *shape {
            return self.expr(ty, depth.min(1));
        }
        let locals = self.scope.wholes.iter().filter(|(_, known)| known == shape);
        let locals: Vec<String> = locals.map(|(name, _)| name.clone()).collect();
        let (ty, index) = (self.spelling(shape), self.scope.index.clone());
        choose! { self;
            10 if !locals.is_empty() => self.pick(&locals),
            6 if index.is_some() => format!("{}[{}]", self.input(&ty, 1), index.unwrap()),
            2 if self.in_kernel() => self.indexed("&", &ty, 0),
            1 if self.in_kernel() => self.parameter("uniform", "", ty.clone(), format!("inputs.value::<{ty}>()")),
            3 => self.constructed(shape, depth),
            4 if depth > 0 => {
                let (condition, then) = (self.condition(), self.whole(shape, depth - 1));
                format!("(if {condition} {{ {then} }} else {{ {} }})", self.whole(shape, depth - 1))
            },
            3 if depth > 0 && shape.is_numbers() && self.elementals.len() < 2 => self.whole_call(shape, depth - 1),
        }
    }

    fn constructed(&mut self, shape: &Shape, depth: u32) -> String {
        let mut part = |shape: &Shape| self.whole(shape, depth.saturating_sub(1));
        match shape {
            Shape::Lane(_) => part(shape),
            Shape::Tuple(fields) => format!("({})", fields.iter().map(|field| part(field) + ", ").collect::<String>()),
            Shape::Array(element, len) => {
                let first = part(element);
                choose! { self;
                    1 => format!("[{first}; {}]", self.pick(&[len.to_string(), length_name(*len)])),
                    2 if *len <= 3 => {
                        format!("[{first}{}]", (1..*len).map(|_| format!(", {}", self.whole(element, 0))).collect::<String>())
                    },
                }
            }
            Shape::Struct(name, fields) => {
                let updates = depth > 0 && self.chance(60);
                let mut text = String::new();
                for (member, field) in FIELDS.into_iter().zip(fields) {
                    if !updates || self.chance(40) {
                        text += &format!("{member}: {}, ", self.whole(field, depth.saturating_sub(1)));
                    }
                }
                if updates {
                    text += &format!("..{}", self.whole(shape, depth - 1));
                }
                format!("({name} {{ {text} }})")
            }
        }
    }

    /// Defines an elemental function from a whole value to another, and calls it.
    fn whole_call(&mut self, shape: &Shape, depth: u32) -> String {
        let (name, slot, parameter) = (self.name("function"), self.elementals.len(), self.name("v"));
        self.elementals.push(String::new());
        let argument = self.whole(shape, depth);
        let caller = std::mem::replace(&mut self.scope, Scope { returns: vec![U8], ..Scope::default() });
        self.bind_whole(&parameter, shape);
        // An expression does not `return`, which would give one lane.
        let body = self.purely(|generator| generator.assignment() + "\n" + &generator.whole(shape, 1));
        self.scope = caller;
        let ((generics, turbofish), ty) = (self.generics(), self.spelling(shape));
        self.elementals[slot] =
            format!("#[vkernel(elemental)]\npub fn {name}{generics}(mut {parameter}: {ty}) -> {ty} {{\n{body}\n}}\n\n");
        format!("{name}{turbofish}({argument})")
    }

    /// Declares a mutable variable, and a few of its lanes.
    pub fn bind_whole(&mut self, name: &str, shape: &Shape) {
        for _ in 0..3 {
            let (path, ty) = self.path(shape, true);
            self.bind(format!("{name}{path}"), ty, true);
        }
        self.scope.wholes.push((name.into(), shape.clone()));
    }

    pub fn whole_statement(&mut self) -> String {
        let (shape, name, index) = (self.shape(), self.name("v"), self.scope.index.clone());
        let (ty, ordered) = (self.spelling(&shape), !self.in_inner_loop());
        let local = self.scope.wholes.iter().rfind(|(_, known)| *known == shape).map(|(name, _)| name.clone());
        let stores = index.is_some() && (ordered || shape.is_numbers());
        choose! { self;
            6 => {
                let value = self.whole(&shape, 2);
                self.bind_whole(&name, &shape);
                let used = if self.chance(70) { self.assignment() + &self.whole_statement() } else { String::new() };
                format!("let mut {name} = {value}; {used}")
            },
            4 if local.is_some() => format!("if {} {{ {} = {}; }}", self.condition(), local.unwrap(), self.whole(&shape, 1)),
            1 if shape.is_numbers() => {
                let value = format!("{{ let a: {ty} = {}; a == {} }}", self.whole(&shape, 1), self.whole(&shape, 1));
                self.bind(&name, BOOL, false);
                format!("let {name} = {value}; {}", self.observe(&name, BOOL))
            },
            12 if matches!(shape, Shape::Struct(..)) && shape.is_numbers() => self.marked_call(&shape),
            3 if matches!(shape, Shape::Array(_, 2..)) => self.over_elements(&shape, &name),
            5 if stores => {
                let value = self.whole(&shape, 2);
                let (element, field) = self.pick(&[(ty.clone(), ""), (ty.clone(), ""), (format!("Record<u8, {ty}, u16>"), ".y")]);
                format!("{}[{}]{field} = {value};", self.slice("&mut ", &element, "n + 1"), index.as_ref().unwrap())
            },
            2 if ordered => {
                let out = self.parameter("kept", "&mut ", format!("Vec<{ty}>"), "Vec::new()".into());
                // Where the macro sees neither type, it takes what is pushed for a lane.
                format!("let {name}: {ty} = {}; {out}.push({name});", self.whole(&shape, 1))
            },
            2 if ordered && index.is_some() => self.change_in_place(&shape, &name, index.as_ref().unwrap()),
        }
    }

    /// Takes an array apart, by a pattern or by an inner loop.
    fn over_elements(&mut self, shape: &Shape, name: &str) -> String {
        let Shape::Array(element, len) = shape else { unreachable!() };
        let (value, (path, ty), item) = (self.whole(shape, 1), self.path(element, false), self.name("v"));
        let read = format!("{item}{path}");
        let (observed, bound) = (self.observe(&read, ty), length_name(*len));
        choose! { self;
            2 => format!("let {} = {value}; {observed}", self.pick(&[format!("[.., {item}]"), format!("[_, {item}, ..]")])),
            1 if self.scope.inner.is_empty() => format!("for {item} in {value} {{ {observed} }}"),
            1 if self.scope.inner.is_empty() => {
                let (k, new) = (self.name("k"), self.expr(ty, 0));
                let body = format!("let {item} = {name}[{k}]; {observed} {name}[{k}]{path} = {new};");
                self.bind_whole(name, shape);
                format!("let mut {name} = {value}; for {k} in 1..{bound} {{ {body} }}")
            },
        }
    }

    /// Copies an element back to where it came from, with a part changed.
    fn change_in_place(&mut self, shape: &Shape, name: &str, i: &str) -> String {
        let (element, (path, ty)) = (self.spelling(shape), self.path(shape, false));
        let (own, value) = (format!("{}[{i}]", self.slice("&mut ", &element, "n + 1")), self.operand(ty, 1));
        format!("let mut {name} = {own}; {name}{path} = {value}; if {} {{ {own} = {name}; }}", self.condition())
    }
}
