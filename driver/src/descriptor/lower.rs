//! Generates the code by which a shader finds its buffers, push constants, views and samplers.

use std::mem::offset_of;

use scoria_translate::{Binding, Buffer, Builder, ImageAccess, Intrinsic, Type, Val, Vals, Var};
use smallvec::{SmallVec, smallvec};

use super::bindings::{Block, SetRecord};
use super::layout::Location;
use super::set::{DESCRIPTOR_SIZE, Role};
use super::table::{CAPACITY, ENTRY_SIZE, RECORD_OFFSET};
use super::{BufferRecord, MAX_PUSH_CONSTANTS_SIZE, ResourceKey, ResourceUses, uses};
use crate::sampling::{self, Bound, Kind, Request, SharedCall};

/// Lowers the intrinsics of one shader in one kernel.
pub struct Resources<'a, 'b> {
    b: &'b Builder,
    block: Buffer<'b>,
    uses: &'a ResourceUses,
    key: &'a ResourceKey,
    shared: Option<SharedCall<'b>>,
}

/// A view or a sampler that an instruction names.
struct Named<'b> {
    role: Role,
    location: Location,
    element: Val<'b>,
    /// Its key, if the code is specialised on that.
    assumed: Option<u32>,
}

impl<'a, 'b> Resources<'a, 'b> {
    /// `bindings` is the value of [`super::Bindings::address`]. Call this where all of the shader is in its scope.
    pub fn new(b: &'b Builder, bindings: Val<'b>, uses: &'a ResourceUses, key: &'a ResourceKey) -> Self {
        let block = Buffer::fixed(bindings);
        let shared = key.has_shared().then(|| {
            let routine = block.load(Type::I64, offset_of!(Block, shared_routine));
            SharedCall::new(routine, block.load(Type::I64, offset_of!(Block, device)))
        });
        Self { b, block, uses, key, shared }
    }

