//! Python's libraries: pygfx on wgpu, ncnn and Slang. Each script prints its device and its best time.

use std::process::Command;

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const WGPU: Client = Client::new("wgpu", "pygfx, a frame with shadows at 800×600", wgpu);
/// It computes in 16-bit floats.
pub const NCNN: Client = Client::new("ncnn", "Five convolutions of 128×128 pixels", |it| {
    compute(it, include_str!("../inputs/network.py"), 0.02)
});
pub const SLANG: Client = Client::new("slang", "SlangPy, 262,144 derivatives", |it| {
    compute(it, include_str!("../inputs/gradients.py"), 1e-4)
});

fn python(session: &Session, script: &str) -> Result<Command> {
    session.input("script.py", script)?;
    Ok(session.command(session.package("python/bin/python"), "script.py"))
}

fn wgpu(session: &Session) -> Result<Outcome> {
    let mut command = python(session, include_str!("../inputs/scene.py"))?;
    // wgpu hides a driver with no conformance version, and would fall back on OpenGL.
    command.arg("scene.png").env("SCORIA_REPORT_AS", "1.4.0.0").env("WGPU_BACKEND_TYPE", "Vulkan");
    let log = session.run("script", &mut command)?;
    let picture = Evidence::Picture(session.picture("scene.png")?);
    Ok(Outcome::timed(log.after("device:")?, picture, log.number("milliseconds:")?))
}

fn compute(session: &Session, script: &str, limit: f64) -> Result<Outcome> {
    let log = session.run("script", &mut python(session, script)?)?;
    let evidence = Evidence::Error { relative: log.number("error:")?, limit };
    Ok(Outcome::timed(log.after("device:")?, evidence, log.number("milliseconds:")?))
}
