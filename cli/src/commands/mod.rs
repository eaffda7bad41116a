//! One module for each subcommand.

pub mod info;
pub mod render;
pub mod run;
pub mod translate;
