//! The disk cache and `VkPipelineCache`: a hit saves the work, and nothing that happens to one costs more than time.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use scoria_tests::Gpu;
use scoria_tests::driver::CACHE_VARIABLE;
use tempfile::TempDir;

use crate::support::child::{in_child, isolated};
use crate::support::log::{DEBUG_LOG, Work};
use crate::support::scene::draw_and_check;
use crate::support::{assert_same, map, unvalidated};

const JIT: (&str, &str) = ("SCORIA_TIER", "jit");
const AUTO: (&str, &str) = ("SCORIA_TIER", "auto");
/// The shaders of [`draw_and_compute`].
const SHADERS: usize = 3;
const BUCKETS: u32 = 64;
const BUCKET_SIZE: u64 = 4 << 20;

fn compute_and_check(gpu: &Gpu) {
    let xs = Vec::from_iter(0..100u32);
    assert_same(&map(gpu, "uint", "", &[], "y = x * x + 7", &xs), &Vec::from_iter(xs.iter().map(|x| x * x + 7)));
}

fn draw_and_compute(gpu: &Gpu) {
    draw_and_check(gpu);
    compute_and_check(gpu);
}

/// A home directory for child processes, each of which checks a picture and a dispatch.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        in_child(|| draw_and_compute(&unvalidated()));
        Self(tempfile::tempdir().unwrap())
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("xdg/scoria")
    }

    /// Later settings override earlier ones.
    #[track_caller]
    fn run(&self, settings: &[(&str, &str)]) -> Work {
        let home = self.0.path().to_str().unwrap();
        // The second kernel of a hot shader is widened differently for each CPU, which would upset the counts.
        let defaults = [DEBUG_LOG, JIT, ("SCORIA_DEBUG", ""), ("HOME", home), (CACHE_VARIABLE, &format!("{home}/xdg"))];
        let log = isolated(&[&defaults, settings].concat(), || ());
        assert!(log.lines().all(|line| line.contains(": debug: ") || line.contains(": info: ")), "{log}");
        Work::of(&log)
    }

    fn entries(&self) -> Vec<PathBuf> {
        let entries = Vec::from_iter(children(&self.cache()).iter().flat_map(|bucket| children(bucket)));
        assert!(!entries.is_empty(), "the cache is empty");
        entries
    }
}

fn children(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_warm_cache_leaves_nothing_to_translate_or_compile() {
    let home = Home::new();
    let cold = home.run(&[]);
    assert!(cold.translated == SHADERS && cold.widened >= SHADERS && cold.compiled == cold.widened, "{cold:?}");
    for tier in ["jit", "auto", "interpret"] {
        assert_eq!(home.run(&[("SCORIA_TIER", tier)]), Work::default(), "{tier}");
    }
}

#[test]
fn what_was_only_interpreted_is_cached_too() {
    let home = Home::new();
    let cold = home.run(&[("SCORIA_TIER", "interpret")]);
    assert_eq!(home.run(&[]), Work { compiled: cold.widened, ..Work::default() });
}

#[test]
fn damaged_entries_are_made_again() {
    let home = Home::new();
    let cold = home.run(&[]);
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.push(0),
        |bytes| bytes.iter_mut().skip(40).take(1).for_each(|byte| *byte ^= 1),
    ];
    for (entry, damage) in home.entries().iter().zip(damages.iter().cycle()) {
        let mut bytes = fs::read(entry).unwrap();
        damage(&mut bytes);
        fs::write(entry, bytes).unwrap();
    }
    assert_eq!(home.run(&[]), cold);
    assert_eq!(home.run(&[]), Work::default());
}

#[test]
fn an_entry_under_another_name_is_not_used() {
    let home = Home::new();
    let (cold, entries) = (home.run(&[]), home.entries());
    let contents = Vec::from_iter(entries.iter().map(|entry| fs::read(entry).unwrap()));
    entries.iter().zip(contents.iter().cycle().skip(1)).for_each(|(entry, bytes)| fs::write(entry, bytes).unwrap());
    assert_eq!(home.run(&[]), cold);
}

#[test]
fn files_left_by_a_killed_writer_are_ignored() {
    let home = Home::new();
    let cold = home.run(&[]);
    for (index, entry) in home.entries().iter().enumerate() {
        fs::rename(entry, entry.with_file_name(format!(".tmp{index:06}"))).unwrap();
    }
    assert_eq!(home.run(&[]), cold);
    assert_eq!(home.run(&[]), Work::default());
}

#[test]
fn the_cache_is_private_and_trusts_no_file_that_others_may_write() {
    let home = Home::new();
    let cold = home.run(&[]);
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert!(children(&home.cache()).iter().chain([&home.cache()]).all(|directory| mode(directory) == 0o700));
    assert!(home.entries().iter().all(|entry| mode(entry) == 0o600));
    home.entries().iter().for_each(|entry| set_mode(entry, 0o666));
    assert_eq!(home.run(&[]), cold);
}

#[test]
fn a_full_cache_drops_its_oldest_files_and_stays_bounded() {
    let home = Home::new();
    for bucket in (0..BUCKETS).map(|index| home.cache().join(format!("{index:02x}"))) {
        fs::create_dir_all(&bucket).unwrap();
        for name in ["a", "b", "c", "d"] {
            let file = File::create(bucket.join(name)).unwrap();
            file.set_len(BUCKET_SIZE / 4).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH;
            file.set_times(fs::FileTimes::new().set_accessed(long_ago).set_modified(long_ago)).unwrap();
        }
    }
    assert_eq!(home.run(&[]).translated, SHADERS);
    let size = |bucket: &PathBuf| children(bucket).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>();
    let sizes = Vec::from_iter(children(&home.cache()).iter().map(size));
    assert!(sizes.len() == BUCKETS as usize && sizes.iter().all(|&size| size <= BUCKET_SIZE), "{sizes:?}");
    assert_eq!(home.run(&[]), Work::default());
}

