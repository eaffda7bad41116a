//! What the driver's debug log says of its compiler.

pub const DEBUG_LOG: (&str, &str) = ("SCORIA_LOG", "debug");

/// How often each step ran, and so how often its result was in no cache.
#[derive(Debug, Default, PartialEq)]
pub struct Work {
    pub translated: usize,
    pub widened: usize,
    pub compiled: usize,
}

impl Work {
    pub fn of(log: &str) -> Self {
        let count = |step: &str| log.matches(&format!("scoria: debug: {step} ")).count();
        Self { translated: count("translated"), widened: count("widened"), compiled: count("compiled") }
    }
}
