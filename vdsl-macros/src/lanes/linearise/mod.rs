//! From the flow to the program: branches become masks, variables become slots, and effects wait for the step's end.

mod address;
mod call;
mod carried;
mod control;
mod cursor;
mod follow;
mod meetings;
mod memory;
mod outer;
mod value;

use super::ir::classes::{Classes, PlaceKey};
use super::ir::dependences::Dependences;
use super::ir::flow::Flow;
use super::ir::linear::Polynomial;
use super::ir::place::Place;
use super::ir::types::Ty;
use super::ir::{Effect, Id, Op, Program, Rate, Repr, Slot, Stmt, Values};
use std::collections::{BTreeMap, BTreeSet, HashMap};

struct Lineariser<'a> {
    flow: &'a Flow,
    classes: &'a Classes,
    dependences: &'a Dependences,
    p: Program,
    /// The program's value for each of the flow's.
    values: Vec<Option<Id>>,

    /// The active lanes, and whether there are certainly none because all have jumped.
    lanes: Id,
    dead: bool,
    frames: Vec<control::Frame>,
    /// For each list of statements around this point, the lanes at the start of the one that holds it.
    list_lanes: Vec<Id>,
    /// The slots of each variable, with the number of frames around each.
    homes: Vec<Vec<(Slot, usize)>>,
    /// How many things so far could give up the step.
    hazards: usize,

    addresses: address::Addresses,
    cells: Vec<memory::Cell>,
    /// Those that the active lanes may have stored to.
    stored: BTreeSet<usize>,
    outer: outer::Outer,
    carried: BTreeMap<PlaceKey, carried::Variable>,
    /// The value and the lanes of each store at a cursor.
    compressed: BTreeMap<Id, (Id, Id)>,
    /// The promises of the lanes that move a cursor.
    expands: Vec<(Id, PlaceKey)>,
    /// The stores whose values the next step may take.
    recent: Vec<Id>,
    forwarded: Vec<meetings::Forwarded>,
    /// The lanes of each access whose course only its vector of indices shows.
    reached: HashMap<Id, Id>,
    /// What happens once the step is sure to finish.
    effects: Vec<(Effect, Id)>,
}

pub fn linearise(flow: &Flow, classes: &Classes, dependences: &Dependences) -> Program {
    let (types, named_strides) = (flow.types.clone(), classes.named_strides.clone());
    let (proofs, overloaded) = ([&flow.proofs[..], &dependences.proofs].concat(), flow.overloaded.clone());
    let mut p = Program {
        types,
        named_strides,
        proofs,
        overloaded,
        speculates: flow.speculates || dependences.may_share_rows,
        ..Program::default()
    };
    let lanes = p.place_as(Op::Lanes, Vec::new(), Repr { ty: Ty::BOOL, rate: Rate::Varying, mask: Some(Ty::BOOL) });
    let mut l = Lineariser {
        flow,
        classes,
        dependences,
        p,
        values: vec![None; flow.nodes.len()],
        lanes,
        dead: false,
        frames: Vec::new(),
        list_lanes: Vec::new(),
        homes: vec![Vec::new(); flow.variables.len()],
        hazards: 0,
        addresses: Default::default(),
        cells: Vec::new(),
        stored: BTreeSet::new(),
        outer: Default::default(),
        carried: BTreeMap::new(),
        compressed: BTreeMap::new(),
        expands: Vec::new(),
        forwarded: Vec::new(),
        recent: Vec::new(),
        reached: HashMap::new(),
        effects: Vec::new(),
    };
    l.p.count = flow.count.map(|count| l.value(count));
    for mut induction in flow.inductions.iter().cloned() {
        induction.visit(&mut |id| *id = l.value(*id));
        l.p.inductions.push(induction);
    }
    l.p.runs_ahead = flow.speculates;
    l.expect_lanes();
    l.open_carried();
    l.block(&flow.body);
    l.p.result = flow.result.as_ref().map(|(nests, leaves)| (nests.clone(), l.results(nests, leaves)));
    l.commit_forwarded();
    l.commit_cells();
    l.commit_cursors();
    l.commit_carried();
    l.p.block.extend(l.effects.drain(..).map(|(effect, lanes)| Stmt::Effect(effect, lanes)));
    l.group_rows();
    l.anchor_unread();
    l.p.types.order_containments();
    l.p
}

impl Lineariser<'_> {
    /// An invariant value is made when it is first asked for.
    fn value(&mut self, id: Id) -> Id {
        self.values[id.0].unwrap_or_else(|| {
            let value = self.compute(id);
            self.values[id.0] = Some(value);
            value
        })
    }

    fn vector(&mut self, id: Id) -> Id {
        let value = self.value(id);
        self.p.vector(value)
    }

    fn vectors(&mut self, ids: &[Id]) -> Vec<Id> {
        ids.iter().map(|&id| self.vector(id)).collect()
    }

    fn place(&mut self, place: &Place) -> Place {
        let mut place = place.clone();
        place.visit(&mut |index| *index = self.value(*index));
        place
    }

    /// A polynomial of the flow's as a `usize`, for the first lane.
    fn evaluate(&mut self, polynomial: &Polynomial) -> Id {
        let factors = polynomial.products().flat_map(|(factors, _)| factors).flatten();
        let values: HashMap<Id, Id> = factors.map(|factor| (factor, self.value(factor))).collect();
        self.p.evaluate(polynomial, Ty::USIZE, &|factor| values[&factor])
    }

    fn note(&mut self, place: &Place, text: &'static str) {
        self.p.notes.push((place.tokens.clone(), text));
    }

    fn hazard(&mut self, statement: Stmt) {
        self.hazards += 1;
        self.p.block.push(statement);
    }

    /// Gives up the step if the condition holds in an active lane. The scalar form then leaves the loop or panics.
    fn leave_if(&mut self, condition: Id) {
        let statement = match self.p.as_integer(condition) {
            Some(0) => return,
            Some(_) => Stmt::Leave { lanes: self.lanes, when: None },
            None if self.p.varies(condition) => Stmt::Leave { lanes: self.p.and(self.lanes, condition), when: None },
            None => Stmt::Leave { lanes: self.lanes, when: Some(condition) },
        };
        self.hazard(statement);
    }

    /// The active lanes, as a value that has none wherever this point is not reached.
    fn lanes_here(&mut self) -> Id {
        if !self.is_conditional() {
            return self.lanes;
        }
        let mask = self.p.mask(self.lanes);
        self.p.place_mask(Op::Same, vec![mask])
    }

    /// Schedules an effect on the active lanes for the end of the step.
    fn defer(&mut self, effect: Effect) {
        let lanes = self.lanes_here();
        self.effects.push((effect, lanes));
    }
}
