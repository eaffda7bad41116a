//! Reads the device's clock together with the host's, so that timestamps can be compared.

use ash::vk::{self, TimeDomainKHR as Domain};
use rustix::time::{ClockId, clock_gettime};

use crate::device::Device;
use crate::error::{Result, Status};
use crate::ffi::{Enumeration, In, Out, OutArray};
use crate::physical::PhysicalDevice;

pub fn get_domains(_: &PhysicalDevice, domains: Enumeration<vk::TimeDomainKHR>) -> Status {
    domains.fill([Domain::DEVICE, Domain::CLOCK_MONOTONIC, Domain::CLOCK_MONOTONIC_RAW])
}

fn nanoseconds(domain: Domain) -> u64 {
    let time = match domain {
        Domain::CLOCK_MONOTONIC => clock_gettime(ClockId::Monotonic),
        Domain::CLOCK_MONOTONIC_RAW => clock_gettime(ClockId::MonotonicRaw),
        _ => return scoria_driver::timestamp(),
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn get_timestamps(
    _: &Device,
    infos: &[In<vk::CalibratedTimestampInfoKHR>],
    mut timestamps: OutArray<u64>,
    deviation: Out<u64>,
) -> Result {
    let start = nanoseconds(Domain::DEVICE);
    infos.iter().enumerate().for_each(|(index, info)| timestamps.set(index, nanoseconds(info.time_domain)));
    deviation.set(nanoseconds(Domain::DEVICE) - start + 1);
    Ok(())
}
