//! Subgroup operations, built from ballots and reads of other lanes. Most have a scope as their first operand.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, GroupOperation, Op};

use super::instruction::Instruction;
use super::item::Class::{self, Any, Boolean, Float, Integer};
use super::{Translator, malformed, require};
use crate::math::packing::reinterpret;
use crate::{Error, Result, Type, Val, Vals, math};

/// The older forms of instructions that later gained a scope.
const UNSCOPED: [Op; 5] = [
    Op::SubgroupBallotKHR,
    Op::SubgroupFirstInvocationKHR,
    Op::SubgroupAllKHR,
    Op::SubgroupAnyKHR,
    Op::SubgroupAllEqualKHR,
];

/// An associative operation.
#[derive(Clone, Copy)]
struct Monoid<'b> {
    class: Class,
    combine: fn(Val<'b>, Val<'b>) -> Val<'b>,
    /// Gives the identity, in the type of its operand.
    identity: fn(Val<'b>) -> Val<'b>,
}

impl<'b> Monoid<'b> {
    fn of(op: Op) -> Option<Self> {
        let new = |class, combine, identity| Some(Self { class, combine, identity });
        match op {
            Op::GroupNonUniformIAdd => new(Integer, |a, b| a + b, |x| x.like(0)),
            Op::GroupNonUniformFAdd => new(Float, |a, b| a + b, |x| x.like(0)),
            Op::GroupNonUniformIMul => new(Integer, |a, b| a * b, |x| x.like(1)),
            Op::GroupNonUniformFMul => new(Float, |a, b| a * b, |x| x.like(1)),
            Op::GroupNonUniformSMin => new(Integer, Val::smin, |x| x.like(x.ty().ones() >> 1)),
            Op::GroupNonUniformSMax => new(Integer, Val::smax, |x| x.like(!(x.ty().ones() >> 1))),
            Op::GroupNonUniformUMin => new(Integer, Val::umin, |x| x.like(-1)),
            Op::GroupNonUniformUMax => new(Integer, Val::umax, |x| x.like(0)),
            Op::GroupNonUniformFMin => new(Float, math::min_number, |x| x.like(f64::INFINITY)),
            Op::GroupNonUniformFMax => new(Float, math::max_number, |x| x.like(f64::NEG_INFINITY)),
            Op::GroupNonUniformBitwiseAnd => new(Integer, |a, b| a & b, |x| x.like(-1)),
            Op::GroupNonUniformBitwiseOr => new(Integer, |a, b| a | b, |x| x.like(0)),
            Op::GroupNonUniformBitwiseXor => new(Integer, |a, b| a ^ b, |x| x.like(0)),
            Op::GroupNonUniformLogicalAnd => new(Boolean, |a, b| a & b, |x| x.like(true)),
            Op::GroupNonUniformLogicalOr => new(Boolean, |a, b| a | b, |x| x.like(false)),
            Op::GroupNonUniformLogicalXor => new(Boolean, |a, b| a ^ b, |x| x.like(false)),
            _ => None,
        }
    }

