//! Memory, fences and semaphores that are shared with the host's pointers, and with other processes.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};

use ash::prelude::VkResult;
use ash::vk::{self, ExternalMemoryHandleTypeFlags as MemoryHandle};
use ash::{ext, khr};
use scoria_tests::{Binding, Gpu, Options};

use crate::support::assert_same;
use crate::support::child::{in_child, isolated};

const WORDS: usize = 1024;
const BYTES: u64 = 4 * WORDS as u64;
const OPAQUE_SEMAPHORE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
const OPAQUE_FENCE: vk::ExternalFenceHandleTypeFlags = vk::ExternalFenceHandleTypeFlags::OPAQUE_FD;
const PATIENCE: u64 = 30_000_000_000;

/// A device and its commands for sharing. Its objects live as long as it does.
struct Sharer {
    gpu: Gpu,
    memories: khr::external_memory_fd::Device,
    semaphores: khr::external_semaphore_fd::Device,
    fences: khr::external_fence_fd::Device,
    timelines: khr::timeline_semaphore::Device,
}

impl Sharer {
    fn new() -> Self {
        let device_extensions = &[
            ext::external_memory_host::NAME,
            khr::external_fence_fd::NAME,
            khr::external_memory_fd::NAME,
            khr::external_semaphore_fd::NAME,
            khr::timeline_semaphore::NAME,
        ];
        // The validation layer cannot follow what another process does to an object.
        let gpu = Gpu::open(Options { device_extensions, validation: false, ..Options::default() });
        Self {
            memories: khr::external_memory_fd::Device::new(&gpu.instance, &gpu.device),
            semaphores: khr::external_semaphore_fd::Device::new(&gpu.instance, &gpu.device),
            fences: khr::external_fence_fd::Device::new(&gpu.instance, &gpu.device),
            timelines: khr::timeline_semaphore::Device::new(&gpu.instance, &gpu.device),
            gpu,
        }
    }

    fn allocate(&self, size: u64, source: &mut impl vk::ExtendsMemoryAllocateInfo) -> VkResult<vk::DeviceMemory> {
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(source);
        // SAFETY: the caller vouches for the source.
        let memory = unsafe { self.gpu.device.allocate_memory(&info, None) }?;
        // SAFETY: deferred work runs once, on an idle device.
        self.gpu.defer(move |gpu| unsafe { gpu.device.free_memory(memory, None) });
        Ok(memory)
    }

    fn import_memory(&self, size: u64, descriptor: i32) -> VkResult<vk::DeviceMemory> {
        self.allocate(
            size,
            &mut vk::ImportMemoryFdInfoKHR::default().handle_type(MemoryHandle::OPAQUE_FD).fd(descriptor),
        )
    }

    /// A buffer of [`WORDS`] in the memory that `allocate` gives for the size that it needs.
    fn buffer(&self, handle: MemoryHandle, allocate: impl FnOnce(u64) -> vk::DeviceMemory) -> vk::Buffer {
        use vk::BufferUsageFlags as Usage;
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(handle);
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(BYTES).usage(usage).push_next(&mut external);
        // SAFETY: the buffer is bound once, to enough memory, and destroyed on an idle device.
        unsafe {
            let buffer = self.gpu.device.create_buffer(&info, None).unwrap();
            let memory = allocate(self.gpu.device.get_buffer_memory_requirements(buffer).size);
            self.gpu.device.bind_buffer_memory(buffer, memory, 0).unwrap();
            self.gpu.defer(move |gpu| gpu.device.destroy_buffer(buffer, None));
            buffer
        }
    }

    /// A semaphore that can be exported.
    fn semaphore(&self, kind: vk::SemaphoreType) -> vk::Semaphore {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(OPAQUE_SEMAPHORE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind).push_next(&mut export);
        // SAFETY: the device is alive.
        let semaphore = unsafe { self.gpu.device.create_semaphore(&info, None) }.unwrap();
        // SAFETY: deferred work runs once, on an idle device.
        self.gpu.defer(move |gpu| unsafe { gpu.device.destroy_semaphore(semaphore, None) });
        semaphore
    }

    fn export(&self, semaphore: vk::Semaphore) -> i32 {
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(OPAQUE_SEMAPHORE);
        // SAFETY: the semaphore was made for export.
        unsafe { self.semaphores.get_semaphore_fd(&info) }.unwrap()
    }

    fn import(&self, kind: vk::SemaphoreType, descriptor: i32) -> VkResult<vk::Semaphore> {
        let semaphore = self.semaphore(kind);
        let info = vk::ImportSemaphoreFdInfoKHR::default().semaphore(semaphore).handle_type(OPAQUE_SEMAPHORE);
        // SAFETY: the semaphore is new, and the caller gives the descriptor up.
        unsafe { self.semaphores.import_semaphore_fd(&info.fd(descriptor)) }.map(|()| semaphore)
    }

