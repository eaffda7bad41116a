//! RGBA8 pictures on the host: PNG files, and how far apart two pictures are.

use std::fs::File;
use std::io::{BufReader, BufWriter, Result};
use std::path::Path;

pub struct Picture {
    pub width: u32,
    /// Row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

/// How two pictures differ, with each pixel judged by its worst channel.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    /// The mean error, in levels of 255.
    pub mean: f64,
    /// The share of pixels that are off by more than [`Difference::OUTLIER`] levels.
    pub outliers: f64,
}

impl Difference {
    pub const OUTLIER: u8 = 16;

    pub fn is_within(&self, tolerance: Self) -> bool {
        self.mean <= tolerance.mean && self.outliers <= tolerance.outliers
    }
}

impl Picture {
    pub fn save(&self, path: &Path) -> Result<()> {
        let height = self.pixels.len() as u32 / self.width;
        let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), self.width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }

    /// Reads a PNG file of 8-bit colours.
    pub fn load(path: &Path) -> Result<Self> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        reader.next_frame(pixels.as_flattened_mut())?;
        Ok(Self { width, pixels })
    }

    pub fn difference(&self, other: &Self) -> Difference {
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()), "the sizes differ");
        let errors = (self.pixels.iter().zip(&other.pixels))
            .map(|(a, b)| a.iter().zip(b).fold(0, |worst, (a, b)| a.abs_diff(*b).max(worst)));
        let count = self.pixels.len() as f64;
        Difference {
            mean: errors.clone().map(f64::from).sum::<f64>() / count,
            outliers: errors.filter(|&error| error > Difference::OUTLIER).count() as f64 / count,
        }
    }
}
