//! Runs command lists. Outside a rendering each command finishes before the next starts; inside one, draws are deferred.

use std::sync::Arc;

use ash::vk;
use scoria_translate::trace;

use super::Shared;
use crate::command::Command;
use crate::query::{Counters, Statistic, Tally};
use crate::render::Phases;
use crate::{
    BufferRange, CommandList, Device, DrawRange, DrawState, Error, Groups, IndexBuffer, Queries, Renderer, Result,
    ResultLayout, compute, transfer,
};

/// Runs a list that was submitted.
pub(super) fn run(scheduler: &Shared, phases: &mut Phases, list: &CommandList) -> Result<()> {
    let (device, _span) = (&scheduler.device, trace::span("command buffer", list.commands.len() as u64));
    let (renderer, counters) = (Renderer::new(device, phases), Counters::default());
    let mut executor =
        Executor { device, renderer, rendering: None, is_skipping: false, counters, unfinished: Vec::new() };
    transfer::decode_mapped_blocks(device)?;
    executor.run_list(scheduler, list)?;
    executor.barrier()
}

struct Executor<'a> {
    device: &'a Device,
    renderer: Renderer<'a>,
    /// The view mask of the rendering under way.
    rendering: Option<u32>,
    /// A condition has begun, and is not met.
    is_skipping: bool,
    counters: Counters,
    /// Queries whose results depend on deferred draws. A timestamp has no tally.
    unfinished: Vec<(Queries, Option<Arc<Tally>>)>,
}

/// What a list has bound so far.
#[derive(Default)]
struct Bound<'a> {
    state: Option<&'a DrawState>,
    indices: Option<&'a IndexBuffer>,
}

impl<'a> Executor<'a> {
    fn run_list(&mut self, scheduler: &Shared, list: &'a CommandList) -> Result<()> {
        let mut bound = Bound::default();
        list.commands.iter().try_for_each(|command| {
            self.run_command(scheduler, command, &mut bound)?;
            self.device.monitor.check()
        })
    }

    fn run_command(&mut self, scheduler: &Shared, command: &'a Command, bound: &mut Bound<'a>) -> Result<()> {
        match command {
            Command::BeginRendering(rendering) => {
                self.rendering = Some(rendering.view_mask);
                self.renderer.begin(rendering)?;
            }
            Command::EndRendering => {
                self.rendering = None;
                self.renderer.end()?;
                self.barrier()?;
            }
            Command::ChangeRendering(change) => self.renderer.change(change)?,
            Command::BeginCondition { predicate, is_inverted } => {
                self.is_skipping = (predicate.read::<u32>(0).unwrap_or(0) != 0) == *is_inverted;
            }
            Command::EndCondition => self.is_skipping = false,
            Command::ClearAttachment(_) | Command::Dispatch { .. } if self.is_skipping => {}
            Command::ClearAttachment(clear) => self.renderer.clear(clear.0, clear.1, &clear.2)?,
            Command::SetDrawState(state) => bound.state = Some(state),
            Command::SetIndexBuffer(indices) => bound.indices = Some(indices),
            Command::Draw { indexed, range } => self.draw(bound, *indexed, *range)?,
            Command::DrawIndirect { indexed, arguments, count, stride } => {
                let ranges = (0..count.get()).map_while(|index| indirect_range(arguments, *indexed, index, *stride));
                for range in ranges {
                    self.draw(bound, *indexed, range)?;
                    self.device.monitor.check()?;
                }
            }
            Command::DrawByteCount(draw) => {
                let count = self.renderer.count_vertices(&draw.0);
                self.draw(bound, false, DrawRange { count, ..draw.1 })?;
            }
            Command::Dispatch { shader, bindings, groups } => {
                let (base, count) = match groups {
                    Groups::Direct { base, count } => (*base, *count),
                    Groups::Indirect(arguments) => ([0; 3], arguments.read(0).unwrap_or_default()),
                };
                let invocations =
                    count.into_iter().chain(shader.code.modes.workgroup_size).map(u64::from).fold(1, u64::wrapping_mul);
                self.counters.add(Statistic::ComputeInvocations, invocations);
                compute::dispatch(self.device, shader, bindings, base, count)?;
            }
            Command::Transfer(transfer) => transfer.run(self.device)?,
            Command::Barrier => self.barrier()?,
            Command::SetEvent(event, set) => event.store(*set),
            Command::WaitEvent(event) => scheduler.wait_until(|| event.is_set())?,
            Command::BeginQuery(kind, stream) => {
                self.counters.begin(*kind, *stream);
                self.renderer.count_into(self.counters.clone());
            }
            Command::EndQuery(query, stream) => {
                let tally = self.counters.end(query.kind(), *stream);
                self.renderer.count_into(self.counters.clone());
                self.end_query(query, Some(tally));
            }
            Command::Timestamp(query) => self.end_query(query, None),
            Command::ResetQueries(queries) => queries.reset(),
            Command::CopyQueries(copy) => copy_queries(scheduler, &copy.0, &copy.1, copy.2)?,
            Command::Execute(list) => self.run_list(scheduler, list)?,
        }
        Ok(())
    }

