//! Goes through a syntax tree with a closure. Each impl of syn's visitors compiles hundreds of functions, which every
//! user waits for, so the passes share these two.
//!
//! The closure sees each node before what is inside it, and returns whether to go inside.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Local, Macro, PatIdent, PatType, Stmt, Type};

pub enum Node<'a> {
    Expr(&'a Expr),
    Local(&'a Local),
    Binding(&'a PatIdent),
    Typed(&'a PatType),
    Item(&'a Item),
}

pub enum NodeMut<'a> {
    Expr(&'a mut Expr),
    Stmt(&'a mut Stmt),
    Binding(&'a mut PatIdent),
    Type(&'a mut Type),
    Attribute(&'a mut Attribute),
    Macro(&'a mut Macro),
    Item(&'a mut Item),
}

pub struct Walk<'f>(pub &'f mut dyn FnMut(Node) -> bool);

pub struct WalkMut<'f>(pub &'f mut dyn FnMut(NodeMut) -> bool);

macro_rules! show {
    ($module:ident: $($method:ident($Reference:ty) as $Node:path;)*) => {$(
        fn $method(&mut self, node: $Reference) {
            if self.0($Node(node)) {
                $module::$method(self, node);
            }
        }
    )*};
}

impl Visit<'_> for Walk<'_> {
    show! { visit:
        visit_expr(&Expr) as Node::Expr;
        visit_local(&Local) as Node::Local;
        visit_pat_ident(&PatIdent) as Node::Binding;
        visit_pat_type(&PatType) as Node::Typed;
        visit_item(&Item) as Node::Item;
    }
}

impl VisitMut for WalkMut<'_> {
    show! { visit_mut:
        visit_expr_mut(&mut Expr) as NodeMut::Expr;
        visit_stmt_mut(&mut Stmt) as NodeMut::Stmt;
        visit_pat_ident_mut(&mut PatIdent) as NodeMut::Binding;
        visit_type_mut(&mut Type) as NodeMut::Type;
        visit_attribute_mut(&mut Attribute) as NodeMut::Attribute;
        visit_macro_mut(&mut Macro) as NodeMut::Macro;
        visit_item_mut(&mut Item) as NodeMut::Item;
    }
}
