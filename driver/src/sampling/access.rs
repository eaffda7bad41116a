//! The image instructions that need no sampler: fetches, loads, stores, atomics and queries.

use std::mem::offset_of;

use scoria_translate::math::packing::reinterpret;
use scoria_translate::{Access, Atomic, Binary, Buffer, Dimension, ImageAction, Operand, Type, Val, Vals};

use super::{LevelTable, Request, Texture};

pub(super) fn perform<'b>(request: &Request<'b>, texture: &Texture<'b>) -> Vals<'b> {
    // Only sampled images are fetched from, or asked about a level.
    let is_storage = request.form.action != ImageAction::Fetch && request.int(Operand::Lod).is_none();
    let texture = &if is_storage && texture.key.is_sliced() { texture.companion(0, texture.format) } else { *texture };
    match request.form.action {
        ImageAction::Fetch => read(request, texture, Access::ReadOnly),
        ImageAction::Write => write(request, texture),
        ImageAction::Atomic(op) => atomic(request, texture, op),
        ImageAction::Size => size(request, texture),
        ImageAction::Levels => Vals::from_slice(&[texture.levels()]),
        ImageAction::Samples => Vals::from_slice(&[texture.samples()]),
        _ => read(request, texture, Access::Global),
    }
}

/// Runs `body` with the texel's byte offset where the texel exists. Elsewhere each of its `count` results is zero.
fn at_texel<'b>(
    request: &Request<'b>,
    texture: &Texture<'b>,
    count: usize,
    body: impl Fn(Val<'b>) -> Vals<'b>,
) -> Vals<'b> {
    let b = request.b;
    let level = texture.level(request.int_or_zero(Operand::Lod));
    let mut inside = texture.width().differs(0);
    let mut position = [b.u32(0); 3];
    for (axis, index) in (0..).zip(&mut position[..request.form.axes()]) {
        *index = request.int_or_zero(Operand::Coord(axis)) + request.int_or_zero(Operand::Offset(axis));
        inside = inside & index.ult(level.size[usize::from(axis)]);
    }
    let counts =
        [(Operand::Lod, texture.levels()), (Operand::Layer, texture.layers()), (Operand::Sample, texture.samples())];
    for (operand, count) in counts {
        inside = request.int(operand).map_or(inside, |index| inside & index.ult(count));
    }
    if let Some(min_lod) = texture.min_lod() {
        inside = inside & request.int_or_zero(Operand::Lod).uge(min_lod.to_i32());
    }
    if request.form.dimension != Dimension::D3 {
        let layer = request.int_or_zero(Operand::Layer);
        position[2] = request.int(Operand::Sample).map_or(layer, |sample| layer * texture.samples() + sample);
    }
    let offset = level.offset(position);
    b.choose(inside, true, |is_inside| if is_inside { body(offset) } else { Vals::from_elem(b.u32(0), count) })
}

fn read<'b>(request: &Request<'b>, texture: &Texture<'b>, access: Access) -> Vals<'b> {
    let count = texture.format.word_count();
    let words = at_texel(request, texture, count, |offset| texture.texels(access).load_run(Type::I32, count, offset));
    texture.present(&texture.format.unpack(&words))
}

fn write<'b>(request: &Request<'b>, texture: &Texture<'b>) -> Vals<'b> {
    let words = texture.format.pack([0, 1, 2, 3].map(|component| request.int_or_zero(Operand::Texel(component))));
    at_texel(request, texture, 0, |offset| {
        texture.format.store(texture.texels(Access::Global), offset, &words);
        if texture.key.exposes_blocks() {
            mark_stale(texture);
        }
        Vals::new()
    })
}

fn mark_stale(texture: &Texture) {
    let table = texture.table();
    let stale = Buffer::unbounded(table.load(Type::I64, offset_of!(LevelTable, stale_levels)), Access::Global);
    let bit = table.load(Type::I32, offset_of!(LevelTable, first_level_bit));
    texture
        .b
        .when((stale.load(Type::I32, 0) & bit).equals(0), || _ = stale.atomic(Atomic::Update(Binary::Or), 0, &[bit]));
}

fn atomic<'b>(request: &Request<'b>, texture: &Texture<'b>, op: Atomic) -> Vals<'b> {
    let (words, is_wide) = (request.result_count(), request.is_wide_atomic());
    if texture.format.bytes as usize != 4 * words {
        return Vals::from_elem(request.b.u32(0), words);
    }
    let operands = if is_wide {
        reinterpret(&[0, 1, 2, 3].map(|word| request.int_or_zero(Operand::Texel(word))), Type::I64)
    } else {
        [Operand::Texel(0), Operand::Comparator].map(|operand| request.int_or_zero(operand)).into_iter().collect()
    };
    let operands = &operands[..if op == Atomic::CompareExchange { 2 } else { 1 }];
    at_texel(request, texture, words, |offset| {
        reinterpret(&[texture.texels(Access::Global).atomic(op, offset, operands)], Type::I32)
    })
}

fn size<'b>(request: &Request<'b>, texture: &Texture<'b>) -> Vals<'b> {
    let exists = texture.width().differs(0);
    let level = texture.level(request.int_or_zero(Operand::Lod));
    let layers = texture.layers().udiv(if request.form.dimension == Dimension::Cube { 6 } else { 1 });
    let sizes = level.size[..request.form.axes()].iter().map(|&size| exists.select(size, 0));
    sizes.chain(request.form.arrayed.then_some(layers)).collect()
}
