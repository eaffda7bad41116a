//! Arrays that never change, and so cost nothing until they are read.

use super::pick;
use crate::{Buffer, Type, Val, Vals};

/// Up to this many vectors of constants, permuting each is quicker than a gather.
const MAX_VECTORS: usize = 4;

pub(super) struct Table<'b> {
    values: Vec<Val<'b>>,
    lookup: Lookup<'b>,
}

/// How an index that is not constant finds its value.
enum Lookup<'b> {
    /// The constants lie across the lanes of a few vectors.
    Permute(Vals<'b>),
    /// The constants lie in memory as integers of this type.
    Load(Buffer<'b>, Type),
    /// Some value is not a constant.
    Select,
}

impl<'b> Table<'b> {
    pub fn new(values: Vec<Val<'b>>) -> Self {
        let (b, ty) = (values[0].b, values[0].ty());
        let width = b.width() as usize;
        let lookup = match values.iter().map(|value| value.constant()).collect::<Option<Vec<u64>>>() {
            Some(bits) if bits.len() <= MAX_VECTORS * width => Lookup::Permute(
                bits.chunks(width).map(|row| b.per_lane(ty, |lane| row[lane as usize % row.len()])).collect(),
            ),
            Some(bits) => {
                let stored = if ty.bits() > 32 { Type::I64 } else { Type::I32 };
                let bytes = bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(stored.bytes() as usize));
                Lookup::Load(b.data(&bytes.collect::<Vec<_>>()), stored)
            }
            None => Lookup::Select,
        };
        Self { values, lookup }
    }

    /// `index` is in range.
    pub fn get(&self, index: Val<'b>) -> Val<'b> {
        let ty = self.values[0].ty();
        match (index.constant(), &self.lookup) {
            (Some(index), _) => self.values[index as usize],
            (_, Lookup::Permute(rows)) => {
                pick(&rows.iter().map(|row| row.read_lane(index)).collect::<Vals>(), index >> index.b.width().ilog2())
            }
            (_, Lookup::Load(data, stored)) => {
                let word = data.load(*stored, index * stored.bytes());
                if ty == Type::Bool { word.differs(0) } else { word.resize(ty.as_int()).bitcast(ty) }
            }
            (_, Lookup::Select) => pick(&self.values, index),
        }
    }
}
