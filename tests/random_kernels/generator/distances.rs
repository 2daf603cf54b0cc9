//! One slice at several places.

use crate::types::*;
use crate::{Generator, choose};

/// The greatest distance, in iterations.
const FURTHEST: i32 = 70;

impl Generator {
    pub fn distance(&mut self, ty: Type) -> String {
        if self.chance(15) {
            return self.neighbouring_records(ty);
        }
        let (i, stride) = (self.scope.index.clone().unwrap(), self.pick(&[1, 1, 1, 1, -1, 2, 3]));
        let (element, field) = if self.chance(15) { self.record(ty) } else { (ty.to_string(), String::new()) };
        let reach = self.pick(&[1, 2, 4, 17, FURTHEST]) * i32::abs(stride);
        let (gap, other) = (self.random.i32(-reach..=reach), self.random.i32(-reach..=reach));
        let slice = self.slice("&mut ", &element, &format!("{} * (n + 1) + {}", stride.abs(), 2 * reach));
        let line = if stride < 0 { format!("n - {i}") } else { format!("{stride} * {i}") };
        let at = |offset: i32| format!("{slice}[{line} + {}]{field}", reach + offset);
        let (or, name) = (self.bare_literal(ty), self.name("v"));
        let (load, is_constant) = choose! { self;
            8 => (at(gap), true),
            2 if stride == 1 => {
                let index = format!("{i} + {reach} - {}", reach + gap.abs());
                (format!("(if {i} >= {} {{ {slice}[{index}]{field} }} else {{ {or} }})", gap.abs()), false)
            },
            5 => (format!("{slice}[{line} + n * 7 % {}]{field}", 2 * reach + 1), false),
            1 => (format!("{slice}[n - {i} + {}]{field}", reach + gap), stride < 0),
            1 => (format!("{slice}[n / 2]{field}"), false),
            1 if field.is_empty() => (format!("{slice}[{i} / 2]"), false),
        };
        let mut stores = vec![format!("{} = {};", at(0), self.operand(ty, 1))];
        choose! { self;
            2 => stores.push(format!("{} = {};", at(other), self.operand(ty, 1))),
            1 => stores.push(format!("{slice}[{line} + n * 5 % {}]{field} = {};", 2 * reach + 1, self.operand(ty, 1))),
            // What is stored may depend on what is loaded, except one iteration before.
            5 if (is_constant && gap != -stride || !is_constant && !load.starts_with('(')) => {
                let value = format!("if {} {{ {name} }} else {{ {} }}", self.condition(), self.operand(ty, 1));
                let store = self.sometimes(format!("{} = {value};", at(0)));
                self.bind(&name, ty, false);
                return format!("let {name} = {load}; {store}");
            },
            3 => {},
        }
        let stores = stores.into_iter().map(|store| self.sometimes(store)).collect();
        self.read_among(stores, &load, ty)
    }

    /// Accesses on both sides of a record's start, at a stride that the macro cannot see.
    fn neighbouring_records(&mut self, ty: Type) -> String {
        let (i, stride) = (self.scope.index.clone().unwrap(), self.pick(&["CHANNELS", "(n % 3 + 2)"]));
        let slice = self.slice("&mut ", ty.0, "4 * (n + 2)");
        let mut at = || format!("{slice}[({i} + 1) * {stride} {}]", self.pick(&["- 2", "- 1", "+ 0", "+ 1", "+ 2"]));
        let (stored, load) = ([at(), at()], at());
        let stores = stored.map(|place| format!("{place} = {};", self.operand(ty, 1)));
        let stores = stores.into_iter().map(|store| self.sometimes(store)).collect();
        self.read_among(stores, &load, ty)
    }

    /// An inner loop that stores to its lane's own row or column unless the width is too small.
    pub fn column(&mut self, ty: Type) -> String {
        let (i, trip, carried) = (self.scope.index.clone().unwrap(), self.name("t"), self.name("v"));
        let (start, width) = (self.expr(ty, 1), self.pick(&["(n + 1)", "(n + 1)", "(n % 40)"]));
        let rows = format!("(0..10).map(|_| inputs.vec::<{ty}>(n + 1)).collect::<Vec<_>>()");
        let columns = format!("(0..=n).map(|_| inputs.vec::<{ty}>(10)).collect::<Vec<_>>()");
        let place = choose! { self;
            3 => format!("{}[@ * {width} + {i}]", self.slice("&mut ", ty.0, "10 * (n + 1)")),
            1 => format!("{}[2 * (@ * {width} + {i}) + 1]", self.slice("&mut ", ty.0, "20 * (n + 1)")),
            2 => format!("{}[{i} * (n % 8) + @]", self.slice("&mut ", ty.0, "10 * (n + 1)")),
            2 => format!("{}[@][{i}]", self.parameter("rows", "&mut ", format!("[Vec<{ty}>]"), rows)),
            1 if !self.is_method && !self.is_template => format!("{}[{i}][@]", self.parameter("rows", "&mut ", format!("[Vec<{ty}>]"), columns)),
        };
        let at = |trip: &str| place.replace('@', trip);
        let (own, end) = (
            at(&trip),
            if self.chance(30) {
                format!("({} % 6) as usize", self.expr(U8, 1))
            } else {
                self.pick(&["n % 7", "n % 7", "CHANNELS", "3 * CHANNELS + 1"]).into()
            },
        );
        let (keeps, next) = (self.condition(), self.expr(ty, 1));
        let body = choose! { self;
            2 => format!("{own} = {carried}; {carried} = {next};"),
            2 => format!("({own}, {carried}) = ({carried}, {own});"),
            2 => format!("{own} = if {keeps} {{ {} }} else {{ {next} }};", at(&format!("({trip} - 1)"))),
            2 => format!("if {own} < {carried} {{ {own} = {next}; }} else if {own} == {next} {{ break; }}"),
        };
        let first = if self.chance(30) { format!("{} = {carried};", at("0")) } else { String::new() };
        self.bind(&carried, ty, false);
        format!("let mut {carried} = {start}; {first} for {trip} in 1..{end} {{ {body} }}")
    }
}
