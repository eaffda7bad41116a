//! The pass that puts a test before each access, and turns the front end's notes into reports.

use super::report::Reporter;
use super::{Action, Checks, Memory, Note, Subject};
use crate::frontend::{Element, ImageType, Request};
use crate::ir::{Function, Inst, Op, UNBOUNDED, Value};
use crate::passes::rewrite::{Copier, Rewrite, rewrite};
use crate::passes::to_ssa;
use crate::{
    Access, Atomic, Binary, Buffer, Dimension, ImageAccess, ImageAction, Intrinsic, Modes, Operand, Result, Stage,
    Type, Val, Vals,
};

/// `function` must have been built with its code pinned, so that each access still stands where the shader has it.
pub(crate) fn add(function: &Function, stage: Stage, modes: &mut Modes, checks: Checks) -> Result<Function> {
    let mut function = to_ssa(function)?;
    function.is_pinned = false;
    Ok(rewrite(&function, |copier| {
        let (b, old) = (copier.b, copier.old);
        let reporter = Reporter::new(b, stage, modes.workgroup_size);
        let mut prober = Prober { copier, reporter, modes, is_checking: checks == Checks::On, loaded: Vec::new() };
        prober.region(&old.body);
        prober.modes.sites = prober.reporter.sites;
    }))
}

struct Prober<'a, 'm> {
    copier: Copier<'a>,
    reporter: Reporter<'a>,
    modes: &'m mut Modes,
    is_checking: bool,
    /// The results of each load through a device address.
    loaded: Vec<(Value, Vals<'a>)>,
}

impl<'a> Rewrite<'a> for Prober<'a, '_> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn inst(&mut self, old: Value) {
        let inst = &self.copier.old[old];
        let access = match &inst.op {
            Op::Intrinsic(Intrinsic::Note(note)) => return self.note(note, &inst.args),
            _ if !self.is_checking => None,
            Op::Load(run) => Some((Action::Read, run.bytes(), run.access)),
            Op::Store(run) => Some((Action::Write, run.bytes(), run.access)),
            Op::Atomic(_, access) => Some((Action::Atomic, inst.ty.bytes(), *access)),
            Op::Intrinsic(Intrinsic::Image(access)) => {
                let args = self.vals(&inst.args);
                self.check_image(access, &args);
                None
            }
            Op::Part(index) if let Ok(at) = self.loaded.binary_search_by_key(&inst.args[0], |(load, _)| *load) => {
                return self.set(old, self.loaded[at].1[usize::from(*index)].value);
            }
            _ => None,
        };
        match access {
            Some((action, length, Access::Global)) if self.is_physical(inst) => {
                return self.guard_address(old, action, length);
            }
            Some((action, length, access)) => self.check_bounds(inst, action, length, access),
            None => {}
        }
        self.copy_inst(old);
    }
}

