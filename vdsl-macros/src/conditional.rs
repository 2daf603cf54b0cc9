//! Resolves `cfg` and `cfg_attr` inside an item, so that no later pass meets either.
//!
//! A macro cannot evaluate a predicate. But rustc expands the `cfg_attr`s *on* an item before it calls an attribute
//! macro. So the item goes back to rustc with `#[cfg_attr(predicate, __vdsl_holds(k))]` for each question, and the next
//! call reads which of those markers are left. A round asks only the outermost questions, since Rust evaluates none in
//! code that is removed. The input of a macro is left to that macro.

use crate::context::Context;
use crate::fragments;
use crate::tokens::{is_group, is_punct, opens_foreign_syntax, refilled};
use crate::walk::{Node, Walk};
use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, Fields, ImplItem, Item, Meta, Pat, Result, Signature, Stmt, TraitItem};

pub enum Resolution {
    /// The item, with only the code and the attributes that apply.
    Resolved(TokenStream),
    /// What to expand to, so that the macro is called again with more answers.
    Asking(TokenStream),
}

/// Takes an item that has been through [`apply_answers`], and the options as they were written.
pub fn resolve(cx: &Context, options: &TokenStream, item: TokenStream) -> Result<Resolution> {
    if !mentions_cfg(item.clone()) {
        return Ok(Resolution::Resolved(item));
    }
    let mut item: Item = syn::parse2(item)?;
    Walk(&mut prune).visit_item_mut(&mut item);
    // The trip through rustc drops the invisible brackets.
    fragments::parenthesise_item(&mut item);
    let mut markers = Vec::new();
    let item = ask(item.into_token_stream(), &mut markers)?;
    if markers.is_empty() {
        return Ok(Resolution::Resolved(item));
    }
    let vdsl = cx.options.crate_path.as_ref().map_or(quote!(::vdsl), ToTokens::to_token_stream);
    Ok(Resolution::Asking(quote!(#[#vdsl::vkernel(#options)] #(#markers)* #[__vdsl_asked] #item)))
}

/// Takes the markers of the last round off the item, and puts the outcome of each question in its place.
pub fn apply_answers(item: TokenStream) -> TokenStream {
    let (tokens, mut holding): (Vec<_>, _) = (item.clone().into_iter().collect(), BTreeSet::new());
    let mut rest = &tokens[..];
    while let Some(attribute) = RawAttribute::starting(rest) {
        rest = &rest[attribute.length()..];
        match &attribute.words()[..] {
            [TokenTree::Ident(name), TokenTree::Group(number)] if name == "__vdsl_holds" => {
                holding.insert(number.stream().to_string());
            }
            [TokenTree::Ident(name)] if name == "__vdsl_asked" => return answer(rest, &holding),
            _ => {}
        }
    }
    item
}

fn mentions_cfg(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions_cfg(group.stream()),
        TokenTree::Ident(word) => word == "cfg" || word == "cfg_attr",
        _ => false,
    })
}

/// An attribute, as tokens.
struct RawAttribute<'a> {
    /// `#` or `#!`.
    opening: &'a [TokenTree],
    brackets: &'a Group,
}

impl<'a> RawAttribute<'a> {
    fn starting(tokens: &'a [TokenTree]) -> Option<Self> {
        tokens.first().filter(|first| is_punct(first, '#'))?;
        match tokens.split_at(1 + is_punct(tokens.get(1)?, '!') as usize) {
            (opening, [TokenTree::Group(brackets), ..]) => Some(Self { opening, brackets }),
            _ => None,
        }
    }

    fn length(&self) -> usize {
        self.opening.len() + 1
    }

    fn words(&self) -> Vec<TokenTree> {
        self.brackets.stream().into_iter().collect()
    }

    /// An attribute of the same style and position.
    fn with(&self, words: TokenStream) -> TokenStream {
        self.opening.iter().cloned().chain([refilled(self.brackets, words)]).collect()
    }