    /// Submits commands between two operations on semaphores, whose values matter if they are timelines.
    fn submit(
        &self,
        wait: (vk::Semaphore, u64),
        commands: vk::CommandBuffer,
        signal: (vk::Semaphore, u64),
        fence: vk::Fence,
    ) {
        let (waits, wait_values, signals, signal_values) = ([wait.0], [wait.1], [signal.0], [signal.1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&wait_values)
            .signal_semaphore_values(&signal_values);
        let buffers = [commands];
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
            .command_buffers(&buffers)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        // SAFETY: the objects live as long as the device, whose queue is used by one thread.
        unsafe { self.gpu.device.queue_submit(self.gpu.queue, &[info], fence) }.unwrap();
    }

    fn status(&self, fence: vk::Fence) -> bool {
        // SAFETY: the fence lives as long as the device.
        unsafe { self.gpu.device.get_fence_status(fence) }.unwrap()
    }
}

fn own(descriptor: i32) -> OwnedFd {
    // SAFETY: the driver has just given the descriptor up.
    unsafe { OwnedFd::from_raw_fd(descriptor) }
}

/// The file that the parent process exported under this name.
fn inherited(name: &str) -> i32 {
    File::options().read(true).write(true).open(std::env::var(name).unwrap()).unwrap().into_raw_fd()
}

/// The parent queues a fill that waits for the child, which then reads what the fill wrote.
#[test]
fn two_processes_take_turns_on_one_buffer() {
    use vk::SemaphoreType as Kind;
    let whole = [vk::BufferCopy::default().size(BYTES)];
    in_child(|| {
        let child = Sharer::new();
        let (gpu, device) = (&child.gpu, &child.gpu.device);
        let shared =
            child.buffer(MemoryHandle::OPAQUE_FD, |size| child.import_memory(size, inherited("MEMORY")).unwrap());
        let timeline = child.import(Kind::TIMELINE, inherited("TIMELINE")).unwrap();
        let filled = child.import(Kind::BINARY, inherited("BINARY")).unwrap();
        let (fence, seen) = (gpu.fence(), gpu.zeroed::<u32>(WORDS));
        let import = vk::ImportFenceFdInfoKHR::default().fence(fence).handle_type(OPAQUE_FENCE).fd(inherited("FENCE"));
        // SAFETY: the fence is new, and the descriptor is given up.
        unsafe { child.fences.import_fence_fd(&import) }.unwrap();
        let commands = gpu.record(|commands| {
            commands.copy_buffer(shared, seen.handle, &whole).barrier().fill_buffer(shared, 0, BYTES, 2)
        });
        child.submit((filled, 0), commands.handle, (timeline, 2), vk::Fence::null());
        // SAFETY: the objects live as long as the device.
        unsafe {
            assert_eq!(device.wait_for_fences(&[fence], true, 20_000_000), Err(vk::Result::TIMEOUT));
            child.timelines.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(timeline).value(1)).unwrap();
            device.wait_for_fences(&[fence], true, PATIENCE).unwrap();
            let finished = [timeline];
            let finished = vk::SemaphoreWaitInfo::default().semaphores(&finished).values(&[2]);
            child.timelines.wait_semaphores(&finished, PATIENCE).unwrap();
            device.reset_fences(&[fence]).unwrap();
        }
        assert_same(&seen.read(), &[1; WORDS]);
    });

    let parent = Sharer::new();
    let (gpu, mut memory) = (&parent.gpu, Default::default());
    let shared = parent.buffer(MemoryHandle::OPAQUE_FD, |size| {
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MemoryHandle::OPAQUE_FD);
        memory = parent.allocate(size, &mut export).unwrap();
        memory
    });
    let [timeline, filled] = [Kind::TIMELINE, Kind::BINARY].map(|kind| parent.semaphore(kind));
    let mut export = vk::ExportFenceCreateInfo::default().handle_types(OPAQUE_FENCE);
    // SAFETY: the memory and the fence are made for export, and the fence is destroyed on an idle device.
    let (fence, files) = unsafe {
        let fence = gpu.device.create_fence(&vk::FenceCreateInfo::default().push_next(&mut export), None).unwrap();
        gpu.defer(move |gpu| gpu.device.destroy_fence(fence, None));
        let of_memory = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(MemoryHandle::OPAQUE_FD);
        let of_fence = vk::FenceGetFdInfoKHR::default().fence(fence).handle_type(OPAQUE_FENCE);
        let (of_memory, of_fence) = (parent.memories.get_memory_fd(&of_memory), parent.fences.get_fence_fd(&of_fence));
        (fence, [of_memory.unwrap(), of_fence.unwrap(), parent.export(timeline), parent.export(filled)].map(own))
    };
    let fill = gpu.record(|commands| commands.fill_buffer(shared, 0, BYTES, 1));
    parent.submit((timeline, 1), fill.handle, (filled, 0), fence);
    let paths = files.each_ref().map(|file| format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()));
    let names = ["MEMORY", "FENCE", "TIMELINE", "BINARY"].into_iter();
    isolated(&Vec::from_iter(names.zip(paths.iter().map(String::as_str))), || ());

    assert!(!parent.status(fence), "the child reset the fence");
    let seen = gpu.zeroed::<u32>(WORDS);
    gpu.run(|commands| commands.copy_buffer(shared, seen.handle, &whole));
    assert_same(&seen.read(), &[2; WORDS]);
}

