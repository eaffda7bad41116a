//! OpenGL on Vulkan, through Mesa's Zink.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::session::{Log, Session};

#[derive(Clone, Copy, PartialEq)]
pub enum Zink {
    /// Debian's Mesa 22.
    Old,
    /// conda-forge's Mesa 26.
    New,
}

impl Zink {
    pub fn command(self, session: &Session, program: &str, arguments: &str) -> Command {
        let mut command = session.command(program, arguments);
        command.env("MESA_LOADER_DRIVER_OVERRIDE", "zink").env("GALLIUM_DRIVER", "zink");
        command.env("LIBGL_ALWAYS_SOFTWARE", "1");
        if self == Self::New {
            command.env("LD_LIBRARY_PATH", session.package("zink/lib"));
        }
        command
    }

    /// The renderer's name, if it is Zink with OpenGL 4.6. Mesa's own llvmpipe would step in without a word.
    pub fn renderer(self, session: &Session) -> Result<String> {
        let log: Log =
            session.run("renderer", &mut self.command(session, "glmark2", "--validate --benchmark build"))?;
        let (renderer, version) = (log.after("GL_RENDERER:")?, log.after("GL_VERSION:")?);
        ensure!(renderer.starts_with("zink") && version.starts_with("4.6"), "it has OpenGL {version} on {renderer}");
        Ok(renderer.into())
    }
}
