//! The guest's side of `scripts/run-wasm.js`. `wasm32-unknown-unknown` has no streams, and a panic there is a trap.

use std::any::Any;
use std::cell::{Cell, RefCell};
use vdsl::Target;

#[allow(improper_ctypes, reason = "the host passes the pointer on unread")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "print"]
    fn host_print(text: *const u8, len: usize);
    /// What to print if the trap that follows is not caught.
    fn will_trap(text: *const u8, len: usize);
    safe fn count_simd_check();
    /// Calls `run_attempt` with the argument.
    fn attempt(work: *mut &mut dyn FnMut());
}

thread_local! {
    static IS_HOOKED: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn set_hook() {
        // Constructors run again before each call from the host.
        if IS_HOOKED.replace(true) {
            return;
        }
        std::panic::set_hook(Box::new(|info| {
            let (report, payload) = (format!("{info}\n"), info.payload());
            // SAFETY: the host only reads the text.
            unsafe { will_trap(report.as_ptr(), report.len()) };
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            MESSAGE.set(message.unwrap_or("?").to_owned());
        }));
    }
    set_hook
};

pub fn print(text: &str) {
    // SAFETY: the host only reads the text.
    unsafe { host_print(text.as_ptr(), text.len()) }
}

pub fn count_check(target: Target) {
    if target == Target::Simd128 {
        count_simd_check();
    }
}

/// As `catch_unwind`, but no destructor runs.
pub fn catch_trap<R>(run: impl FnOnce() -> R) -> Result<R, Box<dyn Any + Send>> {
    let (mut run, mut result) = (Some(run), None);
    let mut work: &mut dyn FnMut() = &mut || result = run.take().map(|run| run());
    // SAFETY: the host hands the pointer to `run_attempt` before it returns.
    unsafe { attempt(&mut work) };
    result.ok_or_else(|| Box::new(MESSAGE.take()) as _)
}

#[allow(improper_ctypes_definitions, reason = "as above")]
#[unsafe(no_mangle)]
extern "C" fn run_attempt(work: &mut &mut dyn FnMut()) {
    work();
}
