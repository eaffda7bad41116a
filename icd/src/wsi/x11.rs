//! Windows on an X server, reached through the application's own connection.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use ash::vk;
use libloading::Library;
use scoria_driver::Memory;
use x11rb::connection::{Connection as _, RequestConnection};
use x11rb::cookie::Cookie;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::ErrorKind;
use x11rb::protocol::shm::{self, ConnectionExt as _, SegWrapper};
use x11rb::protocol::xproto::{self, ConnectionExt as _, CreateGCAux, GcontextWrapper, ImageFormat, VisualClass};
use x11rb::x11_utils::TryParse;
use x11rb::xcb_ffi::{XCBConnection, load_libxcb};

use super::screen::{self, Frames, Screen};
use crate::error::{Error, Result};

/// The bytes of a `PutImage` request that are not pixels.
const PUT_IMAGE_HEADER: usize = 28;

/// The time between paced frames.
const REFRESH_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn lost(cause: impl std::fmt::Display) -> Error {
    screen::lost("X11", cause)
}

/// Waits for the answer to a request.
fn reply<R: TryParse>(request: std::result::Result<Cookie<Arc<XCBConnection>, R>, ConnectionError>) -> Result<R> {
    request.map_err(ReplyError::from).and_then(Cookie::reply).map_err(|error| match error {
        ReplyError::X11Error(error) if matches!(error.error_kind, ErrorKind::Drawable | ErrorKind::Window) => {
            lost(format_args!("the window {:#x} is gone", error.bad_value))
        }
        ReplyError::X11Error(_) => lost(error),
        ReplyError::ConnectionError(error) => broken(error),
    })
}

fn broken(cause: ConnectionError) -> Error {
    lost(format_args!("the connection is broken: {cause}"))
}

#[derive(Clone)]
pub struct Connection(Arc<XCBConnection>);

impl Connection {
    /// # Safety
    /// `connection` is an `xcb_connection_t` that outlives the result.
    pub unsafe fn from_xcb(connection: *mut c_void) -> Result<Self> {
        load_libxcb().map_err(lost)?;
        // SAFETY: the caller's promise.
        let connection = unsafe { XCBConnection::from_raw_xcb_connection(connection, false) };
        connection.map(|connection| Self(Arc::new(connection))).map_err(|_| lost("the connection is not open"))
    }

    /// # Safety
    /// `display` is an Xlib `Display` that outlives the result.
    pub unsafe fn from_xlib(display: *mut c_void) -> Result<Self> {
        static LIBRARY: LazyLock<std::result::Result<Library, libloading::Error>> =
            // SAFETY: this library runs nothing when it is loaded.
            LazyLock::new(|| unsafe { Library::new("libX11-xcb.so.1") });
        type GetConnection = unsafe extern "C" fn(*mut c_void) -> *mut c_void;
        // SAFETY: that is the function's signature, and the connection lives as long as its display.
        unsafe {
            let get = LIBRARY.as_ref().map_err(lost)?.get::<GetConnection>(b"XGetXCBConnection\0").map_err(lost)?;
            Self::from_xcb(get(display))
        }
    }

    /// Whether windows with this visual hold pixels as B8G8R8A8.
    pub fn supports(&self, visual: u32) -> bool {
        let depths = self.0.setup().roots.iter().flat_map(|screen| &screen.allowed_depths);
        depths.flat_map(|depth| &depth.visuals).any(|candidate| {
            candidate.visual_id == visual
                && matches!(candidate.class, VisualClass::TRUE_COLOR | VisualClass::DIRECT_COLOR)
                && [candidate.red_mask, candidate.green_mask, candidate.blue_mask] == [0xFF_0000, 0xFF00, 0xFF]
        })
    }

    /// Whether the server can map our files. Sending one over a network socket would break the connection.
    fn shares_memory(&self) -> Result<bool> {
        // SAFETY: the descriptor stays open, and is only asked for its address.
        let socket = ManuallyDrop::new(unsafe { UnixStream::from_raw_fd(self.0.as_raw_fd()) });
        if socket.local_addr().is_err()
            || self.0.extension_information(shm::X11_EXTENSION_NAME).map_err(lost)?.is_none()
        {
            return Ok(false);
        }
        let version = reply(self.0.shm_query_version())?;
        Ok((version.major_version, version.minor_version) >= (1, 2))
    }
}

#[derive(Clone)]
pub struct Window {
    pub connection: Connection,
    pub id: xproto::Window,
}

impl Window {
    fn geometry(&self) -> Result<xproto::GetGeometryReply> {
        reply(self.connection.0.get_geometry(self.id))
    }

    pub fn extent(&self) -> Result<vk::Extent2D> {
        self.geometry().map(|geometry| vk::Extent2D { width: geometry.width.into(), height: geometry.height.into() })
    }

