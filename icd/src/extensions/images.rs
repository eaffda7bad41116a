//! The extensions to formats, images, samplers and copies.

use super::declare::extensions;

extensions! {}
