//! Statements: bindings, branches, inner loops and jumps.

use crate::types::*;
use crate::{Breakable, Generator, Place, choose};

impl Generator {
    pub fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.attributed_statement(|generator| generator.statement(depth)) + "\n").collect()
    }

    /// A block that may end in a jump.
    fn block(&mut self, depth: u32) -> String {
        self.scoped(|generator| {
            let count = generator.random.usize(1..3);
            let statements = generator.statements(count, depth);
            let jump = if generator.chance(15) { generator.jump() } else { String::new() };
            format!("{{\n{statements}{jump}}}")
        })
    }

    fn statement(&mut self, depth: u32) -> String {
        self.fuel -= 1;
        let nests = depth > 0 && self.fuel > 0;
        let assignable = self.places().any(|place| place.mutable);
        choose! { self;
            4 => self.binding(2),
            8 if assignable => self.assignment(),
            8 if self.in_kernel() => self.effect(),
            40 if self.in_kernel() && self.favours_carried && !self.in_inner_loop() => self.carried(),
            30 if self.in_kernel() && self.favours_adjacent => self.adjacent(),
            2 if self.in_kernel() => self.whole_statement(),
            25 if self.in_kernel() && self.favours_wholes => self.whole_statement(),
            6 if nests => self.branch(depth - 1),
            1 if nests => self.match_on(|generator| generator.block(depth - 1)),
            4 if nests && self.scope.inner.len() < 2 => self.inner_loop(depth - 1),
            2 => format!("if {} {{ {} }}", self.condition(), self.jump()),
            3 if self.may_leave => self.for_a_macro(Self::exit),
            2 if self.has_chains => self.closure_calls(),
            6 if self.has_variants && self.in_kernel() => self.variant_statement(),
            2 if self.has_items && self.in_kernel() => self.lending_call(),
            1 if self.has_chains && self.in_kernel() => self.serial_block(),
            2 if nests && self.scope.index.is_some() && self.scope.inner.is_empty() => self.channel_loop(depth - 1),
            2 if self.scope.index.is_some() && !self.in_inner_loop() => self.alike_channels(),
            1 => {
                let (name, ty) = (self.name("v"), self.integer_type());
                let test = format!("let {name} @ ({}) = {}", self.pattern(ty), self.expr(ty, 1));
                let text = format!("{test} else {{ {} }};", self.jump());
                self.bind(name, ty, false);
                text
            },
        }
    }

    pub fn binding(&mut self, depth: u32) -> String {
        let (name, other, ty, second) = (self.name("v"), self.name("v"), self.any_type(), self.any_type());
        let mutable = self.chance(70);
        let keyword = if mutable { "mut " } else { "" };
        let pair = |generator: &mut Self| format!("({}, {})", generator.expr(ty, 1), generator.expr(second, 1));
        let (text, places) = choose! { self;
            8 => (format!("let {keyword}{name} = {};", self.expr(ty, depth)), vec![(name, ty)]),
            3 => (format!("let {keyword}{name}: {ty} = {};", self.bare_literal(ty)), vec![(name, ty)]),
            1 => {
                let (condition, then, otherwise) = (self.condition(), self.expr(ty, 1), self.operand(ty, 1));
                let assigned = format!("if {condition} {{ {name} = {then}; }} else {{ {name} = {otherwise}; }}");
                (format!("let {keyword}{name}; {assigned}"), vec![(name, ty)])
            },
            1 => {
                let value = format!("if {} {{ {} }} else {{ {} }}", self.condition(), pair(self), pair(self));
                (format!("let ({keyword}{name}, {keyword}{other}) = {value};"), vec![(name, ty), (other, second)])
            },
            1 => {
                let places = vec![(format!("{name}.0"), ty), (format!("{name}.1"), second)];
                (format!("let {keyword}{name} = {};", pair(self)), places)
            },
            1 => {
                let varying = format!("{} as usize % 3", self.integer(0));
                let places = ["0", "1", "2", &varying].map(|k| (format!("{name}[{k}]"), ty)).into();
                let value = choose! { self;
                    1 => format!("[{}; 3]", self.expr(ty, 1)),
                    2 => format!("[{}, {}, {}]", self.expr(ty, 1), self.operand(ty, 1), self.operand(ty, 0)),
                };
                (format!("let {keyword}{name} = {value};"), places)
            },
            1 if self.elementals.len() < 2 => {
                let call = self.elemental_call(&[ty, second], 1);
                (format!("let ({keyword}{name}, {keyword}{other}) = {call};"), vec![(name, ty), (other, second)])
            },
            1 if self.scope.index.is_some() => {
                let element = self.load_whole(ty);
                (format!("let [{keyword}{name}, _, {keyword}{other}] = {element};"), vec![(name, ty), (other, ty)])
            },
            2 => {
                let (value, name) = (self.expr(ty, depth), self.reused_name());
                (format!("let {keyword}{name} = {value};"), vec![(name, ty)])
            },
        };
        places.into_iter().for_each(|(text, ty)| self.bind(text, ty, mutable));
        text
    }

    pub fn assignment(&mut self) -> String {
        let places: Vec<_> = self.places().filter(|place| place.mutable).cloned().collect();
        let (place, other) = (self.pick(&places), self.pick(&places));
        let (text, ty) = (&place.text, place.ty);
        choose! { self;
            5 => format!("{text} = {};", self.operand(ty, 2)),
            6 if !ty.is_generic() => format!("{text} {};", self.operation(ty, "=", 2)),
            // A trait's `+=` borrows its left side first.
            6 if ty.is_generic() => format!("{text} = {text} {};", self.operation(ty, "", 2)),
            1 => format!("({text}, {}) = ({}, {});", other.text, self.expr(ty, 1), self.expr(other.ty, 1)),
        }
    }

    fn branch(&mut self, depth: u32) -> String {
        let first = format!("if {} {}", self.condition(), self.block(depth));
        choose! { self;
            4 => first,
            3 => format!("{first} else {}", self.block(depth)),
            1 => format!("{first} else {}", self.branch(depth)),
        }
    }

    pub fn match_on(&mut self, mut arm: impl FnMut(&mut Self) -> String) -> String {
        let ty = self.integer_type();
        if self.chance(15) {
            let value = format!("({}, {})", self.condition(), self.expr(ty, 1));
            let (pattern, arms) = (self.pattern(ty), [(); 3].map(|()| arm(self)));
            let [both, first, rest] = arms;
            return format!("match {value} {{ (true, {pattern}) => {both}, (true, _) => {first}, _ => {rest} }}");
        }
        // A guard borrows a place, which a packed field does not allow.
        let value = self.expr(ty, 1);
        let mut text =
            if value.contains('.') { format!("match ({{ {value} }}) {{\n") } else { format!("match {value} {{\n") };
        for last in (0..self.random.u8(2..4)).rev().map(|rest| rest == 0) {
            text += &(self.removed(|_| "_ => missing(),".into()) + &self.attribute());
            text += &self.scoped(|generator| {
                let (name, named) = (generator.name("m"), generator.chance(30));
                let pattern = match (last, named) {
                    (true, true) => name.clone(),
                    (true, false) => "_".into(),
                    (false, true) => format!("{name} @ ({})", generator.pattern(ty)),
                    (false, false) => generator.pattern(ty),
                };
                if named {
                    generator.bind(name, ty, false);
                }
                let guarded = !last && generator.chance(25);
                let guard = if guarded { format!(" if {}", generator.purely(Self::condition)) } else { String::new() };
                format!("{pattern}{guard} => {},\n", arm(generator))
            });
        }
        text + "}"
    }

    /// Writes the inside of a loop or block, after a new label.
    fn inside(&mut self, is_loop: bool, write: impl FnOnce(&mut Self) -> String) -> String {
        let label = self.name("'l");
        self.scope.inner.push(Breakable { label: label.clone(), is_loop });
        let text = self.scoped(write);
        self.scope.inner.pop();
        format!("{label}: {text}")
    }

    /// Every loop ends within a few trips, whatever its lane holds.
    fn inner_loop(&mut self, depth: u32) -> String {
        let (counter, ty) = (self.name("k"), self.integer_type());
        let (bound, is_loop) = (self.random.u8(1..6), self.chance(90));
        let start = format!("({} % 3)", self.expr(ty, 0));
        let end = format!("({} & 7)", self.expr(ty, 1));
        let taps = if self.in_kernel() { self.short_slice(ty) } else { String::new() };
        let (counted, counted_too) = (format!("{counter} < {bound}"), self.condition());
        let text = self.inside(is_loop, |generator| {
            let (header, first, counter_type) = choose! { generator;
                1 if !is_loop => (String::new(), String::new(), None),
                3 if is_loop => {
                    generator.scope.offsets.push(counter.clone());
                    (format!("for {counter} in 0..{}usize", bound.min(4)), String::new(), Some(USIZE))
                },
                2 if is_loop => (format!("for {counter} in 0..{end}"), String::new(), Some(ty)),
                2 if is_loop => (format!("for {counter} in {start}..={end}"), String::new(), Some(ty)),
                1 if is_loop => (format!("for {counter} in {ty}::MAX - {end}..={ty}::MAX"), String::new(), Some(ty)),
                1 if is_loop => {
                    let (limits, adaptor) = (generator.pick(&["..", "..="]), generator.pick(&["rev()", "step_by(3)"]));
                    (format!("for {counter} in ({start}{limits}{end}).{adaptor}"), String::new(), Some(ty))
                },
                1 if is_loop => {
                    let adaptor = generator.pick(&["rev()", "step_by(2)"]);
                    (format!("for {counter} in (1..{bound}{ty}).{adaptor}"), String::new(), Some(ty))
                },
                1 if is_loop && generator.scope.index.is_some() => {
                    let (xs, i) = (generator.input(ty.0, 1), generator.scope.index.clone().unwrap());
                    (format!("for &{counter} in &{xs}[{i}..{i} + 3]"), String::new(), Some(ty))
                },
                1 if is_loop && generator.in_kernel() => (format!("for &{counter} in {taps}"), String::new(), Some(ty)),
                1 if is_loop && generator.in_kernel() => {
                    let offset = generator.name("k");
                    generator.scope.offsets.push(offset.clone());
                    (format!("for ({offset}, &{counter}) in {taps}.iter().enumerate()"), String::new(), Some(ty))
                },
                4 if is_loop && generator.has_chains => {
                    (format!("for {}", generator.purely(|generator| generator.chain_header(true))), String::new(), None)
                },
                3 if is_loop => (format!("while {counted} && {counted_too}"), format!("{counter} += 1;"), Some(ty)),
                2 if is_loop => {
                    let first = format!("{counter} += 1; if {counter} > {end} {{ break; }}");
                    ("loop".into(), first, Some(ty))
                },
            };
            counter_type.into_iter().for_each(|ty| generator.bind(&counter, ty, false));
            let attribute = if is_loop { generator.inner_attribute() } else { "" };
            format!("{header} {{ {attribute}{first}{}", &generator.block(depth)[1..])
        });
        self.bind(&counter, ty, false);
        format!("let mut {counter}: {ty} = 0;\n{}{text}", self.attribute())
    }

    /// A loop with constant bounds, in which each trip has its own element and its own reduction.
    fn channel_loop(&mut self, depth: u32) -> String {
        let (channel, ty, bound) = (self.name("c"), self.integer_type(), self.pick(&["3", "CHANNELS"]));
        let (out, sums) = (self.slice("&mut ", ty.0, "3 * n + 3"), self.name("s"));
        let element = format!("{out}[{bound} * {} + {channel}]", self.scope.index.clone().unwrap());
        self.declarations.push(format!("let mut {sums} = [0{ty}; 3];"));
        self.results.push(sums.clone());
        self.inside(true, |generator| {
            generator.scope.offsets.push(channel.clone());
            generator.bind(&channel, USIZE, false);
            generator.bind(&element, ty, true);
            let (value, rest) = (generator.operand(ty, 2), generator.statements(1, depth.min(1)));
            format!("for {channel} in 0..{bound} {{ {element} = {value}; {rest} {sums}[{channel}] += {element}; }}")
        })
    }

    /// An inner loop that never ends for a zero, and an exit that the plain loop takes before it meets one.
    pub fn endless_loop(&mut self) -> String {
        let fuses = self.parameter("xs", "&", "[u8]".into(), "inputs.fuses(n)".into());
        let (fuse, value, name) =
            (format!("{fuses}[{}]", self.scope.index.clone().unwrap()), self.name("v"), self.name("k"));
        let halving = choose! { self;
            2 => format!("while {value} % 2 == 0 {{ {value} /= 2; {name} += 1; }}"),
            1 => format!("loop {{ if {value} & 1 == 1 {{ break; }} {value} >>= 1; {name} += 1; }}"),
            1 => format!("for _ in 0..n % 2 + 1 {{ while {value} % 2 == 0 {{ {value} /= 2; {name} += 1; }} }}"),
        };
        let mut text = format!("let (mut {value}, mut {name}) = ({fuse}, 0u8); {halving}\n");
        if self.chance(30) {
            let (function, body) = (self.name("function"), text.replace(&fuse, "p0"));
            self.elementals.push(format!(
                "#[vkernel(elemental)]\npub fn {function}(p0: u8, n: usize) -> u8 {{\n{body}{name}\n}}\n\n"
            ));
            text = format!("let {name} = {function}({fuse}, n);\n");
        }
        self.bind(&name, U8, false);
        text += &self.observe(&name, U8);
        text + &choose! { self;
            2 => format!("if {name} == 3 {{ break; }}\n"),
            1 => format!("assert!({name} < 3);\n"),
            1 => format!("let _ = 6 / (3 - {name});\n"),
            1 => format!("let _ = [1, 2, 3][{name} as usize];\n"),
        }
    }

    /// A loop or a labelled block whose `break`s give its value.
    pub fn breakable_value(&mut self, ty: Type, depth: u32) -> String {
        let (counter, is_loop) = (self.name("k"), self.chance(60));
        let text = self.inside(is_loop, |generator| {
            generator.bind(&counter, U32, false);
            let label = generator.scope.inner.last().unwrap().label.clone();
            let early = format!("if {} {{ break {label} {}; }}", generator.condition(), generator.expr(ty, depth));
            let last = generator.expr(ty, depth);
            if is_loop {
                format!("loop {{ {early} {counter} += 1; if {counter} == 4 {{ break {last}; }} }}")
            } else {
                format!("{{ {early} {last} }}")
            }
        });
        format!("{{ let mut {counter} = 0u32; {text} }}")
    }

    /// A `break`, `continue` or `return` that stays in the lane loop.
    fn jump(&mut self) -> String {
        let inner = self.scope.inner.clone();
        let innermost_is_loop = inner.last().is_none_or(|inner| inner.is_loop);
        choose! { self;
            4 if !inner.is_empty() => {
                let Breakable { label, is_loop } = self.pick(&inner);
                let keyword = if is_loop && self.chance(40) { "continue" } else { "break" };
                format!("{keyword} {label};")
            },
            3 if !inner.is_empty() && innermost_is_loop => self.pick(&["break;", "continue;"]).into(),
            1 if self.in_kernel() && inner.is_empty() => "continue;".into(),
            1 if self.in_kernel() => "continue 'lanes;".into(),
            2 if !self.in_kernel() => format!("return {};", self.returned(1)),
        }
    }

    /// A block of any Rust, which sees the outer variables as the plain loop has them.
    fn serial_block(&mut self) -> String {
        let (value, every) = (self.integer(1), self.pick(&[2, 31, 101]));
        let seen: String = self.results.iter().take(3).map(|result| format!(", &{result}")).collect();
        format!("if {value} as u8 % {every} == 1 {{ vdsl::serial(); note += &show(&[&{{ {value} }}{seen}]); }}")
    }

    /// Leaves the lane loop now and then, with the values that the iteration and the outer variables have.
    fn exit(&mut self) -> String {
        let rarely = format!("{} as u8 % {} == 5", self.integer(1), self.pick(&[7, 31, 101]));
        let condition = if self.chance(40) { format!("{} && {rarely}", self.condition()) } else { rarely };
        let mut seen: Vec<String> = self.scope.locals.iter().rev().take(3).map(|place| place.text.clone()).collect();
        let kernel = self.in_kernel();
        seen.extend(self.results.iter().take(if kernel { 3 } else { 0 }).cloned());
        let seen = format!(
            "\"{} {{:?}}\", ({}())",
            self.name("exit"),
            seen.iter().map(|it| it.clone() + ", ").collect::<String>()
        );
        choose! { self;
            1 if kernel && self.scope.inner.is_empty() => format!("if {condition} {{ break; }}"),
            3 if kernel => format!("if {condition} {{ note = format!({seen}); break 'lanes; }}"),
            3 if kernel => format!("if {condition} {{ return Err(format!({seen})); }}"),
            1 if kernel => format!("if {condition} {{ Err::<(), _>(format!({seen}))?; }}"),
            2 if kernel => format!("if {condition} {{ let text = format!({seen}); note_or_fail(&mut note, text)?; }}"),
            // The loop goes on with a changed variable, for which earlier iterations would not enter the block.
            3 if kernel => {
                let (level, value) = (self.name("level"), self.integer(1));
                self.declarations.push(format!("let mut {level} = 0u8;"));
                self.shared.push(Place { text: level.clone(), ty: U8, mutable: false });
                let observed = if self.in_inner_loop() { String::new() } else { self.observe(&level, U8) };
                format!("if {value} as u8 / 64 > {level} {{ raise(&mut {level})?; }} {observed}")
            },
            1 => format!("if {condition} {{ panic!({seen}); }}"),
            1 => format!("assert!(!({condition}), {seen});"),
        }
    }
}
