//! The kernels of one fragment shader and key, and their loop over vectors of quads.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use scoria_translate::{Access, Buffer, Builder, DebugFlags, Kernel, Type};

use super::pixels::{Layout, Pixels};
use super::{FragmentCall, FragmentKey, shade};
use crate::shader::{Compiled, Variants};
use crate::{Device, Resources, Result, SUBGROUP_SIZE, Shader};

/// Whole blocks that a program shades before it gets a second kernel for them.
const HOT_BLOCKS: u32 = 1 << 16;
/// The most instructions in a shader whose second kernel takes two blocks at a time. A longer one gains too little.
const MAX_DOUBLED_SIZE: usize = 1500;

pub struct FragmentProgram {
    key: FragmentKey,
    pub for_quads: Kernel,
    for_blocks: OnceLock<Kernel>,
    blocks_shaded: AtomicU32,
}

impl FragmentProgram {
    pub fn writes_memory(&self) -> bool {
        self.key.writes_memory
    }

    pub fn get(device: &Device, shader: Option<&Shader>, key: FragmentKey) -> Result<Arc<Self>> {
        variants(device, shader).get(key, |key| {
            let for_quads = make(device, shader, key, Layout::Quads)?;
            let head_start = if device.debug.contains(DebugFlags::HOT) { HOT_BLOCKS - 1 } else { 0 };
            Ok(Self { key: key.clone(), for_quads, for_blocks: OnceLock::new(), blocks_shaded: head_start.into() })
        })
    }

    pub fn invocations_per_pixel(&self) -> usize {
        if self.key.runs_per_sample { self.key.samples } else { 1 }
    }

    /// The best kernel so far for `count` whole blocks. Both give the same bits.
    pub fn for_blocks(&self, device: &Device, shader: Option<&Shader>, count: u32) -> &Kernel {
        if count > 0 && self.blocks_shaded.load(Ordering::Relaxed) < HOT_BLOCKS {
            let before = self.blocks_shaded.fetch_add(count, Ordering::Relaxed);
            if (before..before + count).contains(&(HOT_BLOCKS - 1)) {
                match make(device, shader, &self.key, Layout::Block) {
                    Ok(kernel) => self.for_blocks.get_or_init(|| kernel).request_native(),
                    Err(error) => log::warn!("{error}"),
                }
            }
        }
        self.for_blocks.get().filter(|kernel| kernel.is_native()).unwrap_or(&self.for_quads)
    }
}

fn variants<'a>(device: &'a Device, shader: Option<&'a Shader>) -> &'a Variants {
    shader.map_or(&device.routines, |shader| &shader.variants)
}

fn make(device: &Device, shader: Option<&Shader>, key: &FragmentKey, layout: Layout) -> Compiled<Kernel> {
    let name = if layout == Layout::Quads { "fragment_quads" } else { "fragment_blocks" };
    // A shader is mostly one chain of dependent steps, so a second block beside the first costs little.
    let can_double = |shader: &Shader| {
        shader.traits.size <= MAX_DOUBLED_SIZE
            && !shader.traits.has_ballots
            && !key.writes_memory
            && !key.resources.has_shared()
    };
    let is_doubled = layout == Layout::Block && device.level.as_avx512().is_some() && shader.is_some_and(can_double);
    variants(device, shader)
        .compile(key, name, SUBGROUP_SIZE << u32::from(is_doubled), |b| build(b, shader, key, layout))
}

fn build(b: &Builder, shader: Option<&Shader>, key: &FragmentKey, layout: Layout) {
    let call = Buffer::fixed(b.argument());
    let uniforms = Buffer::fixed(call.load(Type::I64, offset_of!(FragmentCall, uniforms)));
    let bindings = call.load(Type::I64, offset_of!(FragmentCall, bindings));
    let resources = shader.map(|shader| Resources::new(b, bindings, &shader.resources, &key.resources));
    let first = call.load(Type::I64, offset_of!(FragmentCall, quads));
    let end = first + (call.load(Type::I32, offset_of!(FragmentCall, count)) * size_of::<u32>()).resize(Type::I64);
    let (next, passed) = (b.var(first), b.var(first.like(0)));

    b.repeat(|done| {
        // Blocks of one triangle get a loop of their own, out of which the triangle's values are lifted.
        let triangles = layout.triangles(call, next.get());
        b.repeat(|next_triangle| {
            let pixels = Pixels::new(call, uniforms, layout, next.get(), end, &triangles);
            shade::build(&pixels, shader.zip(resources.as_ref()), key, passed);
            next.set(pixels.next);
            b.exit_if(next.get().equals(end), done);
            match layout {
                Layout::Block => b.exit_if(layout.triangles(call, next.get())[0].differs(triangles[0]), next_triangle),
                Layout::Quads => b.exit(next_triangle),
            }
        });
    });
    if key.counts_samples {
        let total = Buffer::unbounded(call.load(Type::I64, offset_of!(FragmentCall, samples_passed)), Access::Local);
        total.store(0, &[total.load(Type::I64, 0) + passed.get()]);
    }
}
