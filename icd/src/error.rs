//! Vulkan error codes. The log says what caused each.

use std::fmt::Display;

use ash::vk;
use scoria_driver as driver;

/// A failure whose cause, if it is worth a message, has been logged.
#[derive(Clone, Copy, Debug)]
pub struct Error(pub vk::Result);

pub type Result<T = ()> = std::result::Result<T, Error>;

/// The result of an entry point that has several ways to succeed.
pub type Status = Result<vk::Result>;

impl Error {
    pub fn logged(code: vk::Result, cause: impl Display) -> Self {
        log::error!("{cause} (VK_{code:?})");
        Self(code)
    }
}

impl From<driver::Error> for Error {
    fn from(error: driver::Error) -> Self {
        let code = match error {
            driver::Error::OutOfMemory { .. } => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
            driver::Error::Thread(_) | driver::Error::Sharing(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
            driver::Error::Import(_) => vk::Result::ERROR_INVALID_EXTERNAL_HANDLE,
            driver::Error::Setting(_) => vk::Result::ERROR_INITIALIZATION_FAILED,
            driver::Error::Shader(_) | driver::Error::Unsupported(_) | driver::Error::Invalid(_) => {
                vk::Result::ERROR_UNKNOWN
            }
            // The queue gave the cause when it happened.
            driver::Error::DeviceLost(_) => return Self(vk::Result::ERROR_DEVICE_LOST),
        };
        Self::logged(code, error)
    }
}

/// `SUCCESS` if `done`, and `otherwise` if not.
pub fn success_or(done: bool, otherwise: vk::Result) -> Status {
    Ok(if done { vk::Result::SUCCESS } else { otherwise })
}
