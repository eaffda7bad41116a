//! What a user can set through the environment.

use std::num::NonZero;

use scoria_translate::{Cpu, DebugFlags};

use crate::{Error, Result};

const MAX_THREADS: usize = 1024;

const DEBUG_SWITCHES: [(&str, DebugFlags, &str); 5] = [
    ("ir", DebugFlags::IR, "print each kernel's scalar IR, with shapes"),
    ("wide", DebugFlags::WIDE, "print each kernel's widened IR"),
    ("llvm", DebugFlags::LLVM, "print each kernel's LLVM IR"),
    ("asm", DebugFlags::ASM, "print each kernel's assembly"),
    ("perf", DebugFlags::PERF, "name generated code for perf"),
];

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub threads: usize,
    pub cpu: Cpu,
    pub debug: DebugFlags,
}

impl Default for Settings {
    /// Every core that the process's affinity and container allow, and the host's instruction set.
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { threads, cpu: Cpu::host(), debug: DebugFlags::empty() }
    }
}

impl Settings {
    pub fn from_env() -> Result<Self> {
        Self::parse(|name| std::env::var_os(name).map(|text| text.to_string_lossy().into_owned()))
    }

    fn parse(lookup: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let setting = |name: &str| lookup(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut settings = Self::default();
        if let Some(text) = setting("SCORIA_THREADS") {
            let threads = text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads));
            let invalid =
                || Error::Setting(format!("SCORIA_THREADS is {text:?}, not a number from 1 to {MAX_THREADS}"));
            settings.threads = threads.ok_or_else(invalid)?;
        }
        if let Some(text) = setting("SCORIA_CPU") {
            settings.cpu = Cpu::named(&text).map_err(|error| Error::Setting(format!("SCORIA_CPU: {error}")))?;
        }
        for word in
            setting("SCORIA_DEBUG").unwrap_or_default().split(',').map(str::trim).filter(|word| !word.is_empty())
        {
            let Some((_, flag, _)) = DEBUG_SWITCHES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word)) else {
                let help = DEBUG_SWITCHES.map(|(name, _, help)| format!("\n  {name}: {help}")).concat();
                return Err(Error::Setting(format!(
                    "SCORIA_DEBUG has no switch {word:?}. It takes a comma list of:{help}"
                )));
            };
            settings.debug |= *flag;
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, text: &str) -> Result<Settings> {
        Settings::parse(|wanted| (wanted == name).then(|| text.to_owned()))
    }

    #[test]
    fn spaces_and_case_change_nothing() {
        assert_eq!(with("SCORIA_THREADS", " 7\r\n").unwrap().threads, 7);
        assert_eq!(with("SCORIA_CPU", "X86-64").unwrap().cpu, Cpu::Sse2);
        assert_eq!(with("SCORIA_DEBUG", "IR, asm,").unwrap().debug, DebugFlags::IR | DebugFlags::ASM);
    }

    #[test]
    fn a_bad_value_is_named_with_the_good_ones() {
        for (name, text, hint) in
            [("SCORIA_THREADS", "0", "1024"), ("SCORIA_CPU", "avx", "x86-64-v3"), ("SCORIA_DEBUG", "am", "asm")]
        {
            let message = with(name, text).unwrap_err().to_string();
            assert!(message.contains(name) && message.contains(text) && message.contains(hint), "{message}");
        }
    }
}
