//! The device and the objects around its work: pipelines, queries, synchronisation and shared memory.

mod commands;
mod extensions;
mod pipelines;
mod sharing;
mod system;
