//! Blits and resolves: kernels that read with the sampling code, and pack a row of texels at a time.

use std::mem::offset_of;

use ash::vk;
use scoria_translate::{Access, Buffer, Builder, Dimension, ImageAction, Operand, Type, Val, Vals};

use super::decode::decode_if_changed;
use super::region::{Bounds, Piece, Region};
use crate::image::{Texels, subrange};
use crate::render::combine_samples;
use crate::sampling::{self, Bound, ImageKey, ImageRecord, Request, SamplerKey, SamplerRecord};
use crate::{Device, Error, Format, Image, Result, SUBGROUP_SIZE, SamplerInfo, ViewInfo};

/// How many times longer a byte takes to filter than to copy, roughly.
const COST: u64 = 4;

/// How a texel of the target follows from the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Method {
    Sample { filter: vk::Filter, dimension: Dimension },
    Combine { samples: u32, mode: vk::ResolveModeFlags },
}

impl Method {
    const FIRST_SAMPLE: Self = Self::Combine { samples: 1, mode: vk::ResolveModeFlags::SAMPLE_ZERO };
}

/// How a resolve combines the samples of each aspect.
#[derive(Clone, Copy, Debug)]
pub struct ResolveModes {
    /// Also of depth. Integers are not averaged: their first sample is taken.
    pub color: vk::ResolveModeFlags,
    pub stencil: vk::ResolveModeFlags,
}

