//! From the tree to the flow. References, patterns, iterators and the tuples and arrays whose parts show are gone
//! afterwards. Nothing here knows of lanes.

mod build;
mod builtins;
mod call;
mod compare;
mod control;
mod expr;
mod function;
mod held;
mod items;
mod library;
mod loops;
mod method;
mod optional;
mod overload;
mod pattern;
mod store;
mod value;
mod variable;

use super::ir::flow::{Flow, Proof, Stmt};
use super::ir::linear::Polynomials;
use super::ir::place::{Place, Projection, member_name, referent};
use super::ir::tree::{Head, Tree};
use super::ir::types::{Anchor, Ty};
use super::ir::{Binary, Compare, Id, Input, Label, Op, Site, Values};
use crate::syntax::primitive_name;
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::collections::{BTreeMap, HashMap, HashSet};
use syn::Result;
use value::Value;

struct Flattener<'a> {
    tree: &'a Tree,
    flow: Flow,
    /// The statements being built.
    block: Vec<Stmt>,
    /// Whether no path reaches this point.
    dead: bool,
    /// What each binding stands for.
    bindings: Vec<Value>,
    points: Vec<held::Point>,
    variables: Vec<variable::Variable>,
    stores: Vec<held::Moment>,
    frames: Vec<control::Frame>,
    /// The loops around this point that are not unrolled, and how many copies of it the others make.
    rolled: Vec<Label>,
    copies: usize,
    in_loop: bool,
    /// In the block of an arg-min or arg-max: the assignment to the compared variable.
    kept: Option<(Site, Site)>,
    /// The assignment being flattened.
    site: Site,
    /// The expression of the statement being flattened, whose value is not used.
    discarded: Option<Site>,
    /// By site, whether the scalar form has it.
    written: Vec<bool>,
    overloads: overload::Overloads,

    polynomials: Polynomials,
    /// Whether each value is surely the same in every iteration, as far as that has been asked.
    fixed: Vec<bool>,
    inputs: HashMap<String, Id>,
    site_types: HashMap<Site, Ty>,
    /// The types of operands as the scalar form has them, references and all.
    operand_types: BTreeMap<Anchor, Ty>,
    proven: HashSet<String>,
}

/// An expression, for an error or a place that is made of it.
#[derive(Clone, Copy)]
struct Source<'a>(&'a Tree, Site);

impl ToTokens for Source<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.source(self.1));
    }
}

type At<'a> = &'a dyn ToTokens;

pub fn flatten(tree: &Tree) -> Result<Flow> {
    let mut f = Flattener {
        tree,
        flow: Flow { proofs: tree.proofs.iter().cloned().map(Proof::Code).collect(), ..Flow::default() },
        block: Vec::new(),
        dead: false,
        bindings: vec![Value::Never; tree.bindings],
        points: Vec::new(),
        variables: Vec::new(),
        stores: Vec::new(),
        frames: Vec::new(),
        rolled: Vec::new(),
        copies: 1,
        in_loop: false,
        kept: None,
        site: tree.body,
        discarded: None,
        written: tree.written_sites(),
        overloads: Default::default(),
        polynomials: Polynomials::default(),
        fixed: Vec::new(),
        inputs: HashMap::new(),
        site_types: HashMap::new(),
        operand_types: BTreeMap::new(),
        proven: HashSet::new(),
    };
    match &tree.head {
        Head::Loop(pattern, iteration) => f.lane_loop(pattern, iteration)?,
        Head::Function(parameters, output) => f.function(parameters, output.as_ref())?,
    }
    f.finish_reads()?;
    f.check_held_references()?;
    f.find_builtins();
    Ok(Flow { body: f.block, ..f.flow })
}

