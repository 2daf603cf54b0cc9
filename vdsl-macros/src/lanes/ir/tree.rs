//! A lane loop's syntax with its names resolved, and only the constructs that a lane loop has.

use super::place::{Place, Projection, Root};
use super::types::Ty;
use super::{Binary, Compare, Label, Site};
use crate::lanes::operations::Operation;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::{Member, Path, Type};

pub struct Tree {
    pub nodes: Vec<Node>,
    pub head: Head,
    pub body: Site,
    /// The end of the body, where `continue` goes, or an elemental function's `return`.
    pub end: Label,
    pub bindings: usize,
    /// The variables from outside that the loop may change: each root's name, and the fields before any index.
    pub assigned: BTreeSet<Vec<String>>,
    /// The type parameters that are bounded as numbers.
    pub number_parameters: Vec<String>,
    /// Statements that compile only if the names that the tree relies on mean what they seem to.
    pub proofs: Vec<TokenStream>,
}

pub enum Head {
    Loop(Pattern, Iteration),
    /// An elemental function's parameters and its return type.
    Function(Vec<Parameter>, Option<Type>),
}

pub struct Parameter {
    pub pattern: Pattern,
    /// The runtime's `Passed` for it, or for a reference, what that leads to.
    pub root: Rc<Root>,
    pub passing: Passing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    /// A reference that is the same in all lanes.
    Shared,
    /// A reference to a value in each lane.
    InLanes,
    /// As `InLanes`, for a `&mut`.
    Lent,
}

pub struct Node {
    pub kind: Kind,
    /// The user's tokens, with a [`placeholder`] for each child.
    pub template: TokenStream,
    pub children: Vec<Site>,
}

/// A variable that is declared inside the loop.
#[derive(Clone, Copy, PartialEq)]
pub struct Binding(pub usize);

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(i128),
    Float(u32, u64),
    Char(char),
}

pub enum Kind {
    /// With the type that its suffix or its form gives.
    Literal(Literal, Option<Ty>),
    /// Code that is evaluated before the loop, as it is.
    Constant(Option<Ty>),
    /// `T::default()`.
    Default(Option<Ty>),
    Local(Binding),
    Outer(Rc<Root>),
    Paren(Site),
    Field(Site, Member),
    Index(Site, Site),
    Slice(Site, Bounds<Site>),
    Deref(Site),
    Borrow(Site),
    Not(Site),
    Neg(Site, Span),
    Binary(Binary, Site, Site, Span),
    /// With whether the operands are the other way round, as in `a > b`.
    Compare(Compare, Site, Site, bool),
    Clone(Site),
    And(Site, Site),
    Or(Site, Site),
    /// A condition that declares names.
    Let(Pattern, Site),
    Cast(Site, Type),
    /// `From` or `Into`, with the type if it is named.
    Convert(Site, Option<Ty>),
    /// With the value after `..`.
    Group(Constructor, Vec<(Member, Site)>, Option<Site>),
    /// With the length if it is a literal.
    Repeat(Site, Option<usize>),
    /// `_`, as a target.
    Discard,
    Assign(Site, Site),
    /// `a op= b`, or `a = a op b op c`. It has the operator's span, and whether it is spelt the first way.
    Update {
        target: Site,
        terms: Vec<Term<Site>>,
        span: Span,
        compound: bool,
    },
    Method(Method),
    /// `len`, or with `true`, `is_empty`.
    Length(Site, bool),
    Contains(Bounds<Site>, Site),
    Push(Site, Site),
    /// With the site of the function's name.
    Call(Path, Site, Vec<Site>),
    /// `Owner::name(..)`, of a marked impl.
    Associated(syn::ExprPath, Site, Vec<Site>),
    /// A marked method, with any type arguments. The receiver is the first operand.
    Marked(Ident, TokenStream, Vec<Site>),
    Block(Option<Label>, Vec<Statement>),
    If(Site, Site, Option<Site>, Option<Extremum>),
    Match(Site, Vec<Arm>),
    Loop(Loop),
    Jump(Label, Option<Site>),
    /// Code that the scalar form alone runs: the rest of a block, or an expression. It leaves the loop, unless it
    /// `resumes`.
    Exit {
        statements: bool,
        resumes: bool,
    },
    /// The receiver of `len`, `iter` or their kin, which has to be a slice's own method.
    Iterated(Site, Ident),
    Library(Library),
    /// What only its parent gives a meaning.
    Syntax,
}

