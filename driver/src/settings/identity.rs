//! What the device says that it is, which a user can change for programs that skip CPU devices or uncertified drivers.

use ash::vk::{self, PhysicalDeviceType as Type};

use super::choose;
use crate::{Error, Result};

const SETTING: &str = "SCORIA_REPORT_AS";

const TYPES: [(&str, Type); 5] = [
    ("cpu", Type::CPU),
    ("integrated", Type::INTEGRATED_GPU),
    ("discrete", Type::DISCRETE_GPU),
    ("virtual", Type::VIRTUAL_GPU),
    ("other", Type::OTHER),
];

#[derive(Clone, Copy, Debug)]
pub struct Identity {
    pub device_type: Type,
    pub conformance_version: vk::ConformanceVersion,
}

impl Default for Identity {
    /// The truth: the conformance version stays 0.0.0.0 until Khronos approves a submission.
    fn default() -> Self {
        Self { device_type: Type::CPU, conformance_version: Default::default() }
    }
}

impl Identity {
    pub fn from_env() -> Result<Self> {
        Self::parse(&std::env::var_os(SETTING).unwrap_or_default().to_string_lossy())
    }

    fn parse(text: &str) -> Result<Self> {
        let mut identity = Self::default();
        for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            if let Ok(&[major, minor, subminor, patch]) =
                word.split('.').map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref()
            {
                identity.conformance_version = vk::ConformanceVersion { major, minor, subminor, patch };
            } else {
                let invalid = |error| Error::Setting(format!("{error}, or a conformance version such as 1.4.0.0"));
                identity.device_type = choose(SETTING, word, &TYPES).map_err(invalid)?;
            }
        }
        Ok(identity)
    }
}
