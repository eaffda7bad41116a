//! A translated shader, what it uses, and the code that has been made from it.

mod traits;
mod variants;

use std::sync::Arc;

use scoria_translate::{Compiler, Key, MemoryCache, cache, spirv, tgsi};

pub(crate) use self::traits::{Traits, Varying};
pub(crate) use self::variants::{Compiled, Variants};
use crate::compute::Contention;
use crate::monitor::Probe;
use crate::{Bindings, Device, FloatMode, PipelineLayout, ResourceKey, ResourceUses, Result};

/// Past this many variants, a shader's new ones suit any bindings.
const MAX_SPECIALISED_VARIANTS: usize = 64;

const BINARY: &str = "shader binary";

pub struct Shader {
    pub(crate) code: scoria_translate::Shader,
    pub(crate) resources: ResourceUses,
    pub(crate) traits: Traits,
    pub(crate) variants: Variants,
    pub(crate) contention: Contention,
}

impl Shader {
    pub fn from_spirv(
        device: &Device,
        words: &[u32],
        options: &spirv::Options,
        layout: Arc<PipelineLayout>,
        cache: Option<Arc<MemoryCache>>,
    ) -> Result<Arc<Self>> {
        let _mode = FloatMode::enter();
        let compiler = device.compiler.clone().with_memory_cache(cache);
        Ok(Self::with_compiler(device, compiler.translate_spirv(words, options)?, layout, compiler))
    }

    /// The layout should have the bindings of [`tgsi::Resource`], as [`crate::host::layout`] does.
    pub fn from_tgsi(
        device: &Device,
        text: &str,
        options: &tgsi::Options,
        layout: Arc<PipelineLayout>,
    ) -> Result<Arc<Self>> {
        let _mode = FloatMode::enter();
        Ok(Self::new(device, device.compiler.translate_tgsi(text, options)?, layout))
    }

    /// Gives nothing unless the bytes came whole from [`Self::to_binary`] in this build.
    pub fn from_binary(device: &Device, binary: &[u8], layout: Arc<PipelineLayout>) -> Option<Arc<Self>> {
        Some(Self::new(device, cache::restore(BINARY, binary)?, layout))
    }

    /// The translated shader, for any CPU and any layout.
    pub fn to_binary(&self) -> Vec<u8> {
        cache::save(BINARY, &self.code)
    }

    /// Takes what any front end has made for [`crate::SUBGROUP_SIZE`] lanes.
    pub fn new(device: &Device, code: scoria_translate::Shader, layout: Arc<PipelineLayout>) -> Arc<Self> {
        Self::with_compiler(device, code, layout, device.compiler.clone())
    }

    pub(crate) fn with_compiler(
        device: &Device,
        mut code: scoria_translate::Shader,
        layout: Arc<PipelineLayout>,
        mut compiler: Compiler,
    ) -> Arc<Self> {
        if device.monitor.time_limit.is_some() {
            let _mode = FloatMode::enter();
            code.make_stoppable();
        }
        let (mut resources, traits) = (ResourceUses::new(&code, layout), Traits::of(&code));
        resources.probe = Probe::new(device, &code);
        if resources.probe.is_some() {
            // Its kernels hold addresses, and so are of no use to another process.
            compiler = compiler.with_disk_cache(None).with_memory_cache(None);
        }
        let variants =
            Variants::new(compiler, code.function.width, &(Key::of("shader", &code), resources.placement(&code)));
        Arc::new(Self { code, resources, traits, variants, contention: Contention::default() })
    }

    /// What messages are to call the shader's pipeline.
    pub fn set_name(&self, name: Option<&str>) {
        if let Some(probe) = &self.resources.probe {
            *probe.name.lock() = name.map(str::to_owned);
        }
    }

    pub fn code(&self) -> &scoria_translate::Shader {
        &self.code
    }

    pub(crate) fn resource_key(&self, device: &Device, bindings: &Bindings) -> ResourceKey {
        if self.variants.count() < MAX_SPECIALISED_VARIANTS {
            self.resources.key(device, bindings)
        } else {
            self.resources.shared_key()
        }
    }
}
