//! The instruction set that code is generated for.

use fearless_simd::Level;

use crate::error::{Error, Result};

/// A level of the x86-64 psABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cpu {
    Sse2,
    Sse42,
    Avx2,
    Avx512,
}

/// What a level adds to the one before.
struct Step {
    features: &'static [&'static str],
    is_enabled: fn() -> bool,
}

macro_rules! step {
    ($($feature:tt),*) => {
        Step { features: &[$($feature),*], is_enabled: || $(std::arch::is_x86_feature_detected!($feature))&&* }
    };
}

const STEPS: [Step; 3] = [
    step!("cmpxchg16b", "popcnt", "sse3", "ssse3", "sse4.1", "sse4.2"),
    step!("avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "lzcnt", "movbe"),
    step!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"),
];

impl Cpu {
    const ALL: [Self; 4] = [Self::Sse2, Self::Sse42, Self::Avx2, Self::Avx512];

    /// The highest level whose features are all enabled, whatever the CPU's model.
    pub fn host() -> Self {
        Self::ALL[STEPS.iter().take_while(|step| (step.is_enabled)()).count()]
    }

    /// The level of that name, or the host's if that is lower.
    pub fn named(name: &str) -> Result<Self> {
        Ok(Self::target(name)?.min(Self::host()))
    }

    /// The level of that name, for code that need not run here.
    pub fn target(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|cpu| cpu.name().eq_ignore_ascii_case(name));
        let unknown =
            || Error::Unsupported(format!("the CPU {name:?} (choose from {})", Self::ALL.map(Self::name).join(", ")));
        found.ok_or_else(unknown)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Sse2 => "x86-64",
            Self::Sse42 => "x86-64-v2",
            Self::Avx2 => "x86-64-v3",
            Self::Avx512 => "x86-64-v4",
        }
    }

    /// The vector instructions for hot code that is written in Rust.
    pub fn level(self) -> Level {
        let host = Level::new();
        let limited = match self {
            Self::Avx512 => None,
            Self::Avx2 => host.as_avx2().map(Level::Avx2),
            Self::Sse42 => host.as_sse4_2().map(Level::Sse4_2),
            Self::Sse2 => host.as_sse2().map(Level::Sse2),
        };
        limited.unwrap_or(host)
    }

    /// The features that code for this level may use, by their names in Rust and LLVM.
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        let added = STEPS.iter().take(self as usize).flat_map(|step| step.features);
        ["sse2"].into_iter().chain(added.copied())
    }

    pub(crate) const fn vector_bits(self) -> u32 {
        match self {
            Self::Sse2 | Self::Sse42 => 128,
            Self::Avx2 => 256,
            Self::Avx512 => 512,
        }
    }
}
