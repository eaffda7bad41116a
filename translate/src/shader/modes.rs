//! What a shader declares about how it is to be run.

use serde::{Deserialize, Serialize};

use super::{Binding, Record, Slot};
use crate::probe::Site;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Modes {
    pub workgroup_size: [u32; 3],
    /// Bytes of [`crate::Intrinsic::SharedMemory`].
    pub shared_size: u32,
    /// Each four lanes of a compute shader are a square of its workgroup. The front end sees to that.
    pub has_square_quads: bool,
    pub early_fragment_tests: bool,
    /// The sample mask that comes in leaves out the samples that failed the early tests.
    pub post_depth_coverage: bool,
    /// Fragments of one pixel must run in order, even if they share no sample.
    pub interlocks_pixels: bool,
    pub input_attachments: Vec<InputAttachments>,
    pub feedback: Option<[FeedbackBuffer; MAX_FEEDBACK_BUFFERS]>,
    /// The shader declares an input that makes it run once for each sample.
    pub sample_shading: bool,
    /// The control points that a tessellation control shader makes, or the most vertices that a geometry invocation
    /// emits. Zero if not declared: either tessellation stage may declare the first.
    pub output_vertices: u32,
    /// The highest [`Slot::word`] of a tessellation control shader's outputs, plus one: for a vertex and for the patch.
    pub record_words: [u32; 2],
    /// How many times a geometry shader runs for each primitive. Zero means one.
    pub invocations: u32,
    /// The vertices in each primitive of the strips that a geometry shader emits: 1, 2 or 3.
    pub output_corners: u32,
    pub tessellation: Tessellation,
    /// The places at which probes report.
    pub sites: Vec<Site>,
}

impl Modes {
    /// Makes a record that a tessellation control shader writes at least so long.
    pub(crate) fn extend_record(&mut self, record: Record, words: u32) {
        let length = &mut self.record_words[usize::from(record == Record::Patch)];
        *length = words.max(*length);
    }
}

pub const MAX_STREAMS: usize = 4;
pub const MAX_FEEDBACK_BUFFERS: usize = 4;

/// What transform feedback writes to one buffer for each vertex of a stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FeedbackBuffer {
    pub stream: u8,
    pub stride: u32,
    /// Each with its byte offset.
    pub words: Vec<(Slot, u32)>,
}

/// The input attachments of one binding.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InputAttachments {
    pub binding: Binding,
    /// Depth and stencil need no index.
    pub first_index: Option<u32>,
    pub count: u32,
    pub is_float: bool,
}

/// What one of the two tessellation stages declares of how patches are divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    pub is_clockwise: Option<bool>,
    pub makes_points: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Domain {
    Isolines,
    Triangles,
    Quads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}
