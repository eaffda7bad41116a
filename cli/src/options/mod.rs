//! The options that subcommands share, and the syntax of their values.

pub mod shader;
pub mod values;