    fn draw(&mut self, bound: &Bound<'a>, indexed: bool, range: DrawRange) -> Result<()> {
        if self.is_skipping {
            return Ok(());
        }
        let missing = |what| Error::Invalid(format!("a draw has no {what}"));
        self.rendering.ok_or_else(|| missing("render pass"))?;
        let state = bound.state.ok_or_else(|| missing("pipeline"))?;
        let indices = indexed.then(|| bound.indices.ok_or_else(|| missing("index buffer"))).transpose()?;
        let result = self.renderer.draw(state, indices, range);
        if self.device.monitor.is_stopped() {
            state
                .graphics
                .vertex_shader
                .iter()
                .flat_map(|shader| &shader.resources.probe)
                .for_each(|it| it.blame_draw());
        }
        result
    }

    fn barrier(&mut self) -> Result<()> {
        if self.rendering.is_some() {
            self.renderer.barrier();
        } else {
            transfer::decode_written_blocks(self.device)?;
            self.finish_queries();
        }
        Ok(())
    }

    fn end_query(&mut self, query: &Queries, tally: Option<Arc<Tally>>) {
        self.unfinished.push((query.for_views(self.rendering.unwrap_or(0)), tally));
        if self.rendering.is_none() {
            self.finish_queries();
        }
    }

    fn finish_queries(&mut self) {
        self.unfinished.drain(..).for_each(|(queries, tally)| queries.finish(tally.as_deref()));
    }
}

/// Reads the arguments of one indirect draw, if the buffer holds them.
fn indirect_range(arguments: &BufferRange, indexed: bool, draw_index: u32, stride: u32) -> Option<DrawRange> {
    let offset = u64::from(draw_index) * u64::from(stride);
    let [count, instance_count, first, vertex_offset, first_instance] = if indexed {
        arguments.read(offset)?
    } else {
        let [count, instance_count, first, first_instance]: [u32; 4] = arguments.read(offset)?;
        [count, instance_count, first, 0, first_instance]
    };
    Some(DrawRange {
        first,
        count,
        vertex_offset: vertex_offset.cast_signed(),
        first_instance,
        instance_count,
        draw_index,
    })
}

fn copy_queries(scheduler: &Shared, queries: &Queries, target: &BufferRange, layout: ResultLayout) -> Result<()> {
    if layout.flags.contains(vk::QueryResultFlags::WAIT) {
        scheduler.wait_until(|| queries.are_available())?;
    }
    queries
        .write_results(layout, |offset, word| word.iter().zip(offset..).for_each(|(&byte, at)| target.write(at, byte)));
    Ok(())
}
