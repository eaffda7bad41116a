//! Watches over running shaders: what they print, the faults that they report, and the time limit.

mod printf;
mod probe;
mod wording;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

pub(crate) use self::probe::Probe;
use crate::{Error, Result};

/// Past so many that the application has not collected, the oldest are dropped. They have all been printed.
const MAX_MESSAGES: usize = 1 << 16;

pub struct Message {
    pub kind: MessageKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    Print,
    Fault,
    DeviceLost,
}

pub struct Monitor {
    pub(crate) time_limit: Option<Duration>,
    /// Generated code reads this.
    stop_flag: AtomicU32,
    /// The first shader or draw that was found running after the limit.
    culprit: OnceLock<String>,
    messages: Mutex<VecDeque<Message>>,
}

impl Monitor {
    pub(crate) fn new(time_limit: Option<Duration>) -> Self {
        Self { time_limit, stop_flag: 0.into(), culprit: OnceLock::new(), messages: Mutex::default() }
    }

    /// What has been said since the last call, oldest first.
    pub fn take_messages(&self) -> VecDeque<Message> {
        std::mem::take(&mut self.messages.lock())
    }

    pub(crate) fn say(&self, kind: MessageKind, text: String) {
        match kind {
            MessageKind::Print => printf::show(&text),
            MessageKind::Fault | MessageKind::DeviceLost => log::error!("{text}"),
        }
        self.keep(kind, text);
    }

    /// For what has been printed in some other way.
    pub(crate) fn keep(&self, kind: MessageKind, text: String) {
        let mut messages = self.messages.lock();
        if messages.len() == MAX_MESSAGES {
            messages.pop_front();
        }
        messages.push_back(Message { kind, text });
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop_flag.load(Ordering::Relaxed) != 0
    }

    /// Fails once a submission has passed the time limit.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(limit) = self.time_limit.filter(|_| self.is_stopped()) else { return Ok(()) };
        let place = self.culprit.get().map(|shader| format!(", in {shader}")).unwrap_or_default();
        Err(Error::DeviceLost(format!("a submission ran for more than the {limit:?} of SCORIA_TIMEOUT{place}")))
    }

    /// Runs `work`. If that passes the time limit, every shader is stopped, and `wake` is to end any wait.
    pub(crate) fn limit(&self, wake: impl FnOnce() + Send, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(limit) = self.time_limit else { return work() };
        let result = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            let watch = move || {
                if ended.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
                    self.stop_flag.store(1, Ordering::Relaxed);
                    wake();
                }
            };
            thread::Builder::new().name("scoria-timer".into()).spawn_scoped(scope, watch).map_err(Error::Thread)?;
            work()
        });
        self.check().and(result)
    }
}
