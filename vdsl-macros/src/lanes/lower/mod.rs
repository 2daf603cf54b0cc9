//! From a loop's syntax to its vector form. Whatever is not known to be safe to run in lanes is refused here.
//!
//! Some decisions depend on code further down: whether a variable comes to vary, whether a slice is written. So the
//! body is lowered again with what the last time found, until nothing new turns up.

mod address;
mod aggregate;
mod branch;
mod call;
mod dependence;
mod exits;
mod expr;
mod extremum;
mod frames;
mod iterate;
mod loops;
mod memory;
mod method;
mod outer;
mod own;
mod pattern;
mod reduction;
mod unseen;
mod value;
mod variable;
mod whole;

use super::declared::Declared;
use super::ir::place::PlaceKey;
use super::ir::types::Ty;
use super::ir::{Effect, Id, Op, Program, Stmt};
use crate::collections::{Map, Set};
use crate::syntax::error_at;
use frames::{Frame, FrameKind};
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Block, Error, Expr, Ident, Label, Pat, Result, Signature};
use value::Value;

/// The hole at the start of the step.
const STEP_START: usize = 0;

/// Identifies a syntax node across lowerings. The tree does not move until the scalar form is made of it.
pub fn site<T: ?Sized>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

fn refuse<T>(tokens: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(error_at(&tokens, &message))
}

/// What the scalar form has to do differently from the user's loop, by [`site`].
#[derive(Default)]
pub struct Marks {
    /// Expressions to leave as they are.
    pub verbatim: Set<usize>,
    /// Expressions, and first statements of the ends of blocks, that leave the loop.
    pub leaving_exprs: Set<usize>,
    pub leaving_stmts: Set<usize>,
    pub reductions: Map<usize, reduction::Update>,
    pub methods: Map<usize, method::Scalar>,
    /// Calls that were taken for constructors of tuple structs.
    pub constructors: Set<usize>,
    /// Paths that are named like unit structs and variants.
    pub variants: Set<usize>,
}

pub use call::is_reference;
pub use expr::operator;
pub use method::{MATH, MethodCall, Scalar as ScalarMethod};
pub use reduction::TermKind;

pub struct Lowered {
    pub program: Program,
    pub marks: Marks,
    /// The number of iterations.
    pub count: Option<Id>,
    /// How each access and outer variable is run.
    pub notes: Vec<(Span, String)>,
}

/// What one lowering found that the next must know from the start.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    /// The variables that each inner loop assigns.
    carried: Map<usize, Set<variable::Key>>,
    /// Variables whose slot for a frame must be a vector.
    varying: Set<(variable::Key, usize)>,
    /// Set once a long chain of variables has made too many lowerings necessary.
    all_varying: bool,
    /// Frames that some lanes jump to the end of, and those that some lanes jump out of.
    targeted: Set<usize>,
    escaped: Set<usize>,
    /// Long loops, and loops up to a named constant, that have to be unrolled.
    unrolled: Set<usize>,
    /// Slices in whose elements or chunks an inner loop stores at an index that is not a constant.
    picked: Set<PlaceKey>,
    /// Slices with a run-time stride whose elements have to be the iterations' own, since a scatter would not do.
    columns: Set<PlaceKey>,
    forms: Map<unseen::Origin, unseen::Form>,
    outer: OuterFacts,
}

/// These can be wrong in an early lowering, so each lowering finds them afresh.
#[derive(Clone, Default, PartialEq)]
struct OuterFacts {
    assignments: Vec<outer::Assignment>,
    /// Outer variables that are read as well as added to.
    stateful: Set<PlaceKey>,
    /// Written slices. Where each iteration has its own elements, with the least constant offset that is used.
    written: Map<PlaceKey, Option<i64>>,
}

struct Lowering<'a> {
    declared: &'a Declared,
    /// The elemental function being lowered.
    function: Option<&'a Ident>,
    facts: Facts,
    found: OuterFacts,
    p: Program,
    marks: Marks,
    /// How many things so far could give up the step.
    hazards: usize,
    notes: Vec<(Span, String)>,

    /// The active lanes, and whether there are certainly none because all have jumped.
    lanes: Id,
    dead: bool,
    frames: Vec<Frame>,
    names: Vec<(Ident, String, Value)>,
    variables: variable::Variables,
    memory: memory::Memory,
    outer: outer::Outer,
    unseen: unseen::Unseen,
    /// Whether this lowering has added to the `forms` of its facts.
    forms_changed: bool,
    /// The number of each witness of the program's `likes`, and the lengths that were found from them.
    likes: Map<unseen::Origin, usize>,
    array_lengths: Map<Id, usize>,
    /// The positions and items of loops that could be unrolled, with the loops' sites.
    counters: Map<Id, usize>,
    /// The origins of the program's `fields`.
    fields: Set<unseen::Origin>,
    /// What happens once the step is sure to finish.
    epilogue: Vec<Stmt>,
    effects: Vec<(Effect, Id)>,
}