impl Default for ResolveModes {
    fn default() -> Self {
        Self { color: vk::ResolveModeFlags::AVERAGE, stencil: vk::ResolveModeFlags::SAMPLE_ZERO }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Routine {
    method: Method,
    source: ImageKey,
    target: &'static Format,
}

/// The argument of a kernel.
#[repr(C)]
struct Row {
    source: ImageRecord,
    sampler: SamplerRecord,
    target: *mut u8,
    /// The texels to write, counted from the left of the region.
    first: u32,
    count: u32,
    /// Where the centre of the region's first texel in this row lies in the source, in texels.
    /// The layer stands in for z, unless the source is 3D.
    start: [f32; 3],
    step: f32,
}

/// The source position of the centre of each texel along one axis of the target.
#[derive(Clone, Copy)]
struct Mapping {
    edge: f64,
    step: f64,
}

impl Mapping {
    fn shifted(by: u32) -> Self {
        Self { edge: by.into(), step: 1.0 }
    }

    /// Either range may run backwards. The target's texels are counted from its lower end.
    fn between(source: [i32; 2], target: [i32; 2]) -> Self {
        let length = |[start, end]: [i32; 2]| f64::from(end) - f64::from(start);
        Self { edge: source[usize::from(target[1] < target[0])].into(), step: length(source) / length(target) }
    }

    fn at(self, index: u64) -> f32 {
        (self.edge + (index as f64 + 0.5) * self.step) as f32
    }
}

pub fn blit_image(
    device: &Device,
    source: &Image,
    target: &Image,
    regions: &[vk::ImageBlit],
    filter: vk::Filter,
) -> Result<()> {
    decode_if_changed(device, source)?;
    for region in regions {
        let by_axis = |[start, end]: [vk::Offset3D; 2]| [[start.x, end.x], [start.y, end.y], [start.z, end.z]];
        let (from, to) = (by_axis(region.src_offsets), by_axis(region.dst_offsets));
        let [x, y, z] = to.map(|[start, end]| start.min(end));
        let [width, height, depth] = to.map(|[start, end]| start.abs_diff(end));
        let bounds = Bounds::new(
            target,
            &region.dst_subresource,
            vk::Offset3D { x, y, z },
            vk::Extent3D { width, height, depth },
        )?;
        let (from, to) =
            (with_layers(source, &region.src_subresource, from)?, with_layers(target, &region.dst_subresource, to)?);
        let mut mappings = [0, 1, 2].map(|axis| Mapping::between(from[axis], to[axis]));
        if !source.info.is_3d() {
            // Layers are rounded and not floored, so their centres are the whole numbers.
            mappings[2].edge -= 0.5;
        }
        let dimension = if source.info.is_3d() { Dimension::D3 } else { Dimension::D2 };
        // With nothing to scale, rows are read as whole vectors and not gathered.
        let is_unscaled = dimension == Dimension::D2 && mappings[0].step == 1.0 && mappings[1].step.abs() == 1.0;
        let method = if is_unscaled { Method::FIRST_SAMPLE } else { Method::Sample { filter, dimension } };
        convert(device, |_| Some(method), (source, &region.src_subresource), (target, bounds), mappings)?;
    }
    Ok(())
}

/// The ends of a region along each axis, where layers stand in for depth unless the image is 3D.
fn with_layers(image: &Image, layers: &vk::ImageSubresourceLayers, [x, y, z]: [[i32; 2]; 3]) -> Result<[[i32; 2]; 3]> {
    if image.info.is_3d() {
        return Ok([x, y, z]);
    }
    Ok([x, y, [0, subrange("layer", layers.base_array_layer, layers.layer_count, image.info.layers)?.len() as i32]])
}

pub fn resolve_image(
    device: &Device,
    source: &Image,
    target: &Image,
    regions: &[vk::ImageResolve],
    modes: ResolveModes,
) -> Result<()> {
    let method = |aspect| match if aspect == vk::ImageAspectFlags::STENCIL { modes.stencil } else { modes.color } {
        vk::ResolveModeFlags::NONE => None,
        vk::ResolveModeFlags::SAMPLE_ZERO => Some(Method::FIRST_SAMPLE),
        vk::ResolveModeFlags::AVERAGE if source.info.format.plane(aspect).is_integer() => Some(Method::FIRST_SAMPLE),
        mode => Some(Method::Combine { samples: source.info.samples, mode }),
    };
    regions.iter().try_for_each(|region| {
        let bounds = Bounds::new(target, &region.dst_subresource, region.dst_offset, region.extent)?;
        let mappings = [region.src_offset.x as u32, region.src_offset.y as u32, 0].map(Mapping::shifted);
        convert(device, method, (source, &region.src_subresource), (target, bounds), mappings)
    })
}

fn convert(
    device: &Device,
    method: impl Fn(vk::ImageAspectFlags) -> Option<Method>,
    (source, layers): (&Image, &vk::ImageSubresourceLayers),
    (target, bounds): (&Image, Bounds),
    [x, y, z]: [Mapping; 3],
) -> Result<()> {
    if target.info.format.block_size() != [1, 1] {
        return Err(Error::Invalid(format!("an image of {:?} cannot be blitted or resolved to", target.info.format)));
    }
    for aspect in [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::DEPTH, vk::ImageAspectFlags::STENCIL] {
        let Some(method) = method(aspect).filter(|_| layers.aspect_mask.contains(aspect)) else { continue };
        let texels = Texels::new(source, &view_of(source, layers, aspect))?;
        let plane = target.plane(aspect)?;
        let region = Region::of_image(target, plane, bounds)?;
        let routine = Routine { method, source: texels.key, target: plane.format };
        let kernel = device.routine(routine, "blit", |b| routine.build(b))?;
        let in_texels = |bytes: u64| bytes as u32 / plane.format.bytes;
        region.for_each_piece(device, COST, |piece: Piece| {
            let row = Row {
                source: texels.record,
                sampler: SamplerRecord::default(),
                target: region.pointer(&piece),
                first: in_texels(piece.bytes.start),
                count: in_texels(piece.len() as u64),
                start: [x.at(0), y.at(piece.row), z.at(piece.slice)],
                step: x.step as f32,
            };
            // SAFETY: the kernel reads the source through a record of the key it was built for, and writes the piece.
            unsafe { kernel.run(&raw const row) };
        });
    }
    Ok(())
}

fn view_of(image: &Image, layers: &vk::ImageSubresourceLayers, aspect_mask: vk::ImageAspectFlags) -> ViewInfo {
    let vk::ImageSubresourceLayers { mip_level: base_mip_level, base_array_layer, layer_count, .. } = *layers;
    ViewInfo::new(
        if image.info.is_3d() { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D_ARRAY },
        image.info.format,
        vk::ImageSubresourceRange { aspect_mask, base_mip_level, level_count: 1, base_array_layer, layer_count },
    )
}

impl Routine {
    fn build(self, b: &Builder) {
        let row = Buffer::fixed(b.argument());
        let start = row.load_run(Type::F32, 3, offset_of!(Row, start));
        let [first, count] = [offset_of!(Row, first), offset_of!(Row, count)].map(|field| row.load(Type::I32, field));
        let target = Buffer::unbounded(row.load(Type::I64, offset_of!(Row, target)), Access::Local);
        let source = Bound { key: self.source.into_bits(), record: row.base + offset_of!(Row, source) };
        b.for_range(b.u32(0), count, SUBGROUP_SIZE, |done| {
            let index = done + b.lane();
            b.when(index.ult(count), || {
                let texel = match self.method {
                    Method::Sample { filter, dimension } => {
                        let x = (first + index).to_f32().mul_add(row.load(Type::F32, offset_of!(Row, step)), start[0]);
                        sample(source, row.base + offset_of!(Row, sampler), filter, dimension, [x, start[1], start[2]])
                    }
                    Method::Combine { samples, mode } => combine(
                        source,
                        samples,
                        mode,
                        [start[0].to_i32() + first + index, start[1].to_i32(), start[2].to_i32()],
                    ),
                };
                let words = self.target.pack([texel[0], texel[1], texel[2], texel[3]]);
                self.target.store(target, index * self.target.bytes, &words);
            });
        });
    }
}

fn sample<'b>(
    source: Bound<'b>,
    record: Val<'b>,
    filter: vk::Filter,
    dimension: Dimension,
    [x, y, z]: [Val<'b>; 3],
) -> Vals<'b> {
    let address_modes = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 3];
    let info = SamplerInfo { mag_filter: filter, address_modes, unnormalized: true, ..SamplerInfo::default() };
    let third = if dimension == Dimension::D3 { Operand::Coord(2) } else { Operand::Layer };
    let request = Request::with(
        x.b,
        ImageAction::Sample,
        dimension,
        &[(Operand::Coord(0), x), (Operand::Coord(1), y), (third, z)],
    );
    sampling::perform(&request, &[source, Bound { key: SamplerKey::of(&info).into_bits(), record }])
}

fn combine<'b>(source: Bound<'b>, samples: u32, mode: vk::ResolveModeFlags, [x, y, layer]: [Val<'b>; 3]) -> Vals<'b> {
    let fetch = |sample: u32| {
        let operands = [
            (Operand::Coord(0), x),
            (Operand::Coord(1), y),
            (Operand::Layer, layer),
            (Operand::Sample, x.b.u32(sample)),
        ];
        sampling::perform(&Request::with(x.b, ImageAction::Fetch, Dimension::D2, &operands), &[source])
    };
    let ty = ImageKey::from_bits(source.key).format().component_type();
    let merge = |(a, b): (&Val<'b>, &Val<'b>)| match (mode, a.bitcast(ty), b.bitcast(ty)) {
        // Halving at each step neither overflows nor changes samples that are equal.
        (vk::ResolveModeFlags::AVERAGE, a, b) => a.mul_add(0.5, b * 0.5),
        (_, a, b) => combine_samples(mode, a, b),
    };
    let mut texels: Vec<Vals> = (0..samples).map(fetch).collect();
    while texels.len() > 1 {
        texels = texels.chunks_exact(2).map(|two| two[0].iter().zip(&two[1]).map(merge).collect()).collect();
    }
    texels.swap_remove(0)
}
