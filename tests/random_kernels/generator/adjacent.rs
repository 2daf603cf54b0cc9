//! Loads of elements that lie side by side in each lane: a few at once, a row in an inner loop, or an element's fields.

use crate::expressions::convert;
use crate::types::*;
use crate::{Generator, choose};

/// The furthest that an element lies from its run's first.
const REACH: usize = 17;

/// A slice, and the variable that has the index of a run of its elements.
struct Run {
    declaration: String,
    slice: String,
    start: String,
    start_type: Type,
}

impl Generator {
    pub fn adjacent(&mut self) -> String {
        let ty = self.any_type();
        choose! { self;
            6 => self.neighbours(ty),
            5 if self.scope.inner.len() < 2 => self.row(ty),
            3 => self.joined_bytes(),
            1 => self.funnel(),
            3 => self.fields(ty),
        }
    }

    /// Some runs reach beyond the slice's end, and some indices wrap.
    fn run(&mut self, element: Type) -> Run {
        let (i, start) = (self.scope.index.clone().unwrap_or_default(), self.name("v"));
        let (stride, shift, key) = (self.random.usize(5..20), self.random.u32(1..9), self.integer(1));
        let narrow = Type(self.pick(&["u8", "i8", "u16", "i16", "u32", "i32", "u64", "usize"]));
        let scaled =
            |start: &str, ty: &str| format!("({start} + {i} as {ty} * (n % (3 << {shift})) as {ty}) >> {shift}");
        let (value, start_type, len) = choose! { self;
            5 => (format!("({key} as u8 % 100) as {narrow}"), narrow, "99".into()),
            1 => (format!("{key} as u8"), U8, "256".into()),
            1 => (format!("{key} as u8 as usize * {stride}"), USIZE, format!("255 * {stride}")),
            3 if !i.is_empty() => (format!("{i} * {stride}"), USIZE, format!("n * {stride}")),
            1 if !i.is_empty() => (format!("{i} * BANDS"), USIZE, "n * BANDS".into()),
            2 if !i.is_empty() => (format!("{i} * (n % {stride})"), USIZE, format!("n * (n % {stride})")),
            2 if !i.is_empty() => (format!("{i} * (n % 33) / 32"), USIZE, "n * (n % 33) / 32".into()),
            2 if !i.is_empty() => (scaled("3", "usize"), USIZE, "3 * n".into()),
            2 if !i.is_empty() => (scaled("n as i32 % 7 - 1", "i32"), I32, "3 * n".into()),
            1 if !i.is_empty() => (scaled("u32::MAX * (n % 5 == 0) as u32", "u32"), U32, "3 * n".into()),
            2 if !i.is_empty() => (format!("({i} as f32 * (n % 29) as f32 * 0.1) as {narrow}"), narrow, "3 * n".into()),
        };
        let spare = self.pick(&[REACH / 2, REACH, REACH + 1, REACH + 1]);
        let slice = self.slice("&", element.0, &format!("{len} + {spare}"));
        Run { declaration: format!("let {start} = {value};"), slice, start, start_type }
    }

    /// A function from distances to the elements of a run, which spells them all in one way.
    fn elements(&mut self, Run { slice, start, start_type, .. }: &Run) -> impl Fn(&str) -> String + use<> {
        let template = choose! { self;
            1 if *start_type == USIZE => format!("{slice}[{start} + @]"),
            1 if *start_type != USIZE => format!("{slice}[{start} as usize + @]"),
            1 if *start_type != USIZE => format!("{slice}[({start} + @ as {start_type}) as usize]"),
        };
        move |distance| template.replace('@', distance)
    }

    /// Gives a value a name that the rest of the body may use.
    fn named(&mut self, value: &str, ty: Type) -> String {
        let name = self.name("v");
        self.bind(&name, ty, false);
        let observed = if self.in_inner_loop() { String::new() } else { self.observe(&name, ty) };
        format!("let {name} = {value}; {observed}")
    }

    fn perhaps(&mut self, value: String, ty: Type) -> String {
        choose! { self;
            4 => value,
            1 => format!("if {} {{ {value} }} else {{ {} }}", self.purely(Self::condition), self.literal(ty)),
        }
    }

    fn neighbours(&mut self, ty: Type) -> String {
        let run = self.run(ty);
        let (element, most) = (self.elements(&run), self.pick(&[1, 3, 7, REACH]));
        let mut text = run.declaration;
        for _ in 0..self.random.u8(2..6) {
            let distance = self.random.usize(0..=most).to_string();
            let value = self.perhaps(element(&distance), ty);
            let target = if self.chance(50) { ty } else { self.integer_type() };
            text += &self.named(&convert(&format!("({value})"), ty, target), target);
        }
        text
    }

