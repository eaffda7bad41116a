//! What can go wrong in the device.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot allocate {bytes} bytes for {purpose}")]
    OutOfMemory { bytes: u64, purpose: &'static str },
    #[error(transparent)]
    Shader(#[from] scoria_translate::Error),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("{0}")]
    Setting(String),
    /// A call that the API forbids.
    #[error("{0}")]
    Invalid(String),
    #[error("cannot start a thread: {0}")]
    Thread(#[source] std::io::Error),
    #[error("cannot make a file to share with other processes: {0}")]
    Sharing(#[source] std::io::Error),
    #[error("cannot import: {0}")]
    Import(String),
    #[error("the device is lost: {0}")]
    DeviceLost(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
