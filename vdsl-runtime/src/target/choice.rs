//! Which target the process and each thread use. Only a supported target is ever stored.

use super::{Target, names};
use std::cell::Cell;
use std::io::Write;
use std::sync::OnceLock;

static PROCESS: OnceLock<Target> = OnceLock::new();

thread_local! {
    /// `None` until the thread first asks, so that dispatch needs this one load.
    static THREAD: Cell<Option<Target>> = const { Cell::new(None) };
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
pub fn cached() -> Option<Target> {
    THREAD.get()
}

#[inline]
pub fn current() -> Target {
    cached().unwrap_or_else(adopt_process_choice)
}

#[cold]
fn adopt_process_choice() -> Target {
    let target = *PROCESS.get_or_init(choose);
    THREAD.set(Some(target));
    target
}

/// # Safety
/// The CPU must support `target`.
#[inline(always)]
pub unsafe fn set(target: Target) {
    THREAD.with(|slot| slot.set(Some(target)));
}

/// Gives this thread another target until it is dropped.
pub struct Override(Option<Target>);

impl Override {
    /// # Safety
    /// The CPU must support `target`.
    #[inline]
    pub unsafe fn new(target: Target) -> Self {
        Self(THREAD.replace(Some(target)))
    }
}

impl Drop for Override {
    #[inline]
    fn drop(&mut self) {
        THREAD.set(self.0);
    }
}
