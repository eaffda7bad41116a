//! Hands a swapchain's images to the application and to the screen in turn.
//!
//! Showing has its own thread, so that neither pacing nor a slow server holds up the queue.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ash::vk;
use memmap2::Mmap;
use parking_lot::{Condvar, Mutex};
use scoria_driver as driver;

use crate::error::{Result, Status, success_or};

/// The time between frames in FIFO mode.
const REFRESH_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// The pixels of one swapchain image.
pub struct Frame {
    pub pixels: Mmap,
    pub extent: vk::Extent2D,
    pub row_pitch: usize,
}

impl Frame {
    pub const PIXEL_BYTES: usize = 4;
}

pub trait Screen: Send {
    /// Returns the window's size, once the pixels are no longer needed.
    fn show(&self, index: usize, frame: &Frame) -> Result<vk::Extent2D>;
}

struct Images {
    state: Mutex<State>,
    released: Condvar,
}

struct State {
    free: VecDeque<usize>,
    /// How well the last frame fitted the window.
    status: Status,
}

/// An image on its way to the screen. It is free again once this is dropped, shown or not.
struct Presentation {
    images: Arc<Images>,
    index: usize,
}

impl Drop for Presentation {
    fn drop(&mut self) {
        self.images.state.lock().free.push_back(self.index);
        self.images.released.notify_all();
    }
}

pub struct Presenter {
    images: Arc<Images>,
    /// Absent on a headless surface.
    thread: Option<(mpsc::Sender<Presentation>, JoinHandle<()>)>,
}

impl Presenter {
    pub fn new(screen: Option<Box<dyn Screen>>, frames: Vec<Frame>, paced: bool) -> Result<Self> {
        let state = State { free: (0..frames.len()).collect(), status: Ok(vk::Result::SUCCESS) };
        let images = Arc::new(Images { state: Mutex::new(state), released: Condvar::new() });
        let start = |screen: Box<dyn Screen>| {
            let (sender, receiver) = mpsc::channel();
            let serve = move || serve(&*screen, &frames, receiver, paced);
            thread::Builder::new().name("scoria-present".into()).spawn(serve).map(|thread| (sender, thread))
        };
        Ok(Self { images, thread: screen.map(start).transpose().map_err(driver::Error::Thread)? })
    }

    pub fn status(&self) -> Status {
        self.images.state.lock().status
    }

    /// An image that nothing is using, unless the time runs out.
    pub fn acquire(&self, timeout: Duration) -> Result<Option<usize>> {
        let mut state = self.images.state.lock();
        self.images.released.wait_while_for(&mut state, |state| state.free.is_empty() && state.status.is_ok(), timeout);
        state.status.map(|_| state.free.pop_front())
    }

    /// What to run when image `index` has been rendered.
    pub fn present(&self, index: usize) -> Box<dyn FnOnce() + Send> {
        let presentation = Presentation { images: self.images.clone(), index };
        let sender = self.thread.as_ref().map(|(sender, _)| sender.clone());
        Box::new(move || drop(sender.map(|sender| sender.send(presentation))))
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            // A panic has been reported by now.
            thread.join().ok();
        }
    }
}

fn serve(screen: &dyn Screen, frames: &[Frame], presentations: mpsc::Receiver<Presentation>, paced: bool) {
    let mut next_refresh = Instant::now();
    for presentation in presentations {
        if paced {
            let now = Instant::now();
            thread::sleep(next_refresh.saturating_duration_since(now));
            next_refresh = next_refresh.max(now) + REFRESH_PERIOD;
        }
        let (frame, state) = (&frames[presentation.index], &presentation.images.state);
        let status = state.lock().status;
        let shown = status.and_then(|_| screen.show(presentation.index, frame));
        state.lock().status = shown.and_then(|extent| success_or(extent == frame.extent, vk::Result::SUBOPTIMAL_KHR));
    }
}
