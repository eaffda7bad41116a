//! Recording and submitting command buffers.

use std::time::Duration;

use ash::vk;
use bytemuck::Pod;

use crate::{Buffer, DescriptorSet, Gpu, Image, Pass, Pipeline};

/// Long enough for any test on a loaded machine; it turns a hang into a failure.
const TIME_LIMIT: Duration = Duration::from_secs(120);

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// A command buffer. Each command returns it, so a recording is one chain, or a `fold` where it loops.
#[derive(Clone, Copy)]
pub struct Commands<'g> {
    pub handle: vk::CommandBuffer,
    gpu: &'g Gpu,
    pipeline: Option<Pipeline>,
}

impl Gpu {
    /// Records commands, runs them and waits for them.
    #[track_caller]
    pub fn run<'g>(&'g self, record: impl FnOnce(Commands<'g>) -> Commands<'g>) {
        self.record(record).submit(self.fence());
    }

    /// Records commands that see all earlier work, and whose writes the host then sees.
    pub fn record<'g>(&'g self, record: impl FnOnce(Commands<'g>) -> Commands<'g>) -> Commands<'g> {
        record(self.begin(vk::CommandBufferLevel::PRIMARY, &Default::default()).barrier()).barrier().end()
    }

    /// Records a secondary command buffer, for use outside any pass or in the first subpass of `pass`.
    pub fn secondary<'g>(
        &'g self,
        pass: Option<&Pass>,
        record: impl FnOnce(Commands<'g>) -> Commands<'g>,
    ) -> vk::CommandBuffer {
        let mut flags = vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
        let mut inheritance = vk::CommandBufferInheritanceInfo::default();
        if let Some(pass) = pass {
            flags |= vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE;
            inheritance = inheritance.render_pass(pass.handle);
        }
        let info = vk::CommandBufferBeginInfo::default().flags(flags).inheritance_info(&inheritance);
        record(self.begin(vk::CommandBufferLevel::SECONDARY, &info)).end().handle
    }

    /// Waits for `fence` and resets it.
    #[track_caller]
    pub fn wait(&self, fence: vk::Fence) {
        // SAFETY: fences live as long as the `Gpu`, and this one is reset only once it is signalled.
        unsafe {
            self.device.wait_for_fences(&[fence], true, TIME_LIMIT.as_nanos() as u64).expect("the work finishes");
            self.device.reset_fences(&[fence]).unwrap();
        }
    }

    fn begin(&self, level: vk::CommandBufferLevel, begin: &vk::CommandBufferBeginInfo) -> Commands<'_> {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.command_pool)
            .level(level)
            .command_buffer_count(1);
        // SAFETY: the pool lives as long as the `Gpu`, which is used by one thread.
        let handle = unsafe { self.device.allocate_command_buffers(&info) }.unwrap()[0];
        // SAFETY: the command buffer is new.
        unsafe { self.device.begin_command_buffer(handle, begin) }.unwrap();
        Commands { handle, gpu: self, pipeline: None }
    }
}

/// Declares methods that pass their arguments on to a `vkCmd` function.
macro_rules! forward {
    ($($visibility:vis $name:ident = $command:ident($($argument:ident: $type:ty),*);)*) => {$(
        $visibility fn $name(self, $($argument: $type),*) -> Self {
            // SAFETY: the command buffer is recording, and the crate's contract covers the arguments.
            unsafe { self.gpu.device.$command(self.handle, $($argument),*) };
            self
        }
    )*};
}

