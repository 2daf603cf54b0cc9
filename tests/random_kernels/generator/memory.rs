//! Slices, and the ways of indexing them.

use crate::types::*;
use crate::{Generator, Place, choose};

/// A slice that the loop only reads, with `stride` elements for each iteration and [`SPARE`] more.
#[derive(Clone)]
pub struct Array {
    name: String,
    element: String,
    stride: usize,
}

/// Room for the largest offset of an index.
const SPARE: usize = 4;

impl Generator {
    /// The field of a new parameter.
    fn field(&mut self, prefix: &str, borrow: &'static str, ty: &str, value: &str) -> String {
        self.parameter(prefix, borrow, format!("Field<{ty}>"), format!("Field {{ it: {value} }}")) + ".it"
    }

    /// A new slice or `Vec`, in a variable or a field.
    pub fn slice(&mut self, borrow: &'static str, element: &str, len: &str) -> String {
        let prefix = if borrow == "&" { "xs" } else { "out" };
        let (slice, vec) = (format!("inputs.slice::<{element}>({len})"), format!("inputs.vec::<{element}>({len})"));
        choose! { self;
            8 => self.parameter(prefix, borrow, format!("[{element}]"), slice),
            1 => self.parameter(prefix, borrow, format!("Vec<{element}>"), vec),
            1 => self.field(prefix, borrow, &format!("Vec<{element}>"), &vec),
        }
    }

    /// A slice of up to four elements.
    pub fn short_slice(&mut self, ty: Type) -> String {
        self.parameter("taps", "&", format!("[{ty}]"), format!("inputs.slice::<{ty}>(n % 5)"))
    }

    pub fn input(&mut self, element: &str, stride: usize) -> String {
        let known = self.arrays.iter().find(|array| array.element == element && array.stride == stride).cloned();
        if let Some(array) = known.filter(|_| self.chance(70)) {
            return array.name;
        }
        let name = self.slice("&", element, &format!("{stride} * n + {SPARE}"));
        self.arrays.insert(0, Array { name: name.clone(), element: element.into(), stride });
        name
    }

    /// A type that holds a `ty`, and how to reach it.
    pub fn record(&mut self, ty: Type) -> (String, String) {
        let (other, len) = (self.any_type(), self.random.usize(1..6));
        choose! { self;
            4 => (format!("[{ty}; {len}]"), format!("[{}]", self.random.usize(0..len))),
            2 => (format!("Record<{ty}, {ty}, {ty}>"), self.pick(&[".x", ".y", ".z"]).into()),
            2 => (format!("Record<{other}, {ty}, u8>"), ".y".into()),
            1 => (format!("({other}, {ty})"), ".1".into()),
            // Comparing generic values borrows them.
            2 if !ty.is_generic() => (format!("Packed<u8, {ty}, [{ty}; 2]>"), self.pick(&[".y", ".z[1]"]).into()),
            1 => (format!("Record<{other}, [{ty}; 2], {ty}>"), self.pick(&[".y[0]", ".y[1]", ".z"]).into()),
        }
    }

    /// A value that all lanes share.
    pub fn uniform(&mut self, ty: Type) -> String {
        let value = format!("inputs.value::<{ty}>()");
        let text = choose! { self;
            6 => self.parameter("uniform", "", ty.to_string(), value),
            2 => self.field("uniform", "&", ty.0, &value),
            1 => self.short_slice(ty) + "[0]",
            1 if !ty.is_generic() => {
                let packed = format!("Packed<u8, {ty}, u8>");
                self.parameter("uniform", "&", packed.clone(), format!("inputs.value::<{packed}>()")) + ".y"
            },
            1 if !ty.is_generic() => {
                let (name, value) = (self.name("CONSTANT"), self.literal(ty));
                self.declarations.push(format!("const {name}: {ty} = {value};"));
                name
            },
        };
        if !text.ends_with(']') {
            self.shared.push(Place { text: text.clone(), ty, mutable: false });
        }
        text
    }

