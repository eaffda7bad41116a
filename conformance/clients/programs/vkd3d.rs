//! Direct3D 12, through the demos of vkd3d.

use anyhow::Result;
use scoria_tests::Picture;

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

const WORK: &str = "Direct3D 12, from the start to the first picture";

pub const TRIANGLE: Client = Client::new("vkd3d-triangle", WORK, |it| run(it, "vkd3d-triangle", Evidence::Picture));
pub const GEARS: Client = Client::new("vkd3d-gears", WORK, |it| run(it, "vkd3d-gears", Evidence::Animation));

fn run(session: &Session, demo: &str, evidence: fn(Picture) -> Evidence) -> Result<Outcome> {
    let mut process = session.start("demo", session.command(demo, "").env("VKD3D_DEBUG", "trace"))?;
    let picture = session.screenshot(&mut process)?;
    let log = process.log()?;
    Ok(Outcome::timed(log.after("Using device:")?, evidence(picture), log.milliseconds))
}
