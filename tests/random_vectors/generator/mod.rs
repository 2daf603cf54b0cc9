//! Turns a seed into a kernel on explicit vectors. Each construct is written together with its meaning, as a step of
//! the scalar [`Machine`].

/// Evaluates one of the arms whose condition holds. A weight is the number of tickets that an arm has.
macro_rules! one_of {
    ($generator:expr; $($weight:literal $(if $condition:expr)? => $arm:expr,)*) => {{
        let counts = [$(if true $(&& $condition)? { $weight } else { 0 }),*];
        let tickets = counts.iter().enumerate().flat_map(|(arm, &count)| std::iter::repeat_n(arm, count));
        let (drawn, mut arms) = ($generator.pick(&Vec::from_iter(tickets)), 0..);
        $(if arms.next() == Some(drawn) { $arm } else)* { unreachable!() }
    }};
}

mod across;
mod conditions;
mod control;
pub mod machine;
mod statements;
mod swizzles;
mod values;

use machine::{Int, Machine, slot};

/// The length of `source`, and of `out`.
pub const TABLE: usize = 8;
/// The length of `notes`.
pub const NOTES: usize = 32;

/// A step of the model, which gives `None` for a panic.
type Step<T> = Box<dyn Fn(&mut Machine) -> Option<T>>;

/// Source text, and what it does.
pub struct Code<T> {
    text: String,
    pub run: Step<T>,
}

fn code<T>(text: String, run: impl Fn(&mut Machine) -> Option<T> + 'static) -> Code<T> {
    Code { text, run: Box::new(run) }
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Int,
    slot: usize,
    mutable: bool,
}

/// A loop or a labelled block.
#[derive(Clone, Copy)]
struct Target {
    label: usize,
    is_loop: bool,
}

struct Generator {
    random: fastrand::Rng,
    lanes: usize,
    /// The lane type of all parameters but `c`, and that of `c`.
    types: [Int; 2],
    /// How many more compound expressions and statements may be written.
    fuel: i32,
    numbers: usize,
    vectors: Vec<Variable>,
    /// The counters of `for` loops.
    counters: Vec<usize>,
    targets: Vec<Target>,
    /// Whether a jump needs its label, as it does in a loop's condition.
    needs_label: bool,
}

impl Generator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn any_type(&mut self) -> Int {
        self.types[(self.random.u8(..4) == 0) as usize]
    }

    /// A number for a new variable or label.
    fn fresh(&mut self) -> usize {
        self.numbers += 1;
        self.numbers
    }

    /// Whether to write something compound.
    fn spend(&mut self) -> bool {
        self.fuel -= 1;
        self.fuel > 0
    }

    /// Runs `write` on a part of the fuel, so that what comes first does not use it all.
    fn rationed<T>(&mut self, most: i32, write: impl FnOnce(&mut Self) -> T) -> T {
        let kept = (self.fuel - most).max(0);
        self.fuel -= kept;
        let written = write(self);
        self.fuel = self.fuel.max(0) + kept;
        written
    }

    fn vector_type(&self, ty: Int) -> String {
        format!("Simd::<{ty}, {}>", self.lanes)
    }
}

pub struct Kernel {
    seed: u64,
    pub lanes: usize,
    pub types: [Int; 2],
    pub body: Code<()>,
}

impl Kernel {
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let lanes = random.choice([2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 11, 13, 16, 19, 32]).unwrap();
        let types = [(); 2].map(|()| Int { bits: 8 << random.u32(..4), signed: random.bool() });
        let vectors = [("a", slot::A, 0), ("b", slot::B, 0), ("c", slot::C, 1)].map(|(name, slot, ty)| Variable {
            name: name.into(),
            ty: types[ty],
            slot,
            mutable: true,
        });
        let mut generator = Generator {
            random,
            lanes,
            types,
            fuel: 45,
            numbers: slot::PARAMETERS,
            vectors: vectors.into(),
            counters: Vec::new(),
            targets: Vec::new(),
            needs_label: false,
        };
        Self { seed, lanes, types, body: generator.body() }
    }

    pub fn module(&self) -> String {
        let Self { seed, lanes, types: [ty, other], body } = self;
        let (vector, other) = (format!("Simd<{ty}, {lanes}>"), format!("Simd<{other}, {lanes}>"));
        let (wide, mask) = (format!("Simd<{ty}, {}>", 2 * lanes), format!("Mask<i{}, {lanes}>", ty.bits));
        format!(
            "use crate::harness::*;\nuse vdsl::prelude::*;\n\n#[vkernel]\n\
             fn kernel(\n(mut a, mut b, mut c, mut wide, mut m): ({vector}, {vector}, {other}, {wide}, {mask}),\n\
             state: &mut State<{ty}, {lanes}>, source: &[{ty}; {TABLE}], out: &mut [{ty}], notes: &[Noted<{ty}>],\n\
             ) -> ({vector}, {vector}, {other}, {wide}, {mask}) {{\n{}(a, b, c, wide, m)\n}}\n\n\
             #[test]\nfn agrees() {{\ncompare({seed}, file!(), kernel);\n}}\n",
            body.text
        )
    }
}
