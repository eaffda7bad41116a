//! Compares the two roads on piglit's tests of GLSL's operators and built-in functions.
//!
//! Those tests only say whether a result is near the expected one. Here each is rewritten to give the result itself:
//! a row of the target for each set of arguments, and a pixel for each scalar.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use scoria_driver::host::{self, vk};
use scoria_driver::{Device, Settings};
use scoria_translate::Tier;

use super::mesa::{Piglit, Sample};
use super::roads::{self, Scene};

const SUITES: [&str; 5] = ["glsl-1.10", "glsl-1.20", "glsl-1.30", "glsl-4.00", "arb_gpu_shader_int64"];

/// The vectors of the shader's `data`, each of which holds one scalar.
const DATA_SIZE: usize = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many shaders to compare
    #[arg(long, default_value = "300")]
    count: usize,
    #[command(flatten)]
    sample: Sample,
    #[command(flatten)]
    piglit: Piglit,
}

/// A kind of scalar, and the GLSL that gets one from a `uvec4` and back to a `uvec2`.
struct Scalar {
    name: &'static str,
    prefix: &'static str,
    unpack: &'static str,
    pack: &'static str,
}

const SCALARS: [Scalar; 7] = [
    Scalar {
        name: "int64_t",
        prefix: "i64",
        unpack: "int64_t(packUint2x32(#.xy))",
        pack: "unpackUint2x32(uint64_t(#))",
    },
    Scalar { name: "uint64_t", prefix: "u64", unpack: "packUint2x32(#.xy)", pack: "unpackUint2x32(#)" },
    Scalar { name: "double", prefix: "d", unpack: "packDouble2x32(#.xy)", pack: "unpackDouble2x32(#)" },
    Scalar { name: "int", prefix: "i", unpack: "int(#.x)", pack: "uvec2(#, 0)" },
    Scalar { name: "uint", prefix: "u", unpack: "#.x", pack: "uvec2(#, 0)" },
    Scalar { name: "bool", prefix: "b", unpack: "#.x != 0u", pack: "uvec2(#, 0)" },
    Scalar { name: "float", prefix: "", unpack: "uintBitsToFloat(#.x)", pack: "uvec2(floatBitsToUint(#), 0)" },
];

struct Type {
    name: String,
    scalar: &'static Scalar,
    /// What picks each scalar out of a value.
    subscripts: Vec<String>,
}

impl Type {
    fn named(name: &str) -> Option<Self> {
        SCALARS.iter().find_map(|scalar| {
            let shape = name.strip_prefix(scalar.prefix).unwrap_or_default();
            let sizes: Vec<u32> = shape.chars().filter_map(|c| c.to_digit(10)).collect();
            let subscripts = match shape.get(..3) {
                _ if name == scalar.name => vec![String::new()],
                Some("vec") => (0..*sizes.first()?).map(|row| format!("[{row}]")).collect(),
                Some("mat") => {
                    let (columns, rows) = (*sizes.first()?, *sizes.last()?);
                    (0..columns * rows).map(|at| format!("[{}][{}]", at / rows, at % rows)).collect()
                }
                _ => return None,
            };
            Some(Self { name: name.into(), scalar, subscripts })
        })
    }
}

impl Scalar {
    fn bits(&self, text: &str) -> Option<u64> {
        let integer = || text.strip_prefix("0x").map_or(text.parse::<i128>(), |hex| i128::from_str_radix(hex, 16)).ok();
        Some(match self.name {
            "float" => text.parse::<f32>().ok()?.to_bits().into(),
            "double" => text.parse::<f64>().ok()?.to_bits(),
            "int64_t" | "uint64_t" => integer()? as u64,
            _ => (integer()? as u32).into(),
        })
    }

    /// Euclidean for floats, as in piglit. Other values are equal or infinitely far apart.
    fn distance(&self, a: &[u64], b: &[u64]) -> f64 {
        let difference = |(&a, &b): (&u64, &u64)| match self.name {
            _ if a == b => 0.0,
            "float" => f64::from(f32::from_bits(a as u32)) - f64::from(f32::from_bits(b as u32)),
            "double" => f64::from_bits(a) - f64::from_bits(b),
            _ => f64::INFINITY,
        };
        a.iter().zip(b).map(difference).map(|difference| difference * difference).sum::<f64>().sqrt()
    }
}

struct Test {
    name: String,
    arguments: Vec<Type>,
    result: Type,
    /// The lines that compute `result` from `arg0` and so on.
    code: String,
    cases: Vec<Case>,
}

struct Case {
    arguments: Vec<u64>,
    expected: Vec<u64>,
    tolerance: f64,
}

