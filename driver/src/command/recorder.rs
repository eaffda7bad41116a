//! Turns a stream of binds and draws into a command list. A draw takes a new snapshot only of the state that changed.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use super::pipeline::set_strides;
use super::{Command, CommandList, DrawCount, GraphicsPipeline, Groups, MAX_NESTED_LISTS, Transfer};
use crate::{
    AttachmentSlot, Bindings, BufferRange, ByteCount, ClearValue, DrawRange, DrawState, Error, Event, GraphicsState,
    IndexBuffer, MAX_VERTEX_BINDINGS, Queries, QueryKind, Rendering, RenderingChange, Result, ResultLayout, Shader,
    Stage, VertexBuffer, View,
};

/// Draws and dispatches with no pipeline or shader bound are left out.
#[derive(Default)]
pub struct Recorder {
    commands: Vec<Command>,
    nesting: u32,
    pipeline: Option<Arc<GraphicsPipeline>>,
    /// What commands have set, shader objects included. A pipeline says which of it counts, and without one all does.
    commanded: GraphicsState,
    /// Which command bound the index buffer, if one has.
    index_binding: usize,
    vertex_strides: [u32; MAX_VERTEX_BINDINGS],
    vertex_buffers: SmallVec<[Option<VertexBuffer>; 4]>,
    /// Copied when it is changed after a command took it, like `compute_bindings`.
    graphics_bindings: Arc<Bindings>,
    compute_shader: Option<Arc<Shader>>,
    compute_bindings: Arc<Bindings>,
    snapshot: Snapshot,
}

/// What the last draw used. A change clears the part that it makes stale.
#[derive(Default)]
struct Snapshot {
    graphics: Option<Arc<GraphicsState>>,
    view: Option<Arc<View>>,
    vertex_buffers: Option<Arc<[Option<VertexBuffer>]>>,
    bindings_are_current: bool,
}

impl Recorder {
    /// Ends the recording, and leaves the recorder as new.
    pub fn finish(&mut self) -> Arc<CommandList> {
        let Self { commands, nesting, .. } = std::mem::take(self);
        Arc::new(CommandList { commands, nesting })
    }

    pub fn bind_graphics(&mut self, pipeline: &Arc<GraphicsPipeline>) {
        if !self.pipeline.as_ref().is_some_and(|bound| Arc::ptr_eq(bound, pipeline)) {
            self.pipeline = Some(pipeline.clone());
            (self.snapshot.graphics, self.snapshot.view) = (None, None);
        }
    }

    /// For any stage but compute, this unbinds the graphics pipeline.
    pub fn bind_shader(&mut self, stage: Stage, shader: Option<&Arc<Shader>>) {
        if stage == Stage::Compute {
            self.compute_shader = shader.cloned();
        } else {
            (self.pipeline, self.snapshot.view) = (None, None);
            self.dynamic_state().set_shader(stage, shader.cloned());
        }
    }

    /// Sets one field of the dynamic state. If it has that value already, the next draw needs no new snapshot.
    pub fn set<T: PartialEq>(&mut self, field: impl FnOnce(&mut GraphicsState) -> &mut T, value: T) {
        let field = field(&mut self.commanded);
        if *field != value {
            *field = value;
            self.snapshot.graphics = None;
        }
    }

    pub fn dynamic_state(&mut self) -> &mut GraphicsState {
        self.snapshot.graphics = None;
        &mut self.commanded
    }

    pub fn viewports(&mut self) -> &mut SmallVec<[vk::Viewport; 1]> {
        self.snapshot.view = None;
        &mut self.commanded.viewports
    }

    pub fn scissors(&mut self) -> &mut SmallVec<[vk::Rect2D; 1]> {
        self.snapshot.view = None;
        &mut self.commanded.scissors
    }

    pub fn bindings(&mut self, point: vk::PipelineBindPoint) -> &mut Bindings {
        if point == vk::PipelineBindPoint::COMPUTE {
            return Arc::make_mut(&mut self.compute_bindings);
        }
        self.snapshot.bindings_are_current = false;
        Arc::make_mut(&mut self.graphics_bindings)
    }

