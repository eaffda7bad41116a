//! Input and output, where `-` names the standard streams.

use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use png::{ColorType, Transformations};

pub fn is_stream(path: &Path) -> bool {
    path == "-"
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if is_stream(path) {
        io::stdin().read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Leaves no partial file behind.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    let Some(path) = path.filter(|path| !is_stream(path)) else {
        return match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the output"),
        };
    };
    let written = File::create(path).and_then(|mut file| {
        file.write_all(bytes).inspect_err(|_| {
            if fs::symlink_metadata(path).is_ok_and(|found| found.is_file()) {
                _ = fs::remove_file(path);
            }
        })
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The size and the RGBA8 pixels of any kind of PNG.
pub fn read_png(path: &Path) -> Result<([u32; 2], Vec<u8>)> {
    let mut decoder = png::Decoder::new(Cursor::new(read(path)?));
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

pub fn encode_png([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
