//! The registers through which front ends read and write.

pub(crate) mod promote;
