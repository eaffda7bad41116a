//! What a user can set through the environment.

mod identity;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use scoria_translate::{Cpu, DebugFlags, Tier};

pub use self::identity::Identity;
use crate::{Error, Result};

const MAX_THREADS: usize = 1024;

const NAMES: [&str; 8] = [
    "SCORIA_CACHE",
    "SCORIA_CPU",
    "SCORIA_DEBUG",
    "SCORIA_LOG",
    "SCORIA_REPORT_AS",
    "SCORIA_THREADS",
    "SCORIA_TIER",
    "SCORIA_TIMEOUT",
];
/// The driver leaves these to its tests and its build.
const RESERVED_PREFIXES: [&str; 2] = ["SCORIA_TEST_", "SCORIA_BUILD_"];

const DEBUG_SWITCHES: [(&str, DebugFlags, &str); 8] = [
    ("check", DebugFlags::CHECK, "report the faults of shaders"),
    ("ir", DebugFlags::IR, "print each kernel's scalar IR, with shapes"),
    ("wide", DebugFlags::WIDE, "print each kernel's widened IR"),
    ("llvm", DebugFlags::LLVM, "print each kernel's LLVM IR"),
    ("asm", DebugFlags::ASM, "print each kernel's assembly"),
    ("perf", DebugFlags::PERF, "name generated code for perf"),
    ("trace", DebugFlags::TRACE, "write a timeline for Perfetto to scoria-PID.trace.json"),
    ("hot", DebugFlags::HOT, "give every fragment shader its second kernel at once"),
];

#[derive(Clone, Debug)]
pub struct Settings {
    pub threads: usize,
    pub cpu: Cpu,
    pub debug: DebugFlags,
    pub tier: Tier,
    pub cache_directory: Option<PathBuf>,
    /// How long one submission may run.
    pub time_limit: Option<Duration>,
    /// Float attachments keep depths outside zero and one. The application decides this, and not the environment.
    pub has_unrestricted_depth: bool,
}

impl Default for Settings {
    /// Every core that the process's affinity and container allow, the host's instruction set, and no disk cache.
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            threads,
            cpu: Cpu::host(),
            debug: DebugFlags::empty(),
            tier: Tier::Auto,
            cache_directory: None,
            time_limit: None,
            has_unrestricted_depth: false,
        }
    }
}

impl Settings {
    pub fn from_env() -> Result<Self> {
        static CHECK_NAMES: std::sync::Once = std::sync::Once::new();
        CHECK_NAMES.call_once(|| std::env::vars_os().for_each(|(name, _)| check_name(&name.to_string_lossy())));
        Self::parse(|name| std::env::var_os(name))
    }

    fn parse(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let setting = |name: &str| {
            lookup(name).map(|text| text.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
        };
        let mut settings = Self::default();
        if let Some(text) = setting("SCORIA_THREADS") {
            let threads = text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads));
            let invalid =
                || Error::Setting(format!("SCORIA_THREADS is {text:?}, not a number from 1 to {MAX_THREADS}"));
            settings.threads = threads.ok_or_else(invalid)?;
        }
        if let Some(text) = setting("SCORIA_TIMEOUT") {
            let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            let invalid = || Error::Setting(format!("SCORIA_TIMEOUT is {text:?}, not a number of seconds above zero"));
            settings.time_limit = Some(limit.filter(|limit| !limit.is_zero()).ok_or_else(invalid)?);
        }
        if let Some(text) = setting("SCORIA_CPU") {
            settings.cpu = Cpu::named(&text).map_err(|error| Error::Setting(format!("SCORIA_CPU: {error}")))?;
        }
        if let Some(text) = setting("SCORIA_TIER") {
            settings.tier = choose(
                "SCORIA_TIER",
                &text,
                &[("auto", Tier::Auto), ("jit", Tier::Jit), ("interpret", Tier::Interpret)],
            )?;
        }
        if setting("SCORIA_CACHE")
            .map_or(Ok(true), |text| choose("SCORIA_CACHE", &text, &[("on", true), ("off", false)]))?
        {
            // The XDG specification has a relative path ignored.
            let directory = |name: &str| lookup(name).map(PathBuf::from).filter(|path| path.is_absolute());
            let base = directory("XDG_CACHE_HOME").or_else(|| Some(directory("HOME")?.join(".cache")));
            settings.cache_directory = base.map(|base| base.join("scoria"));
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

/// Another program may own the variable, so the device is made all the same.
fn check_name(name: &str) {
    let is_known = NAMES.contains(&name) || RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    if name.to_ascii_uppercase().starts_with("SCORIA_") && !is_known {
        log::error!("{name:?} is not a setting, and is ignored. The settings are {}", NAMES.join(", "));
    }
}

pub(crate) fn choose<T: Copy>(setting: &str, text: &str, choices: &[(&str, T)]) -> Result<T> {
    let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found
        .map(|&(_, choice)| choice)
        .ok_or_else(|| Error::Setting(format!("{setting} is {text:?}, not one of {}", names())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, text: &str) -> Result<Settings> {
        Settings::parse(|wanted| (wanted == name).then(|| text.into()))
    }

    #[test]
    fn spaces_and_case_change_nothing() {
        assert_eq!(with("SCORIA_THREADS", " 7\r\n").unwrap().threads, 7);
        assert_eq!(with("SCORIA_CPU", "X86-64").unwrap().cpu, Cpu::Sse2);
        assert_eq!(with("SCORIA_DEBUG", "IR, asm,").unwrap().debug, DebugFlags::IR | DebugFlags::ASM);
    }

    #[test]
    fn a_bad_value_is_named_with_the_good_ones() {
        for (name, text, hint) in [
            ("SCORIA_THREADS", "0", "1024"),
            ("SCORIA_CPU", "avx", "x86-64-v3"),
            ("SCORIA_DEBUG", "am", "asm"),
            ("SCORIA_TIER", "llvm", "jit"),
            ("SCORIA_TIMEOUT", "-1", "seconds"),
        ] {
            let message = with(name, text).unwrap_err().to_string();
            assert!(message.contains(name) && message.contains(text) && message.contains(hint), "{message}");
        }
    }
}
