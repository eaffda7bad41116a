//! Atomics, which run one lane at a time in lane order.

use super::mask_bits;
use super::memory::{Place, Spread};
use crate::builder::{Buffer, Val, Vals};
use crate::ir::{Access, Atomic, Binary, Type};
use crate::math;

impl<'a> Place<'a> {
    /// Gives each lane's old value, or zero out of bounds.
    pub fn atomic(&self, op: Atomic, operands: &[Val<'a>], is_operand_uniform: bool) -> Val<'a> {
        let b = self.offset.b;
        let ty = self.run.ty;
        let lanes = mask_bits(self.mask & self.is_inside());
        let old = b.zeroed_var(ty, true);
        if op == Atomic::Update(Binary::Add) && is_operand_uniform && matches!(self.spread, Spread::Uniform) {
            // A counter: one addition serves the whole subgroup.
            b.when(lanes.differs(0), || {
                let share = |lanes: Val<'a>| operands[0] * lanes.count_ones().resize(ty);
                let first = self.apply(op, self.address(self.offset), &[share(lanes)]);
                old.set(first + share(lanes & b.per_lane(Type::I64, |lane| (1 << lane) - 1)));
            });
            return old.get();
        }
        let remaining = b.var(lanes);
        b.repeat(|done| {
            let lanes = remaining.get();
            b.exit_if(lanes.equals(0), done);
            let lane = lanes.trailing_zeros().resize(Type::I32);
            let address = match self.is_shared {
                true => self.address(self.offset.read_lane(lane)),
                false => self.address(self.offset).read_lane(lane),
            };
            let operands: Vals = operands.iter().map(|operand| operand.read_lane(lane)).collect();
            old.set(b.lane().equals(lane).select(self.apply(op, address, &operands), old.get()));
            remaining.set(lanes & (lanes - 1));
        });
        old.get()
    }

    /// One scalar update. Memory that no other thread sees needs no lock.
    fn apply(&self, op: Atomic, address: Val<'a>, operands: &[Val<'a>]) -> Val<'a> {
        let cell = Buffer::unbounded(address, self.run.access);
        match (self.run.access, op) {
            (Access::Global, Atomic::UpdateFloat(_)) => {
                let seen = address.b.var(cell.load(self.run.ty, 0));
                address.b.repeat(|done| {
                    let old = seen.get();
                    seen.set(cell.atomic(Atomic::CompareExchange, 0, &[updated(op, old, operands), old]));
                    address.b.exit_if(seen.get().equals(old), done);
                });
                seen.get()
            }
            (Access::Global, _) => cell.atomic(op, 0, operands),
            _ => {
                let old = cell.load(self.run.ty, 0);
                cell.store(0, &[updated(op, old, operands)]);
                old
            }
        }
    }
}

fn updated<'a>(op: Atomic, old: Val<'a>, operands: &[Val<'a>]) -> Val<'a> {
    match op {
        Atomic::Update(op) => old.binary(op, operands[0]),
        Atomic::UpdateFloat(op) => {
            let [x, y] = [old, operands[0]].map(|bits| bits.bitcast(bits.ty().as_float()));
            let result = match op {
                Binary::Min => math::order_zeros(math::min_number(x, y), x, y, true),
                Binary::Max => math::order_zeros(math::max_number(x, y), x, y, false),
                _ => x.binary(op, y),
            };
            result.to_bits()
        }
        Atomic::Exchange => operands[0],
        Atomic::CompareExchange => old.equals(operands[1]).select(operands[0], old),
    }
}
