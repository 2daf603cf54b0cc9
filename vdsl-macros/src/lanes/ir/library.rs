//! The operations of closures and of the standard library that the tree's other constructs cannot spell.

use super::Site;

pub enum Library {
    /// The value behind any references.
    Referent(Site),
    /// `==`, in a model.
    Equal(Site, Site),
    /// An exit in a closure that a variable holds.
    Panic,
    /// The body of a closure that has been called before. Its copies are reordered, as an unrolled loop's are.
    Again(Site),
}
