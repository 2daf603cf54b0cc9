//! Attributes, wherever stable Rust has them in a body. What `cfg` removes would change the result, or not compile.

use crate::{Generator, choose};

impl Generator {
    /// An attribute that changes nothing.
    fn harmless(&mut self) -> &'static str {
        self.pick(&[
            "cfg(all(test, true))",
            "cfg(test)",
            "cfg_attr(any(), cfg(any()))",
            "cfg_attr(test, allow(unused), cfg(true))",
            "allow(unused_variables)",
            "expect(unused_mut)",
            "deny(unsafe_code)",
        ])
    }

    fn removing(&mut self) -> &'static str {
        self.pick(&["#[cfg(any())]", "#[cfg(not(test))]", "#[cfg_attr(test, cfg(false))]"])
    }

    /// Now and then, an attribute for a statement, an arm or a loop.
    pub fn attribute(&mut self) -> String {
        if self.has_attributes && self.chance(30) { format!("#[{}] ", self.harmless()) } else { String::new() }
    }

    /// Now and then, an attribute for the start of a loop's block.
    pub fn inner_attribute(&mut self) -> &'static str {
        if self.has_attributes && self.chance(30) { "#![allow(unused_assignments)] " } else { "" }
    }

    /// Now and then, some code that `cfg` removes.
    pub fn removed(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.has_attributes && self.chance(25) {
            format!("{} {}\n", self.removing(), self.scoped(write))
        } else {
            String::new()
        }
    }

    /// The kernel does not resolve `cfg` in the input of a macro.
    pub fn for_a_macro(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::take(&mut self.has_attributes);
        let text = write(self);
        self.has_attributes = outer;
        text
    }

    /// An assignment cannot have an attribute.
    pub fn attributed_statement(&mut self, write: impl Fn(&mut Self) -> String) -> String {
        let removed = self.removed(|generator| {
            let shadowed = generator.pick(&["n", "i", "note"]);
            choose! { generator;
                3 => format!("{{ {} }}", write(generator)),
                1 => format!("let {shadowed} = missing!();"),
                1 => "return missing();".into(),
            }
        });
        let statement = write(self);
        let takes_one = ["let ", "if ", "match ", "'"].iter().any(|start| statement.starts_with(start));
        format!("{removed}{}{statement}", if takes_one { self.attribute() } else { String::new() })
    }

    /// The last expression of a block, which `cfg` may make the last.
    pub fn tail(&mut self, value: String) -> String {
        if self.has_attributes && self.chance(30) {
            format!("#[{}] {{ {value} }} {} {{ missing() }}", self.harmless(), self.removing())
        } else {
            value
        }
    }
}
