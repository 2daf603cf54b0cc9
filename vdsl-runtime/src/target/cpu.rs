//! What the CPU can do. It needs neither `std` nor an allocator.

/// Whether the CPU has all of these features, named as for `#[target_feature]`.
#[cfg(all(target_arch = "x86_64", not(any(miri, target_env = "sgx"))))]
macro_rules! cpu_has {
    ($($feature:literal)*) => {
        $crate::target::cpu::x86::has(const { 0 $(| $crate::target::cpu::x86::bit($feature))* })
    };
}

/// Elsewhere a target has only features that the whole program is built with.
#[cfg(not(all(target_arch = "x86_64", not(any(miri, target_env = "sgx")))))]
#[allow(unused_macros, reason = "some architectures have no SIMD target")]
macro_rules! cpu_has {
    ($($feature:literal)*) => {
        cfg!(all($(target_feature = $feature),*))
    };
}

#[cfg(all(target_arch = "x86_64", not(any(miri, target_env = "sgx"))))]
#[cfg_attr(not(target_feature = "sse2"), allow(dead_code, reason = "a kernel or firmware has no vector registers"))]
pub mod x86 {
    use core::arch::x86_64::{__cpuid_count, _xgetbv, CpuidResult};
    use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

    /// The words of CPUID that tell of features.
    #[derive(Clone, Copy)]
    enum Word {
        BasicEcx,
        StructuredEbx,
        StructuredEcx,
        ExtendedEcx,
    }
    use Word::*;

    /// The bits of XCR0 for the registers that the operating system must save.
    const YMM: u64 = 0b110;
    const ZMM: u64 = 0b1110_0110;

    /// Each feature's name, its word and bit, and the registers that it needs.
    const FEATURES: &[(&str, Word, u32, u64)] = &[
        ("sse3", BasicEcx, 0, 0),
        ("pclmulqdq", BasicEcx, 1, 0),
        ("ssse3", BasicEcx, 9, 0),
        ("fma", BasicEcx, 12, YMM),
        ("cmpxchg16b", BasicEcx, 13, 0),
        ("sse4.1", BasicEcx, 19, 0),
        ("sse4.2", BasicEcx, 20, 0),
        ("movbe", BasicEcx, 22, 0),
        ("popcnt", BasicEcx, 23, 0),
        ("xsave", BasicEcx, 26, YMM),
        ("avx", BasicEcx, 28, YMM),
        ("f16c", BasicEcx, 29, YMM),
        ("bmi1", StructuredEbx, 3, 0),
        ("avx2", StructuredEbx, 5, YMM),
        ("bmi2", StructuredEbx, 8, 0),
        ("avx512f", StructuredEbx, 16, ZMM),
        ("avx512dq", StructuredEbx, 17, ZMM),
        ("avx512ifma", StructuredEbx, 21, ZMM),
        ("avx512cd", StructuredEbx, 28, ZMM),
        ("avx512bw", StructuredEbx, 30, ZMM),
        ("avx512vl", StructuredEbx, 31, ZMM),
        ("avx512vbmi", StructuredEcx, 1, ZMM),
        ("avx512vbmi2", StructuredEcx, 6, ZMM),
        ("gfni", StructuredEcx, 8, 0),
        ("vpclmulqdq", StructuredEcx, 10, YMM),
        ("avx512vnni", StructuredEcx, 11, ZMM),
        ("avx512bitalg", StructuredEcx, 12, ZMM),
        ("avx512vpopcntdq", StructuredEcx, 14, ZMM),
        ("lzcnt", ExtendedEcx, 5, 0),
    ];

    /// The bit of `BasicEcx` that says that XCR0 can be read.
    const OSXSAVE: u32 = 1 << 27;

    /// A bit for each of `FEATURES` that the CPU has, and `DETECTED`. A hypervisor makes CPUID slow.
    static PRESENT: AtomicU64 = AtomicU64::new(0);
    const DETECTED: u64 = 1 << 63;

    /// The bit for a feature, for `has`.
    pub const fn bit(name: &str) -> u64 {
        let mut k = 0;
        while !FEATURES[k].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            k += 1;
        }
        1 << k
    }

    pub fn has(features: u64) -> bool {
        if PRESENT.load(Relaxed) == 0 {
            PRESENT.store(detect() | DETECTED, Relaxed);
        }
        PRESENT.load(Relaxed) & features == features
    }

    fn detect() -> u64 {
        let (basic, structured, extended) = (leaf(1), leaf(7), leaf(0x8000_0001));
        let words = [basic.ecx, structured.ebx, structured.ecx, extended.ecx];
        // SAFETY: the CPU says that the instruction is enabled.
        let saved = if basic.ecx & OSXSAVE != 0 { unsafe { _xgetbv(0) } } else { 0 };
        let mut present = 0;
        for (k, &(_, word, bit, registers)) in FEATURES.iter().enumerate() {
            present |= u64::from(words[word as usize] >> bit & 1 == 1 && saved & registers == registers) << k;
        }
        present
    }

    /// Zeros for a leaf that the CPU lacks, where the instruction would give those of another.
    fn leaf(number: u32) -> CpuidResult {
        // SAFETY: every x86-64 CPU has the instruction.
        #[allow(unused_unsafe, reason = "it is safe in later versions of Rust")]
        let read = |number| unsafe { __cpuid_count(number, 0) };
        let last = read(number & 0x8000_0000).eax;
        if number <= last { read(number) } else { CpuidResult { eax: 0, ebx: 0, ecx: 0, edx: 0 } }
    }
}
