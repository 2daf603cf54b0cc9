//! A kernel as a method, with some of its parameters and outer variables in fields of `self`.

use crate::{Generator, Parameter};

/// A field of `self` that the loop assigns.
pub struct Variable {
    pub name: String,
    pub ty: String,
    pub start: String,
}

impl Parameter {
    /// Whether `self` holds a copy of the value, and not a reference.
    fn is_owned(&self) -> bool {
        !self.ty.starts_with('[') || self.value.starts_with("inputs.value")
    }
}

impl Generator {
    /// The struct, the method with this attribute and body, and a function `kernel` that calls it.
    pub fn method(&mut self, attribute: &str, body: &str) -> String {
        let (mut fields, mut values, mut written) = (String::new(), String::new(), String::new());
        for parameter @ Parameter { name, ty, borrow, .. } in self.parameters.iter().filter(|p| p.in_self) {
            if parameter.is_owned() {
                fields += &format!("{name}: {ty}, ");
                values += &format!("{name}: {name}.to_owned(), ");
                written.extend((*borrow == "&mut ").then(|| format!("*{name} = state.{name}; ")));
            } else {
                fields += &format!("{name}: {}{ty}, ", borrow.replace('&', "&'a "));
                values += &format!("{name}, ");
            }
        }
        for Variable { name, ty, start } in &self.variables {
            fields += &format!("{name}: {ty}, ");
            values += &format!("{name}: {start}, ");
        }
        let passed = || self.parameters.iter().filter(|p| !p.in_self);
        let (own, all) = (Parameter::list(passed()), Parameter::list(&self.parameters));
        let arguments: String = passed().map(|p| format!(", {}", p.name)).collect();
        let (generics, ty) = (self.generics().0, self.generic.map_or("", |ty| ty.0));
        let bound = generics.trim_matches(['<', '>']);
        format!(
            "struct State<'a, {ty}> {{ {fields}marker: std::marker::PhantomData<&'a ({ty})> }}\n\n\
             impl<'a, {bound}> State<'a, {ty}> {{\n{attribute}\n\
             fn run(&mut self, n: usize{own}) -> Result<String, String> {body}\n}}\n\n\
             pub fn kernel{generics}(n: usize{all}) -> Result<String, String> {{\n\
             let mut state = State::<'_, {ty}> {{ {values}marker: std::marker::PhantomData }};\n\
             let result = state.run(n{arguments});\n{written}result\n}}"
        )
    }
}
