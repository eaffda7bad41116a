//! Products of matrices that a subgroup holds together.

use ash::{ext, khr};
use bytemuck::Pod;
use half::f16;
use scoria_tests::{Gpu, Options, Random};

use crate::support::assembly::assemble;
use crate::support::child::in_both_tiers;
use crate::support::{assert_same, grid};

const SIGNED: u32 = 0xf;
const SATURATING: u32 = 0x10;

/// `sums += left * right`, for square matrices whose lines lie one spare element apart.
#[derive(Clone, Copy)]
struct Product {
    side: u32,
    lanes: u32,
    is_column_major: bool,
    /// The declarations of the factors' and the sums' types.
    types: [&'static str; 2],
    flags: u32,
}

fn open() -> Gpu {
    let device_extensions = &[khr::cooperative_matrix::NAME, ext::subgroup_size_control::NAME];
    Gpu::open(Options { validation: false, device_extensions, ..Options::default() })
}

impl Product {
    fn run<F: Pod, S: Pod>(self, gpu: &Gpu, factors: [&[F]; 2], sums: &[S]) -> Vec<S> {
        let Self { side, lanes, flags, .. } = self;
        let (stride, layout) = (side + 1, u32::from(self.is_column_major));
        let (mut decorations, mut declarations, mut loads) = <(String, String, String)>::default();
        for (at, size) in [size_of::<F>(), size_of::<F>(), size_of::<S>()].into_iter().enumerate() {
            decorations += &format!(
                "OpDecorate %array{at} ArrayStride {size}
                OpDecorate %block{at} Block
                OpMemberDecorate %block{at} 0 Offset 0
                OpDecorate %buffer{at} Binding {at}\n"
            );
            declarations += &format!(
                "%scalar{at} = {}
                %array{at} = OpTypeRuntimeArray %scalar{at}
                %block{at} = OpTypeStruct %array{at}
                %to_block{at} = OpTypePointer StorageBuffer %block{at}
                %to_scalar{at} = OpTypePointer StorageBuffer %scalar{at}
                %buffer{at} = OpVariable %to_block{at} StorageBuffer
                %use{at} = OpConstant %uint {at}
                %type{at} = OpTypeCooperativeMatrixKHR %scalar{at} %subgroup %side %side %use{at}\n",
                self.types[at / 2]
            );
            loads += &format!(
                "%first{at} = OpAccessChain %to_scalar{at} %buffer{at} %use0 %use0
                %matrix{at} = OpCooperativeMatrixLoadKHR %type{at} %first{at} %layout %stride\n"
            );
        }
        let source = assemble(&format!(
            "OpCapability Shader
            OpCapability !6022
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\"
            OpExecutionMode %main LocalSize {lanes} 1 1
            {decorations}
            %void = OpTypeVoid
            %procedure = OpTypeFunction %void
            %uint = OpTypeInt 32 0
            %subgroup = OpConstant %uint 3
            %side = OpConstant %uint {side}
            %stride = OpConstant %uint {stride}
            %layout = OpConstant %uint {layout}
            {declarations}
            %main = OpFunction %void None %procedure
            %entry = OpLabel
            {loads}
            %result = OpCooperativeMatrixMulAddKHR %type2 %matrix0 %matrix1 %matrix2 {flags}
            OpCooperativeMatrixStoreKHR %first2 %result %layout %stride
            OpReturn
            OpFunctionEnd"
        ));
        let ([left, right], sums) = (factors.map(|factor| gpu.buffer(factor).storage()), gpu.buffer(sums));
        let pipeline = gpu.compute(source, &[left, right, sums.storage()]).subgroup_size(lanes).build();
        gpu.run(|commands| commands.bind(&pipeline).dispatch(1, 1, 1));
        sums.read()
    }

    /// Takes whole numbers from `low` to `high`. The buffers lack their last `missing` elements.
    fn check<F: Pod, S: Pod + PartialEq + std::fmt::Debug>(
        self,
        gpu: &Gpu,
        ([low, high], start): ([i64; 2], i64),
        missing: usize,
        (factor, sum): (impl Fn(i64) -> F, impl Fn(i64) -> S),
    ) {
        let (mut random, stride) = (Random(self.side.into()), self.side + 1);
        let len = (stride * self.side) as usize - missing;
        let [left, right, addends] = [0, 0, start]
            .map(|start| Vec::from_iter((0..len).map(|_| start + low + i64::from(random.below((high - low) as u32)))));
        let at = |values: &[i64], line: u32, place: u32| values.get((line * stride + place) as usize).map_or(0, |&x| x);
        // The transpose of a product is the product of the transposes, the other way round.
        let [first, second] = if self.is_column_major { [&right, &left] } else { [&left, &right] };
        let expected = grid([stride, self.side], |place, line| {
            let products = (0..self.side).map(|inner| at(first, line, inner) * at(second, inner, place));
            sum(at(&addends, line, place) + if place < self.side { products.sum() } else { 0 })
        });
        let [left, right] = [&left, &right].map(|values| Vec::from_iter(values.iter().copied().map(&factor)));
        assert_same(&self.run(gpu, [&left, &right], &Vec::from_iter(addends.into_iter().map(sum))), &expected[..len]);
    }
}

const FLOATS: Product = Product { side: 16, lanes: 16, is_column_major: false, types: ["OpTypeFloat 32"; 2], flags: 0 };
const SMALL: ([i64; 2], i64) = ([-8, 8], 0);

#[test]
fn products_are_right_in_each_layout_and_subgroup_size() {
    in_both_tiers(|| {
        let gpu = open();
        for (side, lanes) in [(16, 16), (8, 16), (16, 4), (8, 64), (16, 32)] {
            for is_column_major in [false, true] {
                Product { side, lanes, is_column_major, ..FLOATS }.check(&gpu, SMALL, 0, (|x| x as f32, |x| x as f32));
            }
        }
    });
}

#[test]
fn halves_and_bytes_sum_exactly() {
    in_both_tiers(|| {
        let (gpu, half) = (open(), |x: i64| f16::from_f32(x as f32).to_bits());
        Product { types: ["OpTypeFloat 16", "OpTypeFloat 32"], ..FLOATS }.check(&gpu, SMALL, 0, (half, |x| x as f32));
        Product { types: ["OpTypeFloat 16"; 2], ..FLOATS }.check(&gpu, SMALL, 0, (half, half));
        let bytes = |flags| Product { types: ["OpTypeInt 8 0", "OpTypeInt 32 0"], flags, ..FLOATS };
        let (unsigned, signed) = (([0, 256], (1 << 32) - 250_000), ([-128, 128], (1 << 31) - 200));
        bytes(0).check(&gpu, unsigned, 0, (|x| x as u8, |x| x as u32));
        bytes(SATURATING).check(&gpu, unsigned, 0, (|x| x as u8, |x| x.try_into().unwrap_or(u32::MAX)));
        bytes(SIGNED).check(&gpu, signed, 0, (|x| x as i8, |x| x as i32));
        bytes(SIGNED | SATURATING).check(&gpu, signed, 0, (|x| x as i8, |x| x.try_into().unwrap_or(i32::MAX)));
    });
}

#[test]
fn elements_out_of_bounds_are_zero_and_are_not_stored() {
    in_both_tiers(|| FLOATS.check(&open(), SMALL, 40, (|x| x as f32, |x| x as f32)));
}
