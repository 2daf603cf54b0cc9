//! Writes a random kernel for each seed. `VDSL_SEEDS=100..150` picks the seeds.

#[allow(dead_code, reason = "only the tests run the model")]
mod generator;

use std::fmt::Write;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=generator");
    println!("cargo::rerun-if-env-changed=VDSL_SEEDS");
    let usual = if std::env::var("OPT_LEVEL").unwrap() == "0" { "0..20" } else { "20..28" };
    let seeds = std::env::var("VDSL_SEEDS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").expect("VDSL_SEEDS is a range, such as 100..150");
    let (folder, mut modules) = (PathBuf::from(std::env::var_os("OUT_DIR").unwrap()), String::new());
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let path = folder.join(format!("vectors_{seed}.rs"));
        std::fs::write(&path, generator::Kernel::new(seed).module()).unwrap();
        writeln!(modules, "#[path = {path:?}] mod seed_{seed};").unwrap();
    }
    std::fs::write(folder.join("kernels.rs"), modules).unwrap();
}
