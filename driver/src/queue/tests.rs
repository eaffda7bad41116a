use std::sync::mpsc;

use smallvec::smallvec;

use super::*;
use crate::{Fence, Semaphore, Settings};

fn scheduler(queue_count: usize) -> Scheduler {
    let settings = Settings { cache_directory: None, ..Settings::from_env().unwrap() };
    Scheduler::new(Device::new(&settings).unwrap(), queue_count)
}

fn task(then: impl FnOnce() + Send + 'static) -> Submission {
    Submission { then: Some(Box::new(then)), ..Default::default() }
}

#[test]
fn work_runs_in_order_with_nobody_waiting() {
    let scheduler = scheduler(1);
    let (sender, receiver) = mpsc::channel();
    for number in 0..100 {
        let sender = sender.clone();
        scheduler.submit(0, task(move || sender.send(number).unwrap())).unwrap();
    }
    assert!(receiver.iter().take(100).eq(0..100));
}

#[test]
fn a_wait_may_be_submitted_before_its_signal() {
    let scheduler = scheduler(2);
    let (semaphore, fence) = (Semaphore::timeline(0), Fence::new(false));
    let step = |wait, signal| Submission { waits: smallvec![wait], signals: smallvec![signal], ..Default::default() };
    scheduler.submit(0, step(semaphore.wait_point(2), fence.point())).unwrap();
    scheduler.submit(1, step(semaphore.wait_point(1), semaphore.signal_point(2))).unwrap();
    assert!(!scheduler.wait(&[fence.point()], Until::All, Duration::from_millis(5)).unwrap());
    scheduler.signal(&semaphore.signal_point(1));
    assert!(scheduler.wait(&[fence.point()], Until::All, Duration::MAX).unwrap());
    assert_eq!(semaphore.value(), 2);
}

#[test]
fn a_panic_loses_the_device() {
    let scheduler = scheduler(1);
    scheduler.submit(0, task(|| panic!("on purpose"))).unwrap();
    let waited = scheduler.wait(&[scheduler.idle_point(0)], Until::All, Duration::MAX);
    assert!(matches!(waited, Err(Error::DeviceLost(_))));
    assert!(matches!(scheduler.submit(0, Submission::default()), Err(Error::DeviceLost(_))));
}
