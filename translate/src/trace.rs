//! A timeline of what each thread does, in the JSON format that Perfetto and `chrome://tracing` open.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

struct Trace {
    file: Mutex<BufWriter<File>>,
    start: Instant,
}

static TRACE: OnceLock<Option<Trace>> = OnceLock::new();

/// Starts the process's trace, in a new file of the working directory.
pub fn start() {
    TRACE.get_or_init(|| {
        let path = format!("scoria-{}.trace.json", std::process::id());
        // The format lets the list stay open, so the file is valid whenever the process ends.
        let file = File::create_new(&path).and_then(|mut file| file.write_all(b"[\n").map(|()| file));
        let file = file.inspect_err(|error| log::error!("cannot write the trace {path}: {error}")).ok()?;
        Some(Trace { file: Mutex::new(BufWriter::new(file)), start: Instant::now() })
    });
}

/// A stretch of one thread's time, which ends when this is dropped.
#[must_use]
pub struct Span(Option<(&'static Trace, Instant, &'static str, u64)>);

/// `name` is plain text. `number` tells like spans apart, or gives their size.
#[inline]
pub fn span(name: &'static str, number: u64) -> Span {
    Span(TRACE.get().and_then(Option::as_ref).map(|trace| (trace, Instant::now(), name, number)))
}

/// Writes out the spans that have ended.
pub fn flush() {
    TRACE.get().into_iter().flatten().for_each(|trace| _ = trace.file.lock().flush());
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some((trace, start, name, number)) = self.0 {
            trace.write(start, name, number);
        }
    }
}

impl Trace {
    #[cold]
    fn write(&self, start: Instant, name: &str, number: u64) {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        thread_local! {
            static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed) + 1;
        }
        let [at, length] = [start - self.start, start.elapsed()].map(|time| time.as_secs_f64() * 1e6);
        let thread = THREAD.with(|&thread| thread);
        let event = format!(
            r#"{{"ph":"X","pid":1,"tid":{thread},"name":"{name}","ts":{at:.2},"dur":{length:.2},"args":{{"n":{number}}}}},"#
        );
        _ = writeln!(self.file.lock(), "{event}");
    }
}
