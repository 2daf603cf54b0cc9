//! How the crate that holds the kernel is being built.
//!
//! A macro runs inside the rustc that builds that crate, and so can read its arguments. They alone have the last word:
//! a profile's overrides and `RUSTFLAGS` all end up there, and a build script sees only its own crate's profile.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Build {
    pub is_optimized: bool,
    /// Whether the crate is a library that is, or is likely to end up in, a shared one.
    pub is_for_other_languages: bool,
}

impl Build {
    /// For a host that is no compiler, such as an editor. A kernel is right either way, but only fast this way.
    const UNKNOWN: Self = Self { is_optimized: true, is_for_other_languages: false };

    pub fn current() -> Self {
        static BUILD: OnceLock<Build> = OnceLock::new();
        *BUILD.get_or_init(|| Self::of(&with_files_read(process_arguments())))
    }

    /// The last `-O` or `-C opt-level` counts.
    fn of(arguments: &[String]) -> Self {
        let (mut is_compiler, mut build) = (false, Self { is_optimized: false, is_for_other_languages: false });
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
                    if let Some(("opt-level" | "opt_level", level)) = value().split_once('=') {
                        build.is_optimized = level != "0";
                    }
                }
                "--crate-type" => {
                    let types = value();
                    build.is_for_other_languages |= types.contains("dylib") || types.contains("staticlib");
                }
                _ => {}
            }
        }
        if is_compiler { build } else { Self::UNKNOWN }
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
    fn another_host_says_nothing() {
        assert_eq!(Build::of(&words("rust-analyzer-proc-macro-srv --format json")), Build::UNKNOWN);
        assert_eq!(Build::of(&with_files_read(words("rustc -Ldeps @no-such-file"))), Build::UNKNOWN);
    }

    #[test]
    fn arguments_come_from_files_too() {
        let path = std::env::temp_dir().join(format!("vdsl-arguments-{}", std::process::id()));
        std::fs::write(&path, "--extern\r\nvdsl\n-C\nopt-level=2\n--crate-type\nrlib,cdylib\n").unwrap();
        let arguments = with_files_read(vec!["rustc".to_owned(), format!("@{}", path.display())]);
        std::fs::remove_file(path).unwrap();
        assert_eq!(Build::of(&arguments), Build { is_optimized: true, is_for_other_languages: true });
    }
}
