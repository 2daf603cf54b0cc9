//! Each misuse gets one clear compile error. `TRYBUILD=overwrite cargo test --test ui` rewrites the snapshots.

mod support;

use support::{emulated, not_run};

/// Snapshots in this folder hold rustc's own wording, which changes between releases.
const RUSTC_WORDING: &str = "rustc_wording";
const RUSTC_MATCHES_SNAPSHOTS: bool = rustversion::cfg!(stable(1.95));

#[test]
fn misuses_are_refused() {
    if emulated() {
        return not_run("tests/ui", "the emulator has no compiler");
    }
    let cases = trybuild::TestCases::new();
    for folder in std::fs::read_dir("tests/ui").unwrap().map(|entry| entry.unwrap().path()) {
        if folder.ends_with(RUSTC_WORDING) && !RUSTC_MATCHES_SNAPSHOTS {
            not_run(&folder.display().to_string(), "its snapshots are of another compiler");
        } else {
            cases.compile_fail(folder.join("*.rs"));
        }
    }
}
