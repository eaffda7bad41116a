//! Surfaces of a Wayland compositor, which maps the frames through `wl_shm`.
//!
//! Each swapchain has its own event queue on the application's connection, and never dispatches the application's.

use std::ffi::c_void;
use std::io::ErrorKind;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use ash::vk;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use wayland_client::backend::{Backend, ObjectId, WaylandError};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_shm_pool::WlShmPool;
use wayland_client::protocol::wl_surface::{self, WlSurface};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};

use super::screen::{self, Frames, Screen};
use crate::error::{Error, Result};

/// How long to wait for the compositor, which tells a hidden window nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// How often to look for events that the application has read from the socket on our behalf.
const GLANCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 1_000_000 };

fn lost(cause: impl std::fmt::Display) -> Error {
    screen::lost("Wayland", cause)
}

pub struct Window {
    display: *mut c_void,
    surface: *mut c_void,
}

impl Window {
    /// # Safety
    /// These are a `wl_display` and a `wl_surface` of it, which outlive the result and its screens.
    pub unsafe fn new(display: *mut c_void, surface: *mut c_void) -> Self {
        Self { display, surface }
    }
}

/// What the compositor has yet to say.
struct Awaited {
    /// That it wants another frame.
    refresh: bool,
    /// For each frame, that it has finished reading it.
    releases: Vec<bool>,
}

delegate_noop!(Awaited: ignore WlShm);
delegate_noop!(Awaited: WlShmPool);

impl Dispatch<WlRegistry, GlobalListContents> for Awaited {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<WlCallback, ()> for Awaited {
    fn event(
        awaited: &mut Self,
        _: &WlCallback,
        _done: <WlCallback as Proxy>::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        awaited.refresh = false;
    }
}

impl Dispatch<WlBuffer, usize> for Awaited {
    fn event(
        awaited: &mut Self,
        _: &WlBuffer,
        _release: <WlBuffer as Proxy>::Event,
        &index: &usize,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        awaited.releases[index] = false;
    }
}

/// Attaches the frames of one swapchain to a surface.
pub struct WindowScreen {
    surface: WlSurface,
    buffers: Vec<WlBuffer>,
    queue: EventQueue<Awaited>,
    awaited: Awaited,
}

impl WindowScreen {
    pub fn new(window: &Window, frames: &Frames, has_alpha: bool) -> Result<Self> {
        // SAFETY: the promise that made `window`.
        let (backend, surface) = unsafe {
            let surface = ObjectId::from_ptr(WlSurface::interface(), window.surface.cast()).map_err(lost)?;
            (Backend::from_foreign_display(window.display.cast()), surface)
        };
        let connection = Connection::from_backend(backend);
        let surface = WlSurface::from_id(&connection, surface).map_err(lost)?;
        let (globals, queue) = registry_queue_init(&connection).map_err(lost)?;
        let shm: WlShm = globals.bind(&queue.handle(), 1..=1, ()).map_err(|cause| lost(format!("wl_shm: {cause}")))?;
        let format = if has_alpha { Format::Argb8888 } else { Format::Xrgb8888 };
        let [width, height, pitch] =
            [frames.extent.width, frames.extent.height, frames.row_pitch as u32].map(|n| n as i32);
        let mut buffers = Vec::new();
        for (index, memory) in frames.memories.iter().enumerate() {
            let pool = shm.create_pool(memory.export()?.as_fd(), pitch * height, &queue.handle(), ());
            buffers.push(pool.create_buffer(0, width, height, pitch, format, &queue.handle(), index));
            pool.destroy();
        }
        Ok(Self { surface, awaited: Awaited { refresh: false, releases: vec![false; buffers.len()] }, buffers, queue })
    }

    /// Sends the requests, and handles events until `done` or the end of our patience.
    fn converse(&mut self, done: impl Fn(&Awaited) -> bool) -> Result {
        let deadline = Instant::now() + PATIENCE;
        let backend = self.surface.backend().upgrade().expect("the queue holds the connection");
        loop {
            unless_busy(self.queue.flush())?;
            self.queue.dispatch_pending(&mut self.awaited).map_err(lost)?;
            if done(&self.awaited) || Instant::now() >= deadline {
                return Ok(());
            }
            // Announcing the read before there is something to read would hold up the application's own reads.
            let socket = PollFd::from_borrowed_fd(backend.poll_fd(), PollFlags::IN);
            if poll(&mut [socket], Some(&GLANCE)).is_ok_and(|ready| ready > 0)
                && let Some(reading) = self.queue.prepare_read()
            {
                unless_busy(reading.read().map(drop))?;
            }
        }
    }
}

fn unless_busy(result: std::result::Result<(), WaylandError>) -> Result {
    match result {
        Err(WaylandError::Io(cause)) if cause.kind() == ErrorKind::WouldBlock => Ok(()),
        result => result.map_err(|cause| lost(format_args!("the connection is broken: {cause}"))),
    }
}

impl Screen for WindowScreen {
    fn keeps_last_frame(&self) -> bool {
        true
    }

    fn await_refresh(&mut self) -> Result {
        self.converse(|awaited| !awaited.refresh)
    }

    fn show(&mut self, index: usize, changes: &[vk::Rect2D]) -> Result<bool> {
        self.surface.attach(Some(&self.buffers[index]), 0, 0);
        if self.surface.version() >= wl_surface::REQ_DAMAGE_BUFFER_SINCE {
            for vk::Rect2D { offset, extent } in changes {
                self.surface.damage_buffer(offset.x, offset.y, extent.width as i32, extent.height as i32);
            }
        } else {
            // This takes the surface's coordinates, whose scale only the application knows.
            self.surface.damage(0, 0, i32::MAX, i32::MAX);
        }
        if !std::mem::replace(&mut self.awaited.refresh, true) {
            self.surface.frame(&self.queue.handle(), ());
        }
        self.surface.commit();
        self.awaited.releases[index] = true;
        self.converse(|awaited| awaited.releases.iter().enumerate().all(|(other, held)| other == index || !held))?;
        // The surface takes its size from the frame.
        Ok(true)
    }
}

impl Drop for WindowScreen {
    fn drop(&mut self) {
        self.buffers.iter().for_each(WlBuffer::destroy);
        self.queue.flush().ok();
    }
}
