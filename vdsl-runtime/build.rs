//! Serves only vdsl's own tests, so a build that runs no build script loses nothing.
//!
//! With `test-steps`, unoptimised lane loops take vector steps. `cfg(unoptimized_tests)` then turns forced inlining off,
//! which builds them several times faster.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized_tests)");
    if cfg!(feature = "test-steps") && std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized_tests");
    }
}
