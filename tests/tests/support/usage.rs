//! What this process holds, for finding leaks.

use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Kibibytes of memory that belong to no file.
    pub resident: usize,
    /// Kibibytes that `malloc` has handed out.
    pub heap: usize,
    pub threads: usize,
    pub files: usize,
}

impl Usage {
    pub fn now() -> Self {
        // The kernel counts a thread for a moment after it has been joined.
        std::thread::sleep(Duration::from_millis(200));
        // SAFETY: neither call has preconditions. The first gives back the pages of freed blocks.
        let heap = unsafe {
            libc::malloc_trim(0);
            libc::mallinfo2()
        };
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let field = |name: &str| -> usize {
            status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok()).unwrap()
        };
        Self {
            resident: field("RssAnon:") + field("RssShmem:"),
            heap: (heap.uordblks + heap.hblkhd) / 1024,
            threads: field("Threads:"),
            files: std::fs::read_dir("/proc/self/fd").unwrap().count(),
        }
    }
}
