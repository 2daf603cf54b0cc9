//! Which target the process and each thread use. Only a supported target is ever stored.

use super::dispatch::targets::{AVX2, AVX512, NEON, SSE42};
use super::{Target, names};
use std::cell::Cell;
use std::io::Write;
use std::num::NonZeroU8;
use std::sync::OnceLock;

/// A target, as its bit and those of the targets below it. Tests of bits stay branches, where a `match` on the target
/// would become a slower jump through a table.
#[derive(Clone, Copy)]
pub struct Usable(NonZeroU8);

impl Usable {
    /// Stands for scalar, so that no set is zero.
    const LEAST: NonZeroU8 = NonZeroU8::new(0x80).unwrap();

    #[inline(always)]
    fn up_to(target: Target) -> Self {
        let bits = match target {
            Target::Scalar => 0,
            Target::Sse42 => SSE42,
            Target::Avx2 => SSE42 | AVX2,
            Target::Avx512 => SSE42 | AVX2 | AVX512,
            Target::Neon => NEON,
        };
        Self(Self::LEAST | bits)
    }

    /// Whether any of these targets is usable.
    #[inline(always)]
    pub fn has(self, targets: u8) -> bool {
        self.0.get() & targets != 0
    }

    /// The best of `targets` that is usable.
    #[inline(always)]
    pub fn best_of(self, targets: u8) -> Target {
        match targets {
            _ if self.has(targets & AVX512) => Target::Avx512,
            _ if self.has(targets & AVX2) => Target::Avx2,
            _ if self.has(targets & SSE42) => Target::Sse42,
            _ if self.has(targets & NEON) => Target::Neon,
            _ => Target::Scalar,
        }
    }
}

static PROCESS: OnceLock<Target> = OnceLock::new();

thread_local! {
    /// `None` until the thread first asks, so that dispatch needs this one load. Of its accessors, only `try_with` is
    /// `#[inline]`.
    static THREAD: Cell<Option<Usable>> = const { Cell::new(None) };
}

/// Makes the choice when the program or library is loaded. It shares a module with `PROCESS`, and so an object file:
/// a linker would leave it out of a static library otherwise.
#[used]
#[cfg_attr(
    any(
        target_os = "linux",
        target_os = "android",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd"
    ),
    unsafe(link_section = ".init_array")
)]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        PROCESS.get_or_init(choose);
    }
    on_load
};

fn choose() -> Target {
    let best = Target::supported().next().unwrap_or(Target::Scalar);
    let setting = std::env::var_os("VDSL_TARGET").unwrap_or_default();
    let setting = setting.to_string_lossy();
    if setting.trim().is_empty() {
        return best;
    }
    let wanted = setting.parse().ok();
    Target::supported().find(|&target| Some(target) == wanted).unwrap_or_else(|| {
        let usable = names(Target::supported());
        // Not `eprintln!`, whose panic on a closed stream would abort the program before `main`.
        let _ = writeln!(
            std::io::stderr(),
            "vdsl: cannot use VDSL_TARGET={setting:?}, so using {best}; usable here: {usable}"
        );
        best
    })
}

/// This thread's target, unless it has never asked.
#[inline(always)]
pub fn cached() -> Option<Usable> {
    THREAD.try_with(Cell::get).unwrap_or(None)
}

#[inline]
pub fn current() -> Usable {
    cached().unwrap_or_else(adopt_process_choice)
}

#[cold]
fn adopt_process_choice() -> Usable {
    let usable = Usable::up_to(*PROCESS.get_or_init(choose));
    THREAD.set(Some(usable));
    usable
}

/// # Safety
/// The CPU must support `target`.
#[inline(always)]
pub unsafe fn set(target: Target) {
    let _ = THREAD.try_with(|slot| slot.set(Some(Usable::up_to(target))));
}

/// Gives this thread another target until it is dropped.
pub struct Override(Option<Usable>);

impl Override {
    /// # Safety
    /// The CPU must support `target`.
    #[inline]
    pub unsafe fn new(target: Target) -> Self {
        Self(THREAD.replace(Some(Usable::up_to(target))))
    }
}

impl Drop for Override {
    #[inline]
    fn drop(&mut self) {
        THREAD.set(self.0);
    }
}
