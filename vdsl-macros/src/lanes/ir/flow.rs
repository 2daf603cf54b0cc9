//! One iteration as scalar code: values that are assigned once, variables, and structured control flow.

use super::place::{Place, RootKind};
use super::tree::Term;
use super::types::{Anchor, Key, Ty, Types};
use super::{Binary, Compare, Fold, Id, Input, Label, Nest, Op, Site, Slot, Values, Visit, leaf_name};
use crate::lanes::operations::Operation;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Id>,
    pub ty: Ty,
}

#[derive(Clone)]
pub enum Stmt {
    /// Literals and inputs have none.
    Let(Id),
    /// Statements that *flatten* fills in later, by number.
    Hole(usize),
    Declare(Slot),
    /// With whether the value is one more than the variable held.
    Assign(Slot, Id, bool),
    /// What a variable holds when the loop that follows, and assigns it, starts.
    Carry(Slot, Id),
    /// Leaves the iteration to the scalar form if the condition holds.
    Leave(Id),
    /// Leaves the iteration to the scalar form, which goes on with the loop if it `resumes`.
    Exit {
        resumes: bool,
    },
    If(Id, Vec<Stmt>, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    /// With whether it is a `for`.
    Loop(Label, Vec<Stmt>, bool),
    /// A loop whose number of trips is known when it starts. *normalise* unrolls it, or makes it a `Loop`.
    Counted(Box<Counted>),
    /// Ends the loop that it stands directly in, unless the condition holds.
    While(Id),
    Jump(Label),
}

#[derive(Clone)]
pub struct Counted {
    pub end: Label,
    pub position: Id,
    pub count: Id,
    pub body: Vec<Stmt>,
    /// How many copies of it the unrolled loops around it make.
    pub copies: usize,
    pub iterator: TokenStream,
}

#[derive(Clone)]
pub struct Store {
    pub place: Place,
    /// The unrolled copies of a statement share it, and so do the stores to the parts of one value.
    pub site: Site,
    /// Whether it is in an inner loop, unrolled or not.
    pub in_loop: bool,
    /// For `place op= e` and its kin: the read of the old value, and what is applied to it.
    pub update: Option<(Id, Vec<Term<Id>>)>,
}

impl Fold {
    /// The one way in which all these terms combine iterations.
    pub fn of(terms: &[Term<Id>]) -> Option<Fold> {
        let of_term = |term: &Term<Id>| {
            let op = term.op.fold().filter(|_| term.operands.len() == 1)?;
            Some(Fold { op, swapped: term.swapped && matches!(op, Binary::Min | Binary::Max) })
        };
        of_term(terms.first()?).filter(|&first| terms.iter().all(|term| of_term(term) == Some(first)))
    }
}

impl Store {
    pub fn terms(&self) -> &[Term<Id>] {
        self.update.as_ref().map_or(&[], |(_, terms)| terms)
    }

    /// The operator and the operand of an update that has one of each.
    pub fn single_term(&self) -> Option<&Term<Id>> {
        self.update
            .as_ref()
            .and_then(|(_, terms)| terms.first().filter(|term| terms.len() == 1 && term.operands.len() == 1))
    }

    pub fn adds(&self) -> bool {
        self.single_term().is_some_and(|term| term.op.fold() == Some(Binary::Add))
    }

    /// For `place += 1` and its kin, the small literal. For `place += c as _`, 1 and the `bool`.
    pub fn step(&self, flow: &Flow) -> Option<(i64, Option<Id>)> {
        let Term { op, operands, .. } = self.single_term().filter(|_| self.adds())?;
        let sign = if *op == Binary::Sub { -1 } else { 1 };
        match (flow.op(operands[0]), flow.args(operands[0])) {
            (&Op::Integer(step @ 1..128), _) => Some((sign * step as i64, None)),
            (Op::Cast, &[condition]) if flow.types.same(flow.ty(condition), Ty::BOOL) => Some((sign, Some(condition))),
            _ => None,
        }
    }

