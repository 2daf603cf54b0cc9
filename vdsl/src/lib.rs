//! A portable SIMD language inside stable Rust.
