//! The extensions to the fixed stages of rendering.

use super::declare::extensions;

extensions! {}
