//! Generates the calls that hand a [`Report`] to whoever runs the shader.

use std::mem::offset_of;

use rustc_hash::FxHashMap;

use super::{Line, Report, Site, Subject};
use crate::{Access, Buffer, Builder, BuiltIn, Stage, Type, Val};

pub(super) struct Reporter<'b> {
    b: &'b Builder,
    stage: Stage,
    workgroup_size: [u32; 3],
    report: Buffer<'b>,
    /// The copies that inlining makes of an instruction share a site.
    numbers: FxHashMap<Site, u32>,
    pub sites: Vec<Site>,
    pub line: Option<Line>,
}

impl<'b> Reporter<'b> {
    pub fn new(b: &'b Builder, stage: Stage, workgroup_size: [u32; 3]) -> Self {
        let report = Buffer::unbounded(b.scratch(size_of::<Report>() as u32), Access::Local);
        Self { b, stage, workgroup_size, report, numbers: FxHashMap::default(), sites: Vec::new(), line: None }
    }

    /// Each active lane reports in turn, and gets its [`Report::is_allowed`].
    pub fn send(&mut self, subject: Subject, values: &[Val<'b>]) -> Val<'b> {
        let (b, report, site) = (self.b, self.report, self.site(subject));
        let is_helper = if self.stage == Stage::Fragment { b.is_helper() } else { b.bool(false) };
        let (invocation, is_allowed) = (self.invocation(), b.var(b.bool(false)));
        b.repeat(|done| {
            b.when(b.lane().equals(b.first_lane()), || {
                report.store(offset_of!(Report, site), &[b.u32(site)]);
                report.store(offset_of!(Report, invocation), &invocation);
                report.store(offset_of!(Report, is_helper), &[is_helper.resize(Type::I32)]);
                for (index, value) in values.iter().enumerate() {
                    let offset = offset_of!(Report, values) + index * size_of::<u64>();
                    report.store(offset, &[value.to_bits().resize(Type::I64)]);
                }
                b.call_routine(report.base);
                is_allowed.set(report.load(Type::I32, offset_of!(Report, is_allowed)).differs(0));
                b.exit(done);
            });
        });
        is_allowed.get()
    }

    pub fn send_if(&mut self, condition: Val<'b>, subject: Subject, values: &[Val<'b>]) {
        self.b.when(condition, || _ = self.send(subject, values));
    }

    fn site(&mut self, subject: Subject) -> u32 {
        *self.numbers.entry(Site { subject, line: self.line.clone() }).or_insert_with_key(|site| {
            self.sites.push(site.clone());
            self.sites.len() as u32 - 1
        })
    }

    fn invocation(&self) -> [Val<'b>; 3] {
        let b = self.b;
        let (zero, one) = (b.u32(0), |built_in| b.built_in(built_in, 0));
        match self.stage {
            Stage::Compute => [0, 1, 2].map(|axis| {
                b.built_in(BuiltIn::WorkgroupId, axis) * self.workgroup_size[usize::from(axis)]
                    + b.built_in(BuiltIn::LocalInvocationId, axis)
            }),
            Stage::Vertex => [one(BuiltIn::VertexIndex), one(BuiltIn::InstanceIndex), zero],
            Stage::Fragment => [one(BuiltIn::FragCoord).to_i32(), b.built_in(BuiltIn::FragCoord, 1).to_i32(), zero],
            Stage::TessControl | Stage::Geometry => [one(BuiltIn::PrimitiveId), one(BuiltIn::InvocationId), zero],
            Stage::TessEvaluation => [one(BuiltIn::PrimitiveId), zero, zero],
        }
    }
}
