//! Runs the stages of a draw that has more than a vertex shader, a bounded amount at a time.

use bytemuck::Zeroable;
use scoria_translate::ir::OVERREAD;

use super::Ids;
use super::assembly::Assembler;
use super::sink::{Piece, Sink};
use super::tessellator::{Pattern, Rules};
use super::topology::RESTART;
use crate::query::Statistic;
use crate::render::stages::call::{RecordArray, StageCall};
use crate::render::stages::{Chain, GeometryStage, TessellationStages, Writer};
use crate::render::vector::LANES;

/// A stage hands on what it has made once that is this many vertices.
const MESH_VERTICES: usize = 4096;

#[derive(Default)]
struct Records {
    words: Vec<u32>,
    record_words: usize,
}

impl Records {
    /// Keeps the first `kept` records, and makes room for `count` after them. What nobody writes reads as zero.
    fn extend(&mut self, record_words: u32, kept: usize, count: usize) -> RecordArray {
        self.record_words = record_words as usize;
        self.words.truncate(kept * self.record_words);
        self.words.resize((kept + count + LANES) * self.record_words + OVERREAD as usize, 0);
        self.array(kept, count)
    }

    fn array(&mut self, first: usize, count: usize) -> RecordArray {
        let stride = 4 * self.record_words as u32;
        RecordArray {
            address: self.words[first * self.record_words..].as_mut_ptr() as u64,
            size: count as u32 * stride,
            stride,
        }
    }

    fn get(&self, record: u32) -> &[u32] {
        &self.words[record as usize * self.record_words..][..self.record_words]
    }
}

/// Primitives whose corners are records.
#[derive(Default)]
struct Mesh {
    records: Records,
    record_count: usize,
    corners: Vec<u32>,
    corners_each: u32,
    ids: Vec<u32>,
    /// See [`Piece::continues`].
    continues: Vec<bool>,
}

impl Mesh {
    fn reset(&mut self, corners_each: u32) {
        (self.record_count, self.corners_each) = (0, corners_each);
        self.forget_primitives();
    }

    fn forget_primitives(&mut self) {
        self.corners.clear();
        self.ids.clear();
        self.continues.clear();
    }

    /// Runs a kernel that adds so many records.
    fn write(&mut self, writer: &Writer, count: usize, call: StageCall) {
        let outputs = self.records.extend(writer.record_words, self.record_count, count);
        self.record_count += count;
        // SAFETY: each caller fills in the fields of its stage, and there is room for what the kernel writes.
        unsafe { writer.kernel.run(&StageCall { outputs, ..call }) };
    }

    /// The call of a stage that takes `count` of these primitives.
    fn call(&mut self, common: StageCall, first: usize, count: usize) -> StageCall {
        let (indices, ids) = (self.corners[first * self.corners_each as usize..].as_ptr(), self.ids[first..].as_ptr());
        StageCall {
            count: count as u32,
            indices,
            corners: self.corners_each,
            ids,
            inputs: self.records.array(0, self.record_count),
            ..common
        }
    }

    /// Kernels may read a vector more than they use.
    fn reserve_spare(&mut self) {
        self.corners.reserve(2 * LANES);
        self.ids.reserve(2 * LANES);
    }
}

#[derive(Default)]
pub struct Scratch {
    /// What the vertex, evaluation and geometry shaders make.
    meshes: [Mesh; 3],
    controls: Mesh,
    patches: Records,
    pattern: Pattern,
    emitted: Vec<u32>,
}

pub(super) fn run(
    sink: &mut Sink,
    chain: &Chain,
    vertex_call: StageCall,
    assembler: &Assembler,
    ids: Ids,
    scratch: &mut Scratch,
) {
    let Scratch { meshes: [assembled, evaluated, generated], controls, patches, pattern, emitted } = scratch;
    let assembly = sink.draw.stages.assembly;
    assembled.reset(assembly.corners);
    assembled.write(&chain.vertex, assembler.vertex_count, vertex_call);
    assembled.corners.extend(&assembler.corners);
    assembled.continues.extend(&assembler.continues);
    assembled
        .ids
        .extend((0..assembler.corners.len() as u32 / assembly.corners).map(|primitive| ids.get(&[], primitive)));

    let common =
        StageCall { bindings: vertex_call.bindings, view_index: vertex_call.view_index, ..StageCall::zeroed() };
    let mut after_tessellation = |sink: &mut Sink, mesh: &mut Mesh| match &chain.geometry {
        Some(stage) => generate(sink, chain, stage, common, mesh, generated, emitted),
        None => finish(sink, chain, common, mesh, 0),
    };
    let Some(stages) = &chain.tessellation else {
        if chain.geometry.is_none() && assembly.has_adjacency() {
            assembled.corners = assembly.without_adjacency(&assembled.corners);
            assembled.corners_each /= 2;
        }
        return after_tessellation(sink, assembled);
    };

    let TessellationStages { control, control_points, patch_words, rules, evaluation } = stages;
    let (patch_count, points) = (assembled.ids.len(), *control_points as usize);
    assembled.reserve_spare();
    controls.reset(*control_points);
    controls.write(
        control,
        patch_count * points,
        StageCall { patches: patches.extend(*patch_words, 0, patch_count), ..assembled.call(common, 0, patch_count) },
    );
    sink.draw.count(Statistic::ControlPatches, patch_count);
    evaluated.reset(rules.corners());
    for (patch, id) in assembled.ids.iter().enumerate() {
        pattern.make(
            *rules,
            std::array::from_fn::<_, { Rules::LEVELS }, _>(|level| f32::from_bits(patches.get(patch as u32)[level])),
        );
        evaluated.corners.extend(pattern.corners.iter().map(|corner| corner + evaluated.record_count as u32));
        evaluated.ids.resize(evaluated.corners.len() / rules.corners() as usize, *id);
        let (inputs, patches) = (controls.records.array(patch * points, points), patches.array(patch, 1));
        let call = StageCall {
            count: pattern.vertex_count as u32,
            corners: *control_points,
            ids: id,
            inputs,
            patches,
            coords: pattern.coords.as_ptr(),
            ..common
        };
        evaluated.write(evaluation, pattern.vertex_count, call);
        sink.draw.count(Statistic::EvaluationInvocations, pattern.vertex_count);
        if evaluated.record_count >= MESH_VERTICES || patch + 1 == patch_count {
            after_tessellation(sink, evaluated);
            evaluated.reset(rules.corners());
        }
    }
}

