//! Compute shaders.

pub mod blur;
pub mod bvh;
pub mod convolution;
pub mod culling;
pub mod fft;
pub mod hashing;
pub mod histogram;
pub mod narrow;
pub mod nbody;
pub mod saxpy;
pub mod scan;
pub mod sgemm;
pub mod softmax;
pub mod sort;
pub mod sparse;
pub mod transpose;