impl Commands<'_> {
    forward! {
        pub dispatch = cmd_dispatch(x: u32, y: u32, z: u32);
        pub dispatch_base = cmd_dispatch_base(base_x: u32, base_y: u32, base_z: u32, x: u32, y: u32, z: u32);
        pub dispatch_indirect = cmd_dispatch_indirect(buffer: vk::Buffer, offset: u64);
        pub draw = cmd_draw(vertices: u32, instances: u32, first_vertex: u32, first_instance: u32);
        pub draw_indexed = cmd_draw_indexed(indices: u32, instances: u32, first: u32, base: i32, first_instance: u32);
        pub draw_indirect = cmd_draw_indirect(buffer: vk::Buffer, offset: u64, count: u32, stride: u32);
        pub draw_indexed_indirect = cmd_draw_indexed_indirect(buffer: vk::Buffer, offset: u64, count: u32, stride: u32);
        pub vertex_buffers = cmd_bind_vertex_buffers(first: u32, buffers: &[vk::Buffer], offsets: &[u64]);
        pub index_buffer = cmd_bind_index_buffer(buffer: vk::Buffer, offset: u64, kind: vk::IndexType);
        pub viewports = cmd_set_viewport(first: u32, viewports: &[vk::Viewport]);
        pub scissors = cmd_set_scissor(first: u32, scissors: &[vk::Rect2D]);
        pub blend_constants = cmd_set_blend_constants(constants: &[f32; 4]);
        pub stencil_reference = cmd_set_stencil_reference(faces: vk::StencilFaceFlags, reference: u32);
        pub next_subpass = cmd_next_subpass(contents: vk::SubpassContents);
        pub end_pass = cmd_end_render_pass();
        pub execute = cmd_execute_commands(secondaries: &[vk::CommandBuffer]);
        pub fill_buffer = cmd_fill_buffer(buffer: vk::Buffer, offset: u64, size: u64, word: u32);
        pub update_buffer = cmd_update_buffer(buffer: vk::Buffer, offset: u64, bytes: &[u8]);
        pub copy_buffer = cmd_copy_buffer(from: vk::Buffer, to: vk::Buffer, regions: &[vk::BufferCopy]);
        pub copy_to_image = cmd_copy_buffer_to_image(
            from: vk::Buffer, to: vk::Image, layout: vk::ImageLayout, regions: &[vk::BufferImageCopy]);
        pub copy_from_image = cmd_copy_image_to_buffer(
            from: vk::Image, layout: vk::ImageLayout, to: vk::Buffer, regions: &[vk::BufferImageCopy]);
        pub clear_color = cmd_clear_color_image(
            image: vk::Image, layout: vk::ImageLayout, color: &vk::ClearColorValue,
            ranges: &[vk::ImageSubresourceRange]);
        pub clear_depth_stencil = cmd_clear_depth_stencil_image(
            image: vk::Image, layout: vk::ImageLayout, value: &vk::ClearDepthStencilValue,
            ranges: &[vk::ImageSubresourceRange]);
        pub clear_attachments = cmd_clear_attachments(attachments: &[vk::ClearAttachment], rects: &[vk::ClearRect]);
        pub reset_queries = cmd_reset_query_pool(pool: vk::QueryPool, first: u32, count: u32);
        pub begin_query = cmd_begin_query(pool: vk::QueryPool, query: u32, flags: vk::QueryControlFlags);
        pub end_query = cmd_end_query(pool: vk::QueryPool, query: u32);
        pub timestamp = cmd_write_timestamp(stage: vk::PipelineStageFlags, pool: vk::QueryPool, query: u32);
        pub set_event = cmd_set_event(event: vk::Event, stages: vk::PipelineStageFlags);
        pub reset_event = cmd_reset_event(event: vk::Event, stages: vk::PipelineStageFlags);
        pub bind_pipeline = cmd_bind_pipeline(point: vk::PipelineBindPoint, pipeline: vk::Pipeline);
        pub bind_sets = cmd_bind_descriptor_sets(
            point: vk::PipelineBindPoint, layout: vk::PipelineLayout, first: u32, sets: &[vk::DescriptorSet],
            offsets: &[u32]);

        push_constants = cmd_push_constants(
            layout: vk::PipelineLayout, stages: vk::ShaderStageFlags, offset: u32, bytes: &[u8]);
        begin_render_pass = cmd_begin_render_pass(info: &vk::RenderPassBeginInfo, contents: vk::SubpassContents);
        pipeline_barrier = cmd_pipeline_barrier(
            before: vk::PipelineStageFlags, after: vk::PipelineStageFlags, flags: vk::DependencyFlags,
            memory: &[vk::MemoryBarrier], buffers: &[vk::BufferMemoryBarrier], images: &[vk::ImageMemoryBarrier]);
        wait_events = cmd_wait_events(
            events: &[vk::Event], before: vk::PipelineStageFlags, after: vk::PipelineStageFlags,
            memory: &[vk::MemoryBarrier], buffers: &[vk::BufferMemoryBarrier], images: &[vk::ImageMemoryBarrier]);
        copy_regions = cmd_copy_image(
            from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
            regions: &[vk::ImageCopy]);
        blit_regions = cmd_blit_image(
            from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
            regions: &[vk::ImageBlit], filter: vk::Filter);
        resolve_regions = cmd_resolve_image(
            from: vk::Image, from_layout: vk::ImageLayout, to: vk::Image, to_layout: vk::ImageLayout,
            regions: &[vk::ImageResolve]);
    }

    /// Resets every command buffer of the `Gpu` and records this one anew, as an application does for each frame.
    pub fn record_again(self, record: impl FnOnce(Self) -> Self) -> Self {
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: nothing executes between submissions, and the buffer is in its initial state after the reset.
        unsafe {
            self.gpu.device.reset_command_pool(self.gpu.command_pool, Default::default()).unwrap();
            self.gpu.device.begin_command_buffer(self.handle, &begin).unwrap();
        }
        record(self.barrier()).barrier().end()
    }

    /// Binds a pipeline and its descriptor set, with any dynamic offsets at zero.
    pub fn bind(self, pipeline: &Pipeline) -> Self {
        Self { pipeline: Some(*pipeline), ..self }
            .bind_pipeline(pipeline.bind_point, pipeline.handle)
            .bind_set(&pipeline.set, &vec![0; pipeline.set.dynamic_offsets])
    }

    /// Gives the bound pipeline another set of the same layout.
    pub fn bind_set(self, set: &DescriptorSet, dynamic_offsets: &[u32]) -> Self {
        self.bind_sets(self.bound().bind_point, set.pipeline_layout, 0, &[set.handle], dynamic_offsets)
    }

    pub fn push<T: Pod>(self, constants: T) -> Self {
        let layout = self.bound().set.pipeline_layout;
        self.push_constants(layout, vk::ShaderStageFlags::ALL, 0, bytemuck::bytes_of(&constants))
    }

    pub fn vertices<T>(self, buffer: &Buffer<T>) -> Self {
        self.vertex_buffers(0, &[buffer.handle], &[0])
    }

    pub fn indices<T>(self, buffer: &Buffer<T>) -> Self {
        let kind = if size_of::<T>() == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 };
        self.index_buffer(buffer.handle, 0, kind)
    }

    /// Records `draw` inside `pass`.
    pub fn pass(self, pass: &Pass, draw: impl FnOnce(Self) -> Self) -> Self {
        draw(self.begin_pass(pass, vk::SubpassContents::INLINE)).end_pass()
    }

    pub fn begin_pass(self, pass: &Pass, contents: vk::SubpassContents) -> Self {
        let clears: Vec<_> = pass.attachments.iter().map(|attachment| attachment.clear).collect();
        let views: Vec<_> = pass.attachments.iter().map(|attachment| attachment.view).collect();
        let mut views = vk::RenderPassAttachmentBeginInfo::default().attachments(&views);
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass.handle)
            .framebuffer(pass.framebuffer)
            .render_area(pass.area)
            .clear_values(&clears);
        self.begin_render_pass(&if pass.is_imageless { info.push_next(&mut views) } else { info }, contents)
    }

    /// Makes every earlier write visible to every later command, and to the host.
    pub fn barrier(self) -> Self {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let after = all | vk::PipelineStageFlags::HOST;
        self.pipeline_barrier(all, after, vk::DependencyFlags::empty(), &[all_memory()], &[], &[])
    }

    /// Waits for an event that `setter` sets, and sees what was written before that.
    pub fn wait_event(self, event: vk::Event, setter: vk::PipelineStageFlags) -> Self {
        self.wait_events(&[event], setter, vk::PipelineStageFlags::ALL_COMMANDS, &[all_memory()], &[], &[])
    }

    /// Changes the layout of a whole image.
    pub fn transition(
        self,
        image: vk::Image,
        aspects: vk::ImageAspectFlags,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) -> Self {
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspects)
            .level_count(vk::REMAINING_MIP_LEVELS)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        let barrier =
            vk::ImageMemoryBarrier::default().image(image).subresource_range(whole).old_layout(from).new_layout(to);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        self.barrier().pipeline_barrier(all, all, vk::DependencyFlags::empty(), &[], &[], &[barrier]).barrier()
    }

    pub fn copy_image(self, from: &Image, to: &Image, region: vk::ImageCopy) -> Self {
        self.copy_regions(from.handle, GENERAL, to.handle, GENERAL, &[region])
    }

    pub fn blit(self, from: &Image, to: &Image, region: vk::ImageBlit, filter: vk::Filter) -> Self {
        self.blit_regions(from.handle, GENERAL, to.handle, GENERAL, &[region], filter)
    }

    pub fn resolve(self, from: &Image, to: &Image) -> Self {
        let region = vk::ImageResolve::default()
            .src_subresource(from.level(0))
            .dst_subresource(to.level(0))
            .extent(to.extent(0));
        self.resolve_regions(from.handle, GENERAL, to.handle, GENERAL, &[region])
    }

    /// Fills `to` with the results of the first queries of `pool`, one `T` a query.
    pub fn copy_queries<T: Pod>(self, pool: vk::QueryPool, to: &Buffer<T>, flags: vk::QueryResultFlags) -> Self {
        let (count, stride) = (to.read().len() as u32, size_of::<T>() as u64);
        // SAFETY: the command buffer is recording, and the crate's contract covers the arguments.
        unsafe {
            self.gpu.device.cmd_copy_query_pool_results(self.handle, pool, 0, count, to.handle, 0, stride, flags)
        };
        self
    }

    /// Runs the commands and waits for them on `fence`, which is left unsignalled.
    #[track_caller]
    pub fn submit(&self, fence: vk::Fence) {
        self.start(&[], &[], fence);
        self.gpu.wait(fence);
    }

    /// Submits without waiting. The caller must wait before it touches the memory that the commands use.
    #[track_caller]
    pub fn start(&self, wait: &[vk::Semaphore], signal: &[vk::Semaphore], fence: vk::Fence) {
        self.gpu.messages.assert_none();
        let (buffers, stages) = ([self.handle], vec![vk::PipelineStageFlags::ALL_COMMANDS; wait.len()]);
        let info = vk::SubmitInfo::default()
            .command_buffers(&buffers)
            .wait_semaphores(wait)
            .wait_dst_stage_mask(&stages)
            .signal_semaphores(signal);
        // SAFETY: the validation layer has found nothing wrong, and the queue is used by one thread.
        unsafe { self.gpu.device.queue_submit(self.gpu.queue, &[info], fence) }.expect("the queue takes the work");
    }

    fn bound(&self) -> Pipeline {
        self.pipeline.expect("a pipeline is bound")
    }

    fn end(self) -> Self {
        // SAFETY: the command buffer is recording.
        unsafe { self.gpu.device.end_command_buffer(self.handle) }.expect("the recording succeeds");
        self
    }
}

fn all_memory() -> vk::MemoryBarrier<'static> {
    vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
}
