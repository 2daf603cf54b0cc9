//! The spellings of a cursor, and bitmaps.

use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    pub fn at_cursor(&mut self, ty: Type) -> String {
        let ([x, y, z], [first, second]) = ([(); 3].map(|()| self.expr(ty, 1)), [(); 2].map(|()| self.condition()));
        let (goes_down, kind) = (self.chance(25), Type(self.pick(&["usize", "usize", "usize", "usize", "i32", "u8"])));
        let (start, sign) =
            if goes_down { (self.pick(&["(n + 2)", "n"]), '-') } else { (self.pick(&["0usize", "2usize"]), '+') };
        let cursor = self.outer_from(kind, format!("{start} as {kind}"));
        let (at, step) =
            (if kind == USIZE { cursor.clone() } else { format!("{cursor} as usize") }, format!("{cursor} {sign}= 1;"));
        if self.chance(20) {
            let (name, source) = (self.name("v"), self.slice("&", ty.0, "n + 3"));
            let take = format!("{name} = {source}[{at}]; {step}");
            let rest = if self.chance(40) { format!("else if {second} {{ {take} }}") } else { String::new() };
            self.bind(&name, ty, true);
            return format!("let mut {name} = {x}; if {first} {{ {take} }} {rest} {}", self.observe(&name, ty));
        }
        let (element, field) = if self.chance(20) { self.record(ty) } else { (ty.to_string(), String::new()) };
        let len = self.pick(&["n + 3", "3 * n + 9"]);
        let (out, is_plain) = (self.slice("&mut ", &element, len), field.is_empty());
        let put = |value: &str| format!("{out}[{at}]{field} = {value};");
        choose! { self;
            2 => format!("if {first} {{ {} {step} {} }}", put(&x), self.observe(&cursor, kind)),
            2 => format!("if {first} {{ {step} {} }}", put(&x)),
            2 => format!("{} {cursor} {sign}= {first} as {kind};", put(&x)),
            1 => format!("{} if {first} {{ {step} }}", put(&x)),
            1 => format!("if {first} {{ if {second} {{ {} }} {step} }}", put(&x)),
            2 if is_plain => format!("if {first} {{ {} {step} }} else if {second} {{ {step} {out}[{at} - 1] = {y}; }}", put(&x)),
            2 if is_plain => format!("if {first} {{ {} {step} }} {} {step} if {second} {{ {} {step} }}", put(&x), put(&y), put(&z)),
            1 if is_plain => format!("if {first} {{ {} {out}[{at} {sign} 1] = {y}; {cursor} {sign}= 2; }}", put(&x)),
            1 if is_plain => format!("{} {out}[{at} + 1] = {y}; {cursor} {sign}= ({} % 3) as {kind};", put(&x), self.expr(U8, 1)),
            4 if self.scope.index.is_some() => {
                let (name, i) = (self.name("v"), self.scope.index.clone().unwrap());
                let i = if goes_down { format!("n - {i}") } else { i };
                format!("let {name} = {out}[{i}]{field}; if {first} != ({name} < {x}) {{ {} {step} }}", put(&name))
            },
        }
    }

    pub fn bitmap(&mut self) -> String {
        let (word, i) = (Type(self.pick(&["u8", "u16", "u32", "u64", "i32"])), self.scope.index.clone().unwrap());
        let (width, i) = (word.bits() >> self.pick(&[0, 0, 0, 1]), self.pick(&[i.clone(), format!("(n % 11 + {i})")]));
        let (len, condition) = (format!("(n + 11) / {width} + 1"), self.condition());
        let (index, position) = self.pick(&[
            (format!("{i} / {width}"), format!("({i} % {width})")),
            (format!("{i} >> {}", width.ilog2()), format!("({i} & {})", width - 1)),
        ]);
        if self.chance(25) {
            let bit = format!("{}[{index}] >> {position} & 1 == 1", self.slice("&", word.0, &len));
            return self.read_among(Vec::new(), &bit, BOOL);
        }
        let bits = format!("{}[{index}]", self.slice("&mut ", word.0, &len));
        choose! { self;
            2 => format!("{bits} |= ({condition} as {word}) << {position};"),
            1 => format!("{bits} ^= ({} as {word}) << {position};", self.expr(U8, 0)),
            2 => format!("if {condition} {{ {bits} |= 1 << {position}; }}"),
            // A chain may run backwards, where two updates to one word are refused.
            1 if !self.has_chains => format!("if {condition} {{ {bits} |= 1 << {position}; }} else {{ {bits} &= !(1 << {position}); }}"),
        }
    }
}
