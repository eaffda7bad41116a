//! One client on one driver: its environment, its folder, its processes and the screen.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use scoria_tests::Picture;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::client::is_blank;
use crate::programs::piglit::Sample;

/// How long a program may run, unless it says otherwise.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Session {
    manifest: PathBuf,
    packages: PathBuf,
    /// Programs run here, and their shader caches start empty.
    pub directory: PathBuf,
    pub piglit: Sample,
}

impl Session {
    pub fn new(manifest: PathBuf, packages: &Path, directory: &Path, piglit: Sample) -> Result<Self> {
        if directory.exists() {
            std::fs::remove_dir_all(directory)?;
        }
        std::fs::create_dir_all(directory)?;
        let [manifest, packages, directory] = [&*manifest, packages, directory]
            .map(|path| path.canonicalize().with_context(|| format!("cannot find {}", path.display())));
        Ok(Self { manifest: manifest?, packages: packages?, directory: directory?, piglit })
    }

    /// A path among the packages that are not Debian's.
    pub fn package(&self, path: &str) -> PathBuf {
        self.packages.join(path)
    }

    /// Writes a file for a program to read.
    pub fn input(&self, name: &str, contents: &str) -> Result<PathBuf> {
        let path = self.directory.join(name);
        std::fs::write(&path, contents)?;
        Ok(path)
    }

    /// `program` with the words of `arguments`, seeing only this session's driver.
    pub fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.directory).stdin(Stdio::null());
        command.env("VK_DRIVER_FILES", &self.manifest).env("VK_LOADER_LAYERS_DISABLE", "~implicit~");
        command.env("XDG_CACHE_HOME", self.directory.join("cache")).env_remove("WAYLAND_DISPLAY");
        // conda-forge's lavapipe needs newer X libraries than Debian's libGL would bring in first.
        let newer = ["libxcb-dri3.so.0", "libxcb-present.so.0"].map(|name| format!("../../../lib/{name}"));
        let newer = newer.into_iter().map(|path| self.manifest.with_file_name(path)).filter(|path| path.exists());
        command.env("LD_PRELOAD", std::env::join_paths(newer).unwrap_or_default());
        command
    }

    /// Starts a program whose output goes to the log called `name`.
    pub fn start(&self, name: &str, command: &mut Command) -> Result<Process> {
        let log = self.directory.join(name).with_extension("log");
        let file = File::create(&log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn();
        let child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Process { child, log, start: Instant::now() })
    }

    /// Runs a program to its successful end.
    pub fn run(&self, name: &str, command: &mut Command) -> Result<Log> {
        self.start(name, command)?.finish(PATIENCE)
    }

    pub fn picture(&self, name: impl AsRef<Path>) -> Result<Picture> {
        let path = self.directory.join(name);
        Picture::load(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Waits until `process` has drawn on the X screen, and saves what is there.
    pub fn screenshot(&self, process: &mut Process) -> Result<Picture> {
        let (connection, screen) = x11rb::connect(None).context("cannot reach an X server")?;
        let screen = &connection.setup().roots[screen];
        let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
        let picture = process.watch(|| {
            let image = connection.get_image(ImageFormat::Z_PIXMAP, screen.root, 0, 0, width, height, !0)?.reply()?;
            let pixels = image.data.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0], 255]).collect();
            Ok(Some(Picture { width: width.into(), pixels }).filter(|picture| !is_blank(picture)))
        })?;
        picture.save(&self.directory.join("screen.png"))?;
        Ok(picture)
    }
}

/// A running program, which ends when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
    start: Instant,
}

impl Process {
    /// What it has printed so far.
    pub fn log(&self) -> Result<Log> {
        let text = String::from_utf8_lossy(&std::fs::read(&self.log)?).into_owned();
        Ok(Log { text, milliseconds: self.start.elapsed().as_secs_f64() * 1e3 })
    }

    /// Repeats `look` until it finds something, which the program must live to see.
    pub fn watch<T>(&mut self, mut look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        while self.start.elapsed() < PATIENCE {
            if let Some(found) = look()? {
                return Ok(found);
            }
            if let Some(status) = self.child.try_wait()? {
                bail!("it ended early, with {status}");
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        bail!("nothing happened in {PATIENCE:?}")
    }

    pub fn finish(mut self, patience: Duration) -> Result<Log> {
        while self.start.elapsed() < patience {
            if let Some(status) = self.child.try_wait()? {
                ensure!(status.success(), "it ended with {status}, and wrote {}", self.log.display());
                return self.log();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        bail!("it did not end in {patience:?}")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A program that is asked first takes its own children with it.
        if matches!(self.child.try_wait(), Ok(None)) && kill_process(Pid::from_child(&self.child), Signal::TERM).is_ok()
        {
            std::thread::sleep(Duration::from_millis(200));
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// What a program printed, and how long it had run by then.
pub struct Log {
    pub text: String,
    pub milliseconds: f64,
}

impl Log {
    /// The rest of each line that has `label`.
    pub fn all<'l>(&'l self, label: &str) -> impl Iterator<Item = &'l str> {
        self.text.lines().filter_map(move |line| Some(line.split_once(label)?.1.trim()))
    }

    pub fn after(&self, label: &str) -> Result<&str> {
        self.all(label).next().ok_or_else(|| anyhow!("it did not print {label:?}"))
    }

    /// The least of the numbers that follow `label`.
    pub fn number(&self, label: &str) -> Result<f64> {
        let numbers = self.all(label).filter_map(|rest| {
            rest.split(|letter: char| !letter.is_ascii_digit() && !".e-".contains(letter)).next()?.parse().ok()
        });
        numbers.reduce(f64::min).ok_or_else(|| anyhow!("it printed no number after {label:?}"))
    }
}
