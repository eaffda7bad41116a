//! Which views and samplers a shader uses, and what its code can assume about those that are bound.

use std::ops::Range;
use std::sync::Arc;

use scoria_translate::ir::Op;
use scoria_translate::probe::Hook;
use scoria_translate::{Binding, ImageAccess, Intrinsic, Operand, Shader};
use smallvec::SmallVec;

use super::set::Role;
use super::{Bindings, PipelineLayout};
use crate::Device;
use crate::monitor::Probe;
use crate::sampling::needs_sampler;

/// An array that is indexed at run time is looked through for each draw, unless it is longer than this.
const MAX_SCANNED: usize = 32;

/// In place of an object's key: the code finds out when it runs.
const SHARED: u32 = u32::MAX;

/// The key of each view and sampler in [`ResourceUses`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceKey(SmallVec<[u32; 12]>);

impl ResourceKey {
    pub(crate) fn has_shared(&self) -> bool {
        self.0.contains(&SHARED)
    }
}

/// The descriptors that one operand of an instruction may name.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Use {
    set: u32,
    indices: Range<u32>,
    role: Role,
}

pub struct ResourceUses {
    pub(super) layout: Arc<PipelineLayout>,
    uses: Vec<Use>,
    /// Its addresses are compiled into the code.
    pub(crate) probe: Option<Arc<Probe>>,
}

/// The binding of the view and of the sampler, and the operand that picks an element of each.
pub(super) fn operands(access: &ImageAccess) -> impl Iterator<Item = (Role, Binding, Operand)> {
    let sampler = access.sampler.filter(|_| needs_sampler(access.action));
    let sampler = sampler.map(|binding| (Role::Sampler, binding, Operand::SamplerIndex));
    std::iter::once((Role::View, access.image, Operand::ImageIndex)).chain(sampler)
}

impl ResourceUses {
    pub fn new(shader: &Shader, layout: Arc<PipelineLayout>) -> Self {
        let mut this = Self { layout, uses: Vec::new(), probe: None };
        shader.function.for_each_inst(|inst| {
            let Op::Intrinsic(Intrinsic::Image(access)) = &inst.op else { return };
            for (role, binding, operand) in operands(access) {
                let element = access.operand(&inst.args, operand).and_then(|index| shader.function.constant(index));
                let used = this.resolve(role, binding, element);
                if !this.uses.contains(&used) {
                    this.uses.push(used);
                }
            }
        });
        this
    }

    /// All that the shader's code takes from the layout and the probe.
    pub(crate) fn placement(&self, shader: &Shader) -> impl std::hash::Hash + use<> {
        let bindings = shader.intrinsics().into_iter().flat_map(|intrinsic| match intrinsic {
            Intrinsic::Buffer(binding) => [Some(*binding), None],
            Intrinsic::Image(access) => [Some(access.image), access.sampler],
            _ => [None; 2],
        });
        let hooks = |probe: &Probe| [Hook::Routine, Hook::Context, Hook::StopFlag].map(|hook| probe.address_of(hook));
        (
            bindings.flatten().map(|binding| self.layout.locate(binding)).collect::<Vec<_>>(),
            self.probe.as_deref().map(hooks),
        )
    }

    pub fn key(&self, device: &Device, bindings: &Bindings) -> ResourceKey {
        let key_of = |used: &Use| {
            let Some(set) = &bindings.sets[used.set as usize] else { return 0 };
            if used.indices.len() > MAX_SCANNED {
                return SHARED;
            }
            let mut keys = used.indices.clone().map(|index| device.resources.key(set.handle(index, used.role)));
            let first = keys.next().unwrap_or(0);
            if keys.all(|key| key == first) { first } else { SHARED }
        };
        ResourceKey(self.uses.iter().map(key_of).collect())
    }

    /// The key of code that suits any bindings.
    pub fn shared_key(&self) -> ResourceKey {
        ResourceKey(SmallVec::from_elem(SHARED, self.uses.len()))
    }

    /// The key of the object that an operand names, if the code may assume one.
    pub(super) fn assumed(&self, key: &ResourceKey, role: Role, binding: Binding, element: Option<u64>) -> Option<u32> {
        // An index may have become constant since the uses were found.
        let position = [element, None].into_iter().find_map(|element| {
            let wanted = self.resolve(role, binding, element);
            self.uses.iter().position(|used| *used == wanted)
        });
        position.map(|position| key.0[position]).filter(|&key| key != SHARED)
    }

    fn resolve(&self, role: Role, binding: Binding, element: Option<u64>) -> Use {
        let location = self.layout.locate(binding);
        let elements = element.map_or(0..u64::MAX, |element| element..element + 1);
        let index = |element: u64| location.first + element.min(location.count.into()) as u32;
        Use { set: location.set, indices: index(elements.start)..index(elements.end), role }
    }
}
