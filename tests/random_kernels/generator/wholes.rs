//! Arrays and structs that move as one value, mostly with types that the macro cannot see.

use crate::types::*;
use crate::{Generator, Place, Scope, choose};

impl Generator {
    /// The type of an array of three, in one of its spellings.
    fn triple_type(&mut self, ty: Type) -> String {
        self.pick(&[format!("Triple<{ty}>"), format!("[{ty}; CHANNELS]"), format!("[{ty}; 3]")])
    }

    /// An array of three.
    fn triple(&mut self, ty: Type, depth: u32) -> String {
        let is_candidate = |place: &&Place| place.ty == ty && place.text.starts_with('v');
        let locals = self.scope.locals.iter().filter(is_candidate).filter_map(|place| place.text.strip_suffix("[2]"));
        let locals: Vec<String> = locals.map(String::from).collect();
        let (element, index) = (self.triple_type(ty), self.scope.index.clone());
        choose! { self;
            8 if !locals.is_empty() => self.pick(&locals),
            6 if index.is_some() => format!("{}[{}]", self.input(&element, 1), index.unwrap()),
            2 if self.in_kernel() => self.indexed("&", &element, 0),
            1 if self.in_kernel() => {
                self.parameter("uniform", "", element.clone(), format!("inputs.value::<{element}>()"))
            },
            1 => format!("[{}; CHANNELS]", self.expr(ty, 1)),
            1 => format!("[{}, {}, {}]", self.expr(ty, 1), self.operand(ty, 0), self.operand(ty, 0)),
            3 if depth > 0 => {
                let (condition, then) = (self.condition(), self.triple(ty, depth - 1));
                format!("(if {condition} {{ {then} }} else {{ {} }})", self.triple(ty, depth - 1))
            },
            3 if depth > 0 && self.elementals.len() < 2 => self.triple_call(ty, depth - 1),
        }
    }

    /// Defines an elemental function from an array to an array, and calls it.
    fn triple_call(&mut self, ty: Type, depth: u32) -> String {
        let (name, slot, parameter) = (self.name("function"), self.elementals.len(), self.name("v"));
        self.elementals.push(String::new());
        let argument = self.triple(ty, depth);
        let caller = std::mem::replace(&mut self.scope, Scope { returns: vec![ty], ..Scope::default() });
        (0..3).for_each(|k| self.bind(format!("{parameter}[{k}]"), ty, true));
        // An expression does not `return`, which would give one lane.
        let (k, value) = (self.random.u8(0..3), self.purely(|generator| generator.expr(ty, 1)));
        let body = format!("{parameter}[{k}] = {value};\n{}", self.purely(|generator| generator.triple(ty, 0)));
        self.scope = caller;
        let ((generics, turbofish), array) = (self.generics(), self.triple_type(ty));
        self.elementals[slot] = format!(
            "#[vkernel(elemental)]\npub fn {name}{generics}(mut {parameter}: {array}) -> {array} {{\n{body}\n}}\n\n"
        );
        format!("{name}{turbofish}({argument})")
    }

    pub fn whole_statement(&mut self) -> String {
        let (ty, name, index) = (self.any_type(), self.name("v"), self.scope.index.clone());
        let (array, ordered) = (self.triple_type(ty), !self.in_inner_loop());
        choose! { self;
            4 => {
                let (value, varying) = (self.triple(ty, 2), format!("{} as usize % 3", self.integer(0)));
                for k in ["0", "1", "2", &varying] {
                    self.bind(format!("{name}[{k}]"), ty, true);
                }
                format!("let mut {name} = {value};")
            },
            1 => {
                let value = format!("{{ let a: {array} = {}; a == {} }}", self.triple(ty, 1), self.triple(ty, 1));
                self.bind(&name, BOOL, false);
                format!("let {name} = {value}; {}", self.observe(&name, BOOL))
            },
            4 if index.is_some() => {
                let value = self.triple(ty, 2);
                format!("{}[{}] = {value};", self.slice("&mut ", &array, "n + 1"), index.as_ref().unwrap())
            },
            2 if ordered => {
                let out = self.parameter("kept", "&mut ", format!("Vec<{array}>"), "Vec::new()".into());
                // Where the macro sees neither type, it takes what is pushed for a lane.
                format!("let {name}: {array} = {}; {out}.push({name});", self.triple(ty, 1))
            },
            3 if ordered && index.is_some() => self.record_copy(ty, &name, index.as_ref().unwrap()),
        }
    }

    /// Copies a struct with one field changed.
    fn record_copy(&mut self, ty: Type, name: &str, i: &str) -> String {
        let (record, value) = (format!("Record<{ty}, u8, {}>", self.any_type()), self.operand(ty, 1));
        let own = format!("{}[{i}]", self.slice("&mut ", &record, "n + 1"));
        let source = if self.chance(50) { self.indexed("&", &record, 0) } else { own.clone() };
        let changed = choose! { self;
            2 => format!("let mut {name} = {source}; {name}.x = {value}; {name}.y ^= 1;"),
            1 => format!("let {name} = Record {{ x: {value}, ..{source} }};"),
        };
        if source == own || self.chance(50) {
            return format!("{changed} if {} {{ {own} = {name}; }}", self.condition());
        }
        let out = self.parameter("kept", "&mut ", format!("Vec<{record}>"), "Vec::new()".into());
        format!("{changed} {out}.push({name});")
    }
}
