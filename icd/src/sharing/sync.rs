//! Fences and semaphores as file descriptors.
//!
//! An opaque one shares the object's state. A sync file stands for one signal: any can be imported, but only the
//! kernel makes them, so an export waits for the signal and gives [`SIGNALLED`].

use std::os::fd::IntoRawFd;
use std::time::Duration;

use ash::vk::{self, ExternalFenceHandleTypeFlags as FenceHandle, ExternalSemaphoreHandleTypeFlags as SemaphoreHandle};
use scoria_driver::{Payload, Point, Until};

use super::consume;
use crate::device::Device;
use crate::error::Result;
use crate::ffi::{In, Out, member};
use crate::physical::PhysicalDevice;

/// Stands for a sync file that has been signalled.
const SIGNALLED: i32 = -1;

pub fn get_fence_properties(
    _: &PhysicalDevice,
    info: &In<vk::PhysicalDeviceExternalFenceInfo>,
    out: &mut In<vk::ExternalFenceProperties>,
) {
    use vk::ExternalFenceFeatureFlags as Can;
    out.set(match info.handle_type {
        FenceHandle::OPAQUE_FD | FenceHandle::SYNC_FD => vk::ExternalFenceProperties::default()
            .external_fence_features(Can::EXPORTABLE | Can::IMPORTABLE)
            .compatible_handle_types(FenceHandle::OPAQUE_FD | FenceHandle::SYNC_FD)
            .export_from_imported_handle_types(info.handle_type | FenceHandle::SYNC_FD),
        _ => Default::default(),
    });
}

pub fn get_semaphore_properties(
    _: &PhysicalDevice,
    info: &In<vk::PhysicalDeviceExternalSemaphoreInfo>,
    out: &mut In<vk::ExternalSemaphoreProperties>,
) {
    use vk::ExternalSemaphoreFeatureFlags as Can;
    let kind = info.next::<vk::SemaphoreTypeCreateInfo>().map_or(vk::SemaphoreType::BINARY, |kind| kind.semaphore_type);
    let sync_file = if kind == vk::SemaphoreType::BINARY { SemaphoreHandle::SYNC_FD } else { Default::default() };
    let supported = SemaphoreHandle::OPAQUE_FD | sync_file;
    let properties = vk::ExternalSemaphoreProperties::default()
        .external_semaphore_features(Can::EXPORTABLE | Can::IMPORTABLE)
        .compatible_handle_types(supported)
        .export_from_imported_handle_types(info.handle_type | sync_file);
    out.set(if supported.intersects(info.handle_type) { properties } else { Default::default() });
}

fn await_signal(device: &Device, signal: Point) -> Result<i32> {
    device.engine.wait(&[signal], Until::All, Duration::MAX)?;
    Ok(SIGNALLED)
}

pub fn export_fence(device: &Device, info: &In<vk::FenceGetFdInfoKHR>, descriptor: Out<i32>) -> Result {
    let fence = member!(info.fence).object();
    descriptor.set(match info.handle_type {
        FenceHandle::SYNC_FD => await_signal(device, fence.point()).inspect(|_| fence.reset())?,
        _ => fence.payload.export()?.into_raw_fd(),
    });
    Ok(())
}

pub fn export_semaphore(device: &Device, info: &In<vk::SemaphoreGetFdInfoKHR>, descriptor: Out<i32>) -> Result {
    let semaphore = member!(info.semaphore).object();
    descriptor.set(match info.handle_type {
        SemaphoreHandle::SYNC_FD => await_signal(device, semaphore.wait_point(0))?,
        _ => semaphore.payload.export()?.into_raw_fd(),
    });
    Ok(())
}

fn import(payload: &Payload, descriptor: i32, is_sync_file: bool, temporarily: bool) -> Result {
    match (is_sync_file, descriptor) {
        (true, SIGNALLED) => Ok(payload.import_sync_file(None)?),
        (true, _) => consume(descriptor, |file| Ok(payload.import_sync_file(Some(file))?)),
        (false, _) => consume(descriptor, |file| Ok(payload.import(file, temporarily)?)),
    }
}

pub fn import_fence(_: &Device, info: &In<vk::ImportFenceFdInfoKHR>) -> Result {
    let temporarily = info.flags.contains(vk::FenceImportFlags::TEMPORARY);
    import(&member!(info.fence).object().payload, info.fd, info.handle_type == FenceHandle::SYNC_FD, temporarily)
}

pub fn import_semaphore(_: &Device, info: &In<vk::ImportSemaphoreFdInfoKHR>) -> Result {
    let (payload, is_sync_file) =
        (&member!(info.semaphore).object().payload, info.handle_type == SemaphoreHandle::SYNC_FD);
    import(payload, info.fd, is_sync_file, info.flags.contains(vk::SemaphoreImportFlags::TEMPORARY))
}