    pub fn has_alpha(&self) -> Result<bool> {
        Ok(self.geometry()?.depth == 32)
    }

    pub fn is_supported(&self) -> Result<bool> {
        let attributes = reply(self.connection.0.get_window_attributes(self.id))?;
        Ok(self.connection.supports(attributes.visual))
    }
}

/// Draws the frames of one swapchain into a window.
pub struct WindowScreen {
    window: Window,
    frames: Frames,
    next_refresh: Instant,
    depth: u8,
    context: GcontextWrapper<Arc<XCBConnection>>,
    /// For each frame, the server's mapping of it, if it has one.
    segments: Vec<Option<SegWrapper<Arc<XCBConnection>>>>,
}

impl WindowScreen {
    pub fn new(window: Window, frames: Frames) -> Result<Self> {
        let connection = &window.connection.0;
        let depth = window.geometry()?.depth;
        let context = connection.generate_id().map_err(lost)?;
        let no_events = CreateGCAux::new().graphics_exposures(0);
        connection.create_gc(context, window.id, &no_events).map_err(lost)?.check().map_err(lost)?;
        let context = GcontextWrapper::for_gcontext(connection.clone(), context);
        let shares_memory = window.connection.shares_memory()?;
        let attach = |memory: &Arc<Memory>| {
            let segment = connection.generate_id().ok().filter(|_| shares_memory)?;
            connection.shm_attach_fd(segment, memory.export().ok()?, true).ok()?.check().ok()?;
            Some(SegWrapper::for_seg(connection.clone(), segment))
        };
        let segments = frames.memories.iter().map(attach).collect();
        Ok(Self { window, frames, next_refresh: Instant::now(), depth, context, segments })
    }

    /// Copies a rectangle of a frame to the same place in the window.
    fn put(&self, index: usize, rectangle: &vk::Rect2D) -> std::result::Result<(), ConnectionError> {
        let (connection, window, context) = (&self.window.connection.0, self.window.id, self.context.gcontext());
        let (x, y) = (rectangle.offset.x as i16, rectangle.offset.y as i16);
        let (width, height) = (rectangle.extent.width as u16, rectangle.extent.height as u16);
        let format = ImageFormat::Z_PIXMAP;
        if let Some(segment) = &self.segments[index] {
            let request = shm::PutImageRequest {
                drawable: window,
                gc: context,
                total_width: (self.frames.row_pitch / Frames::PIXEL_BYTES) as u16,
                total_height: self.frames.extent.height as u16,
                src_x: x as u16,
                src_y: y as u16,
                src_width: width,
                src_height: height,
                dst_x: x,
                dst_y: y,
                depth: self.depth,
                format: format.into(),
                shmseg: segment.seg(),
                ..Default::default()
            };
            connection.send_trait_request_without_reply(request)?.ignore_error();
            return Ok(());
        }
        let memory = &self.frames.memories[index];
        // SAFETY: that is the whole of the memory, and nothing renders to a frame while it is being shown.
        let pixels = unsafe { std::slice::from_raw_parts(memory.as_ptr(), memory.size() as usize) };
        let [left, row_bytes] = [x as usize, width.into()].map(|pixels| pixels * Frames::PIXEL_BYTES);
        let rows_at_once = ((connection.maximum_request_bytes() - PUT_IMAGE_HEADER) / row_bytes).max(1);
        let rows = pixels.chunks(self.frames.row_pitch).skip(y as usize).take(height.into());
        let rows: Vec<_> = rows.map(|row| &row[left..][..row_bytes]).collect();
        for (band, top) in rows.chunks(rows_at_once).zip((y as usize..).step_by(rows_at_once)) {
            let (height, pixels) = (band.len() as u16, band.concat());
            connection
                .put_image(format, window, context, width, height, x, top as i16, 0, self.depth, &pixels)?
                .ignore_error();
        }
        Ok(())
    }
}

impl Screen for WindowScreen {
    fn keeps_last_frame(&self) -> bool {
        false
    }

    fn await_refresh(&mut self) -> Result {
        let now = Instant::now();
        std::thread::sleep(self.next_refresh.saturating_duration_since(now));
        self.next_refresh = self.next_refresh.max(now) + REFRESH_PERIOD;
        Ok(())
    }

    fn show(&mut self, index: usize, changes: &[vk::Rect2D]) -> Result<bool> {
        changes.iter().try_for_each(|rectangle| self.put(index, rectangle)).map_err(broken)?;
        // The reply also means that the server has finished reading the pixels.
        Ok(self.window.extent()? == self.frames.extent)
    }
}

impl Drop for WindowScreen {
    fn drop(&mut self) {
        // The server keeps the frames' memory until it hears that they are detached.
        self.segments.clear();
        self.window.connection.0.flush().ok();
    }
}