    pub fn bind_vertex_buffers(&mut self, first: u32, buffers: impl IntoIterator<Item: Into<VertexBuffer>>) {
        for (binding, buffer) in (first as usize..MAX_VERTEX_BINDINGS).zip(buffers) {
            self.vertex_buffers.resize(self.vertex_buffers.len().max(binding + 1), None);
            self.vertex_buffers[binding] = Some(buffer.into());
        }
        self.snapshot.vertex_buffers = None;
    }

    pub fn set_vertex_strides(&mut self, first: u32, strides: impl IntoIterator<Item = u32>) {
        for (stored, stride) in self.vertex_strides.iter_mut().skip(first as usize).zip(strides) {
            if std::mem::replace(stored, stride) != stride {
                self.snapshot.graphics = None;
            }
        }
    }

    pub fn bind_index_buffer(&mut self, buffer: IndexBuffer) {
        self.index_binding = self.commands.len();
        self.commands.push(Command::SetIndexBuffer(buffer));
    }

    /// Holds until another index buffer is bound.
    pub fn set_restart_index(&mut self, restart_index: u32) {
        if let Some(Command::SetIndexBuffer(bound)) = self.commands.get(self.index_binding) {
            self.bind_index_buffer(IndexBuffer { restart_index, ..bound.clone() });
        }
    }

    pub fn begin_rendering(&mut self, rendering: Rendering) {
        self.commands.push(Command::BeginRendering(Box::new(rendering)));
    }

    pub fn end_rendering(&mut self) {
        self.commands.push(Command::EndRendering);
    }

    pub fn change_rendering(&mut self, change: RenderingChange) {
        self.commands.push(Command::ChangeRendering(Box::new(change)));
    }

    pub fn clear_attachment(&mut self, slot: AttachmentSlot, value: ClearValue, rect: vk::ClearRect) {
        self.commands.push(Command::ClearAttachment(Box::new((slot, value, rect))));
    }

    pub fn draw(&mut self, indexed: bool, range: DrawRange) {
        self.push_draw(Command::Draw { indexed, range });
    }

    pub fn draw_indirect(&mut self, indexed: bool, arguments: BufferRange, count: DrawCount, stride: u32) {
        self.push_draw(Command::DrawIndirect { indexed, arguments, count, stride });
    }

    pub fn draw_byte_count(&mut self, bytes: ByteCount, range: DrawRange) {
        self.push_draw(Command::DrawByteCount(Box::new((bytes, range))));
    }

    fn push_draw(&mut self, draw: Command) {
        if self.pipeline.is_none() && self.commanded.vertex_shader.is_none() {
            return;
        }
        let Snapshot { graphics, view, vertex_buffers, bindings_are_current } = &mut self.snapshot;
        if graphics.is_none() || view.is_none() || vertex_buffers.is_none() || !*bindings_are_current {
            *bindings_are_current = true;
            let resolve_view = || match &self.pipeline {
                Some(pipeline) => Arc::new(pipeline.resolve_view(&self.commanded)),
                None => Arc::new(View::of(&self.commanded)),
            };
            let view = view.get_or_insert_with(resolve_view).clone();
            let resolve = || match &self.pipeline {
                Some(pipeline) => pipeline.resolve(&self.commanded, &self.vertex_strides),
                None => {
                    set_strides(&mut self.commanded, &self.vertex_strides);
                    Arc::new(self.commanded.clone())
                }
            };
            self.commands.push(Command::SetDrawState(DrawState::new(
                graphics.get_or_insert_with(resolve).clone(),
                view,
                self.graphics_bindings.clone(),
                vertex_buffers.get_or_insert_with(|| self.vertex_buffers[..].into()).clone(),
            )));
        }
        self.commands.push(draw);
    }

    pub fn dispatch(&mut self, groups: Groups) {
        if let Some(shader) = self.compute_shader.clone() {
            self.commands.push(Command::Dispatch { shader, bindings: self.compute_bindings.clone(), groups });
        }
    }

    pub fn begin_condition(&mut self, predicate: BufferRange, flags: vk::ConditionalRenderingFlagsEXT) {
        let is_inverted = flags.contains(vk::ConditionalRenderingFlagsEXT::INVERTED);
        self.commands.push(Command::BeginCondition { predicate, is_inverted });
    }

    pub fn end_condition(&mut self) {
        self.commands.push(Command::EndCondition);
    }

    pub fn transfer(&mut self, transfer: Transfer) {
        self.commands.push(Command::Transfer(Box::new(transfer)));
    }

