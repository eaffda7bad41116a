//! PNG files.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use png::{ColorType, Transformations};
use scoria_driver::host::vk;

use crate::files;

/// Of the pixels that are read and written.
pub const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The size and the RGBA8 pixels of any kind of PNG.
pub fn read(path: &Path) -> Result<([u32; 2], Vec<u8>)> {
    let mut decoder = png::Decoder::new(Cursor::new(files::read(path)?));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let decode = || -> Result<_> {
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        let limit = scoria_driver::MAX_IMAGE_SIZE;
        anyhow::ensure!(width.max(height) <= limit, "it is larger than {limit} pixels");
        let mut pixels = vec![0; reader.output_buffer_size().context("it is too large")?];
        if reader.next_frame(&mut pixels)?.color_type == ColorType::GrayscaleAlpha {
            pixels = pixels.as_chunks().0.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Ok(([width, height], pixels))
    };
    decode().with_context(|| format!("cannot read {} as a PNG", path.display()))
}

pub fn encode([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
