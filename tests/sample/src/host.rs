//! What the program needs of its surroundings, natively and under `scripts/run-wasm.js`.

pub use system::*;

#[cfg(not(target_family = "wasm"))]
mod system {
    use std::sync::LazyLock;
    use std::time::Instant;

    /// A quarter of what a new thread has.
    const STACK_BYTES: usize = 512 << 10;

    pub fn print(text: &str) {
        print!("{text}");
    }

    pub fn has_argument(word: &str) -> bool {
        std::env::args().any(|argument| argument == word)
    }

    pub fn seconds() -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64()
    }

    pub fn on_small_stack(name: &str, check: impl FnOnce() + Send + 'static) {
        std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
    }
}

#[cfg(target_family = "wasm")]
mod system {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        #[link_name = "print"]
        fn host_print(text: *const u8, len: usize);
        #[link_name = "has_argument"]
        fn host_has_argument(word: *const u8, len: usize) -> bool;
        pub safe fn seconds() -> f64;
        safe fn count_simd_check();
    }

    pub fn print(text: &str) {
        // SAFETY: the host only reads the text.
        unsafe { host_print(text.as_ptr(), text.len()) }
    }

    pub fn has_argument(word: &str) -> bool {
        // SAFETY: the host only reads the word.
        unsafe { host_has_argument(word.as_ptr(), word.len()) }
    }

    /// The module's own stack, of 1 MiB.
    pub fn on_small_stack(_name: &str, check: impl FnOnce()) {
        std::panic::set_hook(Box::new(|info| print(&format!("{info}\n"))));
        check();
        if vdsl::Target::current() == vdsl::Target::Simd128 {
            count_simd_check();
        }
    }
}
