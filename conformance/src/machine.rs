//! What a workload needs of the hardware, and the least time in which this machine could supply that.

use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use anyhow::Result;
use scoria_driver::Settings;
use scoria_translate::{Access, Buffer, Builder, Compiler, Type};

const LANES: u32 = 16;
const ROUNDS: u32 = 10_000;
const PROBE_TIME: Duration = Duration::from_millis(60);

/// The work in one frame. Counts that depend on the data are estimates.
#[derive(Clone, Copy)]
pub struct Demand {
    /// Arithmetic operations on one lane, of which a multiply-add is two.
    operations: u64,
    /// Loads of up to eight bytes, each from an address of its own.
    gathers: u64,
    /// What must be read or written at least once.
    bytes: u64,
}

impl Demand {
    pub fn streaming(bytes: u64) -> Self {
        Self { operations: 0, gathers: 0, bytes }
    }

    /// Adds invocations that each do this much. A bilinear tap is two gathers.
    pub fn shading(self, invocations: u64, operations: u64, gathers: u64) -> Self {
        Self {
            operations: self.operations + invocations * operations,
            gathers: self.gathers + invocations * gathers,
            ..self
        }
    }

    /// Adds the culling and set-up of triangles, and the transform of half as many vertices.
    pub fn triangles(self, count: u64) -> Self {
        self.shading(count, 120, 8)
    }
}

/// Rates for all threads together, in a second.
pub struct Machine {
    threads: usize,
    pub operations: f64,
    pub gathers: f64,
}

impl Machine {
    pub fn measure() -> Result<Self> {
        let settings = Settings::from_env()?;
        let compiler = Compiler::new(settings.cpu, Default::default());
        let rate = |build: fn(&Builder) -> u32| {
            let b = Builder::new(LANES);
            let work = f64::from(build(&b) * LANES * ROUNDS);
            let kernel = compiler.compile("probe", b.finish())?;
            // SAFETY: the probes touch only the first kilobytes of their argument.
            let run = |memory: &mut Vec<u32>| unsafe { kernel.run(memory.as_mut_ptr()) };
            anyhow::Ok(work * total_rate(settings.threads, || vec![0; 4096], run))
        };
        Ok(Self { threads: settings.threads, operations: rate(multiply_add)?, gathers: rate(gather)? })
    }

    /// Bytes read and written in a second, when so many are in use: a small number stay in the caches.
    pub fn bandwidth(&self, bytes: u64) -> f64 {
        let half = bytes as usize / 2 / self.threads;
        let copy = |[from, to]: &mut [Vec<u8>; 2]| black_box(to).copy_from_slice(from);
        2.0 * half as f64 * total_rate(self.threads, || [vec![1; half], vec![2; half]], copy)
    }

    /// The milliseconds that the scarcest resource takes, and its name.
    pub fn limit(&self, demand: Demand) -> (f64, &'static str) {
        let times = [
            (demand.operations as f64 / self.operations, "arithmetic"),
            (demand.gathers as f64 / self.gathers, "gathers"),
            (demand.bytes as f64 / self.bandwidth(demand.bytes), "memory"),
        ];
        let (seconds, name) = times.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are three");
        (seconds * 1e3, name)
    }
}

/// Runs `work` on every thread at once, and adds up their median rates.
fn total_rate<T>(threads: usize, prepare: impl Fn() -> T + Sync, work: impl Fn(&mut T) + Sync) -> f64 {
    let ready = Barrier::new(threads);
    let rate = || {
        let (mut state, mut times) = (prepare(), Vec::new());
        ready.wait();
        let start = Instant::now();
        while start.elapsed() < PROBE_TIME {
            let before = Instant::now();
            work(&mut state);
            times.push(before.elapsed());
        }
        times.sort();
        1.0 / times[times.len() / 2].as_secs_f64()
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..threads).map(|_| scope.spawn(rate)));
        threads.into_iter().map(|thread| thread.join().expect("a probe does not panic")).sum()
    })
}

/// Enough independent chains to hide the latency, and few enough for the registers of AVX2.
fn multiply_add(b: &Builder) -> u32 {
    const CHAINS: u32 = 8;
    let memory = Buffer::unbounded(b.argument(), Access::Local);
    let place = |chain: u32| (b.lane() + chain * LANES) * 4;
    let sums = Vec::from_iter((0..CHAINS).map(|chain| b.var(memory.load(Type::F32, place(chain)))));
    b.for_range(b.u32(0), ROUNDS, 1, |_| sums.iter().for_each(|sum| sum.set(sum.get().mul_add(sum.get(), sum.get()))));
    (0..).zip(&sums).for_each(|(chain, sum)| memory.store(place(chain), &[sum.get()]));
    2 * CHAINS
}

fn gather(b: &Builder) -> u32 {
    let (memory, sum) = (Buffer::unbounded(b.argument(), Access::Local), b.var(b.u32(0)));
    b.for_range(b.u32(0), ROUNDS, 1, |round| {
        let offset = ((b.lane() * 37 + round) & 1023) * 8;
        sum.set(memory.load_run(Type::I32, 2, offset).into_iter().fold(sum.get(), |sum, word| sum + word));
    });
    memory.store(b.lane() * 4, &[sum.get()]);
    1
}