#[test]
fn a_file_of_the_wrong_kind_is_refused_and_left_open() {
    let sharer = Sharer::new();
    let refused = Some(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE);
    let binary = own(sharer.export(sharer.semaphore(vk::SemaphoreType::BINARY)));
    for file in [binary, tempfile::tempfile().unwrap().into()] {
        assert_eq!(sharer.import(vk::SemaphoreType::TIMELINE, file.as_raw_fd()).err(), refused);
        assert_eq!(sharer.import_memory(BYTES, file.as_raw_fd()).err(), refused);
        assert!(file.try_clone().is_ok());
    }
}

/// A pipe becomes readable as a sync file does.
#[test]
fn an_imported_sync_file_holds_up_the_queue_once() {
    let sharer = Sharer::new();
    let (gpu, (reader, mut writer)) = (&sharer.gpu, std::io::pipe().unwrap());
    let (semaphore, fence, nothing) = (gpu.semaphore(), gpu.fence(), || gpu.record(|commands| commands));
    let sync_file = vk::ExternalSemaphoreHandleTypeFlags::SYNC_FD;
    let import = vk::ImportSemaphoreFdInfoKHR::default().semaphore(semaphore).handle_type(sync_file);
    let import = import.flags(vk::SemaphoreImportFlags::TEMPORARY).fd(reader.into_raw_fd());
    // SAFETY: the semaphore is new, and the descriptor is given up.
    unsafe { sharer.semaphores.import_semaphore_fd(&import) }.unwrap();
    nothing().start(&[semaphore], &[], fence);
    std::thread::sleep(std::time::Duration::from_millis(20));
    assert!(!sharer.status(fence));
    writer.write_all(&[1]).unwrap();
    gpu.wait(fence);

    nothing().start(&[], &[semaphore], fence);
    let export = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(sync_file);
    // SAFETY: the semaphore has a signal pending.
    assert_eq!(unsafe { sharer.semaphores.get_semaphore_fd(&export) }, Ok(-1));
    assert!(sharer.status(fence));
}

#[test]
fn a_shader_stays_inside_the_pages_of_a_host_pointer() {
    const PAGE: usize = 4096;
    let (sharer, mut words) = (Sharer::new(), std::ptr::null_mut());
    let buffer = sharer.buffer(MemoryHandle::HOST_ALLOCATION_EXT, |size| {
        let size = (size as usize).next_multiple_of(PAGE);
        // SAFETY: this maps new pages, which are never unmapped, and leaves the last one inaccessible.
        unsafe {
            words = libc::mmap(words, size + PAGE, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0);
            assert_eq!(libc::mprotect(words, size, libc::PROT_READ | libc::PROT_WRITE), 0);
        }
        let import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(MemoryHandle::HOST_ALLOCATION_EXT);
        sharer.allocate(size as u64, &mut import.host_pointer(words)).unwrap()
    });
    let words = std::ptr::slice_from_raw_parts_mut(words.cast::<u32>(), WORDS);
    // SAFETY: the pages hold the buffer, and the device is idle.
    unsafe { (*words).fill(7) };
    let source = "layout(local_size_x = 16) in; layout(binding = 0) buffer Words { uint words[]; };
        void main() { words[words.length() - 46 + 3 * gl_LocalInvocationIndex] *= 2; }";
    let whole = vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
    sharer.gpu.dispatch(source, &[Binding::Buffers(vk::DescriptorType::STORAGE_BUFFER, vec![whole])], [1, 1, 1]);
    let expected = Vec::from_iter((0..WORDS).rev().map(|back| if back < 46 && back % 3 == 0 { 14 } else { 7 }));
    // SAFETY: as above.
    assert_same(unsafe { &*words }, &expected);
}
