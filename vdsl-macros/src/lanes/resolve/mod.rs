//! From syn's tree to ours. Names become bindings and roots, labels become numbers, and syntax that a lane loop does
//! not have is refused.

mod calls;
mod closures;
mod control;
mod desugar;
mod exits;
mod expr;
mod iteration;
mod library;
mod options;
mod pattern;
mod receivers;
mod slices;
mod spelling;
mod wide;

pub use closures::Failure;
pub use iteration::{Adaptor, not_an_iterator};

use super::declared::Declared;
use super::ir::place::{self, Root, RootKind, member_name};
use super::ir::tree::{self, Binding, Head, Kind, Node, Parameter, Passing, Tree, placeholder};
use super::ir::{Label, Site};
use crate::syntax::hygienic_name;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use receivers::Evidence;
use std::collections::BTreeSet;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Block, Expr, ExprForLoop, ExprPath, Ident, Pat, Result, ReturnType, Signature, Type};

/// Something that a jump can name.
struct Frame {
    /// Its label, with its hygiene.
    name: Option<String>,
    /// Where `break` goes, unless that leaves the lane loop.
    end: Option<Label>,
    /// Where `continue` goes, if this is a loop.
    next: Option<Label>,
}

struct Resolver<'a> {
    declared: &'a Declared,
    /// The elemental function being resolved.
    function: Option<&'a Ident>,
    is_method: bool,
    nodes: Vec<Node>,
    /// For each node, the first binding that could be declared inside it.
    first_bindings: Vec<usize>,
    /// The children so far of the node being resolved.
    children: Vec<Site>,
    /// The variables in scope, with their hygienic names.
    names: Vec<(Ident, String, Binding)>,
    bindings: usize,
    frames: Vec<Frame>,
    labels: usize,
    /// How many branches and loops are around this point.
    depth: usize,
    assigned: BTreeSet<Vec<String>>,
    proofs: Vec<TokenStream>,
    closures: closures::Closures,
    /// By the number of a binding.
    evidence: HashMap<usize, Evidence>,
    /// The variables of 128 bits, and whether they are signed.
    wide: Vec<(Binding, bool)>,
}

/// The end of the body.
const END: Label = Label(0);

/// Resolves a lane loop, whose iterator the header has put in terms of its temporaries.
pub fn lane_loop(declared: &Declared, node: &ExprForLoop, mut iterator: Expr) -> Result<Tree> {
    let mut r = Resolver::new(declared, None);
    let (evidence, (iteration, _)) = (r.item_evidence(&iterator), r.iteration(&mut iterator)?);
    let pattern = r.pattern(&node.pat, false)?;
    r.note(&pattern, evidence);
    r.frames.push(Frame { name: control::label_name(node.label.as_ref()), end: None, next: Some(END) });
    r.finish(Head::Loop(pattern, iteration), &node.body)
}

