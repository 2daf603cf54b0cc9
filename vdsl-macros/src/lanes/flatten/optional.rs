//! Constructors. `Option` and `Result` become one kind of group, so that they need no type until they leave the loop.

use super::value::{Value, take_field};
use super::{At, Flattener};
use crate::lanes::ir::flow::{Proof, Step};
use crate::lanes::ir::place::{Place, Root};
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::types::Key;
use crate::lanes::ir::{Id, Site};
use quote::{quote, quote_spanned};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Member, Path, Result};

/// A variant of `Option` or `Result`.
#[derive(Clone, Copy)]
pub struct Optional {
    pub is_present: bool,
    /// Whether it is known to be an `Option`, whose error is `()`.
    is_option: bool,
}

impl Flattener<'_> {
    /// The variant that a path is named as, which rustc is asked to confirm. A model's `Present` and `Absent` are of
    /// either type.
    pub(super) fn optional_variant(&mut self, path: &Path) -> Option<Optional> {
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let (name, owners) = names.split_last()?;
        let (is_present, owner) = match (name.as_str(), owners.last().map(String::as_str)) {
            (own @ ("Present" | "Absent"), Some("__vdsl")) => {
                return Some(Optional { is_present: own == "Present", is_option: false });
            }
            (own @ ("Some" | "None"), None | Some("Option")) => (own == "Some", quote!(option::Option::<()>)),
            (own @ ("Ok" | "Err"), None | Some("Result")) => (own == "Ok", quote!(result::Result::<(), ()>)),
            _ => return None,
        };
        if self.proven.insert(format!("{names:?}")) {
            let (variant, mut path) = (quote::format_ident!("{name}"), path.clone());
            path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
            let standard = quote!(::core::#owner::#variant);
            let proof = quote_spanned!(path.span()=> __vdsl::proofs::same_item(#standard, #path));
            self.flow.proofs.push(Proof::Code(quote!(let _ = #proof;)));
        }
        Some(Optional { is_present, is_option: ["Some", "None"].contains(&name.as_str()) })
    }

    /// The `Option` that has a value where the condition holds.
    pub(super) fn optional(&mut self, condition: Id, value: Value) -> Value {
        Value::list(Constructor::Optional(None), [Value::Leaf(condition), value, Value::unit()])
    }

    pub(super) fn constructed(&mut self, constructor: &Constructor, fields: Vec<(Member, Value)>, site: Site) -> Value {
        let Constructor::Named(path, _) = constructor else { return Value::Group(constructor.clone(), fields) };
        let site = Some(site).filter(|site| self.written[site.0]);
        let Some(Optional { is_present, is_option }) = self.optional_variant(path) else {
            return Value::Group(Constructor::Named(path.clone(), site), fields);
        };
        let field = take_field(fields, &0.into()).unwrap_or(Value::unit());
        let (value, error) = if is_present { (field, Value::Never) } else { (Value::Never, field) };
        let parts = [Value::Leaf(self.boolean(is_present)), value, if is_option { Value::unit() } else { error }];
        Value::list(Constructor::Optional(site), parts)
    }

    /// A name in camel case. Each mention may have a type of its own.
    pub(super) fn unit_variant(&mut self, root: &Root, site: Site) -> Result<Value> {
        if let Ok(path) = syn::parse2(root.tokens.clone())
            && self.optional_variant(&path).is_some()
        {
            return Ok(self.constructed(&Constructor::Named(path, None), Vec::new(), site));
        }
        let (name, tokens) = (format!("{}@{}", root.name, site.0), root.tokens.clone());
        let place =
            Place::new(Rc::new(Root { tokens: tokens.clone(), name, kind: root.kind, written_type: None }), tokens);
        if self.written[site.0] {
            let ty = self.flow.type_of(&place);
            self.flow.types.constructed.push((site, ty));
        }
        Ok(Value::place(place))
    }

    /// Whether there is a value, that value or the error, by number.
    pub(super) fn optional_part(&mut self, whole: Value, k: usize, at: At) -> Result<Value> {
        match self.expand_variable(whole) {
            shown @ (Value::Group(..) | Value::Never) => self.field(shown, &k.into(), at),
            Value::Pick(options, index) => {
                let options = options.into_iter().map(|option| self.optional_part(option, k, at));
                Ok(Value::Pick(options.collect::<Result<_>>()?, index))
            }
            other => Ok(Value::Inside(other.into(), Step::Field(Key::Optional(k)))),
        }
    }
}