    /// A load at an index that follows the loop's.
    pub fn load(&mut self, ty: Type) -> String {
        let (i, offsets) = (self.scope.index.clone().unwrap(), self.scope.offsets.clone());
        let (stride, offset) = (self.random.usize(2..6), self.random.usize(0..SPARE));
        let (xs, or) = (self.input(ty.0, 1), self.bare_literal(ty));
        choose! { self;
            12 => format!("{xs}[{i}]"),
            2 => format!("{xs}[{i} + {offset}]"),
            1 => format!("{xs}[n % 3 + {i} + 1]"),
            8 if !offsets.is_empty() => format!("{xs}[{i} + {}]", self.pick(&offsets)),
            2 if !offsets.is_empty() => format!("{}[{i} * 4 + {}]", self.input(ty.0, 4), self.pick(&offsets)),
            1 => format!("(if {i} >= {offset} {{ {xs}[{i} - {offset}] }} else {{ {or} }})"),
            1 => format!("(if {i} + 9 < {xs}.len() {{ {xs}[{i} + 9] }} else {{ {or} }})"),
            1 => format!("{xs}[n - {i}]"),
            1 => format!("{xs}[({i} as {} + 1) as usize]", self.integer_type()),
            1 => format!("{xs}[({i} + 2).min(n)]"),
            1 => format!("{xs}[({i} as isize - {offset}).clamp(0, n as isize) as usize]"),
            1 => format!("{xs}[({i} + n / 2) % (n + {offset} + 1)]"),
            1 => format!("{}[n % 5 * (n - {i}) + {offset}]", self.input(ty.0, 4)),
            2 => {
                let rows = format!("(0..4).map(|_| inputs.vec::<{ty}>(n + 1)).collect::<Vec<_>>()");
                let row = self.pick(&[offsets, vec!["n % 4".into()]].concat());
                format!("{}[{row}][{i}]", self.parameter("rows", "&", format!("[Vec<{ty}>]"), rows))
            },
            1 => format!("{xs}[{i} / 2]"),
            1 => format!("{}[{i} * (n % 16) / 4 + {offset}]", self.input(ty.0, 4)),
            1 => format!("{}[({i} as u32 * (n as u32 % 200) >> 6) as usize]", self.input(ty.0, 4)),
            1 => format!("{}[({i} as f32 * (n % 39) as f32 * 0.1 - 0.5) as usize]", self.input(ty.0, 4)),
            1 => format!("{}[{i} * CHANNELS + {offset}]", self.input(ty.0, 3)),
            1 => format!("{}[n % 5 * {i}]", self.input(ty.0, 4)),
            3 => format!("{}[{stride} * {i} + {offset}]", self.input(ty.0, stride)),
            4 => {
                let (record, field) = self.record(ty);
                format!("{}[{i}]{field}", self.input(&record, 1))
            },
        }
    }

    /// A load of three lanes as one array.
    pub fn load_whole(&mut self, ty: Type) -> String {
        format!("{}[{}]", self.input(&format!("[{ty}; 3]"), 1), self.scope.index.clone().unwrap())
    }

    /// A table, and an index into it that is rarely out of bounds.
    pub fn indexed(&mut self, borrow: &'static str, element: &str, depth: u32) -> String {
        let key = self.integer(depth);
        self.indexed_by(&key, borrow, element)
    }

    pub fn indexed_by(&mut self, key: &str, borrow: &'static str, element: &str) -> String {
        let len = self.pick(&[2, 4, 8, 16, 32, 64, 128]);
        choose! { self;
            4 => {
                let array = format!("[{element}; {len}]");
                let table = self.parameter("table", borrow, array.clone(), format!("inputs.value::<{array}>()"));
                format!("{table}[({key} & {}) as usize]", len - 1)
            },
            3 => format!("{}[{key} as usize % {}]", self.slice(borrow, element, &(len + 1).to_string()), len + 1),
            2 => format!("{}[{key} as u8 as usize]", self.slice(borrow, element, "256")),
            1 => format!("{}[({key} % 120) as usize]", self.slice(borrow, element, "119")),
        }
    }

    pub fn gather(&mut self, ty: Type, depth: u32) -> String {
        choose! { self;
            6 => self.indexed("&", ty.0, depth),
            1 => {
                let (record, field) = self.record(ty);
                self.indexed("&", &record, depth) + &field
            },
            2 => {
                let (name, key, table) = (self.name("key"), self.integer(depth), self.input(ty.0, 1));
                let (index, or) = (format!("({name} as usize)"), self.bare_literal(ty));
                format!("({{ let {name} = {key}; if {index} < {table}.len() {{ {table}[{index}] }} else {{ {or} }} }})")
            },
        }
    }

    /// A new slice's elements that belong to this iteration, which the rest of the body may read and write.
    pub fn own_elements(&mut self, ty: Type) -> Vec<String> {
        let i = self.scope.index.clone().unwrap();
        let stride = self.random.usize(2..6);
        let elements = choose! { self;
            8 => vec![format!("{}[{i}]", self.slice("&mut ", ty.0, "n + 1"))],
            1 => vec![format!("{}[n % 3 + {i}]", self.slice("&mut ", ty.0, "n + 3"))],
            1 => {
                let rows = format!("(0..4).map(|_| inputs.vec::<{ty}>(n + 1)).collect::<Vec<_>>()");
                let rows = self.parameter("rows", "&mut ", format!("[Vec<{ty}>]"), rows);
                vec![format!("{rows}[n % 3][{i}]"), format!("{rows}[n % 3 + 1][{i}]")]
            },
            1 => vec![format!("{}[n % 3 * {i} + 1]", self.slice("&mut ", ty.0, "2 * n + 2"))],
            1 => vec![format!("{}[n - {i}]", self.slice("&mut ", ty.0, "n + 1"))],
            2 => {
                let out = self.slice("&mut ", ty.0, &format!("{stride} * (n + 1)"));
                (self.random.usize(0..2)..stride).map(|k| format!("{out}[{stride} * {i} + {k}]")).collect()
            },
            1 => {
                let out = self.slice("&mut ", &format!("[{ty}; {stride}]"), "n + 1");
                (0..stride).map(|k| format!("{out}[{i}][{k}]")).collect()
            },
            2 => {
                let (record, field) = self.record(ty);
                vec![format!("{}[{i}]{field}", self.slice("&mut ", &record, "n + 1"))]
            },
        };
        self.shared.extend(elements.iter().map(|text| Place { text: text.clone(), ty, mutable: true }));
        elements
    }
}