    /// Combines the active lanes of each cluster. For the whole subgroup, the result is uniform.
    fn reduce(self, value: Val<'b>, cluster: u32) -> Val<'b> {
        let b = value.b;
        let filled = value.fill_inactive((self.identity)(value));
        let steps = 0..cluster.min(b.width()).ilog2();
        let total = steps.fold(filled, |sum, step| (self.combine)(sum, sum.read_lane(b.lane() ^ (1u32 << step))));
        if cluster >= b.width() { total.read_lane(0) } else { total }
    }

    fn inclusive_scan(self, value: Val<'b>) -> Val<'b> {
        let filled = value.fill_inactive((self.identity)(value));
        (0..value.b.width().ilog2()).fold(filled, |sum, step| (self.combine)(self.shift_up(sum, 1 << step), sum))
    }

    fn shift_up(self, value: Val<'b>, distance: u32) -> Val<'b> {
        let lane = value.b.lane();
        lane.uge(distance).select(value.read_lane(lane - distance), (self.identity)(value))
    }
}

fn any_in_quad(holds: Val<'_>) -> Val<'_> {
    Monoid::of(Op::GroupNonUniformLogicalOr).expect("it is associative").reduce(holds, 4)
}

fn group_operation(inst: &Instruction) -> Result<GroupOperation> {
    match inst.operands.get(1) {
        Some(&Operand::GroupOperation(operation)) => Ok(operation),
        _ => Err(malformed("the group operation is missing")),
    }
}

impl<'b> Translator<'_, 'b> {
    pub(super) fn subgroup(&mut self, inst: &Instruction) -> Result<bool> {
        let b = self.b;
        let first = usize::from(!UNSCOPED.contains(&inst.op));
        let result = match inst.op {
            Op::GroupNonUniformElect => b.lane().equals(b.first_lane()),
            Op::GroupNonUniformAll | Op::SubgroupAllKHR => self.scalar(inst.id(first)?, Boolean)?.all(),
            Op::GroupNonUniformAny | Op::SubgroupAnyKHR => self.scalar(inst.id(first)?, Boolean)?.any(),
            Op::GroupNonUniformQuadAllKHR => !any_in_quad(!self.scalar(inst.id(0)?, Boolean)?),
            Op::GroupNonUniformQuadAnyKHR => any_in_quad(self.scalar(inst.id(0)?, Boolean)?),
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => {
                let same =
                    |x: Val<'b>| if x.ty() == Type::Bool { !(x ^ x.read_first()) } else { x.equals(x.read_first()) };
                self.map(inst, first, Any, |[x]| same(x))?.into_iter().fold(b.bool(true), |all, same| all & same).all()
            }
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => {
                return self.define(inst, &self.ballot_words(self.scalar(inst.id(first)?, Boolean)?.ballot()));
            }
            Op::SubgroupReadInvocationKHR => {
                let lane = self.index(inst.id(1)?)?;
                return self.define(inst, &self.map(inst, 0, Any, |[x]| x.read_lane(lane))?);
            }
            Op::GroupNonUniformInverseBallot => self.ballot_bit(inst, b.lane())?,
            Op::GroupNonUniformBallotBitExtract => self.ballot_bit(inst, self.index(inst.id(2)?)?)?,
            Op::GroupNonUniformBallotFindLSB => self.count(inst, math::lowest_bit(self.ballot_operand(inst, 1)?))?,
            Op::GroupNonUniformBallotFindMSB => self.count(inst, math::highest_bit(self.ballot_operand(inst, 1)?))?,
            Op::GroupNonUniformBallotBitCount => {
                let ballot = self.ballot_operand(inst, 2)?;
                let counted = match group_operation(inst)? {
                    GroupOperation::InclusiveScan => self.subgroup_mask(BuiltIn::SubgroupLeMask),
                    GroupOperation::ExclusiveScan => self.subgroup_mask(BuiltIn::SubgroupLtMask),
                    _ => None,
                };
                self.count(inst, counted.map_or(ballot, |mask| ballot & mask.resize(ballot.ty())).count_ones())?
            }
            op => {
                let result = match (Monoid::of(op), self.source_lane(inst)?) {
                    (Some(monoid), _) => self.combine(inst, monoid)?,
                    (_, Some(lane)) => self.map(inst, first, Any, |[x]| x.read_lane(lane))?,
                    _ => return Ok(false),
                };
                return self.define(inst, &result);
            }
        };
        self.define(inst, &[result])
    }

    /// The lane that a broadcast or a shuffle reads.
    fn source_lane(&self, inst: &Instruction) -> Result<Option<Val<'b>>> {
        let lane = self.b.lane();
        let operand = || self.index(inst.id(2)?);
        Ok(Some(match inst.op {
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => self.b.first_lane(),
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => operand()?,
            Op::GroupNonUniformShuffleXor => lane ^ operand()?,
            Op::GroupNonUniformShuffleUp => lane - operand()?,
            Op::GroupNonUniformShuffleDown => lane + operand()?,
            Op::GroupNonUniformQuadBroadcast => (lane & !3) | (operand()? & 3),
            Op::GroupNonUniformQuadSwap => lane ^ (operand()? + 1),
            Op::GroupNonUniformRotateKHR => {
                let cluster = inst.id(3).map_or(Ok(self.b.width().into()), |size| self.constant(size))?;
                let within = lane.like(cluster.wrapping_sub(1));
                (lane & !within) | ((lane + operand()?) & within)
            }
            _ => return Ok(None),
        }))
    }

    fn combine(&self, inst: &Instruction, monoid: Monoid<'b>) -> Result<Vals<'b>> {
        match group_operation(inst)? {
            GroupOperation::Reduce => self.map(inst, 2, monoid.class, |[x]| monoid.reduce(x, self.b.width())),
            GroupOperation::InclusiveScan => self.map(inst, 2, monoid.class, |[x]| monoid.inclusive_scan(x)),
            GroupOperation::ExclusiveScan => {
                self.map(inst, 2, monoid.class, |[x]| monoid.shift_up(monoid.inclusive_scan(x), 1))
            }
            GroupOperation::ClusteredReduce => {
                let cluster = self.constant(inst.id(3)?)? as u32;
                require(cluster.is_power_of_two(), "the cluster's size is not a power of two")?;
                self.map(inst, 2, monoid.class, |[x]| monoid.reduce(x, cluster))
            }
            other => Err(Error::Unsupported(format!("group operation {other:?}"))),
        }
    }

    /// The four words in which SPIR-V holds an `I64` with a bit for each lane.
    pub(super) fn ballot_words(&self, ballot: Val<'b>) -> Vals<'b> {
        reinterpret(&[ballot, ballot.like(0)], Type::I32)
    }

    /// The bits of a ballot that stand for lanes, in the narrowest type that holds them.
    fn ballot_operand(&self, inst: &Instruction, position: usize) -> Result<Val<'b>> {
        let words = self.sized(inst, position, Class::Only(Type::I32), 4)?;
        let ballot = if self.b.width() > 32 { reinterpret(&words[..2], Type::I64)[0] } else { words[0] };
        Ok(ballot & math::low_bits(ballot.like(self.b.width())))
    }

    fn ballot_bit(&self, inst: &Instruction, lane: Val<'b>) -> Result<Val<'b>> {
        let ballot = self.ballot_operand(inst, 1)?;
        Ok(((ballot >> lane.resize(ballot.ty())) & 1).differs(0))
    }

    fn count(&self, inst: &Instruction, count: Val<'b>) -> Result<Val<'b>> {
        Ok(count.resize_signed(self.result_scalar(inst, Integer)?))
    }
}
