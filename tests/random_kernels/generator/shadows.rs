//! New variables with the names of others, which the macro must not take for those.

use crate::template::words;
use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    /// A block in which a name from around it means something else.
    pub fn shadowing(&mut self, ty: Type, depth: u32) -> String {
        let has_index = self.scope.index.as_deref() == Some("i");
        choose! { self;
            1 if has_index => {
                let index = choose! { self;
                    1 => "n - i".into(),
                    1 => "i / 2".into(),
                    2 => format!("{} as usize % (n + 1)", self.integer(depth)),
                };
                format!("({{ let i = {index}; {} }})", self.load(ty))
            },
            2 => {
                let known = self.parameters.iter().map(|parameter| parameter.name.as_str());
                let known = known.chain(self.results.iter().flat_map(|result| words(result)));
                let known = known.filter(|name| name.starts_with(['s', 'x', 'o']) && name.ends_with(char::is_numeric));
                let known: Vec<String> = known.chain(["i", "n"]).map(String::from).collect();
                let (name, other) = (self.pick(&known), self.name("v"));
                let values = format!("({}, {})", self.expr(ty, depth), self.expr(ty, depth));
                let change = choose! { self;
                    1 if ty != BOOL => format!("{name} = {name} + {other};"),
                    1 => format!("if {other} < {name} {{ {name} = {other}; }}"),
                };
                format!("({{ let (mut {name}, {other}) = {values}; {change} {name} }})")
            },
        }
    }

    /// The name of a local, which the caller declares again with any type, or else a new name.
    pub fn reused_name(&mut self) -> String {
        let names = self.scope.locals.iter().filter_map(|place| words(&place.text).next());
        let names: Vec<String> = names.filter(|name| name.starts_with('v')).map(String::from).collect();
        if names.is_empty() {
            return self.name("v");
        }
        let name = self.pick(&names);
        self.scope.locals.retain(|place| words(&place.text).all(|word| word != name));
        self.scope.wholes.retain(|(whole, _)| *whole != name);
        name
    }
}
