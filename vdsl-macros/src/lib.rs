//! The `vkernel` attribute. Use it through the `vdsl` crate.