    fn row(&mut self, ty: Type) -> String {
        let (run, [k, x, hash, end]) = (self.run(ty), ["k", "v", "v", "v"].map(|prefix| self.name(prefix)));
        let (element, Run { declaration, slice, start, start_type }) = (self.elements(&run), run);
        let len = choose! { self;
            1 => format!("n % {REACH}"),
            1 => format!("{} as u8 as usize % {REACH}", self.integer(1)),
        };
        let (first, last) = (format!("{start} as usize"), format!("{start} as usize + {end}"));
        let header = choose! { self;
            3 => format!("for {k} in 0..{end} {{ let {x} = {};", self.perhaps(element(&k), ty)),
            2 => format!("for {k} in {first}..{last} {{ let {x} = {slice}[{k}];"),
            1 => format!("for {k} in {start}..{start} + {end} as {start_type} {{ let {x} = {slice}[{k} as usize];"),
            2 => format!("for &{x} in &{slice}[{first}..{last}] {{"),
            2 => format!("let mut {k} = {first}; while {k} < {last} {{ let {x} = {slice}[{k}]; {k} += 1;"),
        };
        let word = format!("{} as u32", convert(&x, ty, I32));
        let jump = self.pick(&["", "", "break", "continue"]);
        let step = format!("if {word} % 5 == 1 {{ {jump} }} {hash} = {hash} * 31 + {word};");
        let result = self.named(&hash, U32);
        format!("{declaration} let (mut {hash}, {end}) = (1u32, {len}); {header} {step} }} {result}")
    }

    fn joined_bytes(&mut self) -> String {
        let (ty, len) = self.pick(&[("u16", 2), ("i16", 2), ("u32", 4), ("i32", 4), ("u64", 8), ("i64", 8)]);
        let (run, first, order) = (self.run(U8), self.random.usize(0..4), self.pick(&["le", "be"]));
        let (element, Run { declaration, slice, start, .. }) = (self.elements(&run), run);
        let bytes: Vec<String> = (first..first + len).map(|k| element(&k.to_string())).collect();
        let shifted: Vec<String> =
            bytes.iter().zip(0..).map(|(byte, k)| format!("({byte} as {ty}) << {}", 8 * k)).collect();
        let joined = choose! { self;
            2 => format!("{ty}::from_{order}_bytes([{}])", bytes.join(", ")),
            2 => format!("{ty}::from_{order}_bytes({slice}[{start} as usize..{start} as usize + {len}].try_into().unwrap())"),
            1 => shifted.join(" | "),
        };
        let before = if self.chance(30) { self.named(&element("0"), U8) } else { String::new() };
        let joined = self.perhaps(joined, Type(ty));
        format!("{declaration} {before} {}", self.named(&joined, Type(ty)))
    }

    /// Bits from a pair of words.
    fn funnel(&mut self) -> String {
        let [low, high] = [(); 2].map(|()| {
            let ty = Type(self.pick(&["u32", "u32", "u32", "i32", "u16", "u64"]));
            self.expr(ty, 1)
        });
        let (pair, ty) = (self.pick(&["u64", "u64", "i64"]), Type(self.pick(&["u32", "i32", "u8", "u64"])));
        let count = format!("{} as u32 {}", self.integer(1), self.pick(&["% 32", "& 31", "& 7", "% 33"]));
        self.named(&format!("(({low} as {pair} | ({high} as {pair}) << 32) >> ({count})) as {ty}"), ty)
    }

    fn fields(&mut self, ty: Type) -> String {
        let (other, key) = (self.any_type(), self.name("v"));
        let (record, parts) = choose! { self;
            3 => (format!("Record<{ty}, {other}, u8>"), [".x", ".y", ".z"]),
            1 => (format!("({other}, u8, {ty})"), [".2", ".0", ".1"]),
            1 => (format!("Record<[{ty}; 5], Option<u16>, ({other}, u8)>"), [".x[3]", ".z.0", ".z.1"]),
            1 if !ty.is_generic() && !other.is_generic() => (format!("Packed<u8, {ty}, {other}>"), [".y", ".z", ".x"]),
        };
        let len = self.pick(&["37", "37", "36"]);
        let (table, first) = (self.slice("&", &record, len), self.integer(1));
        let [x, y, link] = parts.map(|part| format!("{table}[{key} as usize]{part}"));
        let mut text = format!("let mut {key} = {first} as u32 % 37;");
        if self.scope.inner.len() < 2 && self.chance(40) {
            let next = format!("({link} as u32 + {} as u32) % 37", convert(&x, ty, I32));
            text += &format!("for _ in 0..n % 6 {{ if {link} % 4 == 0 {{ break; }} {key} = {next}; }}");
        }
        let y = self.perhaps(y, other);
        text + &self.named(&x, ty) + &self.named(&y, other) + &self.named(&link, U8)
    }
}