    /// Makes everything before it visible to everything after it.
    pub fn barrier(&mut self) {
        self.commands.push(Command::Barrier);
    }

    pub fn set_event(&mut self, event: Arc<Event>, set: bool) {
        self.commands.push(Command::SetEvent(event, set));
    }

    /// Also a barrier.
    pub fn wait_events(&mut self, events: impl IntoIterator<Item = Arc<Event>>) {
        self.commands.extend(events.into_iter().map(Command::WaitEvent));
        self.barrier();
    }

    pub fn begin_query(&mut self, kind: QueryKind, stream: u32) {
        self.commands.push(Command::BeginQuery(kind, stream));
    }

    pub fn end_query(&mut self, query: Queries, stream: u32) {
        self.commands.push(Command::EndQuery(query, stream));
    }

    pub fn write_timestamp(&mut self, query: Queries) {
        self.commands.push(Command::Timestamp(query));
    }

    pub fn reset_queries(&mut self, queries: Queries) {
        self.commands.push(Command::ResetQueries(queries));
    }

    pub fn copy_queries(&mut self, queries: Queries, target: BufferRange, layout: ResultLayout) {
        self.commands.push(Command::CopyQueries(Box::new((queries, target, layout))));
    }

    /// Runs another list here. It inherits the rendering, the condition and the active queries, and no other state.
    pub fn execute(&mut self, list: Arc<CommandList>) -> Result<()> {
        if list.nesting > MAX_NESTED_LISTS {
            return Err(Error::Unsupported(format!("nesting command buffers more than {MAX_NESTED_LISTS} deep")));
        }
        self.nesting = self.nesting.max(list.nesting + 1);
        self.commands.push(Command::Execute(list));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pipeline(line_width: f32, dynamic: Option<vk::DynamicState>) -> Arc<GraphicsPipeline> {
        let mut state = GraphicsState::default();
        state.raster.line_width = line_width;
        let parts = vk::GraphicsPipelineLibraryFlagsEXT::PRE_RASTERIZATION_SHADERS;
        GraphicsPipeline::new(parts, state, dynamic.as_slice(), Default::default(), &[]).unwrap()
    }

    fn snapshots(list: &CommandList) -> Vec<&DrawState> {
        list.commands
            .iter()
            .filter_map(|command| if let Command::SetDrawState(state) = command { Some(state) } else { None })
            .collect()
    }

    #[test]
    fn commanded_state_counts_only_where_the_pipeline_is_dynamic() {
        let mut recorder = Recorder::default();
        recorder.dynamic_state().raster.line_width = 5.0;
        for pipeline in [pipeline(2.0, None), pipeline(3.0, Some(vk::DynamicState::LINE_WIDTH))] {
            recorder.bind_graphics(&pipeline);
            recorder.draw(false, DrawRange::default());
        }
        let widths: Vec<_> =
            snapshots(&recorder.finish()).iter().map(|state| state.graphics.raster.line_width).collect();
        assert_eq!(widths, [2.0, 5.0]);
    }

    #[test]
    fn lists_that_nest_too_deep_are_refused() {
        let wrap = |list: &Arc<CommandList>| {
            let mut recorder = Recorder::default();
            recorder.execute(list.clone()).ok().map(|()| recorder.finish())
        };
        // The innermost list and the primary one are not levels of nesting.
        assert_eq!(std::iter::successors(Some(Arc::default()), wrap).count(), MAX_NESTED_LISTS as usize + 2);
    }

    #[test]
    fn draws_share_the_state_that_did_not_change() {
        let mut recorder = Recorder::default();
        recorder.bind_graphics(&pipeline(1.0, Some(vk::DynamicState::VIEWPORT)));
        recorder.draw(false, DrawRange::default());
        recorder.set(|state| &mut state.depth.test, false);
        recorder.draw(false, DrawRange::default());
        recorder.bindings(vk::PipelineBindPoint::GRAPHICS).push_constants(0, &[1]);
        recorder.draw(false, DrawRange::default());
        let list = recorder.finish();
        let [first, second] = snapshots(&list)[..] else { panic!("three draws need two snapshots") };
        assert!(Arc::ptr_eq(&first.graphics, &second.graphics));
        assert!(!Arc::ptr_eq(&first.bindings, &second.bindings));
    }
}
