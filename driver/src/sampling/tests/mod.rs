//! Runs single image instructions on real descriptors. Each runs both inlined and shared, which must agree.

mod filtering;
mod resources;

use std::sync::Arc;

use ash::vk;
use scoria_translate::ir::{Function, Op};
use scoria_translate::{
    Access, Binding, Buffer, Builder, Dimension, ImageAccess, ImageAction, Intrinsic, Modes, Operand, Shader, Stage,
    Type, Vals,
};

use crate::{
    Bindings, Descriptor, DescriptorSet, Device, LayoutBinding, PipelineLayout, ResourceUses, Resources, SetLayout,
};

const LANES: usize = crate::SUBGROUP_SIZE as usize;

type Row = [u32; LANES];

fn floats(value: impl Fn(usize) -> f32) -> Row {
    std::array::from_fn(|lane| value(lane).to_bits())
}

fn ints(value: impl Fn(usize) -> i32) -> Row {
    std::array::from_fn(|lane| value(lane) as u32)
}

/// Binds the descriptors as one array.
fn bind(device: &Arc<Device>, descriptors: &[Descriptor]) -> (Arc<PipelineLayout>, Bindings) {
    let descriptor_type = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
    let binding = LayoutBinding {
        binding: 0,
        descriptor_type,
        count: descriptors.len() as u32,
        has_variable_count: false,
        immutable_samplers: Vec::new(),
    };
    let set = DescriptorSet::new(device, SetLayout::new(vec![binding]).unwrap()).unwrap();
    set.write(0, 0, descriptors.iter().copied());
    let layout = PipelineLayout::new(vec![set.layout.clone()]).unwrap();
    let mut bindings = Bindings::default();
    bindings.bind_set(0, set, &[]);
    (layout, bindings)
}

/// The words that an instruction gives in each lane. Without an `ImageIndex` it uses the first descriptor.
fn run(
    device: &Arc<Device>,
    descriptors: &[Descriptor],
    action: ImageAction,
    dimension: Dimension,
    operands: &[(Operand, Row)],
) -> [[u32; 4]; LANES] {
    let function = build(|b| instruction(b, action, dimension, operands));
    let shader = Shader::new(Stage::Compute, function, Modes::default()).unwrap();
    let (layout, bindings) = bind(device, descriptors);
    let uses = ResourceUses::new(&shader, layout);
    let [inlined, shared] = [uses.key(device, &bindings), uses.shared_key()].map(|key| {
        let function = build(|b| {
            let arguments = Buffer::fixed(b.argument()).load_run(Type::I64, 2, 0);
            let resources = Resources::new(b, arguments[0], &uses, &key);
            b.inline(&shader.function, |intrinsic, args| match intrinsic {
                Intrinsic::SharedMemory => Vals::from_slice(&[arguments[1]]),
                _ => resources.lower(intrinsic, args),
            });
        });
        let kernel = device.compiler.compile("test", function).unwrap();
        let mut rows: Vec<Row> = [[0; LANES]; 4].into_iter().chain(operands.iter().map(|(_, row)| *row)).collect();
        // SAFETY: the kernel reads the bindings and the operands' rows, and writes the first four rows.
        unsafe { kernel.run(&[bindings.address(), rows.as_mut_ptr() as u64]) };
        std::array::from_fn(|lane| [0, 1, 2, 3].map(|word| rows[word][lane]))
    });
    assert_eq!(inlined, shared, "inlined and shared code differ");
    inlined
}

fn build(body: impl FnOnce(&Builder)) -> Function {
    let b = Builder::new(LANES as u32);
    body(&b);
    b.finish()
}

/// Reads rows of operands from shared memory, after four rows for the results.
fn instruction(b: &Builder, action: ImageAction, dimension: Dimension, operands: &[(Operand, Row)]) {
    let rows = Buffer::unbounded(b.emit(Op::Intrinsic(Intrinsic::SharedMemory), Type::I64, &[]), Access::Local);
    let at = |row: usize| b.lane() * 4 + row * size_of::<Row>();
    let load = |(row, &(operand, _)): (usize, &(Operand, Row))| {
        let is_float = matches!(operand, Operand::Coord(_)) && super::needs_sampler(action);
        (operand, rows.load(if is_float { Type::F32 } else { Type::I32 }, at(4 + row)))
    };
    let mut given: Vec<_> = operands.iter().enumerate().map(load).collect();
    let index = given.iter().find(|(operand, _)| *operand == Operand::ImageIndex).map_or(b.u32(0), |&(_, index)| index);
    given.extend([(Operand::ImageIndex, index), (Operand::SamplerIndex, index)]);
    let (operands, args): (_, Vals) = given.into_iter().unzip();
    let binding = Binding { set: 0, binding: 0 };
    let access = ImageAccess {
        action,
        image: binding,
        sampler: Some(binding),
        dimension,
        arrayed: false,
        multisampled: false,
        operands,
    };
    let types = std::iter::repeat_n(Type::I32, super::Request::new(b, &access, &args).result_count());
    let results = b.emit_parts(Op::Intrinsic(Intrinsic::Image(access.into())), types, &args);
    results.into_iter().enumerate().for_each(|(row, word)| rows.store(at(row), &[word]));
}
