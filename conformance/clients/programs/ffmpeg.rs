//! FFmpeg's Vulkan filters, on planar video.

use std::path::Path;

use anyhow::Result;

use crate::client::{Client, Evidence, Outcome, Peer};
use crate::session::Session;

/// It needs opaque semaphores from a driver that lists their extension, as lavapipe 26 does without them.
pub const OLD: Client = Client {
    peer: Peer::DebianLavapipe,
    ..Client::new("ffmpeg-5", "Filter 10 frames of 720p (lavapipe is 22)", |it| run(it, "ffmpeg".as_ref()))
};
pub const NEW: Client =
    Client::new("ffmpeg-9", "Filter 10 frames of 720p", |it| run(it, &it.package("ffmpeg/bin/ffmpeg")));

fn run(session: &Session, ffmpeg: &Path) -> Result<Outcome> {
    let filters = "gblur_vulkan=sigma=2:size=9,transpose_vulkan,scale_vulkan=w=360:h=640";
    let arguments = format!(
        "-loglevel verbose -init_hw_device vulkan=vk:0 -filter_hw_device vk -f lavfi -i testsrc2=size=1280x720 \
        -vf format=yuv420p,hwupload,{filters},hwdownload,format=yuv420p"
    );
    let first = session.run("picture", &mut session.command(ffmpeg, &format!("{arguments} -frames:v 1 frame.png")))?;
    let timed = session.run("time", &mut session.command(ffmpeg, &format!("{arguments} -frames:v 10 -f null -")))?;
    Ok(Outcome::timed(first.after(" 0: ")?, Evidence::Picture(session.picture("frame.png")?), timed.milliseconds))
}
