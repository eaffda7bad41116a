//! Hands a swapchain's images to the application and to the screen in turn.
//!
//! Showing has its own thread, so that neither pacing nor a slow server holds up the queue.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ash::vk::{self, PresentModeKHR as Mode};
use parking_lot::{Condvar, Mutex, MutexGuard};
use scoria_driver as driver;

use super::screen::Screen;
use crate::error::{Error, Result, Status, success_or};

/// An image on its way to the screen.
#[derive(Default)]
pub struct Presentation {
    pub index: usize,
    pub mode: Mode,
    /// Zero if the application gave it no number.
    pub id: u64,
    /// Where it differs from the one before, unless that may be anywhere.
    pub changes: Option<Vec<vk::Rect2D>>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    free: VecDeque<usize>,
    /// Rendered, and waiting for the screen.
    queued: VecDeque<Presentation>,
    /// The highest number of those that have been shown.
    shown_id: u64,
    /// How well the last frame fitted the window.
    status: Status,
    /// Without a screen, an image counts as shown once it is rendered.
    has_screen: bool,
}

/// A presentation that is being rendered. It is queued once this is dropped, so even a lost device returns its image.
struct Rendering(Arc<Shared>, Presentation);

impl Drop for Rendering {
    fn drop(&mut self) {
        let (mut state, mut new) = (self.0.state.lock(), std::mem::take(&mut self.1));
        if let Some(old) = state.queued.pop_back_if(|old| old.mode == Mode::MAILBOX && new.mode == Mode::MAILBOX) {
            state.free.push_back(old.index);
            (new.id, new.changes) = (new.id.max(old.id), None);
        }
        if state.has_screen {
            state.queued.push_back(new);
        } else {
            state.free.push_back(new.index);
            state.shown_id = state.shown_id.max(new.id);
        }
        self.0.changed.notify_all();
    }
}

pub struct Presenter {
    shared: Arc<Shared>,
    /// Absent on a headless surface.
    thread: Option<JoinHandle<()>>,
}

impl Presenter {
    pub fn new(screen: Option<Box<dyn Screen>>, image_count: usize, extent: vk::Extent2D) -> Result<Self> {
        let state = State {
            free: (0..image_count).collect(),
            queued: VecDeque::new(),
            shown_id: 0,
            status: Ok(vk::Result::SUCCESS),
            has_screen: screen.is_some(),
        };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
        let start = |mut screen: Box<dyn Screen>| {
            let shared = shared.clone();
            thread::Builder::new().name("scoria-present".into()).spawn(move || {
                if catch_unwind(AssertUnwindSafe(|| shared.serve(&mut *screen, extent))).is_err() {
                    shared.state.lock().status = Err(Error(vk::Result::ERROR_SURFACE_LOST_KHR));
                    shared.changed.notify_all();
                }
            })
        };
        Ok(Self { thread: screen.map(start).transpose().map_err(driver::Error::Thread)?, shared })
    }

    pub fn status(&self) -> Status {
        self.shared.state.lock().status
    }

    /// Waits until `done`, the time runs out or the surface is lost.
    fn wait(&self, timeout: Duration, done: impl Fn(&State) -> bool) -> Result<MutexGuard<'_, State>> {
        let mut state = self.shared.state.lock();
        self.shared.changed.wait_while_for(&mut state, |state| !done(state) && state.status.is_ok(), timeout);
        state.status.map(|_| state)
    }

    /// An image that nothing is using, unless the time runs out.
    pub fn acquire(&self, timeout: Duration) -> Result<Option<usize>> {
        Ok(self.wait(timeout, |state| !state.free.is_empty())?.free.pop_front())
    }

    /// Takes back an image that was acquired and will not be presented.
    pub fn release(&self, index: usize) {
        self.shared.state.lock().free.push_back(index);
        self.shared.changed.notify_all();
    }

    /// What to run when the image has been rendered.
    pub fn present(&self, presentation: Presentation) -> Box<dyn FnOnce() + Send> {
        let rendering = Rendering(self.shared.clone(), presentation);
        Box::new(move || drop(rendering))
    }

    /// Returns whether the presentation numbered `id`, or a later one, was shown before the time ran out.
    pub fn await_shown(&self, id: u64, timeout: Duration) -> Result<bool> {
        Ok(self.wait(timeout, |state| state.shown_id >= id)?.shown_id >= id)
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        self.shared.state.lock().has_screen = false;
        self.shared.changed.notify_all();
        if let Some(thread) = self.thread.take() {
            // A panic has been reported by now.
            thread.join().ok();
        }
    }
}

impl Shared {
    /// Shows what is queued, until the surface is lost or the swapchain is destroyed.
    fn serve(&self, screen: &mut dyn Screen, extent: vk::Extent2D) {
        let mut state = self.state.lock();
        let (mut kept, mut window_is_intact) = (None, false);
        while state.status.is_ok() {
            self.changed.wait_while(&mut state, |state| state.queued.is_empty() && state.has_screen);
            let is_paced = state.has_screen && state.queued.front().is_some_and(|next| next.mode != Mode::IMMEDIATE);
            // The next one stays queued meanwhile, where a newer one may take its place.
            let ready = if is_paced { MutexGuard::unlocked(&mut state, || screen.await_refresh()) } else { Ok(()) };
            let Some(Presentation { index, id, changes, .. }) = state.queued.pop_front() else { return };
            let everything = [extent.into()];
            let changes = changes.as_deref().filter(|_| window_is_intact).unwrap_or(&everything);
            let fits = MutexGuard::unlocked(&mut state, || ready.and_then(|()| screen.show(index, changes)));
            window_is_intact = matches!(fits, Ok(true));
            state.status = fits.and_then(|fits| success_or(fits, vk::Result::SUBOPTIMAL_KHR));
            state.free.extend(if screen.keeps_last_frame() { kept.replace(index) } else { Some(index) });
            state.shown_id = state.shown_id.max(id);
            self.changed.notify_all();
        }
    }
}