    /// Whether this is `cfg(any())`, which stands for every `cfg` that is known not to hold.
    fn removes(&self) -> bool {
        self.brackets.stream().to_string().replace(' ', "") == "cfg(any())"
    }

    /// The predicate of a `cfg` or `cfg_attr`, and the attributes that it becomes if that holds and if not.
    fn question(&self) -> Result<Option<[TokenStream; 3]>> {
        let list = match syn::parse2(self.brackets.stream()) {
            Ok(Meta::List(list)) if !self.removes() => list,
            _ => return Ok(None),
        };
        let words: Vec<_> = list.tokens.clone().into_iter().collect();
        let mut parts = (words.split(|word| is_punct(word, ',')).filter(|part| !part.is_empty()))
            .map(|part| part.iter().cloned().collect::<TokenStream>());
        let predicate = parts.next();
        if list.path.is_ident("cfg_attr") {
            let predicate = predicate.ok_or_else(|| Error::new_spanned(&list, "write `cfg_attr(predicate, ..)`"))?;
            Ok(Some([predicate, parts.map(|part| self.with(part)).collect(), quote!()]))
        } else if list.path.is_ident("cfg") {
            let message = "`cfg` takes one predicate; combine several with `all(..)` or `any(..)`";
            let predicate = predicate.filter(|_| parts.next().is_none());
            let never = self.with(quote_spanned!(self.brackets.span()=> cfg(any())));
            Ok(Some([predicate.ok_or_else(|| Error::new_spanned(&list, message))?, quote!(), never]))
        } else {
            Ok(None)
        }
    }
}