/// Each parameter comes with its type, and the name of the runtime's `Passed` for it. References start as shared.
pub fn elemental(
    declared: &Declared,
    signature: &Signature,
    inputs: &[(Pat, Type, Ident)],
    body: &Block,
) -> Result<Tree> {
    let (mut r, mut parameters) = (Resolver::new(declared, Some(&signature.ident)), Vec::new());
    r.is_method = signature.receiver().is_some();
    for (written, ty, name) in inputs {
        let passing = match place::unwrapped_type(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => Passing::Lent,
            Type::Reference(_) => Passing::Shared,
            _ => Passing::Value,
        };
        let tokens = if passing == Passing::Value { name.to_token_stream() } else { quote!((*#name.referent())) };
        let root = Root { tokens, name: name.to_string(), kind: RootKind::Variable, written_type: Some(ty.clone()) };
        let pattern = r.pattern(written, false)?;
        r.note(&pattern, Evidence::of_type(ty, true));
        parameters.push(Parameter { pattern, root: Rc::new(root), passing });
    }
    r.closures.failures.push(closures::Failure::of(&signature.output).unwrap_or(closures::Failure::Returns));
    let output = if let ReturnType::Type(_, ty) = &signature.output { Some((**ty).clone()) } else { None };
    r.finish(Head::Function(parameters, output), body)
}

type Resolve<'f, 'a, T> = &'f mut dyn FnMut(&mut Resolver<'a>, &mut T) -> Result<Kind>;

impl<'a> Resolver<'a> {
    fn new(declared: &'a Declared, function: Option<&'a Ident>) -> Self {
        Self {
            declared,
            function,
            is_method: false,
            nodes: Vec::new(),
            first_bindings: Vec::new(),
            children: Vec::new(),
            names: Vec::new(),
            bindings: 0,
            frames: Vec::new(),
            labels: END.0 + 1,
            depth: 0,
            assigned: BTreeSet::new(),
            proofs: Vec::new(),
            closures: Default::default(),
            evidence: HashMap::new(),
            wide: Vec::new(),
        }
    }

    fn finish(mut self, head: Head, body: &Block) -> Result<Tree> {
        let mut body = body.clone();
        self.proofs = desugar::desugar(&mut body)?;
        let body = self.block(&mut body, None)?;
        let Self { nodes, bindings, assigned, proofs, .. } = self;
        let number_parameters = self.declared.number_parameters.clone();
        Ok(Tree { nodes, head, body, end: END, bindings, assigned, number_parameters, proofs })
    }

    /// Makes a node of some syntax, whose children `resolve` replaces with placeholders. Gives its own too.
    fn add<T>(
        &mut self,
        syntax: &mut T,
        resolve: Resolve<'_, 'a, T>,
        template: fn(&T) -> TokenStream,
    ) -> Result<(Site, Expr)> {
        let (siblings, first_binding) = (std::mem::take(&mut self.children), self.bindings);
        let kind = resolve(self, syntax)?;
        let children = std::mem::replace(&mut self.children, siblings);
        self.nodes.push(Node { kind, template: template(syntax), children });
        self.first_bindings.push(first_binding);
        self.children.push(Site(self.nodes.len() - 1));
        let path = placeholder(self.children.len() - 1).into();
        Ok((Site(self.nodes.len() - 1), Expr::Path(ExprPath { attrs: Vec::new(), qself: None, path })))
    }

    fn node(&mut self, expr: &mut Expr, resolve: Resolve<'_, 'a, Expr>) -> Result<Site> {
        let (site, placeholder) = self.add(expr, resolve, Expr::to_token_stream)?;
        *expr = placeholder;
        Ok(site)
    }

    fn expr(&mut self, expr: &mut Expr) -> Result<Site> {
        self.node(expr, &mut Self::kind)
    }

    /// Resolves an expression that the scalar form keeps as it is.
    fn detached(&mut self, expr: &Expr) -> Result<Site> {
        let site = self.expr(&mut expr.clone())?;
        self.children.pop();
        Ok(site)
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn declare(&mut self, name: &Ident) -> Binding {
        self.names.push((name.clone(), hygienic_name(name), Binding(self.bindings)));
        self.bindings += 1;
        Binding(self.bindings - 1)
    }

    /// Two variables of one name differ when one comes out of a `macro_rules!`.
    fn look_up(&self, name: &Ident) -> Option<Binding> {
        let wanted = hygienic_name(name);
        let exact = self.names.iter().rfind(|(_, hygienic, _)| *hygienic == wanted);
        let similar = || self.names.iter().rfind(|(known, ..)| known == name).filter(|_| !self.declared.contains(name));
        exact.or_else(similar).map(|&(.., binding)| binding)
    }

    fn is_variable(&self, name: &Ident) -> bool {
        self.look_up(name).is_some() || self.declared.contains(name)
    }

    fn path(&self, path: &ExprPath) -> Kind {
        let (ident, kind) = (path.path.get_ident().filter(|_| path.qself.is_none()), self.declared.kind_of(path));
        if let Some(binding) = ident.and_then(|name| self.look_up(name)) {
            return Kind::Local(binding);
        }
        let bare = Expr::Path(ExprPath { attrs: Vec::new(), ..path.clone() });
        let (tokens, written_type) = (bare.to_token_stream(), self.declared.type_of(&bare).cloned());
        // An item's name has no hygiene: it is the same inside a `macro_rules!` as in its arguments.
        let name = ident.filter(|_| kind == RootKind::Variable).map_or_else(|| tokens.to_string(), hygienic_name);
        Kind::Outer(Rc::new(Root { tokens, name, kind, written_type }))
    }

    fn kind_at(&self, site: Site) -> &Kind {
        &self.nodes[tree::unwrapped(&self.nodes, site).0].kind
    }

    /// Notes that the loop may change what an expression names.
    fn note_assigned(&mut self, mut site: Site) {
        let mut path = Vec::new();
        loop {
            site = match self.kind_at(site) {
                Kind::Field(owner, member) => {
                    path.insert(0, member_name(member));
                    *owner
                }
                Kind::Index(owner, _) | Kind::Slice(owner, _) => {
                    path.clear();
                    *owner
                }
                Kind::Deref(owner) | Kind::Iterated(owner, _) => *owner,
                Kind::Outer(root) => {
                    path.insert(0, root.name.clone());
                    self.assigned.insert(path);
                    return;
                }
                Kind::Group(_, parts, _) => return parts.clone().iter().for_each(|part| self.note_assigned(part.1)),
                _ => return,
            };
        }
    }
}