impl<'a> Flattener<'a> {
    fn at(&self, site: Site) -> Source<'a> {
        Source(self.tree, site)
    }

    fn add(&mut self, op: Op, args: &[Id], ty: Ty) -> Id {
        self.flow.add(&mut self.block, op, args, ty)
    }

    /// Adds an operation whose result has the type of its first argument.
    fn apply(&mut self, op: Op, args: &[Id]) -> Id {
        self.add(op, args, self.flow.ty(args[0]))
    }

    fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.apply(Op::Binary(op), &[a, b])
    }

    fn compare(&mut self, op: Compare, a: Id, b: Id) -> Id {
        self.add(Op::Compare(op), &[a, b], Ty::BOOL)
    }

    fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.add(Op::Select, &[condition, then, otherwise], self.flow.ty(then))
    }

    fn size(&mut self, value: u64) -> Id {
        self.flow.integer(value as i128, Ty::USIZE)
    }

    fn boolean(&mut self, value: bool) -> Id {
        self.flow.integer(value as i128, Ty::BOOL)
    }

    /// A literal of the same type as a value.
    fn like(&mut self, value: i128, like: Id) -> Id {
        self.flow.integer(value, self.flow.ty(like))
    }

    fn expect(&mut self, id: Id, ty: Ty) {
        self.flow.types.unify(self.flow.ty(id), ty);
    }

    fn constant(&mut self, id: Id) -> Option<u64> {
        self.polynomials.constant(&self.flow, id)
    }

    fn leave_if(&mut self, condition: Id) {
        let condition = self.if_builtin(condition);
        self.block.push(Stmt::Leave(condition));
    }

    /// The type of an expression of the scalar form.
    fn type_at(&mut self, site: Site) -> Ty {
        *self.site_types.entry(site).or_insert_with(|| self.flow.types.fresh(Anchor::Expr(site)))
    }

    fn operand_type(&mut self, anchor: Anchor) -> Ty {
        *self.operand_types.entry(anchor).or_insert_with(|| self.flow.types.fresh(anchor))
    }

    fn is_lane(&self, id: Id) -> bool {
        self.flow.types.is_lane(self.flow.ty(id))
    }

    /// Reserves this position for statements that are not known yet.
    fn hole(&mut self) -> usize {
        self.flow.holes.push(Vec::new());
        self.block.push(Stmt::Hole(self.flow.holes.len() - 1));
        self.flow.holes.len() - 1
    }

    /// Gives the statements that `add` makes, instead of adding them here.
    fn apart<R>(&mut self, add: &mut dyn FnMut(&mut Self) -> Result<R>) -> Result<(Vec<Stmt>, R)> {
        let outer = std::mem::take(&mut self.block);
        let result = add(self)?;
        Ok((std::mem::replace(&mut self.block, outer), result))
    }

    fn in_hole<R>(&mut self, hole: usize, add: &mut dyn FnMut(&mut Self) -> Result<R>) -> Result<R> {
        let (statements, result) = self.apart(add)?;
        self.flow.holes[hole].extend(statements);
        Ok(result)
    }

    /// Notes that the vector form will reach a place, and gives its type.
    fn reach(&mut self, place: &Place) -> Ty {
        for (k, step) in place.path.iter().enumerate() {
            if matches!(step, Projection::Field(_)) && self.proven.insert(place.prefix(k + 1).origin()) {
                self.flow.proofs.push(Proof::Field(place.prefix(k + 1)));
            }
        }
        let (ty, name) = (self.flow.type_of(place), place.written_type().map(referent).and_then(primitive_name));
        // Were the hint wrong, the bound on the type would fail.
        let is_of_primitive = place.root.kind.is_in_capitals()
            && place.path.is_empty()
            && place.root.name.split(" :: ").any(|word| Ty::named(word).is_some());
        if is_of_primitive
            || name.is_some_and(|name| Ty::named(&name).is_some() || self.tree.number_parameters.contains(&name))
        {
            self.flow.types.expect_lane(ty);
        }
        ty
    }

    /// A value from before the loop. One that cannot be out of bounds has no statement, and is made once.
    fn input(&mut self, input: Input, ty: Ty) -> Id {
        let indexed = input.place().is_some_and(|place| !place.indices().is_empty());
        let op = Op::Input(input);
        if indexed {
            return self.add(op, &[], ty);
        }
        let name = format!("{:?} {ty:?}", op.pure_name());
        *self.inputs.entry(name).or_insert_with(|| self.flow.create(op, &[], ty))
    }

    /// Whether the loop's text shows that it may change the place.
    fn is_assigned(&self, place: &Place) -> bool {
        let steps = place.path.iter().take_while(|step| !matches!(step, Projection::Index(_)));
        let fields =
            steps.filter_map(|step| if let Projection::Field(field) = step { Some(member_name(field)) } else { None });
        let path: Vec<String> = [place.root.name.clone()].into_iter().chain(fields).collect();
        self.tree.assigned.iter().any(|assigned| assigned.starts_with(&path) || path.starts_with(assigned))
    }

    /// Whether a place is surely the same one in every iteration. *classify* has the last word, and finds more.
    fn is_fixed(&mut self, place: &Place) -> bool {
        let Some(last) = place.indices().into_iter().max() else { return true };
        for id in (self.fixed.len()..=last.0).map(Id) {
            let op = self.flow.op(id);
            let changes = matches!(op, Op::Read(place) if self.is_assigned(place)) || op.pure_name().is_none();
            self.fixed.push(!changes && self.flow.uses(id).iter().all(|used| self.fixed[used.0]));
        }
        place.indices().iter().all(|index| self.fixed[index.0])
    }

    /// Whether a place surely holds the same value throughout the loop.
    fn is_constant(&mut self, place: &Place) -> bool {
        self.is_fixed(place) && !self.is_assigned(place)
    }
}