impl<'a> Prober<'a, '_> {
    fn vals(&mut self, old: &[Value]) -> Vals<'a> {
        old.iter().map(|&value| self.val(value)).collect()
    }

    fn note(&mut self, note: &Note, args: &[Value]) {
        match note {
            Note::Line(line) => self.reporter.line = line.clone(),
            Note::Barrier => self.check_barrier(),
            Note::Index(array) => {
                let values = self.vals(args);
                self.reporter.send(Subject::Index(*array), &values);
            }
            Note::Print(format) => {
                let values = self.vals(args);
                let types = values.iter().map(|value| value.ty()).collect();
                self.reporter.send(Subject::Print(format.clone(), types), &values);
            }
        }
    }

    /// Counts the arrivals in workgroup memory. The shader's own barrier then keeps the next round from starting early.
    fn check_barrier(&mut self) {
        let (b, invocations) = (self.copier.b, self.modes.workgroup_size.iter().product::<u32>());
        let counter = b.shared_memory(self.modes.shared_size, 4);
        self.modes.shared_size += 4;
        counter.atomic(Atomic::Update(Binary::Add), 0, &[b.u32(1)]);
        b.workgroup_barrier(self.modes);
        let came = counter.load(Type::I32, 0).urem(invocations);
        self.reporter.send_if(came.differs(0), Subject::Barrier, &[came]);
    }

    fn is_physical(&self, access: &Inst) -> bool {
        self.copier.old.constant(access.args[2]) == Some(UNBOUNDED.into())
    }

    fn check_bounds(&mut self, inst: &Inst, action: Action, length: u32, access: Access) {
        let Copier { b, old, .. } = self.copier;
        let base = &old[old.with_constant(inst.args[0], Binary::Add).map_or(inst.args[0], |(base, _)| base)];
        let source = if base.op == Op::Part(0) { &old[base.args[0]] } else { base };
        let (memory, index) = match source.op {
            Op::Intrinsic(Intrinsic::Buffer(binding)) => (Memory::Buffer(binding), self.val(source.args[0])),
            Op::Intrinsic(Intrinsic::SharedMemory) => (Memory::Workgroup, b.u32(0)),
            _ if access == Access::Global => (Memory::SomeBuffer, b.u32(0)),
            _ => return,
        };
        let (offset, size) = (self.val(inst.args[1]), self.val(inst.args[2]));
        let is_outside = (offset.resize(Type::I64) + length).ugt(size.resize(Type::I64));
        self.reporter.send_if(is_outside, Subject::Memory(action, memory), &[index, offset, b.u32(length), size]);
    }

    /// Makes the access only if the routine allows it. Otherwise it gives zeros.
    fn guard_address(&mut self, old: Value, action: Action, length: u32) {
        let (b, inst) = (self.copier.b, &self.copier.old[old]);
        let args = self.vals(&inst.args);
        let address = args[0] + args[1].resize_signed(Type::I64);
        let is_allowed = self.reporter.send(Subject::Address(action), &[address, b.u32(length)]);
        let memory = Buffer::unbounded(address, Access::Global);
        let results = b.choose(is_allowed, true, |is_allowed| match (&inst.op, is_allowed) {
            (Op::Load(run), true) => memory.load_run(run.ty, run.count.into(), 0),
            (Op::Load(run), false) => Vals::from_elem(b.constant(run.ty, 0), run.count.into()),
            (Op::Atomic(op, _), true) => Vals::from_elem(memory.atomic(*op, 0, &args[3..]), 1),
            (Op::Atomic(..), false) => Vals::from_elem(b.constant(inst.ty, 0), 1),
            (_, true) => {
                memory.store(0, &args[3..]);
                Vals::new()
            }
            (_, false) => Vals::new(),
        });
        match action {
            Action::Read => self.loaded.insert(self.loaded.partition_point(|(load, _)| *load < old), (old, results)),
            Action::Atomic => self.set(old, results[0].value),
            Action::Write => {}
        }
    }

    /// A sampler has a meaning for every coordinate, and an input attachment takes none, so only the other
    /// instructions can miss the image.
    fn check_image(&mut self, access: &ImageAccess, args: &[Val<'a>]) {
        let (b, &ImageAccess { action, dimension, arrayed, multisampled, .. }) = (self.copier.b, access);
        let given = |operand| access.operand(args, operand).map_or(b.u32(0), Val::to_bits);
        let [index, level, sample] = [Operand::ImageIndex, Operand::Lod, Operand::Sample].map(given);
        let element = Element { binding: access.image, index };
        let query = Request::new(ImageType { dimension, arrayed, multisampled }, element, None);
        let mut sized = query.clone();
        let is_at_texel = dimension != Dimension::Subpass
            && matches!(action, ImageAction::Fetch | ImageAction::Read | ImageAction::Write | ImageAction::Atomic(_));
        if is_at_texel && (action == ImageAction::Fetch || access.operands.contains(&Operand::Lod)) {
            sized.add(Operand::Lod, level);
        }
        let (size, axes) = (sized.size(), query.axes());
        let (mut position, mut extent) = ([b.u32(0); 3], [b.u32(1); 3]);
        extent[..size.len()].copy_from_slice(&size);
        let mut is_outside = size[0].equals(0);
        if is_at_texel {
            for (axis, coordinate) in (0..).zip(&mut position[..axes]) {
                *coordinate = given(Operand::Coord(axis)) + given(Operand::Offset(axis));
            }
            if query.has_layer() {
                position[axes] = given(Operand::Layer);
                extent[axes] = extent[axes] * if dimension == Dimension::Cube { 6 } else { 1 };
            }
            let counts = [(level, ImageAction::Levels), (sample, ImageAction::Samples)];
            let counts = counts.into_iter().filter(|(index, _)| index.constant() != Some(0));
            let counts = counts.map(|(index, count)| (index, query.emit(count, 1)[0]));
            let limits = position.into_iter().zip(extent).chain(counts);
            is_outside = limits.fold(is_outside, |is_outside, (index, count)| is_outside | index.uge(count));
        }
        let action = match action {
            ImageAction::Write => Action::Write,
            ImageAction::Atomic(_) => Action::Atomic,
            _ => Action::Read,
        };
        let (level, sample) = if is_at_texel { (level, sample) } else { (b.u32(0), b.u32(0)) };
        let values = [&[index][..], &position, &extent, &[level, sample]].concat();
        self.reporter.send_if(is_outside, Subject::Image(action, access.image), &values);
    }
}
