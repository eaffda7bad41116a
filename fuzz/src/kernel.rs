//! Stands in for the driver, so that an accepted shader goes on through the passes and widening.

use scoria_translate::ir::Op;
use scoria_translate::{
    Access, Buffer, Builder, BuiltIn, Compiler, Cpu, DebugFlags, Intrinsic, Shader, Stage, Tier, Type, Val, Vals,
};

/// Makes a kernel for the interpreter, and never runs it.
pub fn compile(shader: &Shader) {
    let b = Builder::new(shader.function.width);
    let mut has_barriers = false;
    shader.function.for_each_inst(|inst| has_barriers |= inst.op == Op::Barrier);
    let subgroups = match shader.stage {
        Stage::Compute => shader.modes.workgroup_size.iter().product::<u32>().div_ceil(b.width()),
        _ => 2,
    };
    b.each_subgroup(subgroups, has_barriers, |subgroup| {
        let invocation = subgroup * b.width() + b.lane();
        b.inline(&shader.function, |intrinsic, args| lower(intrinsic, args, invocation));
    });
    _ = Compiler::new(Cpu::host(), DebugFlags::empty()).with_tier(Tier::Interpret).compile("fuzz", b.finish());
}

/// Gives values of the right types, and of the shapes that the driver's have.
fn lower<'b>(intrinsic: &Intrinsic, args: &[Val<'b>], invocation: Val<'b>) -> Vals<'b> {
    let b = invocation.b;
    let (fixed, written) = (Buffer::fixed(b.argument()), Buffer::unbounded(b.argument(), Access::Global));
    let operands = args.iter().fold(b.u32(0), |sum, arg| sum + arg.to_bits()) * 16;
    let own = operands + invocation * 16;
    match *intrinsic {
        Intrinsic::Buffer(_) | Intrinsic::PushConstants | Intrinsic::Record(_) => {
            Vals::from_slice(&[fixed.load(Type::I64, operands), fixed.load(Type::I32, operands + 8), operands])
        }
        Intrinsic::SharedMemory | Intrinsic::Hook(_) => fixed.load_run(Type::I64, 1, 0),
        Intrinsic::BuiltIn(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups | BuiltIn::InstanceIndex, axis) => {
            fixed.load_run(Type::I32, 1, u32::from(axis) * 4)
        }
        Intrinsic::BuiltIn(BuiltIn::FrontFacing, _) | Intrinsic::IsHelper => {
            Vals::from_elem(written.load(Type::I32, own).differs(0), 1)
        }
        Intrinsic::BuiltIn(_, axis) => Vals::from_elem(invocation >> (u32::from(axis) * 2), 1),
        Intrinsic::Input(..) => fixed.load_run(Type::I32, 1, own),
        _ => {
            written.store(own, &[operands]);
            written.load_run(Type::I32, 4, own)
        }
    }
}
