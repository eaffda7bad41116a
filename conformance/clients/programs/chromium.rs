//! Chromium: Skia and ANGLE on Vulkan, and WebGPU through Dawn. It opens only a local file.

use std::process::Command;

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome, Peer};
use crate::session::Session;

const OFFLINE: &str = "--headless --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir=profile --enable-logging=stderr";
const ON_VULKAN: &str = "--enable-gpu --ignore-gpu-blocklist --use-angle=vulkan --enable-features=Vulkan";

pub const WEBGL: Client = Client::new("chromium", "Skia and ANGLE, a WebGL frame", webgl);
/// Chromium gives WebGPU no driver that says it is a CPU.
pub const WEBGPU: Client = Client { peer: Peer::None, ..Client::new("chromium-webgpu", "Dawn, a triangle", webgpu) };

fn browser(session: &Session, page: &str) -> Result<Command> {
    let picture = "--window-size=800,600 --timeout=60000 --screenshot=page.png";
    let mut command = session.command("chromium", &format!("{OFFLINE} {ON_VULKAN} {picture}"));
    command.arg("--host-resolver-rules=MAP * ~NOTFOUND").arg(session.input("page.html", page)?);
    // Chromium refuses to start as root with its sandbox.
    command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    Ok(command)
}

fn webgl(session: &Session) -> Result<Outcome> {
    let log = session.run("browser", &mut browser(session, include_str!("../inputs/webgl.html"))?)?;
    let picture = Evidence::Picture(session.picture("page.png")?);
    Ok(Outcome::timed(log.after("\"device:")?, picture, log.number("milliseconds:")?))
}

fn webgpu(session: &Session) -> Result<Outcome> {
    let mut command = browser(session, include_str!("../inputs/webgpu.html"))?;
    command.args(["--enable-unsafe-webgpu", "--enable-webgpu-developer-features"]);
    let log = session.run("browser", command.env("SCORIA_REPORT_AS", "integrated"))?;
    // The corners lie on the unit circle, 2.1 radians apart, and the canvas has 200 pixels to the unit.
    let area = (2.0 * 2.1f64.sin() - 4.2f64.sin()) / 2.0 * 200.0 * 200.0;
    let drawn = session.picture("page.png")?.pixels.iter().filter(|&&pixel| pixel == [51, 102, 204, 255]).count();
    let evidence = Evidence::Error { relative: (drawn as f64 / area - 1.0).abs(), limit: 0.005 };
    Ok(Outcome { device: log.after("\"device:")?.into(), evidence, milliseconds: None })
}
