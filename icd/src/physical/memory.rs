//! The one heap, which is the machine's memory.

use std::sync::LazyLock;

use ash::vk;
use scoria_driver::Memory;

use super::PhysicalDevice;
use crate::ffi::{In, Out};

pub fn heap_size() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    static SIZE: LazyLock<i64> =
        LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) });
    *SIZE as u64
}

fn memory_properties() -> vk::PhysicalDeviceMemoryProperties {
    use vk::MemoryPropertyFlags as Is;
    let property_flags = Is::DEVICE_LOCAL | Is::HOST_VISIBLE | Is::HOST_COHERENT | Is::HOST_CACHED;
    vk::PhysicalDeviceMemoryProperties::default()
        .memory_types(&[vk::MemoryType { property_flags, heap_index: 0 }])
        .memory_heaps(&[vk::MemoryHeap { size: heap_size(), flags: vk::MemoryHeapFlags::DEVICE_LOCAL }])
}

pub fn get_memory_properties(_: &PhysicalDevice, out: Out<vk::PhysicalDeviceMemoryProperties>) {
    out.set(memory_properties());
}

pub fn get_memory_properties2(_: &PhysicalDevice, out: &mut In<vk::PhysicalDeviceMemoryProperties2>) {
    out.memory_properties = memory_properties();
    if let Some(wanted) = out.next_mut::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT>() {
        wanted.set(budget());
    }
}

/// What this process holds, and how far that could grow before the machine has to swap.
fn budget() -> vk::PhysicalDeviceMemoryBudgetPropertiesEXT<'static> {
    let report = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kibibytes = report.split_whitespace().skip_while(|&word| word != "MemAvailable:").nth(1);
    let available = kibibytes.and_then(|number| number.parse::<u64>().ok()).map_or(heap_size(), |number| number << 10);
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    budget.heap_usage[0] = Memory::total();
    budget.heap_budget[0] = (Memory::total() + available).clamp(1, heap_size());
    budget
}
