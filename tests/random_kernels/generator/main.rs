//! Writes a random kernel for each seed, as a build script. `VDSL_SEEDS=100..150` picks the seeds.
//!
//! A kernel grows from its loop body outwards: an expression that wants a slice, or a statement that wants an outer
//! variable, adds the parameter or the declaration. Every expression has a type that rustc knows at once, so that any
//! method can be called on it.

mod adjacent;
mod attributes;
mod calls;
mod carried;
mod chains;
mod channels;
mod control;
mod cursors;
mod distances;
mod effects;
mod expressions;
mod generics;
mod kernel;
mod marked;
mod memory;
mod method;
#[allow(dead_code, reason = "the macro uses the rest")]
#[path = "../../../vdsl-macros/src/lanes/operations.rs"]
mod operations;
mod shadows;
mod shapes;
mod template;
mod types;
mod variants;
mod wholes;

use shapes::Shape;
use std::fmt::Write;
use std::path::PathBuf;
use types::Type;

const FIXED_BATCH: &str = "0..40";
/// An optimised kernel takes many times as long to compile.
const OPTIMISED_BATCH: &str = "40..48";

/// Evaluates one of the arms whose condition holds, with a chance in proportion to its weight.
macro_rules! choose {
    ($generator:expr; $($weight:literal $(if $condition:expr)? => $arm:expr,)*) => {{
        let weights = [$(if true $(&& $condition)? { $weight } else { 0 }),*];
        let mut ticket = $generator.random.i32(0..weights.iter().sum());
        let mut weights = weights.into_iter();
        let mut wins = || {
            ticket -= weights.next().unwrap();
            ticket < 0
        };
        $(if wins() { $arm } else)* { unreachable!() }
    }};
}
use choose;

/// Anything that can be read by writing `text`: a local, a part of one, or the iteration's own element of a slice.
#[derive(Clone)]
struct Place {
    text: String,
    ty: Type,
    mutable: bool,
}

struct Parameter {
    name: String,
    ty: String,
    /// Makes the value, from the harness's `inputs` and the trip count `n`.
    value: String,
    /// How the value is passed: by itself, `&` or `&mut`. What is passed as `&mut` is part of the result.
    borrow: &'static str,
    in_self: bool,
}

impl Parameter {
    /// Their declarations, each after a comma.
    fn list<'a>(parameters: impl IntoIterator<Item = &'a Self>) -> String {
        parameters.into_iter().map(|Self { name, ty, borrow, .. }| format!(", {name}: {borrow}{ty}")).collect()
    }
}

/// A loop or block that `break` can leave.
#[derive(Clone)]
struct Breakable {
    label: String,
    is_loop: bool,
}

/// What the function that is being written can see.
#[derive(Clone, Default)]
struct Scope {
    locals: Vec<Place>,
    /// The mutable variables that are arrays, tuples or structs.
    wholes: Vec<(String, Shape)>,
    /// The counters of inner loops, which are `usize`s below 4.
    offsets: Vec<String>,
    inner: Vec<Breakable>,
    /// Whether the body runs for each item of a `flat_map`, which is an inner loop too.
    is_flat: bool,
    /// The results of the elemental function, if this is one.
    returns: Vec<Type>,
    /// The loop's index as a `usize`, if it has one.
    index: Option<String>,
}

#[derive(Default)]
struct Generator {
    random: fastrand::Rng,
    names: usize,
    /// How many more compound expressions and statements may be written.
    fuel: i32,
    /// A few types that most values have, so that variables get used.
    palette: Vec<Type>,
    shapes: Vec<Shape>,
    /// Whether the kernel may do what vdsl defines more tightly than Rust, or otherwise. Its targets are then compared
    /// with the scalar target instead of with plain Rust.
    beyond_plain_rust: bool,
    may_leave: bool,
    /// The kernel's type parameter.
    generic: Option<Type>,
    is_method: bool,
    is_template: bool,
    has_attributes: bool,
    favours_wholes: bool,
    has_chains: bool,
    favours_carried: bool,
    favours_adjacent: bool,
    has_variants: bool,
    /// The items outside any template, which cannot use the kernel's type parameter.
    has_items: bool,
    items: String,
    /// Whether expressions may not assign, as in a match guard.
    pure: bool,
    scope: Scope,
    parameters: Vec<Parameter>,
    /// Places that the whole loop body can see.
    shared: Vec<Place>,
    arrays: Vec<memory::Array>,
    reductions: Vec<effects::Reduction>,
    declarations: Vec<String>,
    variables: Vec<method::Variable>,
    /// Expressions for the values of the outer variables.
    results: Vec<String>,
    elementals: Vec<String>,
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(0..options.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn parameter(&mut self, prefix: &str, borrow: &'static str, ty: String, value: String) -> String {
        let (name, in_self) = (self.name(prefix), self.is_method && self.chance(70));
        self.parameters.push(Parameter { name: name.clone(), ty, value, borrow, in_self });
        if in_self { format!("self.{name}") } else { name }
    }

    fn bind(&mut self, text: impl Into<String>, ty: Type, mutable: bool) {
        self.scope.locals.push(Place { text: text.into(), ty, mutable });
    }

    /// Runs `write`, and forgets the locals that it binds.
    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        let text = write(self);
        self.scope = outer;
        text
    }

    fn purely(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.pure, true);
        let text = write(self);
        self.pure = outer;
        text
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        self.scope.locals.iter().chain(self.shared.iter().filter(|_| self.in_kernel()))
    }

    fn in_kernel(&self) -> bool {
        self.scope.returns.is_empty()
    }

    fn in_inner_loop(&self) -> bool {
        self.scope.is_flat || self.scope.inner.iter().any(|inner| inner.is_loop)
    }
}

fn main() {
    println!("cargo::rerun-if-changed=generator");
    println!("cargo::rerun-if-env-changed=VDSL_SEEDS");
    let batch = if std::env::var("OPT_LEVEL").unwrap() == "0" { FIXED_BATCH } else { OPTIMISED_BATCH };
    let seeds = std::env::var("VDSL_SEEDS").unwrap_or(batch.into());
    let bounds = seeds.split_once("..").and_then(|(start, end)| Some(start.parse::<u64>().ok()?..end.parse().ok()?));
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let mut modules = String::new();
    for seed in bounds.expect("VDSL_SEEDS is a range, such as 100..150") {
        let path = folder.join(format!("seed_{seed}.rs"));
        std::fs::write(&path, kernel::module(seed)).unwrap();
        writeln!(modules, "#[path = {path:?}] mod seed_{seed};").unwrap();
    }
    std::fs::write(folder.join("kernels.rs"), modules).unwrap();
}
