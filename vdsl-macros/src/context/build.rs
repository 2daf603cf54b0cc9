//! How the crate that holds the kernel is being built.
//!
//! A macro runs inside the rustc that builds that crate, and so can read its arguments. They alone have the last word:
//! a profile's overrides and `RUSTFLAGS` all end up there, and a build script sees only its own crate's profile.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Build {
    pub host: Host,
    pub is_optimized: bool,
    /// Whether the crate is a library that is, or is likely to end up in, a shared one.
    pub is_for_other_languages: bool,
}

/// The program that expands the macro.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// Or anything that is not known to be one of the others.
    Compiler,
    /// A compiler with `-C instrument-coverage`.
    Coverage,
    /// Only where it makes no code. It also builds what build scripts run.
    Clippy,
    Editor,
}

impl Host {
    /// Whether the expansion never runs.
    pub fn only_reads(self) -> bool {
        matches!(self, Self::Clippy | Self::Editor)
    }
}

impl Build {
    /// For a host that shows no compiler's arguments. A kernel is right either way, but only fast this way.
    const UNKNOWN: Self = Self { host: Host::Compiler, is_optimized: true, is_for_other_languages: false };

    pub fn current() -> Self {
        static BUILD: OnceLock<Build> = OnceLock::new();
        *BUILD.get_or_init(|| Self::of(&with_files_read(process_arguments())))
    }

    /// The last `-O` or `-C opt-level` counts.
    fn of(arguments: &[String]) -> Self {
        let (mut is_compiler, mut build) = (false, Self { is_optimized: false, ..Self::UNKNOWN });
        let program = arguments.first().and_then(|path| std::path::Path::new(path).file_stem()?.to_str()).unwrap_or("");
        let (mut counts_lines, mut emitted) = (false, Vec::new());
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            let (option, value) = if argument.starts_with("--") {
                argument.split_once('=').unwrap_or((argument, ""))
            } else if let Some(letters) = argument.strip_prefix('-') {
                // Letters that take no value can share a dash with the next, as in `-gO`.
                let rest = letters.trim_start_matches(['g', 'O', 'v']);
                build.is_optimized |= letters[..letters.len() - rest.len()].contains('O');
                rest.split_at_checked(1).unwrap_or(("", ""))
            } else {
                continue;
            };
            let mut value = || if value.is_empty() { arguments.next().unwrap_or("") } else { value };
            match option {
                "L" | "--extern" => is_compiler = true,
                "C" | "--codegen" => {
                    let setting = value();
                    let (name, level) = setting.split_once('=').unwrap_or((setting, "yes"));
                    match &*name.replace('_', "-") {
                        "opt-level" => build.is_optimized = level != "0",
                        "instrument-coverage" => counts_lines = !["n", "no", "off", "false", "0"].contains(&level),
                        _ => {}
                    }
                }
                "--emit" => emitted.extend(value().split(',')),
                "--crate-type" => {
                    let types = value();
                    build.is_for_other_languages |= types.contains("dylib") || types.contains("staticlib");
                }
                _ => {}
            }
        }
        let makes_code = emitted.is_empty() || emitted.iter().any(|kind| !["dep-info", "metadata"].contains(kind));
        match program {
            _ if !is_compiler && program.starts_with("rust-analyzer") => Self { host: Host::Editor, ..Self::UNKNOWN },
            _ if !is_compiler => Self::UNKNOWN,
            "clippy-driver" if !makes_code => Self { host: Host::Clippy, is_optimized: false, ..build },
            // Only the scalar form counts what it runs, and that is all that an unoptimised kernel does.
            _ if counts_lines => Self { host: Host::Coverage, is_optimized: false, ..build },
            _ => build,
        }
    }
}

fn process_arguments() -> Vec<String> {
    let mut arguments = Vec::new();
    for argument in std::env::args_os() {
        arguments.push(argument.to_string_lossy().into_owned());
    }
    // musl tells a shared library nothing of them.
    if arguments.is_empty() {
        for argument in String::from_utf8_lossy(&std::fs::read("/proc/self/cmdline").unwrap_or_default()).split('\0') {
            arguments.push(argument.to_owned());
        }
    }
    arguments
}

/// Replaces each `@path` with that file's lines. One that cannot be read leaves nothing known.
fn with_files_read(arguments: Vec<String>) -> Vec<String> {
    let mut read = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@').map(std::fs::read_to_string) {
            Some(Ok(text)) => read.extend(text.lines().map(str::to_owned)),
            Some(Err(_)) => return Vec::new(),
            None => read.push(argument),
        }
    }
    read
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn the_last_setting_wins_in_every_spelling() {
        let rustc = |flags: &str| Build::of(&words(&format!("rustc lib.rs --extern vdsl=v.rlib {flags}"))).is_optimized;
        assert!(!rustc("-g -C debuginfo=2 -o Out -Copt-level-of-nothing=3"));
        for on in ["-O", "-gO", "-Copt-level=1", "-C opt-level=s", "--codegen opt_level=z", "--codegen=opt-level=3"] {
            assert!(rustc(on), "{on}");
            for off in ["-Copt-level=0", "-gC opt-level=0", "--codegen opt-level=0"] {
                assert!(!rustc(&format!("{on} {off}")), "{on} {off}");
                assert!(rustc(&format!("{off} {on}")), "{off} {on}");
            }
        }
    }

    #[test]
    fn only_a_host_that_makes_no_code_is_a_reader() {
        for (line, host) in [
            ("libexec/rust-analyzer-proc-macro-srv --format json", Host::Editor),
            ("rust-analyzer/rustc -Ldeps", Host::Compiler),
            ("bin/clippy-driver rustc -Ldeps --emit=dep-info,metadata", Host::Clippy),
            ("bin/clippy-driver rustc -Ldeps --emit=dep-info,metadata --emit link", Host::Compiler),
            ("bin/clippy-driver rustc -Ldeps", Host::Compiler),
            ("rustc -Ldeps -C instrument-coverage", Host::Coverage),
            ("rustc -Ldeps -Cinstrument-coverage -Cinstrument_coverage=off", Host::Compiler),
        ] {
            assert_eq!(Build::of(&words(line)).host, host, "{line}");
        }
    }

    #[test]
    fn another_host_says_nothing() {
        assert_eq!(Build::of(&words("some-server --format json")), Build::UNKNOWN);
        assert_eq!(Build::of(&with_files_read(words("rustc -Ldeps @no-such-file"))), Build::UNKNOWN);
    }

    #[test]
    fn arguments_come_from_files_too() {
        let path = std::env::temp_dir().join(format!("vdsl-arguments-{}", std::process::id()));
        std::fs::write(&path, "--extern\r\nvdsl\n-C\nopt-level=2\n--crate-type\nrlib,cdylib\n").unwrap();
        let arguments = with_files_read(vec!["rustc".to_owned(), format!("@{}", path.display())]);
        std::fs::remove_file(path).unwrap();
        assert_eq!(Build::of(&arguments), Build { is_for_other_languages: true, ..Build::UNKNOWN });
    }
}