pub use super::library::Library;

#[derive(Clone, Copy)]
pub struct Bounds<E> {
    pub start: Option<E>,
    pub end: Option<E>,
    pub inclusive: bool,
}

#[derive(Clone)]
pub enum Constructor {
    Tuple,
    Array,
    /// A struct or an enum's variant. *flatten* adds where the scalar form makes it.
    Named(Path, Option<Site>),
    /// What *flatten* makes of `Some`, `None`, `Ok` and `Err`: whether there is a value, that value, and the error.
    Optional(Option<Site>),
}

/// One operator of an update. An addition with two operands is a `mul_add`.
#[derive(Clone)]
pub struct Term<E> {
    pub op: Binary,
    pub operands: Vec<E>,
    /// Whether the updated value is on the right.
    pub swapped: bool,
    /// The operator or the method. `op=` has none of its own.
    pub site: Option<Site>,
}

/// `a.name(b)`, or `Owner::name(a, b)`.
pub struct Method {
    pub operation: &'static Operation,
    pub name: Ident,
    /// With the primitive that it is named as.
    pub owner: Option<(Type, Option<Ty>)>,
    pub operands: Vec<Site>,
}

pub enum Statement {
    /// With the value, and the block after `else`.
    Let(Box<Pattern>, Option<Site>, Option<Site>),
    /// With whether it is the block's value.
    Expr(Site, bool),
    Item,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Site>,
    pub body: Site,
}

pub struct Loop {
    pub kind: LoopKind,
    pub body: Site,
    /// Where `break` goes, and where `continue` does.
    pub end: Label,
    pub next: Label,
}

pub enum LoopKind {
    Forever,
    While(Site),
    /// With the iterator's site.
    For(Box<Pattern>, Iteration, Site),
}

/// What a `for` goes over.
pub enum Iteration {
    Range(Bounds<Site>),
    /// A slice or an array itself.
    Whole(Site),
    /// `.iter()` or `.iter_mut()`.
    Elements(Site),
    /// `.chunks_exact(size)` or `.chunks_exact_mut(size)`.
    Chunks(Site, Site),
    Windows(Site, Site),
    Repeat(Site),
    Skip(Box<Self>, Site),
    Take(Box<Self>, Site),
    Copied(Box<Self>),
    Enumerate(Box<Self>),
    Zip(Box<Self>, Box<Self>),
    Rev(Box<Self>),
    StepBy(Box<Self>, Site),
}

/// An `if` that is spelt as an arg-min or arg-max is.
#[derive(Clone, Copy)]
pub struct Extremum {
    /// Which of the conditions is the comparison.
    pub position: usize,
    pub best: Site,
    /// The sides of `best = candidate` in the block.
    pub assignment: (Site, Site),
    pub fold: Binary,
    /// Whether a tie replaces the best.
    pub last: bool,
}

pub struct Pattern {
    pub kind: PatternKind,
    pub tokens: TokenStream,
    /// If it could match an enum: the variables that it declares, with their names.
    pub names: Option<Vec<(Binding, Ident)>>,
}

pub enum PatternKind {
    Any,
    /// With the pattern after `@`.
    Name {
        binding: Binding,
        by_reference: bool,
        mutable: bool,
        inner: Option<Box<Pattern>>,
    },
    Typed(Box<Pattern>, Type),
    Reference(Box<Pattern>),
    Equals(Site),
    Range(Bounds<Site>),
    Or(Vec<Pattern>),
    /// A tuple, a tuple struct or a slice, with the position of `..`, which is not among the patterns.
    List(Constructor, Vec<Pattern>, Option<usize>),
    Struct(Path, Vec<(Member, Pattern)>),
}

pub const UNMATCHABLE: &str =
    "a lane loop cannot match this pattern lane by lane; use literals, ranges, tuples, `|` and guards";

const PLACEHOLDER: &str = "__vdsl_child";

