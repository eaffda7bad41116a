//! What a swapchain needs of a window system.

use std::sync::Arc;

use ash::vk;
use scoria_driver::Memory;

use crate::error::{Error, Result};

/// The pixels of a swapchain's images, as B8G8R8A8, in memory that the window system can map.
pub struct Frames {
    pub memories: Vec<Arc<Memory>>,
    pub extent: vk::Extent2D,
    pub row_pitch: usize,
}

impl Frames {
    pub const PIXEL_BYTES: usize = 4;

    /// The part of `rectangle` that lies in a frame, if any does.
    pub fn clip(extent: vk::Extent2D, rectangle: &vk::RectLayerKHR) -> Option<vk::Rect2D> {
        let span = |start: i32, length: u32, limit: u32| {
            let [start, end] = [0, length].map(|step| (i64::from(start) + i64::from(step)).clamp(0, limit.into()));
            (start < end).then_some((start as i32, (end - start) as u32))
        };
        let (x, width) = span(rectangle.offset.x, rectangle.extent.width, extent.width)?;
        let (y, height) = span(rectangle.offset.y, rectangle.extent.height, extent.height)?;
        Some(vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } })
    }
}

pub trait Screen: Send {
    /// Whether a frame is read until the next one has been shown, and not only while it is being shown.
    fn keeps_last_frame(&self) -> bool;

    /// Returns when the window is ready for a frame that keeps the display's pace.
    fn await_refresh(&mut self) -> Result;

    /// Shows a frame that differs from the last one only in `changes`. Returns whether it fits the window.
    fn show(&mut self, index: usize, changes: &[vk::Rect2D]) -> Result<bool>;
}

pub fn lost(system: &str, cause: impl std::fmt::Display) -> Error {
    Error::logged(vk::Result::ERROR_SURFACE_LOST_KHR, format_args!("{system}: {cause}"))
}
