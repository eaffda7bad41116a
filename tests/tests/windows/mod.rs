//! Surfaces and swapchains, and programs that present through them.

mod clients;
mod swapchains;
