//! Formats, and the ways to sample, store and copy texels.

mod compressed;
mod copy_extensions;
mod formats;
mod sampler_extensions;
mod sampling;
mod storage;
mod transfers;
mod wide_formats;
mod ycbcr;
