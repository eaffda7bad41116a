//! What the library prints. It has its own copy of the logger and of the panic hook, so the application's are left alone.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::collections::BTreeSet;
use std::io::Write;
use std::panic::{self, PanicHookInfo};
use std::sync::Once;

use parking_lot::Mutex;

/// Sends messages to standard error, as `SCORIA_LOG` says.
pub fn start_log() {
    static START: Once = Once::new();
    START.call_once(|| {
        env_logger::Builder::from_env(env_logger::Env::new().filter_or("SCORIA_LOG", "error"))
            .format(|out, record| {
                writeln!(out, "scoria: {}: {}", record.level().as_str().to_lowercase(), record.args())
            })
            .init();
        panic::set_hook(Box::new(log_panic));
    });
}

/// Speaks once for each place in the source, since every worker of a job tends to meet the same fault.
pub(super) fn log_panic(panic: &PanicHookInfo) {
    static PLACES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    if PLACES.lock().insert(place.clone()) {
        let trace = Some(Backtrace::capture()).filter(|trace| trace.status() == BacktraceStatus::Captured);
        let trace = trace.map(|trace| format!("\n{trace}")).unwrap_or_default();
        log::error!("internal error at {place}: {}{trace}", panic.payload_as_str().unwrap_or_default());
    }
}
