//! GStreamer's Vulkan elements, which convert video and show it.

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

pub const CLIENT: Client = Client::new("gstreamer", "Convert 60 frames of 1080p from NV12 to RGBA", run);

fn run(session: &Session) -> Result<Outcome> {
    let launch = |frames: &str, size: &str, sink: &str| {
        let source = format!("videotestsrc pattern=smpte100 {frames} ! video/x-raw,format=NV12,{size}");
        let pipeline = format!("{source} ! vulkanupload ! vulkancolorconvert ! {sink}");
        let mut command = session.command("gst-launch-1.0", &pipeline);
        command.env("GST_DEBUG", "vulkandevice:4").env("GST_DEBUG_NO_COLOR", "1");
        command
    };
    let picture =
        session.screenshot(&mut session.start("picture", &mut launch("", "width=640,height=480", "vulkansink"))?)?;
    let download = "video/x-raw(memory:VulkanImage),format=RGBA ! vulkandownload ! fakesink";
    let log = session.run("time", &mut launch("num-buffers=60", "width=1920,height=1080", download))?;
    Ok(Outcome::timed(log.after("physical device 0 name")?, Evidence::Picture(picture), log.milliseconds))
}
