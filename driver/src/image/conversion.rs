//! Sampler Y′CbCr conversions. A view carries its own, so a sampler needs to know nothing of it.

use ash::vk::{self, SamplerYcbcrModelConversion as Model};

#[derive(Clone, Copy, Debug, Default)]
pub struct YcbcrConversion {
    pub model: Model,
    pub range: vk::SamplerYcbcrRange,
    pub components: vk::ComponentMapping,
    /// Across and down.
    pub chroma_offsets: [vk::ChromaLocation; 2],
    pub chroma_filter: vk::Filter,
}

impl YcbcrConversion {
    /// Range expansion and the change of model together. Each row gives one component of the result, as factors of the
    /// three that were sampled with this many bits, and a constant.
    pub(super) fn matrix(&self, bits: u32) -> [[f32; 4]; 3] {
        let [luma, chroma] = self.expansions(bits);
        let (scales, shifts) = ([chroma.0, luma.0, chroma.0], [chroma.1, luma.1, chroma.1]);
        self.model_rows().map(|row| {
            let constant = row.iter().zip(shifts).map(|(factor, shift)| factor * shift).sum();
            [row[0] * scales[0], row[1] * scales[1], row[2] * scales[2], constant].map(|number| number as f32)
        })
    }

    /// The scale and the shift of luma, and those of chroma.
    fn expansions(&self, bits: u32) -> [(f64, f64); 2] {
        let steps = f64::from(bits).exp2();
        // In steps of eight bits.
        let full = (steps - 1.0) * 256.0 / steps;
        match self.range {
            _ if self.model == Model::RGB_IDENTITY => [(1.0, 0.0); 2],
            vk::SamplerYcbcrRange::ITU_NARROW => [(full / 219.0, -16.0 / 219.0), (full / 224.0, -128.0 / 224.0)],
            _ => [(1.0, 0.0), (1.0, -128.0 / full)],
        }
    }

    /// Red, green and blue, from Cr, Y′ and Cb.
    fn model_rows(&self) -> [[f64; 3]; 3] {
        // The shares of red and blue in luma.
        let (red, blue) = match self.model {
            Model::YCBCR_601 => (0.299, 0.114),
            Model::YCBCR_709 => (0.2126, 0.0722),
            Model::YCBCR_2020 => (0.2627, 0.0593),
            _ => return [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        };
        let (green, cr, cb) = (1.0 - red - blue, 2.0 * (1.0 - red), 2.0 * (1.0 - blue));
        [[cr, 1.0, 0.0], [-cr * red / green, 1.0, -cb * blue / green], [0.0, 1.0, cb]]
    }
}
