//! mpv, which scales video with libplacebo.

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const CLIENT: Client = Client::new("mpv", "libplacebo, 60 frames scaled to 800×600 with EWA", run);

const PLAYER: &str = "--no-config -v --vo=gpu-next --gpu-api=vulkan --gpu-context=x11vk --geometry=800x600+0+0 \
    --scale=ewa_lanczos --dither-depth=no av://lavfi:testsrc2=size=400x300";

fn run(session: &Session) -> Result<Outcome> {
    // It takes a device that is a CPU only by name.
    let summary = session.run("vulkaninfo", &mut session.command("vulkaninfo", "--summary"))?;
    let device = format!("--vulkan-device={}", summary.after("deviceName")?.trim_start_matches(['=', ' ']));
    let mpv = |arguments: &str| {
        let mut command = session.command("mpv", &format!("{PLAYER} {arguments}"));
        command.arg(&device);
        command
    };
    let picture = session.screenshot(&mut session.start("picture", &mut mpv("--pause"))?)?;
    let log = session.run("time", &mut mpv("--untimed --frames=60 --vulkan-swap-mode=immediate"))?;
    Ok(Outcome::timed(log.after("Device Name:")?, Evidence::Picture(picture), log.milliseconds))
}
