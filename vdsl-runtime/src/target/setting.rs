//! `VDSL_TARGET`. It is read before `main`, or from inside a global allocator that calls a kernel, so nothing here
//! allocates, takes a lock, waits or raises a signal.

use super::{Names, Target};
use core::fmt::{self, Write};

/// The target that the variable names, or the line to print if this CPU has none of that name.
#[allow(clippy::result_large_err, reason = "a box would allocate")]
pub fn read(best: Target) -> Result<Target, Line> {
    system::with_setting(|setting| match setting.trim_ascii() {
        [] => Ok(best),
        name => Target::named(name).filter(|target| target.is_supported()).ok_or_else(|| {
            let (shown, usable) = (setting[..setting.len().min(32)].escape_ascii(), Names(Target::supported()));
            let mut line = Line { bytes: [0; 256], len: 0 };
            let _ = writeln!(line, "vdsl: cannot use VDSL_TARGET=\"{shown}\", so using {best}; usable here: {usable}");
            line
        }),
    })
}

/// Short enough that a pipe with any room takes it whole.
pub struct Line {
    bytes: [u8; 256],
    len: usize,
}

impl Line {
    /// Writes it to stderr, if that takes it at once.
    pub fn print(&self) {
        system::print(&self.bytes[..self.len]);
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes.get_mut(self.len..self.len + text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

#[cfg(all(any(unix, target_os = "wasi"), not(miri)))]
mod system {
    use core::ffi::{CStr, c_char, c_int, c_short, c_void};

    #[repr(C)]
    struct Polled {
        descriptor: c_int,
        wanted: c_short,
        ready: c_short,
    }

    const STDERR: c_int = 2;
    const POLLOUT: c_short = if cfg!(any(target_os = "aix", target_os = "haiku", target_os = "wasi")) { 2 } else { 4 };

    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
        fn poll(descriptors: *mut Polled, count: usize, milliseconds: c_int) -> c_int;
        fn write(descriptor: c_int, bytes: *const c_void, count: usize) -> isize;
    }

    pub fn with_setting<R>(read: impl FnOnce(&[u8]) -> R) -> R {
        // SAFETY: the result is null or a string, which lasts until the environment is changed. Whoever changes that
        // must see to it that no other thread reads it.
        unsafe {
            let setting = getenv(c"VDSL_TARGET".as_ptr());
            read(if setting.is_null() { &[] } else { CStr::from_ptr(setting).to_bytes() })
        }
    }

    pub fn print(bytes: &[u8]) {
        let mut stderr = Polled { descriptor: STDERR, wanted: POLLOUT, ready: 0 };
        // SAFETY: there is one record. A pipe that is full, or has no reader, reports something other than room alone.
        if unsafe { poll(&mut stderr, 1, 0) } == 1 && stderr.ready == POLLOUT {
            // SAFETY: the bytes are readable.
            without_signals(|| unsafe { write(STDERR, bytes.as_ptr().cast(), bytes.len()) } >= 0);
        }
    }

    /// The reader may still leave before the write, a socket may be half shut, or a file may be at its size limit.
    #[cfg(all(any(target_os = "linux", target_os = "android"), any(target_arch = "x86_64", target_arch = "aarch64")))]
    fn without_signals(write: impl FnOnce() -> bool) {
        /// As large as any C library's `sigset_t`, whose first word has a bit for each signal from 1 on.
        type Signals = [u64; 16];
        const SIG_BLOCK: c_int = 0;
        const SIG_SETMASK: c_int = 2;
        const SIGPIPE: u32 = 13;
        const SIGTTOU: u32 = 22;
        const SIGXFSZ: u32 = 25;
        unsafe extern "C" {
            fn pthread_sigmask(how: c_int, signals: *const Signals, old: *mut Signals) -> c_int;
            fn sigtimedwait(signals: *const Signals, information: *mut c_void, timeout: *const [i64; 2]) -> c_int;
        }

        let (mut signals, mut old): (Signals, Signals) = ([0; 16], [0; 16]);
        signals[0] = 1 << (SIGPIPE - 1) | 1 << (SIGTTOU - 1) | 1 << (SIGXFSZ - 1);
        // SAFETY: the pointers are valid, and this thread's mask ends as it was.
        unsafe {
            pthread_sigmask(SIG_BLOCK, &signals, &mut old);
            if !write() {
                sigtimedwait(&signals, core::ptr::null_mut(), &[0, 0]);
            }
            pthread_sigmask(SIG_SETMASK, &old, core::ptr::null_mut());
        }
    }

    #[cfg(not(all(
        any(target_os = "linux", target_os = "android"),
        any(target_arch = "x86_64", target_arch = "aarch64")
    )))]
    fn without_signals(write: impl FnOnce() -> bool) {
        write();
    }
}

#[cfg(all(windows, not(miri)))]
mod system {
    use core::ffi::{c_char, c_void};

    const STD_ERROR_HANDLE: u32 = -12i32 as u32;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetEnvironmentVariableA(name: *const c_char, buffer: *mut u8, size: u32) -> u32;
        fn GetStdHandle(which: u32) -> *mut c_void;
        fn WriteFile(
            file: *mut c_void,
            bytes: *const u8,
            count: u32,
            written: *mut u32,
            overlapped: *mut c_void,
        ) -> i32;
    }

    pub fn with_setting<R>(read: impl FnOnce(&[u8]) -> R) -> R {
        let mut buffer = [0; 256];
        // SAFETY: the buffer has that size. The result is 0 for no variable, and more than the size for a longer one.
        let len = unsafe { GetEnvironmentVariableA(c"VDSL_TARGET".as_ptr(), buffer.as_mut_ptr(), buffer.len() as u32) };
        read(buffer.get(..len as usize).unwrap_or(b"..."))
    }

    pub fn print(bytes: &[u8]) {
        // SAFETY: the bytes are readable. Without a stream, or with a broken one, the call only fails.
        unsafe {
            let stderr = GetStdHandle(STD_ERROR_HANDLE);
            WriteFile(stderr, bytes.as_ptr(), bytes.len() as u32, &mut 0, core::ptr::null_mut());
        }
    }
}

/// There is no environment, or none that can be read without allocating.
#[cfg(any(miri, not(any(unix, windows, target_os = "wasi"))))]
mod system {
    pub fn with_setting<R>(read: impl FnOnce(&[u8]) -> R) -> R {
        read(&[])
    }

    pub fn print(_: &[u8]) {}
}
