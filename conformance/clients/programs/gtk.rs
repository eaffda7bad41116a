//! GTK 4's Vulkan renderer.

use anyhow::{Context, Result};

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const CLIENT: Client = Client::new("gtk", "GTK 4, gradients, shadows, blurs and text", run);

fn run(session: &Session) -> Result<Outcome> {
    session.input("widgets.node", include_str!("../inputs/widgets.node"))?;
    let tool = |arguments| session.command(session.package("gtk/bin/gtk4-rendernode-tool"), arguments);
    let mut render = tool("render --renderer=vulkan widgets.node widgets.png");
    let log = session.run("render", render.env("GDK_DEBUG", "vulkan"))?;
    let device = log.text.lines().skip_while(|line| !line.starts_with("Vulkan Device 0")).nth(1);
    let times = session.run("time", &mut tool("benchmark --renderer=vulkan --runs=100 widgets.node"))?;
    let picture = Evidence::Picture(session.picture("widgets.png")?);
    Ok(Outcome::timed(device.context("it named no device")?, picture, times.number("vulkan")? * 1e3))
}
