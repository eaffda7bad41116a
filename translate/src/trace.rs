//! A timeline of what each thread does, in the JSON format that Perfetto and `chrome://tracing` open.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

struct Trace {
    file: File,
    start: Instant,
    /// Each with its end and its thread.
    ended: Mutex<Vec<(Event, Instant, u32)>>,
}

static TRACE: OnceLock<Option<Trace>> = OnceLock::new();

/// Starts the process's trace, in a new file of the working directory.
pub fn start() {
    TRACE.get_or_init(|| {
        let path = format!("scoria-{}.trace.json", std::process::id());
        // The format lets the list stay open, so the file is valid whenever the process ends.
        let file = File::create_new(&path).and_then(|mut file| file.write_all(b"[\n").map(|()| file));
        let file = file.inspect_err(|error| log::error!("cannot write the trace {path}: {error}")).ok()?;
        Some(Trace { file, start: Instant::now(), ended: Mutex::default() })
    });
}

/// A stretch of one thread's time, which ends when this is dropped.
#[must_use]
pub struct Span(Option<(&'static Trace, Event)>);

#[derive(Clone, Copy)]
struct Event {
    name: &'static str,
    number: u64,
    start: Instant,
}

/// `name` is plain text. `number` tells like spans apart, or gives their size.
#[inline]
pub fn span(name: &'static str, number: u64) -> Span {
    Span(TRACE.get().and_then(Option::as_ref).map(|trace| (trace, Event { name, number, start: Instant::now() })))
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        thread_local! {
            static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed) + 1;
        }
        if let Some((trace, event)) = self.0 {
            trace.ended.lock().push((event, Instant::now(), THREAD.with(|&thread| thread)));
        }
    }
}

/// Writes out the spans that have ended. That takes longer than a small draw, so it is done between submissions.
pub fn flush() {
    let Some(Some(trace)) = TRACE.get() else { return };
    let line = |(Event { name, number, start }, end, thread): (Event, Instant, u32)| {
        let [at, length] = [start - trace.start, end - start].map(|time| time.as_secs_f64() * 1e6);
        format!(
            r#"{{"ph":"X","pid":1,"tid":{thread},"name":"{name}","ts":{at:.2},"dur":{length:.2},"args":{{"n":{number}}}}},"#
        ) + "\n"
    };
    let ended = Vec::from_iter(trace.ended.lock().drain(..));
    if let Err(error) = (&trace.file).write_all(String::from_iter(ended.into_iter().map(line)).as_bytes()) {
        log::error!("cannot write the trace: {error}");
    }
}