/// Runs the geometry shader.
fn generate(
    sink: &mut Sink,
    chain: &Chain,
    stage: &GeometryStage,
    common: StageCall,
    input: &mut Mesh,
    output: &mut Mesh,
    emitted: &mut Vec<u32>,
) {
    let (invocations, max_vertices) = (stage.invocations as usize, stage.max_vertices as usize);
    let at_a_time = (MESH_VERTICES / (invocations * max_vertices.max(1))).max(LANES.div_ceil(invocations));
    let mut strips = Vec::new();
    input.reserve_spare();
    for first in (0..input.ids.len()).step_by(at_a_time) {
        let count = at_a_time.min(input.ids.len() - first);
        emitted.resize(count * invocations * (max_vertices + 1), 0);
        output.reset(stage.strips.corners);
        output.write(
            &stage.writer,
            count * invocations * max_vertices,
            StageCall { emitted: emitted.as_mut_ptr(), ..input.call(common, first, count) },
        );
        sink.draw.count(Statistic::GeometryInvocations, count * invocations);
        for stream in 0..stage.streams {
            output.forget_primitives();
            for (lane, list) in emitted.chunks_exact(max_vertices + 1).enumerate() {
                strips.clear();
                let vertices = ((lane * max_vertices) as u32..).zip(&list[1..=list[0] as usize]);
                for (record, marks) in vertices.filter(|&(_, marks)| marks >> 1 == stream as u32) {
                    strips.extend((marks & 1 != 0).then_some(RESTART).into_iter().chain([record]));
                }
                stage.strips.connect(&strips, 0..strips.len(), 0, &mut output.corners);
                stage.strips.continue_stipple(&strips, 0, &mut output.continues);
                let primitives = output.corners.len() / stage.strips.corners as usize;
                output.ids.resize(primitives, input.ids[first + lane / invocations]);
            }
            sink.draw.count(Statistic::GeometryPrimitives, output.ids.len());
            finish(sink, chain, common, output, stream);
        }
    }
}

/// Counts, captures and draws the primitives that the last stage has made for one stream.
fn finish(sink: &mut Sink, chain: &Chain, common: StageCall, mesh: &mut Mesh, stream: usize) {
    let (draw, records) = (sink.draw, mesh.corners.iter().map(|&corner| mesh.records.get(corner)));
    draw.counters.add_in_stream(stream, Statistic::PrimitivesGenerated, mesh.ids.len());
    sink.chunk.captured.add((sink.draw_index, draw), stream, mesh.corners_each as usize, records);
    if !draw.graphics.raster.discard && draw.graphics.raster.stream as usize == stream {
        rasterize(sink, chain, common, mesh);
    }
}

/// Sends each run of primitives that share a layer and a viewport to the rasteriser.
fn rasterize(sink: &mut Sink, chain: &Chain, common: StageCall, mesh: &mut Mesh) {
    let inputs = mesh.records.array(0, mesh.record_count);
    let each = mesh.corners_each as usize;
    let provoking = if sink.draw.stages.assembly.provokes_last { each - 1 } else { 0 };
    let [layer, viewport, id] = chain.routing.map(|word| {
        let mesh = &*mesh;
        move |primitive: usize| {
            word.map(|word| mesh.records.get(mesh.corners[primitive * each + provoking])[word as usize])
        }
    });
    let route = |primitive: usize| (layer(primitive), viewport(primitive).unwrap_or(0));
    let mut order: Vec<usize> = (0..mesh.ids.len()).collect();
    // Order between layers cannot be seen.
    order.sort_by_key(|&primitive| layer(primitive));
    for run in order.chunk_by(|&a, &b| route(a) == route(b)) {
        let mut corners: Vec<u32> =
            run.iter().flat_map(|primitive| &mesh.corners[primitive * each..][..each]).copied().collect();
        let mut records: Vec<u32> = if corners.len() < mesh.record_count {
            let unshared = (0..corners.len() as u32).collect();
            std::mem::replace(&mut corners, unshared)
        } else {
            (0..mesh.record_count as u32).collect()
        };
        let count = records.len() as u32;
        records.resize(records.len() + 2 * LANES, records[0]);
        let ids = sink.list_ids(run.iter().map(|&primitive| id(primitive).unwrap_or(mesh.ids[primitive])));
        let continues: Vec<bool> = run.iter().map_while(|&primitive| mesh.continues.get(primitive).copied()).collect();
        let (layer, viewport) = route(run[0]);
        sink.rasterize(
            StageCall { count, indices: records.as_ptr(), inputs, ..common },
            Piece { corners: &corners, continues: &continues, ids, layer, viewport },
        );
    }
}