/// Lowers `label: for pattern in lanes(iterator) body`.
pub fn lane_loop(
    declared: &Declared,
    label: Option<&Label>,
    pattern: &Pat,
    iterator: &Expr,
    body: &Block,
) -> Result<Lowered> {
    to_fixed_point(declared, None, &|l| {
        let (item, count) = l.lane_item(iterator)?;
        l.enter(FrameKind::Body, site(body), label.map(|label| &label.name));
        l.bind(pattern, item)?;
        l.block(body)?;
        Ok(Some(count))
    })
}

pub fn elemental(declared: &Declared, signature: &Signature, names: &[Ident], body: &Block) -> Result<Lowered> {
    to_fixed_point(declared, Some(&signature.ident), &|l| l.function_body(signature, names, body).map(|()| None))
}

fn to_fixed_point(
    declared: &Declared,
    function: Option<&Ident>,
    lower: &dyn Fn(&mut Lowering) -> Result<Option<Id>>,
) -> Result<Lowered> {
    let (mut facts, mut came_to_vary) = (Facts::default(), 0);
    for _ in 0..32 {
        facts.all_varying = came_to_vary >= 5;
        let mut l = Lowering::new(declared, function, facts.clone());
        let outcome = lower(&mut l);
        if outcome.is_ok() {
            l.check_unused_reads();
            l.find_columns();
            l.facts.outer = l.found.clone();
        }
        if l.facts == facts && outcome.is_ok() {
            l.choose_forms();
        }
        if l.facts == facts {
            let count = outcome?;
            l.finish()?;
            return Ok(Lowered { program: l.p, marks: l.marks, count, notes: l.notes });
        }
        came_to_vary += usize::from(l.facts.varying != facts.varying);
        facts = l.facts;
    }
    Err(Error::new(
        Span::call_site(),
        "this lane loop's indices and outer variables depend on each other too intricately; split the loop",
    ))
}

impl<'a> Lowering<'a> {
    fn new(declared: &'a Declared, function: Option<&'a Ident>, facts: Facts) -> Self {
        let mut p = Program::default();
        let lanes = p.place_mask(Op::Lanes, Vec::new(), Ty::BOOL);
        assert_eq!(p.hole(), STEP_START);
        Self {
            declared,
            function,
            facts,
            found: OuterFacts::default(),
            p,
            marks: Marks::default(),
            hazards: 0,
            notes: Vec::new(),
            lanes,
            dead: false,
            frames: Vec::new(),
            names: Vec::new(),
            variables: Default::default(),
            memory: Default::default(),
            outer: Default::default(),
            unseen: Default::default(),
            forms_changed: false,
            likes: Map::default(),
            array_lengths: Map::default(),
            counters: Map::default(),
            fields: Set::default(),
            epilogue: Vec::new(),
            effects: Vec::new(),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.check_dependences()?;
        self.check_assignments()?;
        self.group_rows();
        self.p.block.append(&mut self.epilogue);
        self.commit_cells();
        self.commit_states();
        for (effect, lanes) in std::mem::take(&mut self.effects) {
            self.p.block.push(Stmt::Effect(effect, lanes));
        }
        Ok(())
    }

    fn note(&mut self, tokens: impl ToTokens, text: impl Into<String>) {
        self.notes.push((syn::spanned::Spanned::span(&tokens.into_token_stream()), text.into()));
    }

    /// Gives up the step if the condition holds in an active lane. The scalar form then leaves the loop or panics.
    fn leave_if(&mut self, condition: Id) {
        let statement = match self.p.as_integer(condition) {
            Some(0) => return,
            Some(_) => Stmt::Leave { lanes: self.lanes, when: None },
            None if self.p.varies(condition) => Stmt::Leave { lanes: self.p.and(self.lanes, condition), when: None },
            None => Stmt::Leave { lanes: self.lanes, when: Some(condition) },
        };
        self.hazards += 1;
        self.p.block.push(statement);
    }

    /// A value of this point in the step, as it can be named at the step's end.
    fn stash(&mut self, id: Id) -> Id {
        if !self.is_conditional() || self.p.rate(id) == super::ir::Rate::Invariant {
            return id;
        }
        let slot = self.p.slot(self.p.ty(id), self.p.varies(id));
        self.p.set(slot, id);
        let kept = self.p.create(Op::Get(slot), Vec::new(), self.p.slots[slot.0]);
        self.epilogue.push(Stmt::Let(kept));
        kept
    }

    fn stash_vector(&mut self, id: Id) -> Id {
        let vector = self.p.vector(id);
        let kept = self.stash(vector);
        if !self.p.is_mask(kept) {
            return kept;
        }
        let bools = self.p.create(Op::FromMask, vec![kept], self.p[vector].repr);
        self.epilogue.push(Stmt::Let(bools));
        bools
    }

    /// Schedules an effect on the active lanes for the end of the step.
    fn defer(&mut self, effect: Effect) {
        let lanes = self.stash(self.lanes);
        self.effects.push((effect, lanes));
    }
}