    pub fn visit(&mut self, visit: Visit) {
        self.place.visit(visit);
        if let Some((old, terms)) = &mut self.update {
            visit(old);
            terms.iter_mut().flat_map(|term| &mut term.operands).for_each(visit);
        }
    }
}

#[derive(Clone)]
pub struct Call {
    pub target: Target,
    /// The unrolled copies of a call share it.
    pub site: Site,
    pub arguments: Vec<Argument>,
}

/// What is called. Each `Ty` is that of something in the scalar form.
#[derive(Clone)]
pub enum Target {
    /// With the function's own type.
    Function(syn::Path, Ty),
    /// `Owner::name(..)`.
    Associated(syn::ExprPath, Ty),
    /// With any type arguments, and the primitives' method of its name.
    Method(Ident, TokenStream, Option<&'static Operation>),
    /// One of std's traits, by name, with the types that choose its impl.
    Operator(String, [Ty; 2], Span),
    Compare(Compare, bool, Span),
    Clone(Span),
}

impl Target {
    /// Whether it may turn out to be a primitive's own.
    pub fn may_be_builtin(&self) -> bool {
        !matches!(self, Target::Function(..) | Target::Associated(..) | Target::Method(.., None))
    }

    /// Calls that may be to one function have one name.
    pub fn name(&self) -> String {
        match self {
            Target::Function(path, _) | Target::Associated(syn::ExprPath { path, .. }, _) => {
                path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
            }
            Target::Method(name, ..) => name.to_string(),
            Target::Operator(name, ..) => name.clone(),
            Target::Compare(op, ..) => format!("{op:?}"),
            Target::Clone(_) => "Clone".into(),
        }
    }
}

/// It has at least one of the two ways to be passed.
#[derive(Clone)]
pub struct Argument {
    /// The type of the scalar form's argument.
    pub ty: Ty,
    pub tokens: TokenStream,
    /// How it is handed over before the loop, if all lanes turn out to share it.
    pub given: Option<Given>,
    pub lanes: Option<(Nest, Vec<Id>)>,
    /// Whether the caller takes back what the call leaves in it.
    pub is_lent: bool,
}

pub const UNSHARED: &str = "a slice that an elemental function takes is the same in all lanes; pass an array, or the \
    whole slice and an index";

#[derive(Clone)]
pub enum Given {
    /// As the user wrote it.
    Constant,
    /// A value, or an item that may be a reference.
    Moved(Place),
    Borrowed(Place),
    /// Part of a slice, by its start and length.
    View(Place, Id, Id),
}

impl Given {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Given::Constant => None,
            Given::Moved(place) | Given::Borrowed(place) | Given::View(place, ..) => Some(place),
        }
    }

    pub fn visit(&mut self, visit: Visit) {
        match self {
            Given::Constant => {}
            Given::Moved(place) | Given::Borrowed(place) => place.visit(visit),
            Given::View(place, start, len) => {
                place.visit(visit);
                visit(start);
                visit(len);
            }
        }
    }

    pub fn indices(&self) -> Vec<Id> {
        let mut indices = Vec::new();
        self.clone().visit(&mut |index| indices.push(*index));
        indices
    }
}

impl Call {
    pub fn visit(&mut self, visit: Visit) {
        for argument in &mut self.arguments {
            argument.given.iter_mut().for_each(|given| given.visit(visit));
            argument.lanes.iter_mut().flat_map(|(_, leaves)| leaves).for_each(&mut *visit);
        }
    }
}

