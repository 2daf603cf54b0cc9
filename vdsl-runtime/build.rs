//! Sets `cfg(optimized)`. Kernels need forced inlining to keep their target's features, but without
//! optimisation it multiplies code size, build time and stack use for nothing.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
