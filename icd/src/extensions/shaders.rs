//! The extensions to what shaders can do.

use super::declare::extensions;

extensions! {}