/// Stands in a template for the child of this number.
pub fn placeholder(child: usize) -> Ident {
    quote::format_ident!("{PLACEHOLDER}{child}")
}

fn child_number(token: &TokenTree) -> Option<usize> {
    let TokenTree::Ident(name) = token else { return None };
    name.to_string().strip_prefix(PLACEHOLDER)?.parse().ok()
}

impl Node {
    /// The template, with the code that `child` gives for each child.
    pub fn filled(&self, child: &mut dyn FnMut(Site) -> TokenStream) -> TokenStream {
        self.fill(self.template.clone(), child)
    }

    fn fill(&self, template: TokenStream, child: &mut dyn FnMut(Site) -> TokenStream) -> TokenStream {
        if self.children.is_empty() {
            return template;
        }
        let mut code = TokenStream::new();
        for token in template {
            match (child_number(&token).and_then(|k| self.children.get(k)), token) {
                (Some(&site), _) => code.extend(child(site)),
                (None, TokenTree::Group(group)) => {
                    let mut filled = Group::new(group.delimiter(), self.fill(group.stream(), child));
                    filled.set_span(group.span());
                    code.extend([TokenTree::Group(filled)]);
                }
                (None, other) => code.extend([other]),
            }
        }
        code
    }
}

impl Tree {
    /// The variable from outside, or the field of one, that an expression is.
    pub fn named_place(&self, site: Site) -> Option<Place> {
        match &self[site].kind {
            Kind::Outer(root) => Some(Place::new(root.clone(), TokenStream::new())),
            Kind::Field(owner, member) => {
                Some(self.named_place(*owner)?.extended(Projection::Field(member.clone()), member))
            }
            Kind::Deref(inner) | Kind::Paren(inner) => self.named_place(*inner),
            _ => None,
        }
    }

    /// The user's tokens.
    pub fn source(&self, site: Site) -> TokenStream {
        source(&self.nodes, site)
    }

    /// The span of the first token.
    pub fn start(&self, site: Site) -> Span {
        let Some(first) = self[site].template.clone().into_iter().next() else { return Span::call_site() };
        match (child_number(&first).and_then(|k| self[site].children.get(k)), first) {
            (Some(&child), _) => self.start(child),
            (None, TokenTree::Group(group)) => group.span_open(),
            (None, other) => other.span(),
        }
    }

    /// `start` of every site. A child comes before its parent, so a long chain is gone through once.
    pub fn starts(&self) -> Vec<Span> {
        let mut starts = Vec::new();
        for (k, node) in self.nodes.iter().enumerate() {
            let first = node.template.clone().into_iter().next();
            let child = first.and_then(|first| node.children.get(child_number(&first)?));
            starts.push(child.and_then(|child| starts.get(child.0).copied()).unwrap_or_else(|| self.start(Site(k))));
        }
        starts
    }

    /// By site, whether the scalar form has the expression, and so can tell its type.
    pub fn written_sites(&self) -> Vec<bool> {
        let (mut written, mut pending) = (vec![false; self.nodes.len()], vec![self.body]);
        while let Some(site) = pending.pop() {
            written[site.0] = true;
            self[site].filled(&mut |child| {
                pending.push(child);
                TokenStream::new()
            });
        }
        written
    }

    pub fn unwrapped(&self, site: Site) -> Site {
        unwrapped(&self.nodes, site)
    }
}

pub fn source(nodes: &[Node], site: Site) -> TokenStream {
    nodes[site.0].filled(&mut |child| source(nodes, child))
}

/// The expression inside any parentheses.
pub fn unwrapped(nodes: &[Node], mut site: Site) -> Site {
    while let Kind::Paren(inner) = nodes[site.0].kind {
        site = inner;
    }
    site
}

/// The operands of a chain of `&&`.
pub fn conjuncts(nodes: &[Node], mut site: Site) -> Vec<Site> {
    let mut operands = Vec::new();
    while let Kind::And(left, right) = nodes[unwrapped(nodes, site).0].kind {
        operands.push(right);
        site = left;
    }
    operands.push(site);
    operands.reverse();
    operands
}

impl std::ops::Index<Site> for Tree {
    type Output = Node;
    fn index(&self, site: Site) -> &Node {
        &self.nodes[site.0]
    }
}
