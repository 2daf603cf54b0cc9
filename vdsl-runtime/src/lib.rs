//! The vectors, targets and back ends of vdsl. Use them through the `vdsl` crate.