#[test]
fn the_cache_is_under_home_unless_xdg_names_a_place() {
    let home = Home::new();
    assert_eq!(home.run(&[AUTO, (CACHE_VARIABLE, "")]).translated, SHADERS);
    assert_eq!(children(home.0.path()), [home.0.path().join(".cache")]);
    assert!(!children(&home.0.path().join(".cache/scoria")).is_empty());
}

#[test]
fn nothing_is_written_when_the_cache_is_off() {
    in_child(|| {
        // The harness names a cache directory of its own when it loads the loader.
        scoria_tests::driver::loader();
        // SAFETY: no other thread uses the environment.
        unsafe { std::env::set_var("SCORIA_CACHE", "off") };
        draw_and_compute(&unvalidated());
    });
    let home = Home::new();
    assert_eq!(home.run(&[AUTO]).translated, SHADERS);
    assert_eq!(children(home.0.path()), [] as [PathBuf; 0]);
}

#[test]
fn a_missing_or_read_only_home_costs_only_time() {
    let home = Home::new();
    // Nothing can be made under a file, even by root, whom permissions do not stop.
    let file = home.0.path().join("file");
    fs::write(&file, "").unwrap();
    set_mode(home.0.path(), 0o500);
    for path in ["", file.to_str().unwrap(), home.0.path().to_str().unwrap()] {
        assert_eq!(home.run(&[AUTO, (CACHE_VARIABLE, ""), ("HOME", path)]).translated, SHADERS);
    }
    set_mode(home.0.path(), 0o700);
}

#[test]
fn a_full_disk_costs_only_time_and_leaves_no_partial_file() {
    in_child(|| {
        // This puts the harness's own files on disk first.
        draw_and_compute(&unvalidated());
        fs::remove_dir_all(std::env::var(CACHE_VARIABLE).unwrap()).unwrap();
        // SAFETY: neither call keeps a pointer. With the signal ignored, a write past the limit fails.
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 16, rlim_max: 16 }), 0);
        }
        draw_and_compute(&unvalidated());
    });
    let home = Home::new();
    assert_eq!(home.run(&[AUTO]).translated, 2 * SHADERS);
    assert!(children(&home.cache()).iter().all(|bucket| children(bucket).is_empty()));
}

#[test]
fn processes_share_a_cache_at_once() {
    let (home, test) = (Home::new(), std::thread::current());
    std::thread::scope(|scope| {
        for _ in 0..3 {
            let thread = std::thread::Builder::new().name(test.name().unwrap().into());
            thread.spawn_scoped(scope, || home.run(&[])).unwrap();
        }
    });
    assert_eq!(home.run(&[]), Work::default());
}

#[test]
fn code_cached_for_one_cpu_is_not_run_on_another() {
    let home = Home::new();
    let wide = home.run(&[("SCORIA_CPU", "x86-64-v4")]);
    assert_eq!(home.run(&[("SCORIA_CPU", "x86-64")]), Work { compiled: wide.compiled, ..Work::default() });
    assert_eq!(home.run(&[("SCORIA_CPU", "x86-64-v4")]), Work::default());
}

/// Runs `work` on a new device whose pipeline cache starts with `data`, and gives the data afterwards.
fn with_cache(data: &[u8], work: impl FnOnce(&Gpu)) -> Vec<u8> {
    let mut gpu = unvalidated();
    gpu.pipeline_cache = gpu.create_pipeline_cache(data);
    work(&gpu);
    eprintln!("device done");
    gpu.pipeline_cache_data()
}

/// The work done on each device that `body` opens with [`with_cache`], with no disk cache.
#[track_caller]
fn work_by_device(tier: (&str, &str), body: impl FnOnce()) -> Vec<Work> {
    isolated(&[DEBUG_LOG, tier], body).split_terminator("device done\n").map(Work::of).collect()
}

#[test]
fn a_pipeline_cache_restores_translations_and_code() {
    let work = work_by_device(JIT, || {
        let saved = with_cache(&[], compute_and_check);
        assert_eq!(with_cache(&saved, compute_and_check), saved);
    });
    assert_eq!(work, [Work { translated: 1, widened: 1, compiled: 1 }, Work::default()]);
}

#[test]
fn merged_pipeline_caches_hold_what_each_did() {
    let work = work_by_device(AUTO, || {
        let parts = [draw_and_check, compute_and_check].map(|work| with_cache(&[], work));
        let merged = with_cache(&[], |gpu| {
            let sources = parts.each_ref().map(|data| gpu.create_pipeline_cache(data));
            // SAFETY: the caches live as long as the `Gpu`, and the destination is not a source.
            unsafe { gpu.device.merge_pipeline_caches(gpu.pipeline_cache, &sources) }.unwrap();
        });
        with_cache(&merged, draw_and_compute);
    });
    assert_eq!(Vec::from_iter(work.iter().map(|work| work.translated).take(4)), [2, 1, 0, 0]);
}

#[test]
fn damaged_pipeline_cache_data_counts_as_empty() {
    let work = work_by_device(AUTO, || {
        let saved = with_cache(&[], compute_and_check);
        // In the header's size, its vendor and its UUID, then in the entries and their checksum.
        for at in [0, 8, 20, 32, saved.len() / 2, saved.len() - 1] {
            let mut flipped = saved.clone();
            flipped[at] ^= 0x80;
            for damaged in [&flipped, &saved[..at]] {
                assert_eq!(with_cache(damaged, compute_and_check), saved);
            }
        }
    });
    assert!(work.len() == 13 && work.iter().all(|work| work.translated == 1), "{work:?}");
}
