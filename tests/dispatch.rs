//! Which target runs: detection, `VDSL_TARGET`, `Target::run` and `targets(..)`.

mod support;

use multiversion::multiversion;
use multiversion::target::match_target;
use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use support::{emulated, not_run, on_each_target, outcome};
use vdsl::Target::{Avx2, Avx512, Avx512Icl, Neon, Scalar, Simd128, Sse42};
use vdsl::prelude::*;

const NAMES: [(Target, &str); 7] = [
    (Avx512Icl, "avx512icl"),
    (Avx512, "avx512"),
    (Avx2, "avx2"),
    (Sse42, "sse42"),
    (Neon, "neon"),
    (Simd128, "simd128"),
    (Scalar, "scalar"),
];

#[vkernel]
fn running() -> Target {
    Target::current()
}

fn best() -> Target {
    Target::supported().next().unwrap()
}

fn unsupported() -> impl Iterator<Item = Target> {
    NAMES.into_iter().map(|(target, _)| target).filter(|&target| Target::supported().all(|other| other != target))
}

#[test]
fn supported_targets_are_one_family_best_first() {
    let supported: Vec<Target> = Target::supported().collect();
    assert!(
        [Avx512Icl, Avx512, Avx2, Sse42, Scalar].ends_with(&supported) || supported == [Neon, Scalar],
        "{supported:?}"
    );
}

/// Whoever picks an emulated CPU knows the answer, and passes it in.
#[test]
fn the_best_target_is_the_one_that_the_emulated_cpu_has() {
    match std::env::var("RUST_TEST_BEST_TARGET") {
        Ok(expected) => assert_eq!((best().to_string(), running()), (expected, best())),
        Err(_) => not_run("the check of a known CPU", "RUST_TEST_BEST_TARGET is not set"),
    }
}

#[multiversion(targets(
    "x86_64+avx2+bmi1+bmi2+cmpxchg16b+f16c+fma+lzcnt+movbe+popcnt+xsave",
    "x86_64+sse4.2+cmpxchg16b+popcnt",
    "aarch64+neon",
))]
fn chosen_by_multiversion() -> Target {
    match_target! {
        "x86_64+avx2" => Avx2,
        "x86_64+sse4.2" => Sse42,
        "aarch64+neon" => Neon,
        _ => Scalar,
    }
}

/// multiversion has no x86-64-v4: its AVX-512 targets all need Ice Lake.
#[test]
fn detection_agrees_with_multiversion() {
    assert_eq!(
        Target::supported().find(|&target| target != Avx512 && target != Avx512Icl),
        Some(chosen_by_multiversion())
    );
}

#[test]
fn names_print_and_parse() {
    for (target, name) in NAMES {
        assert_eq!(format!("{target} {target:>7}"), format!("{name} {name:>7}"));
        assert_eq!(name.parse(), Ok(target));
        assert_eq!(format!(" \t{}\n", name.to_uppercase()).parse(), Ok(target));
    }
    for text in ["", "avx", "avx 2", "sse4.2"] {
        let message = text.parse::<Target>().unwrap_err().to_string();
        assert_eq!(
            message,
            format!("unknown target {text:?}; the names are avx512icl, avx512, avx2, sse42, neon, simd128, scalar")
        );
    }
}

#[test]
fn run_nests_and_returns_the_value() {
    let before = running();
    on_each_target(|outer| {
        for inner in Target::supported() {
            assert_eq!(inner.run(|| (running(), Target::current())), (inner, inner));
            assert_eq!(running(), outer);
        }
    });
    assert_eq!(running(), before);
}

#[test]
fn run_is_undone_by_a_panic() {
    #[vkernel(targets(sse42))]
    fn fails() {
        panic!("inside");
    }
    on_each_target(|target| {
        assert_eq!(outcome(|| Scalar.run(fails)), "panicked: inside");
        assert_eq!(running(), target);
        assert_eq!(outcome(fails), "panicked: inside");
        assert_eq!(running(), target);
    });
}

#[test]
fn run_refuses_a_target_that_the_cpu_lacks() {
    let before = running();
    for target in unsupported() {
        let message = outcome(|| target.run(running));
        assert!(message.starts_with(&format!("panicked: this CPU cannot run the {target} target")), "{message}");
        assert_eq!(running(), before);
    }
}

#[test]
fn other_threads_keep_the_process_target() {
    #[vkernel]
    fn spawns() -> Target {
        std::thread::scope(|scope| scope.spawn(|| [running()][0]).join().unwrap())
    }
    let process = running();
    on_each_target(|_| assert_eq!((std::thread::spawn(running).join().unwrap(), spawns()), (process, process)));
}

#[test]
fn run_works_inside_a_kernel() {
    #[vkernel]
    fn switches(inner: Target) -> [Target; 3] {
        [running(), inner.run(|| [running()][0]), running()]
    }
    on_each_target(|outer| Target::supported().for_each(|inner| assert_eq!(switches(inner), [outer, inner, outer])));
}

#[test]
fn a_closure_that_leaves_a_kernel_does_not_carry_its_target() {
    #[vkernel]
    fn makes() -> Box<dyn Fn() -> Target> {
        Box::new(|| [running()][0])
    }
    let closure = best().run(makes);
    on_each_target(|target| assert_eq!((closure(), running()), (target, target)));
}

