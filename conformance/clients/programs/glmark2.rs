//! glmark2, which validates its own pictures.

use anyhow::Result;

use super::zink::Zink;
use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const ON_OLD_ZINK: Client = Client::new("glmark2-22", "Zink 22, a frame of `refract`", |it| run(it, Zink::Old));
pub const ON_NEW_ZINK: Client = Client::new("glmark2-26", "Zink 26, a frame of `refract`", |it| run(it, Zink::New));

fn run(session: &Session, zink: Zink) -> Result<Outcome> {
    let renderer = zink.renderer(session)?;
    let validation = session.run("validate", &mut zink.command(session, "glmark2", "--validate"))?;
    let passes = validation.text.lines().filter_map(|line| line.strip_suffix(": Validation: Success"));
    let twice = "--off-screen --benchmark refract:duration=2 --benchmark refract:duration=2";
    let milliseconds = session.run("time", &mut zink.command(session, "glmark2", twice))?.number("FrameTime:")?;
    Ok(Outcome::timed(&renderer, Evidence::Passes(passes.map(Into::into).collect(), 1.0), milliseconds))
}
