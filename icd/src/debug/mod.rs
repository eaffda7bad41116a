//! Where messages go: to the log, and to the application's messengers.

mod log;
#[cfg(test)]
mod tests;
mod utils;

pub use self::log::start_log;
pub use self::utils::*;
