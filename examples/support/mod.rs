//! What the examples share: plain twins of kernels, arguments, files, one-line errors and timing.

#![allow(dead_code, unused_imports, unused_macros, reason = "each example uses a part")]

pub mod picture;

use pico_args::Arguments;
use std::convert::Infallible;
use std::ffi::OsStr;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;
use vdsl::Target;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Defines each function as a `#[vkernel]`, and again without the attribute in `mod plain`.
macro_rules! kernels {
    ($($function:item)*) => {
        $(#[vdsl::vkernel] $function)*

        mod plain {
            use super::*;
            $(#[inline(never)] $function)*
        }
    };
}
pub(crate) use kernels;

/// Prints the error, if there is one, as a line on stderr.
pub fn exit(result: Result) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("{}: {error}", env!("CARGO_CRATE_NAME"));
    ExitCode::FAILURE
}

/// The command line as `parse` reads it. Whatever it leaves over is an error.
pub fn arguments<T>(usage: &str, parse: impl FnOnce(&mut Arguments) -> Result<T>) -> Result<T> {
    let usage = format!("usage: {} {usage}", env!("CARGO_CRATE_NAME"));
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{usage}");
        std::process::exit(0);
    }
    let parsed = parse(&mut arguments).map_err(|error| format!("{error}; {usage}"))?;
    match arguments.finish().first() {
        Some(extra) => Err(format!("unexpected argument {extra:?}; {usage}").into()),
        None => Ok(parsed),
    }
}

/// Parses an argument that names a file.
pub fn path(argument: &OsStr) -> std::result::Result<PathBuf, Infallible> {
    Ok(argument.into())
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

/// The file, or stdin if there is none.
pub fn read_input(path: Option<&Path>) -> Result<Vec<u8>> {
    let Some(path) = path else {
        let mut bytes = Vec::new();
        std::io::copy(&mut std::io::stdin(), &mut bytes)?;
        return Ok(bytes);
    };
    read(path)
}

/// The seconds that the fastest of `runs` calls takes.
pub fn fastest<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let timed_run = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(timed_run).fold(f64::INFINITY, f64::min)
}

/// Returns the kernel's result if it equals the plain version's, and reports the two times on stderr.
pub fn race<T: PartialEq>(task: &str, mut kernel: impl FnMut() -> T, mut plain: impl FnMut() -> T) -> Result<T> {
    let result = kernel();
    if result != plain() {
        return Err(format!("{task}: the kernel and the plain version disagree").into());
    }
    let (kernel_seconds, plain_seconds) = (fastest(5, kernel), fastest(5, plain));
    eprintln!(
        "{task}: {:.3} ms on {}, {:.3} ms plain ({:.1}x)",
        kernel_seconds * 1e3,
        Target::current(),
        plain_seconds * 1e3,
        plain_seconds / kernel_seconds
    );
    Ok(result)
}
