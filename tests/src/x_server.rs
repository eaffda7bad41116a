//! A private X server, with windows that can be read back.

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, MapState, Window, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

use crate::Running;

pub struct XServer {
    pub connection: XCBConnection,
    /// The value for `DISPLAY`.
    pub name: String,
    process: Running,
}

impl XServer {
    pub fn start(options: &[&str]) -> Self {
        // With `-terminate` the server ends when this process disconnects, even by a crash.
        let mut process = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "700x700x24", "-nolisten", "tcp", "-terminate"])
            .args(options)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Running)
            .expect("Xvfb is installed: `make deps` installs it");
        let number = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb starts").unwrap();
        let name = format!(":{number}");
        let (connection, _) = XCBConnection::connect(Some(&CString::new(name.clone()).unwrap())).unwrap();
        Self { connection, name, process }
    }

    fn root(&self) -> Window {
        self.connection.setup().roots[0].root
    }

    pub fn window(&self, extent: [u32; 2]) -> Window {
        let (window, class) = (self.connection.generate_id().unwrap(), WindowClass::INPUT_OUTPUT);
        self.connection.create_window(24, window, self.root(), 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
        self.connection.map_window(window).unwrap();
        self.resize(window, extent);
        window
    }

    pub fn resize(&self, window: Window, [width, height]: [u32; 2]) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.connection.configure_window(window, &size).unwrap().check().unwrap();
    }

    pub fn destroy(&self, window: Window) {
        self.connection.destroy_window(window).unwrap().check().unwrap();
    }

    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Waits for a client to show a window.
    pub fn first_window(&self) -> Window {
        poll(|| {
            let windows = self.connection.query_tree(self.root()).unwrap().reply().unwrap().children;
            let state = |window| self.connection.get_window_attributes(window).unwrap().reply().unwrap().map_state;
            windows.into_iter().find(|&window| state(window) == MapState::VIEWABLE).ok_or("no window appeared".into())
        })
    }

    pub fn pixel(&self, window: Window, [x, y]: [u32; 2]) -> [u8; 3] {
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, window, x as i16, y as i16, 1, 1, !0).unwrap();
        let bgr = image.reply().unwrap().data;
        [bgr[2], bgr[1], bgr[0]]
    }

    /// Reads the top left of `window` as RGB pixels until `check` accepts them, or fails with its last complaint.
    #[track_caller]
    pub fn wait_for(&self, window: Window, extent: [u32; 2], mut check: impl FnMut(&[[u8; 3]]) -> Result<(), String>) {
        let [width, height] = extent.map(|size| size as u16);
        poll(|| {
            let image = self.connection.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, width, height, !0).unwrap();
            check(&Vec::from_iter(image.reply().unwrap().data.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0]])))
        });
    }
}

#[track_caller]
pub fn poll<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(start.elapsed() < Duration::from_secs(30), "{complaint}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}