impl Test {
    /// Gives nothing for a test of another form.
    fn parse(name: String, text: &str) -> Option<Self> {
        let (shader, commands) = text.split_once("[fragment shader]")?.1.split_once("[test]")?;
        let uniform = |name: &str| {
            let mut declared = shader.lines().filter_map(|line| line.strip_prefix("uniform "));
            Type::named(declared.find_map(|rest| rest.strip_suffix(&format!(" {name};")))?)
        };
        let arguments: Vec<Type> = (0..).map_while(|number| uniform(&format!("arg{number}"))).collect();
        let result = uniform("expected")?;
        let computes = |line: &&str| line.split_whitespace().take(2).any(|word| word == "result");
        let code = shader.lines().filter(computes).filter(|line| !line.contains("expected")).collect::<String>();

        let (mut values, mut cases) = (BTreeMap::<&str, Vec<&str>>::new(), Vec::new());
        for line in commands.lines() {
            match &line.split_whitespace().collect::<Vec<_>>()[..] {
                ["uniform", _, name, rest @ ..] => _ = values.insert(name, rest.to_vec()),
                ["draw", ..] => {
                    let bits = |name: &str, ty: &Type| -> Option<Vec<u64>> {
                        values.get(name)?.iter().map(|text| ty.scalar.bits(text)).collect()
                    };
                    let each = arguments.iter().enumerate().map(|(number, ty)| bits(&format!("arg{number}"), ty));
                    let tolerance = values.get("tolerance").map_or(Some(0.0), |text| text.first()?.parse().ok())?;
                    let arguments = each.collect::<Option<Vec<_>>>()?.concat();
                    cases.push(Case { arguments, expected: bits("expected", &result)?, tolerance });
                }
                _ => {}
            }
        }
        cases.truncate(DATA_SIZE.checked_div(cases.first()?.arguments.len())?);
        (!code.is_empty()).then_some(Self { name, arguments, result, code, cases })
    }

    fn glsl(&self) -> String {
        let (rows, stride, columns) = (self.cases.len(), self.cases[0].arguments.len(), self.result.subscripts.len());
        let mut offsets = 0..;
        let mut declare = |(number, ty): (usize, &Type)| {
            let unpack = |offset: u32| ty.scalar.unpack.replace('#', &format!("data[row * {stride} + {offset}]"));
            let scalars: Vec<String> = offsets.by_ref().take(ty.subscripts.len()).map(unpack).collect();
            format!("{0} arg{number} = {0}({1});\n", ty.name, scalars.join(", "))
        };
        let arguments: String = self.arguments.iter().enumerate().map(&mut declare).collect();
        let pack = |subscript| self.result.scalar.pack.replace('#', &format!("result{subscript}"));
        let words = self.result.subscripts.iter().map(pack).collect::<Vec<_>>().join(", ");
        format!(
            "layout(location = 0) out uvec2 bits;
            void main() {{
                int row = int(uv.y * {rows}.0);
                {arguments}{code}
                uvec2 words[] = uvec2[]({words});
                bits = words[int(uv.x * {columns}.0)];
            }}",
            code = self.code
        )
    }

    /// Gives whether the two roads also agree in every bit.
    fn check(&self, device: &Arc<Device>, piglit: &Piglit) -> Result<bool> {
        let data: Vec<[u64; 2]> = self.cases.iter().flat_map(|case| &case.arguments).map(|&bits| [bits, 0]).collect();
        let columns = self.result.subscripts.len();
        let size = [columns as u32, self.cases.len() as u32];
        let scene = Scene { format: vk::Format::R32G32_UINT, size, data: host::buffer(device, &data)?, image: None };
        let [tgsi, spirv] =
            roads::both(device, piglit, &self.glsl(), &scene)?.map(|road| road.draw().and_then(|()| road.texels()));
        let (tgsi, spirv): (Vec<u64>, Vec<u64>) = (tgsi?, spirv?);
        for (row, case) in self.cases.iter().enumerate() {
            let [tgsi, spirv] = [&tgsi, &spirv].map(|values| &values[row * columns..][..columns]);
            let is_near = |a, b| self.result.scalar.distance(a, b) <= case.tolerance;
            ensure!(
                is_near(tgsi, spirv) && is_near(tgsi, &case.expected) && is_near(spirv, &case.expected),
                "for {:x?}, TGSI gives {tgsi:x?} and SPIR-V {spirv:x?}; piglit expects {:x?} within {}",
                case.arguments,
                case.expected,
                case.tolerance
            );
        }
        Ok(tgsi == spirv)
    }
}

pub fn run(Arguments { count, sample, piglit }: &Arguments) -> Result<()> {
    let device = Device::new(&Settings { tier: Tier::Jit, cache_directory: None, ..Settings::from_env()? })?;
    let folders = SUITES.map(|suite| format!("generated_tests/spec/{suite}/execution/built-in-functions/fs-"));
    let names = piglit.tests(sample)?.into_iter().map(|path| path.display().to_string());
    let tests = names.filter(|name| folders.iter().any(|folder| name.contains(folder))).filter_map(|name| {
        let text = std::fs::read_to_string(&name).with_context(|| format!("cannot read {name}"));
        text.map(|text| Test::parse(name, &text)).transpose()
    });
    let tests: Vec<Test> = tests.take(*count).collect::<Result<_>>()?;
    println!("Comparing {} shaders, with seed {}", tests.len(), sample.seed);
    let results = sample.each(&tests, |test| test.check(&device, piglit));
    for (test, result) in tests.iter().zip(&results) {
        result.as_ref().err().iter().for_each(|error| println!("{}: {error:#}", test.name));
    }
    let (agreeing, exact) = (results.iter().flatten().count(), results.iter().flatten().filter(|&&same| same).count());
    let cases: usize = tests.iter().map(|test| test.cases.len()).sum();
    println!("{agreeing} of {} agree, on {cases} sets of arguments; {exact} agree in every bit", tests.len());
    ensure!(agreeing == tests.len() && agreeing > 0, "not every shader agrees");
    Ok(())
}