/// Turns each outermost question into `#[__vdsl_if(k (if it holds) (if not))]`, and adds its marker.
fn ask(tokens: TokenStream, markers: &mut Vec<TokenStream>) -> Result<TokenStream> {
    let (tokens, known): (Vec<_>, _) = (tokens.into_iter().collect(), markers.len());
    let mut asked = Vec::new();
    let mut rest = &tokens[..];
    while let [first, others @ ..] = rest {
        if let Some(attribute) = RawAttribute::starting(rest)
            && let Some([predicate, then, otherwise]) = attribute.question()?
        {
            let number = Literal::usize_unsuffixed(markers.len());
            markers.push(quote!(#[cfg_attr(#predicate, __vdsl_holds(#number))]));
            asked.extend(attribute.with(quote!(__vdsl_if(#number (#then) (#otherwise)))));
            rest = &rest[attribute.length()..];
        } else {
            asked.push(first.clone());
            rest = others;
        }
    }
    if markers.len() == known {
        for (k, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token
                && !opens_foreign_syntax(&tokens[..k])
            {
                asked[k] = refilled(group, ask(group.stream(), markers)?);
            }
        }
    }
    Ok(asked.into_iter().collect())
}

fn answer(mut tokens: &[TokenTree], holding: &BTreeSet<String>) -> TokenStream {
    let inside = |group: &Group| group.stream().into_iter().collect::<Vec<_>>();
    let mut answered = TokenStream::new();
    while let [first, others @ ..] = tokens {
        if let Some(attribute) = RawAttribute::starting(tokens)
            && let [TokenTree::Ident(name), TokenTree::Group(question)] = &attribute.words()[..]
            && name == "__vdsl_if"
            && let [number, TokenTree::Group(then), TokenTree::Group(otherwise)] = &inside(question)[..]
        {
            answered.extend(if holding.contains(&number.to_string()) { then.stream() } else { otherwise.stream() });
            tokens = &tokens[attribute.length()..];
            continue;
        }
        answered.extend([match first {
            TokenTree::Group(group) => refilled(group, answer(&inside(group), holding)),
            _ => first.clone(),
        }]);
        tokens = others;
    }
    answered
}

/// Drops the parts of the node that a `cfg` removes.
fn prune(node: Node) -> bool {
    match node {
        Node::Stmt(statement) if is_removed(statement) || is_removed_block(statement) => {
            *statement = Stmt::Item(Item::Verbatim(TokenStream::new()));
        }
        Node::Item(item) if is_removed(item) => *item = Item::Verbatim(TokenStream::new()),
        Node::Item(item) => prune_item(item),
        Node::Expr(operand) if is_removed(operand) => {
            let message = "`cfg` cannot remove an operand; put it on a statement, an arm or an element of a list";
            *operand = Expr::Verbatim(Error::new_spanned(&operand, message).into_compile_error());
        }
        Node::Expr(Expr::Array(array)) => prune_list(&mut array.elems),
        Node::Expr(Expr::Tuple(tuple)) => prune_list(&mut tuple.elems),
        Node::Expr(Expr::Call(call)) => prune_list(&mut call.args),
        Node::Expr(Expr::MethodCall(call)) => prune_list(&mut call.args),
        Node::Expr(Expr::Struct(literal)) => prune_list(&mut literal.fields),
        Node::Expr(Expr::Closure(closure)) => prune_list(&mut closure.inputs),
        Node::Expr(Expr::Match(choice)) => choice.arms.retain(|arm| !is_removed(arm)),
        Node::Pattern(Pat::Struct(pattern)) => prune_list(&mut pattern.fields),
        _ => {}
    }
    true
}

fn prune_item(item: &mut Item) {
    let prune_signature = |signature: &mut Signature| {
        prune_list(&mut signature.generics.params);
        prune_list(&mut signature.inputs);
    };
    let prune_fields = |fields: &mut Fields| match fields {
        Fields::Named(fields) => prune_list(&mut fields.named),
        Fields::Unnamed(fields) => prune_list(&mut fields.unnamed),
        Fields::Unit => {}
    };
    match item {
        Item::Fn(function) => prune_signature(&mut function.sig),
        Item::Struct(record) => prune_fields(&mut record.fields),
        Item::Enum(choice) => {
            prune_list(&mut choice.variants);
            choice.variants.iter_mut().for_each(|variant| prune_fields(&mut variant.fields));
        }
        Item::Impl(block) => block.items.retain_mut(|member| {
            if let ImplItem::Fn(method) = member {
                prune_signature(&mut method.sig);
            }
            !is_removed(member)
        }),
        Item::Trait(block) => block.items.retain_mut(|member| {
            if let TraitItem::Fn(method) = member {
                prune_signature(&mut method.sig);
            }
            !is_removed(member)
        }),
        _ => {}
    }
}

fn prune_list<T: ToTokens>(list: &mut Punctuated<T, syn::Token![,]>) {
    for pair in std::mem::take(list).into_pairs() {
        let (element, comma) = pair.into_tuple();
        if !is_removed(&element) {
            list.push_value(element);
            comma.into_iter().for_each(|comma| list.push_punct(comma));
        }
    }
}

/// Whether the code starts with attributes, of which one removes it.
fn is_removed(code: &dyn ToTokens) -> bool {
    starts_with_removal(code.to_token_stream(), "#".len())
}

/// Whether this is a block, loop or `match` that an inner attribute removes.
fn is_removed_block(statement: &Stmt) -> bool {
    let Stmt::Expr(
        block @ (Expr::Block(_) | Expr::ForLoop(_) | Expr::Loop(_) | Expr::Match(_) | Expr::Unsafe(_) | Expr::While(_)),
        _,
    ) = statement
    else {
        return false;
    };
    let braces = block.to_token_stream().into_iter().last().filter(|last| is_group(last, Delimiter::Brace));
    matches!(braces, Some(TokenTree::Group(braces)) if starts_with_removal(braces.stream(), "#!".len()))
}

fn starts_with_removal(tokens: TokenStream, opening: usize) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while let Some(attribute) = RawAttribute::starting(rest).filter(|attribute| attribute.opening.len() == opening) {
        if attribute.removes() {
            return true;
        }
        rest = &rest[attribute.length()..];
    }
    false
}