    /// Gives the results of a `Buffer`, `PushConstants`, `Image` or `Hook` intrinsic.
    pub fn lower(&self, intrinsic: &Intrinsic, args: &[Val<'b>]) -> Vals<'b> {
        match intrinsic {
            Intrinsic::Buffer(binding) => self.buffer(*binding, args[0]),
            Intrinsic::PushConstants => {
                smallvec![
                    self.block.base + offset_of!(Block, push_constants),
                    self.b.u32(MAX_PUSH_CONSTANTS_SIZE as u32)
                ]
            }
            Intrinsic::Image(access) => self.image(access, args),
            Intrinsic::Hook(hook) if let Some(probe) = &self.uses.probe => {
                smallvec![self.b.constant(Type::I64, probe.address_of(*hook))]
            }
            _ => unreachable!("{intrinsic:?} is not about a resource"),
        }
    }

    fn buffer(&self, binding: Binding, element: Val<'b>) -> Vals<'b> {
        let location = self.uses.layout.locate(binding);
        if let Some(bytes) = location.inline_bytes {
            let (set, end) = self.set(location);
            let first = end.umin(location.first);
            return smallvec![
                set + (first * DESCRIPTOR_SIZE).resize(Type::I64),
                ((end - first) * DESCRIPTOR_SIZE).umin(bytes)
            ];
        }
        let (set, at) = self.descriptor(location, element);
        let words = set.load_run(Type::I32, 2, at);
        let mut offset = set.load(Type::I64, at + 8);
        if let Some(first) = location.first_dynamic {
            let offsets = Buffer::fixed(self.set_field(location, Type::I64, offset_of!(SetRecord, dynamic_offsets)));
            let last = self.set_field(location, Type::I32, offset_of!(SetRecord, last_dynamic_offset));
            offset = offset + offsets.load(Type::I32, (element + first).umin(last) * 4).resize(Type::I64);
        }
        let record = self.entry(words[0], Some(Kind::Buffer as u32)) + RECORD_OFFSET;
        let address = self.table().load(Type::I64, record + offset_of!(BufferRecord, address));
        let size = self.table().load(Type::I64, record + offset_of!(BufferRecord, size));
        let offset = offset.umin(size);
        smallvec![address + offset, (size - offset).umin(words[1].resize(Type::I64)).resize(Type::I32)]
    }

    fn image(&self, access: &ImageAccess, args: &[Val<'b>]) -> Vals<'b> {
        let request = Request::new(self.b, access, args);
        let name = |(role, binding, operand)| {
            let element = access.operand(args, operand).unwrap_or_else(|| self.b.u32(0));
            let assumed = self.uses.assumed(self.key, role, binding, element.constant());
            Named { role, location: self.uses.layout.locate(binding), element, assumed }
        };
        let named: SmallVec<[Named; 2]> = uses::operands(access).map(name).collect();
        let elements: Vals = named.iter().map(|object| object.element).collect();
        let keys: Option<SmallVec<[u32; 2]>> = named.iter().map(|object| object.assumed).collect();
        self.for_each_distinct(&elements, request.result_count(), |elements| {
            let entries = named.iter().zip(elements).map(|(object, &element)| {
                let (set, at) = self.descriptor(object.location, element);
                self.entry(set.load(Type::I32, at + object.role.offset()), object.assumed)
            });
            let bound = |entry: Val<'b>| self.table().base + (entry + RECORD_OFFSET).resize(Type::I64);
            match (&keys, &self.shared) {
                (Some(keys), _) => {
                    let objects = entries.zip(keys).map(|(entry, &key)| Bound { key, record: bound(entry) });
                    sampling::perform(&request, &objects.collect::<SmallVec<[_; 2]>>())
                }
                (None, Some(shared)) => {
                    let objects = entries.map(|entry| (self.table().load(Type::I32, entry + 4), bound(entry)));
                    shared.perform(&request, &objects.collect::<SmallVec<[_; 2]>>())
                }
                (None, None) => unreachable!("the uses cover every image instruction of the shader"),
            }
        })
    }

    /// Runs `body` once for each combination of elements among the active lanes, with those as uniform values.
    fn for_each_distinct(
        &self,
        elements: &[Val<'b>],
        results: usize,
        body: impl Fn(&[Val<'b>]) -> Vals<'b>,
    ) -> Vals<'b> {
        let b = self.b;
        if elements.iter().all(|element| element.constant().is_some()) {
            return body(elements);
        }
        let results: SmallVec<[Var; 4]> = (0..results).map(|_| b.var(b.u32(0))).collect();
        b.repeat(|done| {
            let firsts: Vals = elements.iter().map(|element| element.read_first()).collect();
            let agrees = elements.iter().zip(&firsts).fold(b.bool(true), |all, (own, &first)| all & own.equals(first));
            b.when(agrees, || {
                results.iter().zip(body(&firsts)).for_each(|(result, value)| result.set(value));
                b.exit(done);
            });
        });
        results.iter().map(|result| result.get()).collect()
    }

    /// The address of a set, and how many descriptors it has.
    fn set(&self, location: Location) -> (Val<'b>, Val<'b>) {
        let address = self.set_field(location, Type::I64, offset_of!(SetRecord, descriptors));
        (address, self.set_field(location, Type::I32, offset_of!(SetRecord, end)))
    }

    fn set_field(&self, location: Location, ty: Type, offset: usize) -> Val<'b> {
        self.block.load(ty, offset_of!(Block, sets) + location.set as usize * size_of::<SetRecord>() + offset)
    }

    /// A set, and the offset in it of an element's descriptor, or of the one after the set if there is none.
    fn descriptor(&self, location: Location, element: Val<'b>) -> (Buffer<'b>, Val<'b>) {
        let (set, end) = self.set(location);
        let index = element.ult(location.count).select((element + location.first).umin(end), end);
        (Buffer::fixed(set), index * DESCRIPTOR_SIZE)
    }

    /// The offset in the table of a handle's entry, or of the null one unless the object lives and has that key.
    fn entry(&self, handle: Val<'b>, key: Option<u32>) -> Val<'b> {
        let entry = (handle & (CAPACITY - 1)) * ENTRY_SIZE;
        let is_valid = match key {
            Some(key) => self.table().load(Type::I64, entry).equals(handle.resize(Type::I64) | u64::from(key) << 32),
            None => self.table().load(Type::I32, entry).equals(handle),
        };
        is_valid.select(entry, 0)
    }

    fn table(&self) -> Buffer<'b> {
        Buffer::fixed(self.block.load(Type::I64, offset_of!(Block, table)))
    }
}
