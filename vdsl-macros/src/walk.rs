//! Goes through a syntax tree with a closure. Each impl of syn's visitors compiles hundreds of functions, which every
//! user waits for, so the passes share this one. Those that only read go through a clone.
//!
//! The closure sees each node before what is inside it, and returns whether to go inside.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, GenericArgument, Item, Local, Macro, Pat, PatIdent, PatType, Stmt, Type};

pub enum Node<'a> {
    Expr(&'a mut Expr),
    Block(&'a mut Block),
    Stmt(&'a mut Stmt),
    Local(&'a mut Local),
    Pattern(&'a mut Pat),
    Binding(&'a mut PatIdent),
    Typed(&'a mut PatType),
    Type(&'a mut Type),
    GenericArgument(#[expect(dead_code, reason = "it is only ever skipped")] &'a mut GenericArgument),
    Attribute(#[expect(dead_code, reason = "it is only ever skipped")] &'a mut Attribute),
    Macro(&'a mut Macro),
    Item(&'a mut Item),
}

pub struct Walk<'f>(pub &'f mut dyn FnMut(Node) -> bool);

macro_rules! show {
    ($($method:ident($Type:ty) as $Node:ident;)*) => {$(
        fn $method(&mut self, node: &mut $Type) {
            if self.0(Node::$Node(node)) {
                visit_mut::$method(self, node);
            }
        }
    )*};
}

impl VisitMut for Walk<'_> {
    show! {
        visit_expr_mut(Expr) as Expr;
        visit_block_mut(Block) as Block;
        visit_stmt_mut(Stmt) as Stmt;
        visit_local_mut(Local) as Local;
        visit_pat_mut(Pat) as Pattern;
        visit_pat_ident_mut(PatIdent) as Binding;
        visit_pat_type_mut(PatType) as Typed;
        visit_type_mut(Type) as Type;
        visit_generic_argument_mut(GenericArgument) as GenericArgument;
        visit_attribute_mut(Attribute) as Attribute;
        visit_macro_mut(Macro) as Macro;
        visit_item_mut(Item) as Item;
    }
}
