//! Whole functions: the kernel with its lane loop, elemental functions, and the test that calls them.

use crate::types::*;
use crate::{Generator, Parameter, Place, Scope, choose};

/// The source of the module that tests the kernel of this seed.
pub fn module(seed: u64) -> String {
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), ..Generator::default() };
    generator.fuel = generator.pick(&[1, 2, 6, 12, 25, 40]);
    generator.palette = (0..generator.random.u8(1..4)).map(|_| Type(generator.pick(&NUMBERS))).collect();
    generator.beyond_plain_rust = generator.palette.iter().any(|ty| ty.is_float()) && generator.chance(30);
    generator.may_leave = generator.chance(35);
    (generator.is_method, generator.is_template) = (generator.chance(25), generator.chance(25));
    (generator.has_attributes, generator.favours_wholes) = (generator.chance(25), generator.chance(30));
    (generator.has_chains, generator.favours_carried) = (generator.chance(40), seed.is_multiple_of(3));
    generator.favours_adjacent = seed % 3 == 1;
    let instance = generator.palette[0];
    let generic = if instance.is_float() { GENERIC_FLOAT } else { GENERIC_INTEGER };
    generator.generic = generator.chance(20).then_some(generic);
    (generator.has_variants, generator.has_items) =
        (generator.chance(30), generator.generic.is_none() && generator.chance(50));

    let mut functions = generator.functions();
    if generator.is_template {
        functions = generator.template(&functions);
    }
    let (turbofish, items) = (generator.generics().1, &generator.items);
    let plain: Vec<&str> = functions.lines().filter(|line| !line.starts_with("#[vkernel")).collect();
    let (plain, parameters) = (plain.join("\n"), &generator.parameters);
    let values: String = parameters.iter().map(|p| format!("let mut {} = {};\n", p.name, p.value)).collect();
    let arguments: String = parameters.iter().map(|p| format!(", {}{}", p.borrow, p.name)).collect();
    let written = parameters.iter().filter(|p| p.borrow == "&mut ");
    let written: Vec<String> = written.map(|p| format!("&{}", p.name)).collect();
    let (written, reference) = (written.join(", "), if generator.beyond_plain_rust { "ScalarTarget" } else { "Plain" });
    format!(
        "use crate::harness::*;\nuse vdsl::prelude::*;\n\ntype {generic} = {instance};\n\n{items}{functions}\n\n\
         mod plain {{\nuse super::*;\n{plain}\n}}\n\n\
         #[test]\nfn agrees() {{\ncompare(file!(), Reference::{reference}, |inputs, n, plain| {{\n{values}\
         let result = crate::support::outcome(|| (if plain {{ plain::kernel{turbofish} }} else {{ kernel{turbofish} }})(n{arguments}));\n\
         show(&[&result, {written}])\n}});\n}}\n"
    )
}

fn tuple(items: Vec<String>) -> String {
    if items.len() == 1 { items.concat() } else { format!("({})", items.join(", ")) }
}

impl Generator {
    fn functions(&mut self) -> String {
        let mut lane_loop = if self.has_chains && self.chance(40) {
            format!("note += &show(&[&({})]);", self.ended_chain())
        } else {
            self.for_loop()
        };
        // A loop in another has runs of its own for when it is short.
        if self.chance(40) {
            lane_loop = format!("for _ in 0..{} {{\n{lane_loop}\n}}", self.pick(&[1, 1, 1, 2]));
        }
        let options = if self.chance(15) { format!("(lanes = {})", self.pick(&[1, 4, 16, 64])) } else { String::new() };
        let results: String = self.results.iter().map(|result| format!(", &{result}")).collect();
        let (attribute, declarations) = (format!("#[vkernel{options}]"), self.declarations.join("\n"));
        let body =
            format!("{{\nlet mut note = String::new();\n{declarations}\n{lane_loop}\nOk(show(&[&note{results}]))\n}}");
        let kernel = if self.is_method {
            self.method(&attribute, &body)
        } else {
            let (generics, parameters) = (self.generics().0, Parameter::list(&self.parameters));
            format!("{attribute}\npub fn kernel{generics}(n: usize{parameters}) -> Result<String, String> {body}")
        };
        self.elementals.concat() + &kernel
    }

    fn for_loop(&mut self) -> String {
        let is_chain = self.has_chains && self.chance(60);
        let header = choose! { self;
            1 if is_chain => self.chain_header(false),
            7 if !is_chain => self.range(),
            3 if !is_chain => self.iterators(),
        };
        // A light body gets other kinds of run than a large one.
        let (count, observed) =
            if self.fuel <= 2 { (self.random.usize(1..3), 0) } else { (self.random.usize(1..6), 2) };
        let mut body = self.inner_attribute().to_string();
        if self.scope.index.is_some() && !is_chain && self.chance(8) {
            body += &self.endless_loop();
        }
        body += &self.statements(count, 3);
        for Place { text, ty, .. } in self.scope.locals.clone().into_iter().rev().take(observed) {
            body += &(self.observe(&text, ty) + "\n");
        }
        let lane_loop = format!("'lanes: for {header} {{\n{body}}}");
        self.removed(|_| lane_loop.clone()) + &self.attribute() + &lane_loop
    }

