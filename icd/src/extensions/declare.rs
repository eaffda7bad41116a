//! Declares an extension's names, features and properties in one place.

use std::ffi::CStr;

use ash::vk;

use crate::error::{Error, Result};
use crate::ffi::In;

/// The extensions of one file.
pub struct Family {
    /// Names and revisions.
    pub names: &'static [(&'static CStr, u32)],
    pub features: &'static [(&'static str, bool)],
    pub report_features: fn(&mut In<vk::PhysicalDeviceFeatures2>),
    pub check_features: fn(&In<vk::DeviceCreateInfo>) -> Result,
    pub report_properties: fn(&mut In<vk::PhysicalDeviceProperties2>),
}

pub trait Features {
    fn report(&mut self);
    /// Fails if an unsupported feature is on.
    fn check(&self) -> Result;
}

pub fn check_one(name: &str, wanted: vk::Bool32, supported: bool) -> Result {
    if wanted == vk::FALSE || supported {
        return Ok(());
    }
    Err(Error::logged(vk::Result::ERROR_FEATURE_NOT_PRESENT, format_args!("the feature {name} is not supported")))
}

macro_rules! features {
    ($type:ty { $($name:ident: $supported:literal),* $(,)? }) => {
        impl super::declare::Features for $type {
            fn report(&mut self) {
                $(self.$name = $supported.into();)*
            }

            fn check(&self) -> crate::error::Result {
                $(super::declare::check_one(stringify!($name), self.$name, $supported)?;)*
                Ok(())
            }
        }
    };
}
pub(super) use features;

/// Defines the file's `FAMILY`. Each entry lists the modules that name it, from `ash` or from [`crate::newer`]:
///
/// ```text
/// [khr::example, ext::example] {
///     features vk::PhysicalDeviceExampleFeaturesKHR { offered: true, lacking: false }
///     properties vk::PhysicalDeviceExamplePropertiesKHR::default().max_examples(8);
/// }
/// ```
macro_rules! extensions {
    ($([$($($path:ident)::+),*] {
        $(features $module:ident::$type:ident { $($name:ident: $supported:literal),* $(,)? })*
        $(properties $properties:expr;)*
    })*) => {
        $($(super::declare::features!($module::$type<'_> { $($name: $supported),* });)*)*

        pub const FAMILY: super::declare::Family = super::declare::Family {
            names: &[$($(($($path)::+::NAME, $($path)::+::SPEC_VERSION),)*)*],
            features: &[$($($((stringify!($name), $supported),)*)*)*],
            report_features: |_head| {
                $($(if let Some(features) = _head.next_mut::<$module::$type>() {
                    super::declare::Features::report(&mut **features);
                })*)*
            },
            check_features: |_head| {
                $($(if let Some(features) = _head.next::<$module::$type>() {
                    super::declare::Features::check(&**features)?;
                })*)*
                Ok(())
            },
            report_properties: |_head| {
                $($(_head.set_next($properties);)*)*
            },
        };
    };
}
pub(super) use extensions;
