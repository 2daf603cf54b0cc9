//! The target of a thread, where it differs from the process's.

pub use local::*;

#[cfg(feature = "std")]
mod local {
    use crate::target::choice::{self, Usable};
    use core::cell::Cell;

    std::thread_local! {
        /// The thread's target, where it is not the process's. Of its accessors, only `try_with` is `#[inline]`.
        static OWN: Cell<Option<Usable>> = const { Cell::new(None) };
        /// The thread's target once it has asked. Unlike the process's, this can be stored to before each call.
        static KNOWN: Cell<Option<Usable>> = const { Cell::new(None) };
    }

    #[inline(always)]
    pub fn own() -> Option<Usable> {
        OWN.try_with(Cell::get).unwrap_or(None)
    }

    /// What was last given to `remember` on this thread. LLVM sees through the two.
    #[inline(always)]
    pub fn remembered() -> Option<Usable> {
        KNOWN.try_with(Cell::get).unwrap_or(None)
    }

    /// Notes the thread's current target.
    #[inline(always)]
    pub fn remember(usable: Usable) {
        let _ = KNOWN.try_with(|slot| slot.set(Some(usable)));
    }

    /// Gives this thread another target until it is dropped.
    pub struct Override {
        own: Option<Usable>,
        known: Option<Usable>,
    }

    impl Override {
        /// `None` if the thread has the `wanted` target already.
        #[inline]
        pub fn new(current: Usable, wanted: Usable) -> Option<Self> {
            if wanted == current {
                return None;
            }
            choice::dissent();
            Some(Self { own: OWN.replace(Some(wanted)), known: KNOWN.replace(Some(wanted)) })
        }
    }

    impl Drop for Override {
        #[inline]
        fn drop(&mut self) {
            OWN.set(self.own);
            KNOWN.set(self.known);
        }
    }
}

/// There are no thread-locals, so every thread has the process's target.
#[cfg(not(feature = "std"))]
mod local {
    use crate::target::choice::Usable;
    pub use crate::target::choice::unanimous as remembered;

    #[inline(always)]
    pub fn own() -> Option<Usable> {
        None
    }

    #[inline(always)]
    pub fn remember(_: Usable) {}

    pub enum Override {}

    impl Override {
        #[inline(always)]
        pub fn new(_current: Usable, _wanted: Usable) -> Option<Self> {
            None
        }
    }
}
