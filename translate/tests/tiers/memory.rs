//! The memory that a function's argument points to. An address is an offset into it.

use scoria_translate::Type;
use scoria_translate::ir::OVERREAD;

/// Held as words, so that atomics are aligned.
#[derive(Clone, Default)]
pub struct Memory(Vec<u64>);

impl Memory {
    /// Adds zeroed bytes and gives their address. The gap after them takes overreads, and shows stray writes.
    pub fn reserve(&mut self, bytes: u32) -> u32 {
        let address = self.bytes().len() as u32;
        self.0.resize((address + bytes + OVERREAD).div_ceil(8) as usize, 0);
        address
    }

    /// Adds an array and gives its address.
    pub fn array(&mut self, ty: Type, elements: &[u64]) -> u32 {
        let address = self.reserve(ty.bytes() * elements.len() as u32);
        (0..).zip(elements).for_each(|(index, &bits)| self.write(ty, address + index * ty.bytes(), bits));
        address
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub fn read(&self, ty: Type, address: u32) -> u64 {
        let bytes = &self.bytes()[address as usize..][..ty.bytes() as usize];
        bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub fn write(&mut self, ty: Type, address: u32, bits: u64) {
        let size = ty.bytes() as usize;
        self.bytes_mut()[address as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
    }
}
