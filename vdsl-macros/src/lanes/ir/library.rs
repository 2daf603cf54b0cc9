//! The operations of closures and of the standard library that the tree's other constructs cannot spell.

use super::Site;
use super::tree::Binding;

pub enum Library {
    /// The value behind any references.
    Referent(Site),
    /// `==`, in a model.
    Equal(Site, Site),
    /// If a value's elements show, the array of what `body` makes of each. Else `whole` if it shows to be an array at
    /// all, or else `unseen`.
    Each { value: Site, element: Binding, body: Site, whole: Site, unseen: Site },
    /// An expression of a model, with one of the scalar form's that has its type.
    TypedAs(Site, Site),
    /// `MaybeUninit::new`.
    Initialised(Site),
    /// Stores a value to what a receiver refers to.
    Write(Site, Site),
    /// An exit in a closure that a variable holds.
    Panic,
    /// The body of a closure that has been called before. Its copies are reordered, as an unrolled loop's are.
    Again(Site),
}
