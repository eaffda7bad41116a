//! A private Wayland compositor.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use ash::vk;
use tempfile::TempDir;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_compositor::WlCompositor;
use wayland_client::protocol::wl_registry::{Event, WlRegistry};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop};

use scoria_tests::Running;
use scoria_tests::x_server::{XServer, poll};

pub struct Compositor {
    process: Running,
    directory: TempDir,
}

impl Compositor {
    pub fn headless() -> Self {
        Self::start(Command::new("weston").arg("--backend=headless-backend.so"))
    }

    /// Its one client fills a square window of `server`.
    pub fn in_window(server: &XServer, side: usize) -> Self {
        let size = [format!("--width={side}"), format!("--height={side}")];
        Self::start(Command::new("weston").arg("--backend=x11-backend.so").args(size).env("DISPLAY", &server.name))
    }

    fn start(weston: &mut Command) -> Self {
        let directory = tempfile::tempdir().unwrap();
        weston.args(["--use-pixman", "--no-config", "--shell=kiosk-shell.so", "--socket=wayland"]);
        weston.env("XDG_RUNTIME_DIR", directory.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = weston.spawn().map(Running).expect("weston is installed: `make deps` installs it");
        let compositor = Self { process, directory };
        poll(|| UnixStream::connect(compositor.socket()).map_err(|error| format!("weston does not listen: {error}")));
        compositor
    }

    /// The value for `WAYLAND_DISPLAY`.
    pub fn socket(&self) -> PathBuf {
        self.directory.path().join("wayland")
    }

    /// A new connection, and a surface that lives as long.
    pub fn surface(&self) -> (Connection, vk::WaylandSurfaceCreateInfoKHR<'static>) {
        let connection = Connection::from_socket(UnixStream::connect(self.socket()).unwrap()).unwrap();
        let (globals, queue) = registry_queue_init::<Deaf>(&connection).unwrap();
        let compositor: WlCompositor = globals.bind(&queue.handle(), 4..=4, ()).unwrap();
        let surface = compositor.create_surface(&queue.handle(), ()).id().as_ptr();
        let info = vk::WaylandSurfaceCreateInfoKHR::default().display(connection.backend().display_ptr().cast());
        (connection, info.surface(surface.cast()))
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }
}

/// A client that heeds no event.
struct Deaf;

delegate_noop!(Deaf: WlCompositor);
delegate_noop!(Deaf: ignore WlSurface);

impl Dispatch<WlRegistry, GlobalListContents> for Deaf {
    fn event(_: &mut Self, _: &WlRegistry, _: Event, _: &GlobalListContents, _: &Connection, _: &QueueHandle<Self>) {}
}
