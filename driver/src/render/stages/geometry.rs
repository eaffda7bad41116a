//! The geometry kernel. Each lane is one invocation, with room of its own for the most vertices that it may emit.

use std::mem::offset_of;
use std::sync::Arc;

use scoria_translate::{Access, Buffer, Builder, BuiltIn, Intrinsic, Kernel, MAX_STREAMS, Type, Vals};
use smallvec::smallvec;

use super::call::{Call, StageCall};
use crate::render::outputs::Outputs;
use crate::{ResourceKey, Result, Shader};

pub fn kernel(shader: &Shader, resources: ResourceKey, invocations: u32, max_vertices: u32) -> Result<Arc<Kernel>> {
    shader.variants.kernel(resources, "geometry", |b, resources| build(b, shader, resources, invocations, max_vertices))
}

fn build<'b>(b: &'b Builder, shader: &'b Shader, resources: &ResourceKey, invocations: u32, max_vertices: u32) {
    let call = Call::new(b);
    let lanes = call.word(offset_of!(StageCall, count)) * invocations;
    let emitted = Buffer::unbounded(call.address(offset_of!(StageCall, emitted)), Access::Local);
    b.for_range(b.u32(0), lanes, b.width(), |first| {
        let lane = first + b.lane();
        b.when(lane.ult(lanes), || {
            let (primitive, own_list) = (lane.udiv(invocations), lane * (max_vertices + 1));
            let (outputs, count) = (Outputs::new(b, shader), b.var(b.u32(0)));
            let starts_strip = [(); MAX_STREAMS].map(|()| b.var(b.bool(true)));
            call.inline(shader, resources, |intrinsic, args| {
                Some(match *intrinsic {
                    Intrinsic::Record(_) => call.corner(primitive, args[0]),
                    Intrinsic::Output(slot) => outputs.set(slot, args[0]),
                    Intrinsic::EmitVertex(stream) => {
                        let starts_strip = starts_strip[usize::from(stream)];
                        b.when(count.get().ult(max_vertices), || {
                            outputs.store(call, lane * max_vertices + count.get(), shader.traits.record_words());
                            count.set(count.get() + 1);
                            emitted.store(
                                (own_list + count.get()) * 4,
                                &[starts_strip.get().resize(Type::I32) | (u32::from(stream) << 1)],
                            );
                            starts_strip.set(false);
                        });
                        Vals::new()
                    }
                    Intrinsic::EndPrimitive(stream) => {
                        starts_strip[usize::from(stream)].set(true);
                        Vals::new()
                    }
                    Intrinsic::BuiltIn(BuiltIn::InvocationId, _) => smallvec![lane.urem(invocations)],
                    Intrinsic::BuiltIn(BuiltIn::PrimitiveId, _) => {
                        smallvec![call.element(offset_of!(StageCall, ids), primitive)]
                    }
                    _ => return None,
                })
            });
            emitted.store(own_list * 4, &[count.get()]);
        });
    });
}
