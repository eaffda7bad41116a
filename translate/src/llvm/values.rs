//! Types, constants and the small vector operations that the rest of the back end is made of.

use inkwell::intrinsics::Intrinsic;
use inkwell::module::Linkage;
use inkwell::types::{BasicTypeEnum, VectorType};
use inkwell::values::{BasicMetadataValueEnum, InstructionOpcode, IntValue};

use super::{Built, Emitter, Llvm};
use crate::ir::{Op, Type, Value, eval};

impl<'c> Emitter<'c> {
    /// A half is kept as its bits, since arithmetic on it is done in floats.
    pub fn scalar_type(&self, ty: Type) -> BasicTypeEnum<'c> {
        match ty {
            Type::Bool => self.context.bool_type().into(),
            Type::I8 => self.context.i8_type().into(),
            Type::I16 | Type::F16 => self.context.i16_type().into(),
            Type::I32 => self.context.i32_type().into(),
            Type::I64 => self.context.i64_type().into(),
            Type::F32 => self.context.f32_type().into(),
            Type::F64 => self.context.f64_type().into(),
            Type::Void => unreachable!("no value is void"),
        }
    }

    pub fn value_type(&self, ty: Type, wide: bool) -> BasicTypeEnum<'c> {
        if wide { vector_of(self.scalar_type(ty), self.function.width).into() } else { self.scalar_type(ty) }
    }

    /// The type with as many lanes as `like`.
    pub fn type_like(&self, like: Llvm<'c>, element: impl Into<BasicTypeEnum<'c>>) -> BasicTypeEnum<'c> {
        if like.is_vector_value() { vector_of(element.into(), lane_count(like)).into() } else { element.into() }
    }

    pub fn int(&self, value: u32) -> IntValue<'c> {
        self.context.i32_type().const_int(value.into(), false)
    }

    fn scalar_constant(&self, ty: Type, bits: u64) -> Built<Llvm<'c>> {
        let int = self.scalar_type(ty.as_int()).into_int_type().const_int(bits & ty.ones(), false);
        self.bitcast(int.into(), self.scalar_type(ty))
    }

    /// A constant with as many lanes as `like`.
    pub fn constant_like(&self, like: Llvm<'c>, ty: Type, bits: u64) -> Built<Llvm<'c>> {
        let scalar = self.scalar_constant(ty, bits)?;
        Ok(if like.is_vector_value() {
            VectorType::const_vector(&vec![scalar; lane_count(like) as usize]).into()
        } else {
            scalar
        })
    }

    pub fn float_like(&self, like: Llvm<'c>, ty: Type, value: f64) -> Built<Llvm<'c>> {
        self.constant_like(like, ty, eval::from_float(ty, value))
    }

    pub fn get(&mut self, value: Value) -> Built<Llvm<'c>> {
        if let Some(known) = self.values[value.index()] {
            return Ok(known);
        }
        let inst = &self.function[value];
        let made = match &inst.op {
            Op::Const(bits) => self.scalar_constant(inst.ty, *bits)?,
            Op::Lanes(lanes) => {
                let scalars =
                    lanes.iter().map(|&bits| self.scalar_constant(inst.ty, bits)).collect::<Built<Vec<_>>>()?;
                VectorType::const_vector(&scalars).into()
            }
            Op::Argument => self.kernel.get_params()[0],
            Op::Scratch => self.kernel.get_params()[1],
            Op::Data(bytes) => {
                let bytes = self.context.const_string(bytes, false);
                let data = self.module.add_global(bytes.get_type(), None, "");
                data.set_initializer(&bytes);
                data.set_constant(true);
                data.set_linkage(Linkage::Private);
                data.as_pointer_value().const_to_int(self.context.i64_type()).into()
            }
            op => unreachable!("{op:?} is used before it is defined"),
        };
        Ok(*self.values[value.index()].insert(made))
    }

    /// A value, broadcast if it is a scalar and a vector is wanted.
    pub fn get_as(&mut self, value: Value, wide: bool) -> Built<Llvm<'c>> {
        let found = self.get(value)?;
        if !wide || found.is_vector_value() {
            return Ok(found);
        }
        self.shuffle(self.singleton(found)?, (0..self.function.width).map(|_| 0))
    }

    pub fn singleton(&self, scalar: Llvm<'c>) -> Built<Llvm<'c>> {
        Ok(self
            .builder
            .build_insert_element(vector_of(scalar.get_type(), 1).get_poison(), scalar, self.int(0), "")?
            .into())
    }

    pub fn extract(&self, vector: Llvm<'c>, index: IntValue<'c>) -> Built<Llvm<'c>> {
        self.builder.build_extract_element(vector.into_vector_value(), index, "")
    }

    pub fn shuffle(&self, vector: Llvm<'c>, picks: impl IntoIterator<Item = u32>) -> Built<Llvm<'c>> {
        self.shuffle_two(vector, vector.into_vector_value().get_type().const_zero().into(), picks)
    }

    pub fn shuffle_two(
        &self,
        first: Llvm<'c>,
        second: Llvm<'c>,
        picks: impl IntoIterator<Item = u32>,
    ) -> Built<Llvm<'c>> {
        let picks = VectorType::const_vector(&picks.into_iter().map(|pick| self.int(pick)).collect::<Vec<_>>());
        Ok(self.builder.build_shuffle_vector(first.into_vector_value(), second.into_vector_value(), picks, "")?.into())
    }

    /// Joins vectors of one type. The result is padded with zeros to a power of two of them.
    pub fn concat(&self, vectors: &[Llvm<'c>]) -> Built<Llvm<'c>> {
        if let [only] = vectors {
            return Ok(*only);
        }
        let join = |pair: &[Llvm<'c>]| match *pair {
            [first, second] => self.shuffle_two(first, second, 0..2 * lane_count(first)),
            _ => self.shuffle(pair[0], 0..2 * lane_count(pair[0])),
        };
        self.concat(&vectors.chunks(2).map(join).collect::<Built<Vec<_>>>()?)
    }

    pub fn cast(&self, op: InstructionOpcode, value: Llvm<'c>, to: BasicTypeEnum<'c>) -> Built<Llvm<'c>> {
        if value.get_type() == to { Ok(value) } else { self.builder.build_cast(op, value, to, "") }
    }

    pub fn bitcast(&self, value: Llvm<'c>, to: BasicTypeEnum<'c>) -> Built<Llvm<'c>> {
        self.cast(InstructionOpcode::BitCast, value, to)
    }

    /// Casts each lane.
    pub fn cast_lanes(&self, op: InstructionOpcode, value: Llvm<'c>, to: Type) -> Built<Llvm<'c>> {
        self.cast(op, value, self.type_like(value, self.scalar_type(to)))
    }

    pub fn select(&self, condition: Llvm<'c>, if_true: Llvm<'c>, if_false: Llvm<'c>) -> Built<Llvm<'c>> {
        match condition {
            Llvm::VectorValue(mask) => self.builder.build_select(mask, if_true, if_false, ""),
            _ => self.builder.build_select(condition.into_int_value(), if_true, if_false, ""),
        }
    }

    /// Calls an intrinsic, overloaded on `types`. One without a result gives its first operand.
    pub fn intrinsic(&self, name: &str, types: &[BasicTypeEnum<'c>], args: &[Llvm<'c>]) -> Built<Llvm<'c>> {
        let declaration = Intrinsic::find(name).and_then(|intrinsic| intrinsic.get_declaration(&self.module, types));
        let declaration = declaration.unwrap_or_else(|| panic!("LLVM has no {name}"));
        let operands: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        Ok(self.builder.build_call(declaration, &operands, "")?.try_as_basic_value().basic().unwrap_or_else(|| args[0]))
    }

    /// Applies `op` to each register-sized piece of some vectors, if they are made of whole registers.
    pub fn per_register(
        &self,
        args: &[Llvm<'c>],
        lane_bits: u32,
        op: impl Fn(&[Llvm<'c>]) -> Built<Llvm<'c>>,
    ) -> Built<Option<Llvm<'c>>> {
        let lanes = self.cpu.vector_bits() / lane_bits;
        if !args[0].is_vector_value() || lane_count(args[0]) < lanes {
            return Ok(None);
        }
        let piece = |first: u32| {
            op(&args.iter().map(|&arg| self.shuffle(arg, first..first + lanes)).collect::<Built<Vec<_>>>()?)
        };
        self.concat(&(0..lane_count(args[0])).step_by(lanes as usize).map(piece).collect::<Built<Vec<_>>>()?).map(Some)
    }
}

pub fn vector_of(element: BasicTypeEnum<'_>, lanes: u32) -> VectorType<'_> {
    match element {
        BasicTypeEnum::FloatType(float) => float.vec_type(lanes),
        BasicTypeEnum::PointerType(pointer) => pointer.vec_type(lanes),
        _ => element.into_int_type().vec_type(lanes),
    }
}

pub fn lane_count(value: Llvm<'_>) -> u32 {
    if value.is_vector_value() { value.into_vector_value().get_type().get_size() } else { 1 }
}
