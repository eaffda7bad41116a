//! The products of cooperative matrices that are on offer.

use ash::vk::{self, ComponentTypeKHR as Component};

use super::PhysicalDevice;
use crate::error::Status;
use crate::ffi::Enumeration;

/// M, N and K. Programs tend to take the first, in which a row is one vector.
const SHAPES: [[u32; 3]; 2] = [[16, 16, 16], [8, 8, 8]];

/// The type of the factors, the type of the sums, and whether those saturate.
/// The CTS's tests of null matrices crash unless the last is a type that they know.
const TYPES: [(Component, Component, bool); 7] = [
    (Component::FLOAT16, Component::FLOAT32, false),
    (Component::FLOAT16, Component::FLOAT16, false),
    (Component::FLOAT32, Component::FLOAT32, false),
    (Component::SINT8, Component::SINT32, true),
    (Component::SINT8, Component::SINT32, false),
    (Component::UINT8, Component::UINT32, true),
    (Component::UINT8, Component::UINT32, false),
];

pub fn get_cooperative_matrices(_: &PhysicalDevice, out: Enumeration<vk::CooperativeMatrixPropertiesKHR>) -> Status {
    let products = SHAPES.map(|shape| TYPES.map(|types| (shape, types)));
    out.update(products.as_flattened(), |out, &(shape, (factor, sum, saturates))| {
        [out.m_size, out.n_size, out.k_size] = shape;
        [out.a_type, out.b_type, out.c_type, out.result_type] = [factor, factor, sum, sum];
        out.saturating_accumulation = saturates.into();
        out.scope = vk::ScopeKHR::SUBGROUP;
    })
}
