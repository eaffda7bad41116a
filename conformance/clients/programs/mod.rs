//! The programs, a file for each.

mod chromium;
mod ffmpeg;
mod glmark2;
mod gstreamer;
mod gtk;
mod llama;
mod mpv;
pub mod piglit;
mod python;
mod vkd3d;
mod wayland;
mod zink;

use crate::client::Client;

pub const CLIENTS: &[Client] = &[
    vkd3d::TRIANGLE,
    vkd3d::GEARS,
    glmark2::ON_OLD_ZINK,
    glmark2::ON_NEW_ZINK,
    piglit::ON_OLD_ZINK,
    piglit::ON_NEW_ZINK,
    chromium::WEBGL,
    chromium::WEBGPU,
    python::WGPU,
    llama::CLIENT,
    ffmpeg::OLD,
    ffmpeg::NEW,
    gtk::CLIENT,
    wayland::CLIENT,
    mpv::CLIENT,
    gstreamer::CLIENT,
    python::NCNN,
    python::SLANG,
];
