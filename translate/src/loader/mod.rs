//! Maps an ELF object into executable memory, which is never writable at the same time.

mod runtime;

use memmap2::{Mmap, MmapMut};
use object::{Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SectionIndex, SectionKind};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

/// `jmp [rip]`, which the target's address follows.
const FAR_JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

pub struct Code {
    memory: Mmap,
    entry: usize,
}

impl Code {
    pub fn entry(&self) -> *const u8 {
        self.memory[self.entry..].as_ptr()
    }

    /// # Safety
    /// The code must be a kernel, and every access that it makes through the two addresses must be valid.
    #[expect(unsafe_code)]
    pub unsafe fn call(&self, argument: u64, scratch: u64) {
        // SAFETY: the back end gives every kernel this signature, and the caller vouches for the rest.
        unsafe { std::mem::transmute::<*const u8, unsafe extern "C" fn(u64, u64)>(self.entry())(argument, scratch) }
    }

    pub fn size(&self) -> usize {
        self.memory.len() - self.entry
    }
}

fn failed(error: impl ToString) -> Error {
    Error::Backend(error.to_string())
}

/// Whether the process may have executable memory.
pub fn is_allowed() -> bool {
    MmapMut::map_anon(1).and_then(MmapMut::make_exec).is_ok()
}

/// Loads a position-independent object that defines one function.
pub fn load(bytes: &[u8]) -> Result<Code> {
    let file = object::File::parse(bytes).map_err(failed)?;
    let is_loaded =
        |kind: SectionKind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::ReadOnlyString);
    let sections: Vec<_> = file.sections().filter(|section| is_loaded(section.kind())).collect();
    let mut image = Vec::new();
    let mut starts: FxHashMap<SectionIndex, usize> = FxHashMap::default();
    for section in &sections {
        image.resize(image.len().next_multiple_of(section.align().max(1) as usize), 0);
        starts.insert(section.index(), image.len());
        image.extend_from_slice(section.data().map_err(failed)?);
    }

    let mut places = FxHashMap::default();
    for symbol in file.symbols() {
        if let Some(start) = symbol.section_index().and_then(|section| starts.get(&section)) {
            places.insert(symbol.index(), start + symbol.address() as usize);
        } else if symbol.is_undefined() {
            let name = symbol.name().map_err(failed)?;
            let address = runtime::lookup(name).ok_or_else(|| failed(format!("the code calls {name}")))?;
            places.insert(symbol.index(), image.len());
            image.extend(FAR_JUMP.into_iter().chain(address.to_le_bytes()));
        }
    }

    for section in &sections {
        for (offset, relocation) in section.relocations() {
            let at = starts[&section.index()] + offset as usize;
            let target = match (relocation.kind(), relocation.size(), relocation.target()) {
                (RelocationKind::Relative | RelocationKind::PltRelative, 32, RelocationTarget::Symbol(symbol)) => {
                    places.get(&symbol)
                }
                _ => None,
            };
            let target = *target.ok_or_else(|| failed(format!("cannot apply {relocation:?}")))?;
            let distance = target as i64 + relocation.addend() - at as i64;
            image[at..at + 4].copy_from_slice(&(distance as i32).to_le_bytes());
        }
    }

    let function = file.symbols().find(|symbol| symbol.is_global() && symbol.is_definition());
    let entry = places[&function.ok_or_else(|| failed("the object has no function"))?.index()];
    let mut memory = MmapMut::map_anon(image.len()).map_err(failed)?;
    memory.copy_from_slice(&image);
    Ok(Code { memory: memory.make_exec().map_err(failed)?, entry })
}