#[test]
fn a_kernel_runs_the_best_of_its_targets_that_is_not_above_the_current_one() {
    macro_rules! restricted {
        ($($target:ident),*) => {{
            #[vkernel(targets($($target),*))]
            fn kernel() -> [Target; 2] {
                [Target::current(), running()]
            }
            kernel as fn() -> [Target; 2]
        }};
    }
    // By the current target, in the order of `NAMES`.
    let expectations = [
        (restricted!(avx2, neon), [Avx2, Avx2, Avx2, Scalar, Neon, Scalar, Scalar]),
        (restricted!(sse42, avx512), [Avx512, Avx512, Sse42, Sse42, Scalar, Scalar, Scalar]),
        (restricted!(avx512), [Avx512, Avx512, Scalar, Scalar, Scalar, Scalar, Scalar]),
        (restricted!(avx512icl, simd128), [Avx512Icl, Scalar, Scalar, Scalar, Scalar, Simd128, Scalar]),
        (restricted!(avx512icl, avx512, avx2, sse42, neon, simd128, scalar), NAMES.map(|(target, _)| target)),
        (restricted!(scalar), [Scalar; 7]),
        (restricted!(), [Scalar; 7]),
    ];
    on_each_target(|target| {
        let column = NAMES.iter().position(|&(named, _)| named == target).unwrap();
        for (kernel, expected) in expectations {
            assert_eq!(kernel(), [expected[column]; 2], "from {target}");
            assert_eq!(running(), target);
        }
    });
}

const LATE_SETTING: &str = "VDSL_TEST_LATE_SETTING";

/// Also what child processes run, to report their target.
#[test]
fn the_process_has_one_target() {
    if let Some(setting) = std::env::var_os(LATE_SETTING) {
        // SAFETY: a child process runs only this test.
        unsafe { std::env::set_var("VDSL_TARGET", setting) };
    }
    println!("<{}>", running());
    assert_eq!(std::thread::spawn(running).join().unwrap(), Target::current());
}

/// The target of a child process with these variables, and what vdsl prints there.
fn child(variables: &[(&str, &str)]) -> (Target, Vec<String>) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "the_process_has_one_target", "--nocapture", "--test-threads=1"]);
    let output = command.env_remove("VDSL_TARGET").envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stdout}{stderr}");
    (stdout.split(['<', '>']).nth(1).unwrap().parse().unwrap(), stderr.lines().map(String::from).collect())
}

#[test]
fn the_environment_picks_the_target_at_load_time() {
    if emulated() {
        return not_run("the tests of VDSL_TARGET", "an emulated process cannot start another");
    }
    for target in Target::supported() {
        assert_eq!(child(&[("VDSL_TARGET", &target.to_string())]), (target, vec![]));
    }
    assert_eq!(child(&[("VDSL_TARGET", " Scalar ")]), (Scalar, vec![]));
    for unset in [&[][..], &[("VDSL_TARGET", "")], &[(LATE_SETTING, "scalar")]] {
        assert_eq!(child(unset), (best(), vec![]));
    }
    let usable = Target::supported().map(|target| target.to_string()).collect::<Vec<_>>().join(", ");
    for setting in unsupported().map(|target| target.to_string()).chain(["mmx".into(), "two\nlines".into()]) {
        let (target, lines) = child(&[("VDSL_TARGET", &setting)]);
        assert_eq!(target, best());
        assert!(matches!(&lines[..], [line] if line.contains("VDSL_TARGET") && line.ends_with(&usable)), "{lines:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_complaint_that_cannot_be_written_does_no_harm() {
    use std::io::Write;
    use std::os::unix::net::UnixStream;
    use std::process::Stdio;

    if emulated() {
        return not_run("the tests of VDSL_TARGET", "an emulated process cannot start another");
    }
    let closed = std::io::pipe().unwrap().1;
    let (half_shut, _open_end) = UnixStream::pair().unwrap();
    half_shut.shutdown(std::net::Shutdown::Write).unwrap();
    let (mut full, _unread_end) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 4096]).is_ok() {}
    full.set_nonblocking(false).unwrap();

    for stderr in [closed.into(), std::os::fd::OwnedFd::from(half_shut), full.into()] {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let status = command.arg("--list").env("VDSL_TARGET", "mmx").stdout(Stdio::null()).stderr(stderr).status();
        assert!(status.as_ref().unwrap().success(), "{status:?}");
    }
}

/// Calls a kernel, so a choice that allocated would come back to itself. Every child process starts with it.
struct Allocator;

// SAFETY: it forwards to the system's.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        std::hint::black_box(running());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[cfg(target_os = "linux")]
#[test]
fn a_kernel_that_runs_before_the_choice_makes_it() {
    static EARLY: std::sync::OnceLock<Target> = std::sync::OnceLock::new();
    unsafe extern "C" {
        fn getenv(name: *const std::ffi::c_char) -> *const std::ffi::c_char;
    }
    extern "C" fn early() {
        // The children test vdsl's own constructor, which this one would stand in for.
        // Reading the variable through std would allocate, and so make the choice.
        // SAFETY: no other thread exists yet.
        if unsafe { getenv(c"VDSL_TEST_LATE_SETTING".as_ptr()) }.is_null() {
            EARLY.get_or_init(running);
        }
    }
    // A numbered section runs before the plain one that vdsl uses.
    #[used]
    #[unsafe(link_section = ".init_array.00200")]
    static CONSTRUCTOR: extern "C" fn() = early;

    assert_eq!(EARLY.get(), Some(&running()));
}
