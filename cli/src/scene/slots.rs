//! Puts the user's constants and textures where a shader looks for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use scoria_driver::tgsi::{self, Resource};
use scoria_driver::{Binding, Device, MAX_PUSH_CONSTANTS_SIZE, host};
use scoria_translate::Intrinsic;

use super::resources;
use crate::options::shader::Loaded;
use crate::options::values::{Constants, Slot, Texture};
use crate::picture::{self, FORMAT};

/// The binding and the element of a slot. `kind` is where TGSI keeps such things.
fn locate(loaded: &Loaded, slot: Slot, kind: Resource) -> Result<(Binding, u32)> {
    Ok(match slot {
        Slot::Number(binding) if loaded.is_spirv => (Binding { set: 0, binding }, 0),
        Slot::Binding { set, binding } if loaded.is_spirv => (Binding { set, binding }, 0),
        Slot::Push if loaded.is_spirv => bail!("only constants can be pushed"),
        Slot::Number(number) if number < tgsi::MAX_RESOURCES => (kind.binding(loaded.shader.code().stage), number),
        _ => bail!("a slot in TGSI is a number below {}, not `{slot}`", tgsi::MAX_RESOURCES),
    })
}

/// What was given, and where, that a shader does not read.
pub type Unread = BTreeSet<(&'static str, Slot)>;

pub fn bind_constants(
    device: &Device,
    loaded: &Loaded,
    given: &[Constants],
    bound: &mut host::Arguments,
) -> Result<Unread> {
    let mut unread = Unread::new();
    let mut buffers = BTreeMap::<Slot, Vec<u32>>::new();
    for Constants { slot, first_word, words } in given {
        let slot = match *slot {
            Slot::Binding { set: 0, binding } if loaded.is_spirv => Slot::Number(binding),
            other => other,
        };
        let (buffer, end) = (buffers.entry(slot).or_default(), first_word + words.len());
        // A vector that is only partly in its buffer would read as zero.
        buffer.resize(buffer.len().max(end.next_multiple_of(4)), 0);
        buffer[*first_word..end].copy_from_slice(words);
    }
    for (slot, words) in buffers {
        let is_read = if slot == Slot::Push && loaded.is_spirv {
            let bytes: &[u8] = bytemuck::cast_slice(&words);
            ensure!(bytes.len() <= MAX_PUSH_CONSTANTS_SIZE, "push constants hold {MAX_PUSH_CONSTANTS_SIZE} bytes");
            bound.push_constants(0, bytes);
            loaded.shader.code().intrinsics().contains(&&Intrinsic::PushConstants)
        } else {
            let place = locate(loaded, slot, Resource::Constants)?;
            bound.set_buffer(place.0, place.1, host::buffer(device, &words)?)?;
            resources::buffers(&loaded.shader).iter().any(|read| read.contains(place))
        };
        unread.extend((!is_read).then_some(("constants", slot)));
    }
    Ok(unread)
}

pub fn bind_textures(
    device: &Arc<Device>,
    loaded: &Loaded,
    given: &[Texture],
    bound: &mut host::Arguments,
) -> Result<Unread> {
    let mut unread = Unread::new();
    let lookups = resources::lookups(&loaded.shader);
    for Texture { slot, path } in given {
        let (place, (size, pixels)) = (locate(loaded, *slot, Resource::Views)?, picture::read(path)?);
        bound.set_view(place.0, place.1, host::texture(device, FORMAT, size, u32::MAX, &pixels)?)?;
        let is_read = lookups.iter().any(|lookup| lookup.views.contains(place));
        unread.extend((!is_read).then_some(("texture", *slot)));
    }
    Ok(unread)
}