/// What rustc is asked to confirm.
#[derive(Clone)]
pub enum Proof {
    /// A statement.
    Code(TokenStream),
    /// A constant condition, and the error if it fails.
    Constant(TokenStream, String, Span),
    /// As `Constant`: an inner loop that stores has no more trips than it has copies.
    Unrolled(TokenStream, Span),
    /// No `Deref` of the user's leads to the field that the place ends in, and it is no union's.
    Field(Place),
    /// The place matches this pattern, so it has as many parts as its written type.
    Shape(Place, TokenStream),
    /// The array has at most this many elements.
    Short(Ty, usize, Span),
    /// The type is a number or a `char`, with the runtime's function that says why.
    Ordinal(Ty, &'static str, Span),
    /// The type is an integer, with the runtime's function that says why.
    Integer(Ty, &'static str, Span),
}

/// A variable from outside that is `first + growth * k` when iteration `k` starts. It is assigned once the steps are done.
#[derive(Clone)]
pub struct Induction {
    pub place: Place,
    pub first: Id,
    pub growth: Id,
}

impl Induction {
    pub fn visit(&mut self, visit: Visit) {
        self.place.visit(visit);
        [&mut self.first, &mut self.growth].into_iter().for_each(visit);
    }
}

#[derive(Default)]
pub struct Flow {
    pub types: Types,
    pub nodes: Vec<Node>,
    pub variables: Vec<Ty>,
    pub body: Vec<Stmt>,
    pub holes: Vec<Vec<Stmt>>,
    pub labels: usize,
    /// A lane loop's number of iterations.
    pub count: Option<Id>,
    /// An elemental function's result, and each argument as it leaves it.
    pub result: Option<(Vec<Nest>, Vec<Id>)>,
    pub inductions: Vec<Induction>,
    /// Whether a check may fail that the plain loop would not make.
    pub speculates: bool,
    /// The places that only give a type.
    pub typed: Vec<(Ty, Place)>,
    /// The operators and methods that may be the user's.
    pub overloaded: BTreeSet<Site>,
    pub proofs: Vec<Proof>,
    /// The types of places, by origin.
    pub place_types: HashMap<String, Ty>,
}

impl Values for Flow {
    fn op(&self, id: Id) -> &Op {
        &self[id].op
    }

    fn args(&self, id: Id) -> &[Id] {
        &self[id].args
    }

    fn ty(&self, id: Id) -> Ty {
        self[id].ty
    }

    fn types(&self) -> &Types {
        &self.types
    }
}

impl std::ops::Index<Id> for Flow {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl Flow {
    /// Makes a value without a statement, and notes what its operation says of its types.
    pub fn create(&mut self, op: Op, args: &[Id], ty: Ty) -> Id {
        let types: Vec<Ty> = args.iter().map(|&arg| self.ty(arg)).collect();
        let (alike, result) = match op {
            Op::Binary(op) if op.is_shift() => (&types[..1], ty),
            Op::Counted(_) | Op::WithField(_) | Op::WithElement => (&types[..1], ty),
            Op::Compare(_) | Op::Test(_) => (&types[..], types[0]),
            Op::Select => (&types[1..], ty),
            Op::Binary(_) | Op::Method(_) | Op::Neg | Op::Not | Op::Same | Op::Counter { .. } => (&types[..], ty),
            _ => (&[][..], ty),
        };
        alike.iter().for_each(|&alike| self.types.unify(result, alike));
        match op {
            Op::Select => self.types.unify(types[0], Ty::BOOL),
            Op::Bytes => self.types.expect_lane(types[0]),
            Op::AsLane => self.types.expect_lane(ty),
            Op::Input(Input::Value(_) | Input::Code(_) | Input::Bound(..) | Input::Given(..)) => {}
            Op::Compare(_)
            | Op::Test(_)
            | Op::Binary(_)
            | Op::Method(_)
            | Op::Counted(_)
            | Op::Scalar(_)
            | Op::Neg
            | Op::Not
            | Op::Cast
            | Op::Retype
            | Op::Byte(_)
            | Op::Integer(_)
            | Op::Float(..)
            | Op::Counter { .. }
            | Op::Input(_)
            | Op::Best(_) => types.iter().chain([&ty]).for_each(|&ty| self.types.expect_lane(ty)),
            _ => {}
        }
        self.nodes.push(Node { op, args: args.to_vec(), ty });
        Id(self.nodes.len() - 1)
    }

    /// Makes a value that a statement at the end of `block` computes.
    pub fn add(&mut self, block: &mut Vec<Stmt>, op: Op, args: &[Id], ty: Ty) -> Id {
        let id = self.create(op, args, ty);
        block.push(Stmt::Let(id));
        id
    }

    pub fn integer(&mut self, value: i128, ty: Ty) -> Id {
        self.create(Op::Integer(value), &[], ty)
    }

    pub fn variable(&mut self, ty: Ty) -> Slot {
        self.variables.push(ty);
        Slot(self.variables.len() - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn type_of(&mut self, place: &Place) -> Ty {
        *self.place_types.entry(place.origin()).or_insert_with(|| self.types.fresh(Anchor::Pending))
    }

    /// Adds the statements that take a field or an element of a whole value.
    pub fn part(&mut self, block: &mut Vec<Stmt>, whole: Id, step: &Step, span: Span) -> Id {
        let ty = self.types.part(self.ty(whole), step.key(), span);
        match step {
            Step::Field(key) => {
                if *key == Key::Optional(0) {
                    self.types.unify(ty, Ty::BOOL);
                }
                self.add(block, Op::Field(key.clone()), &[whole], ty)
            }
            Step::Index(index) => self.add(block, Op::Element, &[whole, *index], ty),
        }
    }

    /// Adds the statements that make a whole value with `value` at the end of `steps`.
    pub fn with_part(&mut self, block: &mut Vec<Stmt>, whole: Id, steps: &[Step], value: Id, span: Span) -> Id {
        let (Some((step, rest)), ty) = (steps.split_first(), self.ty(whole)) else {
            self.types.unify(self.ty(whole), self.ty(value));
            return value;
        };
        let old = self.part(block, whole, step, span);
        let new = self.with_part(block, old, rest, value, span);
        let changed = match step {
            Step::Field(key) => self.add(block, Op::WithField(key.clone()), &[whole, new], ty),
            Step::Index(index) => self.add(block, Op::WithElement, &[whole, *index, new], ty),
        };
        let Step::Field(Key::Field(member)) = step else { return changed };
        let [copy, field] = [0, 1].map(leaf_name);
        let code = quote!({ let mut #copy = __vdsl::present(#copy); #copy.#member = __vdsl::present(#field); #copy });
        self.add(block, Op::OrCopied(code), &[changed, whole, new], ty)
    }

    /// Whether every iteration that ends has been through a value's statement.
    pub fn always_has(&self, id: Id) -> bool {
        self.body.iter().any(|statement| matches!(statement, Stmt::Let(own) if *own == id))
    }

    pub fn as_store(&self, id: Id) -> Option<&Store> {
        if let Op::Store(store) = self.op(id) { Some(store) } else { None }
    }

    /// If a value is one that passes the test, with others folded in by one kind of operator: that one, and the terms.
    pub fn folded_into(&self, value: Id, is_start: &dyn Fn(Id) -> bool) -> Option<(Id, Vec<Term<Id>>)> {
        // A longer chain is not searched, since each level tries both sides.
        fn split(
            flow: &Flow,
            id: Id,
            fold: Binary,
            depth: usize,
            is_start: &dyn Fn(Id) -> bool,
        ) -> Option<(Id, Vec<Term<Id>>)> {
            if is_start(id) {
                return Some((id, Vec::new()));
            }
            let (&Op::Binary(op), &[a, b]) = (flow.op(id), flow.args(id)) else { return None };
            let sides = [(a, b, false), (b, a, true)]
                .into_iter()
                .filter(|side| op.fold() == Some(fold) && (op == fold || !side.2));
            sides.into_iter().find_map(|(rest, operand, swapped)| {
                let (start, mut terms) = split(flow, rest, fold, depth.checked_sub(1)?, is_start)?;
                terms.push(Term { op, operands: vec![operand], swapped, site: None });
                Some((start, terms))
            })
        }
        let Op::Binary(op) = self.op(value) else { return None };
        split(self, value, op.fold()?, 6, is_start)
    }

    /// The number of a named `usize` constant among those that the vector form is `known` to be generic over.
    pub fn named_size(&self, id: Id, known: &mut Vec<TokenStream>) -> Option<usize> {
        let Op::Input(Input::Value(place)) = self.op(id) else { return None };
        if place.root.kind != RootKind::Constant || !place.path.is_empty() || !self.types.same(self.ty(id), Ty::USIZE) {
            return None;
        }
        known.iter().position(|known| known.to_string() == place.root.name).or_else(|| {
            known.push(place.root.tokens.clone());
            Some(known.len() - 1)
        })
    }

    /// Every value that one needs.
    pub fn uses(&self, id: Id) -> Vec<Id> {
        [self[id].op.named_values(), self[id].args.clone()].concat()
    }

    /// Calls `visit` for each statement, nested ones too.
    pub fn walk<'a>(&'a self, statements: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
        for statement in statements {
            visit(statement);
            match statement {
                Stmt::Hole(hole) => self.walk(&self.holes[*hole], visit),
                Stmt::If(_, then, otherwise) => {
                    self.walk(then, visit);
                    self.walk(otherwise, visit);
                }
                Stmt::Block(_, body) | Stmt::Loop(_, body, _) => self.walk(body, visit),
                Stmt::Counted(counted) => self.walk(&counted.body, visit),
                _ => {}
            }
        }
    }

    /// Builds the body again. `each` gets each statement, inner ones first, and adds to the list what replaces it.
    pub fn rebuild(&mut self, each: &mut dyn FnMut(&mut Flow, Stmt, &mut Vec<Stmt>)) {
        fn list(flow: &mut Flow, statements: &mut Vec<Stmt>, each: &mut dyn FnMut(&mut Flow, Stmt, &mut Vec<Stmt>)) {
            for mut statement in std::mem::take(statements) {
                statement.bodies().into_iter().for_each(|body| list(flow, body, each));
                each(flow, statement, statements);
            }
        }
        let mut body = std::mem::take(&mut self.body);
        list(self, &mut body, each);
        self.body = body;
    }

    /// Whether a jump goes from inside the statements to a label outside them.
    pub fn jumps_out(&self, statements: &[Stmt]) -> bool {
        self.jumps_past(statements, Label(usize::MAX))
    }

    /// As `jumps_out`, for the body of the block or the loop with this label.
    pub fn jumps_past(&self, statements: &[Stmt], own: Label) -> bool {
        let (mut inside, mut jumps) = (vec![own], false);
        self.walk(statements, &mut |statement| match statement {
            Stmt::Block(label, _) | Stmt::Loop(label, ..) => inside.push(*label),
            Stmt::Jump(label) => jumps |= !inside.contains(label),
            _ => {}
        });
        jumps
    }

    /// How many of a loop's statements make up its conditions, before anything else happens.
    pub fn loop_head(&self, body: &[Stmt]) -> usize {
        let is_test = |statement: &&Stmt| !matches!(statement, Stmt::Assign(..) | Stmt::Loop(..) | Stmt::Block(..));
        let tests = body.iter().take_while(is_test).count();
        body[..tests].iter().rposition(|statement| matches!(statement, Stmt::While(_))).map_or(0, |last| last + 1)
    }

    /// Whether every path through the statements leaves the lane loop. No step goes on with a lane that took one.
    pub fn only_exits(&self, statements: &[Stmt]) -> bool {
        Stmt::never_finish(statements) && !self.jumps_out(statements)
    }

    /// The variables that the statements assign, and do not declare.
    pub fn assigned_in(&self, statements: &[Stmt]) -> BTreeSet<Slot> {
        let (mut assigned, mut declared) = (BTreeSet::new(), BTreeSet::new());
        self.walk(statements, &mut |statement| match *statement {
            Stmt::Assign(variable, ..) => _ = assigned.insert(variable),
            Stmt::Declare(variable) => _ = declared.insert(variable),
            _ => {}
        });
        &assigned - &declared
    }
}

/// From a value that is held as one to a part of it.
#[derive(Clone)]
pub enum Step {
    Field(Key),
    Index(Id),
}

impl Step {
    fn key(&self) -> Key {
        if let Step::Field(key) = self { key.clone() } else { Key::Element }
    }

    /// The steps of a path, unless it has a `*`.
    pub fn all(path: &[super::place::Projection]) -> Option<Vec<Step>> {
        use super::place::Projection;
        let step = |step: &Projection| match step {
            Projection::Field(member) => Some(Step::Field(Key::Field(member.clone()))),
            Projection::Index(index) => Some(Step::Index(*index)),
            Projection::Deref => None,
        };
        path.iter().map(step).collect()
    }
}

impl Stmt {
    /// The lists of statements inside it.
    pub fn bodies(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Block(_, body) | Stmt::Loop(_, body, _) => vec![body],
            Stmt::Counted(counted) => vec![&mut counted.body],
            _ => Vec::new(),
        }
    }

    /// Whether no path goes on after these statements.
    pub fn never_finish(statements: &[Stmt]) -> bool {
        statements.iter().any(|statement| match statement {
            Stmt::Exit { .. } | Stmt::Jump(_) => true,
            Stmt::If(_, then, otherwise) => Stmt::never_finish(then) && Stmt::never_finish(otherwise),
            _ => false,
        })
    }
}
