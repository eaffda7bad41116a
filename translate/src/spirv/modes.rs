//! Execution modes. Those that ask for subnormals or for rounding to nearest ask for what is always done.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode as Mode, FPFastMathMode};

use super::instruction::{Id, Instruction};
use super::item::Class;
use super::{Translator, require};
use crate::limits::MAX_INVOCATIONS;
use crate::shader::{Domain, Spacing};
use crate::{Error, Result, Stage, Type};

impl Translator<'_, '_> {
    pub(super) fn read_modes(&mut self, function: Id) -> Result<()> {
        for inst in self.module.execution_modes.iter().filter(|inst| inst.id(0).is_ok_and(|id| id == function)) {
            if let Operand::ExecutionMode(mode) = inst.operands[1] {
                inst.locate(self.read_mode(inst, mode))?;
            }
        }
        if self.options.stage == Stage::Compute { self.settle_workgroup_size() } else { Ok(()) }
    }

    fn read_mode(&mut self, inst: &Instruction, mode: Mode) -> Result<()> {
        let tessellation = &mut self.modes.tessellation;
        match (self.options.stage, mode) {
            (Stage::Compute, Mode::LocalSize) => {
                self.modes.workgroup_size = [inst.literal(2)?, inst.literal(3)?, inst.literal(4)?];
            }
            (Stage::Compute, Mode::LocalSizeId) => {
                let extent = |position| self.constant(inst.id(position)?).map(|extent| extent as u32);
                self.modes.workgroup_size = [extent(2)?, extent(3)?, extent(4)?];
            }
            (_, Mode::FPFastMathDefault) => {
                let (ty, flags) = (self.ty(inst.id(2)?)?.scalar()?, self.constant(inst.id(3)?)? as u32);
                self.fast_math.insert(ty, FPFastMathMode::from_bits_retain(flags));
            }
            (_, Mode::SignedZeroInfNanPreserve) => {
                let bits = inst.literal(2)?;
                let types = [Type::F16, Type::F32, Type::F64].into_iter().filter(|ty| ty.bits() == bits);
                self.fast_math.extend(types.map(|ty| (ty, FPFastMathMode::ALLOW_CONTRACT)));
            }
            (Stage::Compute, Mode::DerivativeGroupQuadsKHR) => self.modes.has_square_quads = true,
            (_, Mode::EarlyFragmentTests) => self.modes.early_fragment_tests = true,
            (_, Mode::PostDepthCoverage) => self.modes.post_depth_coverage = true,
            (_, Mode::PixelInterlockOrderedEXT | Mode::PixelInterlockUnorderedEXT) => {
                self.modes.interlocks_pixels = true
            }
            (_, Mode::Xfb) => self.modes.feedback = Some(Default::default()),
            (_, Mode::OutputVertices) => self.modes.output_vertices = inst.literal(2)?,
            (_, Mode::Invocations) => self.modes.invocations = inst.literal(2)?,
            (_, Mode::OutputPoints) => self.modes.output_corners = 1,
            (_, Mode::OutputLineStrip) => self.modes.output_corners = 2,
            (_, Mode::OutputTriangleStrip) => self.modes.output_corners = 3,
            (Stage::TessControl | Stage::TessEvaluation, Mode::Triangles) => {
                tessellation.domain = Some(Domain::Triangles)
            }
            (_, Mode::Quads) => tessellation.domain = Some(Domain::Quads),
            (_, Mode::Isolines) => tessellation.domain = Some(Domain::Isolines),
            (_, Mode::SpacingEqual) => tessellation.spacing = Some(Spacing::Equal),
            (_, Mode::SpacingFractionalEven) => tessellation.spacing = Some(Spacing::FractionalEven),
            (_, Mode::SpacingFractionalOdd) => tessellation.spacing = Some(Spacing::FractionalOdd),
            (_, Mode::VertexOrderCw) => tessellation.is_clockwise = Some(true),
            (_, Mode::VertexOrderCcw) => tessellation.is_clockwise = Some(false),
            (_, Mode::PointMode) => tessellation.makes_points = true,
            _ => {}
        }
        Ok(())
    }

    /// A constant that is decorated as the size overrides the mode.
    fn settle_workgroup_size(&mut self) -> Result<()> {
        for inst in self.module.globals.iter().filter(|inst| !inst.is_variable()) {
            if self.module.decorations.of(inst.result).get(Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
                let given = self.components(inst.result, Class::Integer)?;
                let extent = |axis: usize| given.get(axis).and_then(|extent| extent.constant()).unwrap_or(0) as u32;
                self.modes.workgroup_size = std::array::from_fn(extent);
            }
        }
        require(!self.modes.workgroup_size.contains(&0), "the workgroup has no size")?;
        let is_even = self.modes.workgroup_size[..2].iter().all(|extent| extent.is_multiple_of(2));
        require(is_even || !self.modes.has_square_quads, "quads need a workgroup of even width and height")?;
        if self.modes.workgroup_size.map(u64::from).into_iter().fold(1, u64::saturating_mul) > MAX_INVOCATIONS {
            return Err(Error::TooLarge(format!("a workgroup has more than {MAX_INVOCATIONS} invocations")));
        }
        Ok(())
    }

    /// Whether a float instruction may take a liberty. It may take any, unless the module says otherwise.
    pub(super) fn allows(&self, inst: &Instruction, liberty: FPFastMathMode) -> bool {
        let own = self.module.decorations.of(inst.result).get(Decoration::FPFastMathMode);
        let default = || self.fast_math.get(&self.result_scalar(inst, Class::Float).ok()?).copied();
        let flags = own.map(FPFastMathMode::from_bits_retain).or_else(default);
        flags.is_none_or(|flags| flags.intersects(liberty | FPFastMathMode::FAST))
    }

    pub(super) fn invocations(&self) -> u32 {
        self.modes.workgroup_size.iter().product()
    }
}