    /// The pattern and iterator of a loop over a range. The index is at most `n`.
    fn range(&mut self) -> String {
        let range = self.pick(&["0..n", "0..n", "0..n", "0..n", "1..n", "0..=n", "n / 3..n", "5..=n"]);
        let ty = if self.chance(80) { USIZE } else { self.integer_type() };
        self.bind("i", ty, false);
        choose! { self;
            1 if ty == USIZE => {
                self.scope.index = Some("i".into());
                format!("i in lanes({range})")
            },
            3 if ty != USIZE => {
                self.scope.index = Some("(i as usize)".into());
                format!("i in lanes(0..n as {ty})")
            },
            1 if ty != USIZE => format!("i in lanes({ty}::MAX - (n % 128) as {ty}..={ty}::MAX)"),
            1 if ty.is_signed() => format!("i in lanes(-((n % 128) as {ty})..9)"),
        }
    }

    /// The pattern and iterator of a loop over zipped slices.
    fn iterators(&mut self) -> String {
        let (mut pattern, mut iterator) = self.iterator();
        for _ in 0..self.random.u8(0..3) {
            let (next_pattern, next) = self.iterator();
            (pattern, iterator) = (format!("({pattern}, {next_pattern})"), format!("{iterator}.zip({next})"));
        }
        if self.chance(50) {
            self.bind("i", USIZE, false);
            self.scope.index = Some("i".into());
            (pattern, iterator) = (format!("(i, {pattern})"), format!("{iterator}.enumerate()"));
        }
        format!("{pattern} in lanes({iterator})")
    }

    fn iterator(&mut self) -> (String, String) {
        let (ty, name, mutable) = (self.any_type(), self.name("x"), self.chance(40));
        let (borrow, suffix) = if mutable { ("&mut ", "_mut") } else { ("&", "") };
        let (size, iter) = (self.random.usize(1..6), format!(".iter{suffix}()"));
        let (pattern, iterator, places) = choose! { self;
            3 if !mutable => (format!("&{name}"), self.slice("&", ty.0, "n") + ".iter()", vec![name]),
            1 if !mutable => (name.clone(), self.slice("&", ty.0, "n") + ".iter().copied()", vec![name]),
            3 => (name.clone(), self.slice(borrow, ty.0, "n") + &iter, vec![format!("(*{name})")]),
            2 => {
                let slice = self.slice(borrow, ty.0, &format!("{size} * n + {}", size - 1));
                let places = (0..size).map(|k| format!("{name}[{k}]")).collect();
                (name, format!("{slice}.chunks_exact{suffix}({size})"), places)
            },
            2 => {
                let (record, field) = self.record(ty);
                (name.clone(), self.slice(borrow, &record, "n") + &iter, vec![name + &field])
            },
        };
        places.into_iter().for_each(|place| self.bind(place, ty, mutable));
        (pattern, iterator)
    }

    /// A result of the elemental function that is being written.
    pub fn returned(&mut self, depth: u32) -> String {
        tuple(self.scope.returns.clone().into_iter().map(|ty| self.operand(ty, depth)).collect())
    }

    /// Defines an elemental function, and calls it.
    pub fn elemental_call(&mut self, results: &[Type], depth: u32) -> String {
        let (name, slot) = (self.name("function"), self.elementals.len());
        self.elementals.push(String::new());
        let (mut parameters, mut arguments, mut scope) = (Vec::new(), Vec::new(), Scope::default());
        for _ in 0..self.random.u8(1..4) {
            let (text, ty, mutable) = (self.name("p"), self.any_type(), self.chance(40));
            parameters.push(format!("{}{text}: {ty}", if mutable { "mut " } else { "" }));
            arguments.push(self.operand(ty, depth));
            scope.locals.push(Place { text, ty, mutable });
        }
        if self.in_kernel() && self.chance(30) {
            let (ty, key) = (self.any_type(), &scope.locals[0].text);
            let key = crate::expressions::convert(key, scope.locals[0].ty, U8);
            parameters.push(format!("table: &[{ty}]"));
            let row = self.pick(&[self.scope.offsets.clone(), vec!["n % 4".into()]].concat());
            let rows = format!("(0..4).map(|_| inputs.vec::<{ty}>(256)).collect::<Vec<_>>()");
            arguments.push(choose! { self;
                2 => self.parameter("table", "&", format!("[{ty}]"), format!("inputs.slice::<{ty}>(256)")),
                1 => format!("&{}[{row}..]", self.slice("&", ty.0, "260")),
                1 => format!("&{}[{row}]", self.parameter("rows", "&", format!("[Vec<{ty}>]"), rows)),
            });
            scope.locals.push(Place { text: format!("table[{key} as usize]"), ty, mutable: false });
        }
        let caller = std::mem::replace(&mut self.scope, Scope { returns: results.to_vec(), ..scope });
        let count = self.random.usize(0..3);
        let (statements, last) = (self.statements(count, 2), self.returned(2));
        let body = statements + &self.tail(last);
        let result = tuple(results.iter().map(Type::to_string).collect());
        self.scope = caller;
        let ((generics, turbofish), parameters) = (self.generics(), parameters.join(", "));
        self.elementals[slot] =
            format!("#[vkernel(elemental)]\npub fn {name}{generics}({parameters}) -> {result} {{\n{body}\n}}\n\n");
        format!("{name}{turbofish}({})", arguments.join(", "))
    }
}
