//! The extensions to pipelines, descriptors and commands.

use super::declare::extensions;

extensions! {}
