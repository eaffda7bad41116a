//! Times the same fragment shaders from TGSI and from SPIR-V, through the driver's Rust API.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use scoria_driver::host::{self, vk};
use scoria_driver::{Device, SamplerInfo, Settings};
use scoria_tests::{Difference, Picture, Random};
use scoria_translate::Tier;

use super::mesa::Piglit;
use super::roads::{self, NAMES, Road, Scene};

const SHADERS: [(&str, &str); 3] = [
    ("lighting", include_str!("shaders/lighting.frag")),
    ("mandelbrot", include_str!("shaders/mandelbrot.frag")),
    ("blur", include_str!("shaders/blur.frag")),
];

const SIZE: [u32; 2] = [1280, 720];
const TEXTURE_SIZE: u32 = 512;
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// The first frames compile.
const MINIMUM_FRAMES: u32 = 5;
/// The most that TGSI may take, over SPIR-V's time.
const LIMIT: f64 = 1.1;
/// The roads round differently, which shows at the edge of the Mandelbrot set.
const TOLERANCE: Difference = Difference { mean: 0.5, outliers: 0.005 };

#[derive(clap::Args)]
pub struct Arguments {
    /// Time each shader for this long
    #[arg(long, default_value = "3")]
    seconds: u64,
    #[command(flatten)]
    piglit: Piglit,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let device = Device::new(&Settings { tier: Tier::Jit, ..Settings::from_env()? })?;
    let mut random = Random(1);
    let texels: Vec<u32> = random.values((TEXTURE_SIZE * TEXTURE_SIZE) as usize);
    let (mag_filter, min_filter, mipmap_mode) = (vk::Filter::LINEAR, vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR);
    let sampler =
        SamplerInfo { mag_filter, min_filter, mipmap_mode, max_lod: vk::LOD_CLAMP_NONE, ..Default::default() };
    let image = Some((host::texture(&device, FORMAT, [TEXTURE_SIZE; 2], u32::MAX, &texels)?, sampler));
    let scene = Scene { format: FORMAT, size: SIZE, data: host::buffer(&device, &random.floats(64, 0.0, 1.0))?, image };

    println!("{:<12}{:>10}{:>10}{:>8}", "ms a frame", NAMES[0], NAMES[1], "ratio");
    let mut worst = 0.0;
    for (name, glsl) in SHADERS {
        let roads = roads::both(&device, &arguments.piglit, glsl, &scene)?;
        let [tgsi, spirv] = best_times(&roads, Duration::from_secs(arguments.seconds))?;
        let picture = |road: &Road| road.texels().map(|pixels| Picture { width: SIZE[0], pixels });
        let difference = picture(&roads[0])?.difference(&picture(&roads[1])?);
        ensure!(difference.is_within(TOLERANCE), "the pictures of {name} differ: {difference:?}");
        println!("{name:<12}{tgsi:>10.2}{spirv:>10.2}{:>8.2}", tgsi / spirv);
        worst = f64::max(worst, tgsi / spirv);
    }
    ensure!(worst <= LIMIT, "TGSI takes more than {LIMIT} times as long as SPIR-V");
    Ok(())
}

/// In milliseconds. The roads take turns, and the fastest frame counts, so that other load on the machine does not.
fn best_times(roads: &[Road; 2], duration: Duration) -> Result<[f64; 2]> {
    let (start, mut best) = (Instant::now(), [Duration::MAX; 2]);
    for _ in (0..).take_while(|&round| round < MINIMUM_FRAMES || start.elapsed() < duration) {
        for (road, best) in roads.iter().zip(&mut best) {
            let before = Instant::now();
            road.draw()?;
            *best = before.elapsed().min(*best);
        }
    }
    Ok(best.map(|time| time.as_secs_f64() * 1e3))
}
