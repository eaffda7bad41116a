//! Each arithmetic primitive, with operands of each shape, against its definition.

use fastrand::Rng;
use scoria_translate::ir::Op;
use scoria_translate::{Access, Buffer, Builder, Type, Val};

use crate::memory::Memory;
use crate::operations::{OPERATIONS, Operation, agree, edge_cases, from_stored, sample, stored, to_stored};
use crate::{Backend, pick, seeds};

const WIDTH: u32 = 16;
const RANDOM_CASES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Varying,
    Uniform,
    Constant(u64),
    /// The first cases, as a constant for each lane.
    PerLane,
}

/// One way to give the operands, and where its results go.
struct Form {
    operands: Vec<Operand>,
    results: u32,
}

impl Form {
    /// How many cases one evaluation covers.
    fn step(&self) -> u32 {
        if self.operands.iter().any(|kind| matches!(kind, Operand::Varying | Operand::PerLane)) { WIDTH } else { 1 }
    }
}

struct Trial<'o> {
    operation: &'o Operation,
    /// For each operand, its address and its bits in every case.
    inputs: Vec<(u32, Vec<u64>)>,
    forms: Vec<Form>,
    memory: Memory,
}

impl<'o> Trial<'o> {
    fn new(operation: &'o Operation, rng: &mut Rng) -> Self {
        let mut memory = Memory::default();
        let cases = cases(&operation.operands, rng);
        let input = |(position, &ty): (usize, &Type)| {
            let column: Vec<u64> = cases.iter().map(|case| case[position]).collect();
            (memory.array(stored(ty), &column), column)
        };
        let inputs = operation.operands.iter().enumerate().map(input).collect();
        let form = |operands| Form { operands, results: memory.reserve(operation.ty.bytes() * cases.len() as u32) };
        let forms = shapes(&operation.operands, rng).into_iter().map(form).collect();
        Self { operation, inputs, forms, memory }
    }

    fn count(&self) -> u32 {
        self.inputs[0].1.len() as u32
    }

    fn build(&self, b: &Builder) {
        for step in [1, WIDTH] {
            b.for_range(b.u32(0), self.count(), step, |first| {
                self.forms.iter().filter(|form| form.step() == step).for_each(|form| self.build_form(form, first));
            });
        }
    }

    fn build_form(&self, form: &Form, first: Val<'_>) {
        let (b, Operation { op, operands, ty }) = (first.b, self.operation);
        let address = |array: u32, ty: Type| b.argument() + (first * ty.bytes()).resize(Type::I64) + array;
        let operand = |((kind, &ty), (array, column)): ((&Operand, &Type), &(u32, Vec<u64>))| match *kind {
            Operand::Varying => from_stored(b.load_rows(stored(ty), Access::ReadOnly, &[address(*array, ty)]), ty),
            Operand::Uniform => from_stored(Buffer::fixed(address(*array, ty)).load(stored(ty), 0), ty),
            Operand::Constant(bits) => b.constant(ty, bits),
            Operand::PerLane => b.per_lane(ty, |lane| column[lane as usize]),
        };
        let args: Vec<Val> = form.operands.iter().zip(operands).zip(&self.inputs).map(operand).collect();
        let result = to_stored(b.emit(op.clone(), *ty, &args));
        match form.step() {
            1 => Buffer::unbounded(address(form.results, *ty), Access::Local).store(0, &[result]),
            _ => b.store_rows(&[address(form.results, *ty)], result, b.bool(true)),
        }
    }

    /// Describes the first wrong result.
    fn fault(&self, after: &Memory) -> Option<String> {
        let ty = self.operation.ty;
        let mut args = Vec::new();
        self.forms.iter().flat_map(|form| (0..self.count()).map(move |case| (form, case))).find_map(|(form, case)| {
            args.clear();
            args.extend(form.operands.iter().zip(&self.inputs).map(|(kind, (_, column))| match *kind {
                Operand::Varying => column[case as usize],
                Operand::Uniform => column[(case - case % form.step()) as usize],
                Operand::Constant(bits) => bits,
                Operand::PerLane => column[(case % WIDTH) as usize],
            }));
            let (found, wanted) = (after.read(ty, form.results + case * ty.bytes()), self.operation.evaluate(&args));
            (!agree(ty, found, wanted))
                .then(|| format!("{:x?} with {args:x?} gives {found:x}, not {wanted:x}", form.operands))
        })
    }
}

/// Every pair of edge cases in the first two operands, and random inputs, in a random order.
fn cases(types: &[Type], rng: &mut Rng) -> Vec<Vec<u64>> {
    let mut cases = vec![Vec::new()];
    for (position, edges) in types.iter().map(|&ty| edge_cases(ty)).enumerate() {
        let extend = |case: &Vec<u64>| {
            let choices = if position < 2 { edges.clone() } else { vec![pick(rng, &edges)] };
            choices.into_iter().map(|bits| [&case[..], &[bits]].concat()).collect::<Vec<_>>()
        };
        cases = cases.iter().flat_map(extend).collect();
    }
    let count = (cases.len() + RANDOM_CASES).next_multiple_of(WIDTH as usize);
    cases.resize_with(count, || types.iter().map(|&ty| sample(rng, ty)).collect());
    rng.shuffle(&mut cases);
    cases
}

/// All operands of one shape, and then each in turn of another.
fn shapes(types: &[Type], rng: &mut Rng) -> Vec<Vec<Operand>> {
    use Operand::*;
    let mut shapes = Vec::from([Varying, Uniform, PerLane].map(|kind| vec![kind; types.len()]));
    for (position, &ty) in types.iter().enumerate().filter(|_| types.len() > 1) {
        let [edge, any] = [pick(rng, &edge_cases(ty)), sample(rng, ty)].map(Constant);
        for (others, this) in
            [(Varying, Uniform), (Varying, edge), (Uniform, any), pick(rng, &[(Varying, any), (Uniform, PerLane)])]
        {
            shapes.push((0..types.len()).map(|at| if at == position { this } else { others }).collect());
        }
    }
    shapes
}

fn check(is_chosen: fn(&Op) -> bool) {
    let mut faults = Vec::new();
    for seed in seeds(1) {
        let mut rng = Rng::with_seed(seed);
        for operation in OPERATIONS.iter().filter(|operation| is_chosen(&operation.op)) {
            let (trial, b) = (Trial::new(operation, &mut rng), Builder::new(WIDTH));
            trial.build(&b);
            let function = b.finish();
            for backend in Backend::all() {
                let fault = trial.fault(&backend.run(&function, &trial.memory));
                faults.extend(fault.map(|fault| format!("seed {seed}, {backend:?}, {operation:?}: {fault}")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn unary() {
    check(|op| matches!(op, Op::Unary(_)));
}

#[test]
fn binary() {
    check(|op| matches!(op, Op::Binary(_)));
}

#[test]
fn comparisons() {
    check(|op| matches!(op, Op::Compare(_)));
}

#[test]
fn conversions() {
    check(|op| matches!(op, Op::Convert(_)));
}

#[test]
fn ternary() {
    check(|op| matches!(op, Op::Fma | Op::Select));
}
