//! A panic on each kind of thread gives an error, and one message.

use std::sync::{Arc, Barrier, Once};
use std::time::Duration;

use ash::vk;
use parking_lot::Mutex;
use scoria_driver::{Device, Error, Scheduler, Settings, Submission, Until};

use crate::command::{self, CommandBuffer};
use crate::error::Result;
use crate::ffi::{Handler, Pooled};
use crate::wsi::presenter::{Presentation, Presenter};
use crate::wsi::screen::Screen;

const THREADS: usize = 4;

struct Transcript(Mutex<Vec<String>>);

static TRANSCRIPT: Transcript = Transcript(Mutex::new(Vec::new()));

impl log::Log for Transcript {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        // A failed assertion comes this way too.
        eprintln!("{}", record.args());
        self.0.lock().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[track_caller]
fn assert_one_message(work: impl FnOnce()) {
    static START: Once = Once::new();
    static TURN: Mutex<()> = Mutex::new(());
    START.call_once(|| {
        log::set_logger(&TRANSCRIPT).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        std::panic::set_hook(Box::new(super::log::log_panic));
    });
    let _turn = TURN.lock();
    TRANSCRIPT.0.lock().clear();
    work();
    let lines = TRANSCRIPT.0.lock().clone();
    assert!(matches!(&lines[..], [line] if line.contains(file!()) && line.contains("on purpose")), "{lines:?}");
}

fn device() -> Arc<Device> {
    Device::new(&Settings { threads: THREADS, ..Settings::default() }).unwrap()
}

#[test]
fn in_a_call_it_is_the_result() {
    let entry_point = |_: u32| -> Result { panic!("on purpose") };
    // SAFETY: the call takes any number.
    assert_one_message(|| assert_eq!(unsafe { entry_point.handle((0, ())) }, vk::Result::ERROR_UNKNOWN));
}

#[test]
fn in_a_command_it_fails_the_recording() {
    fn entry_point(_: &mut CommandBuffer) {
        panic!("on purpose");
    }
    let buffer = Pooled::new(CommandBuffer::new(device())).unwrap();
    // SAFETY: the handle is alive, and nothing else uses it.
    assert_one_message(|| unsafe {
        entry_point.handle((buffer.handle(), ()));
        assert_eq!(command::end.handle((buffer.handle(), ())), vk::Result::ERROR_UNKNOWN);
    });
}

/// The messengers hear of it once, too.
#[track_caller]
fn assert_loses_the_device(work: fn(&Device)) {
    assert_one_message(|| {
        let (device, (started, start)) = (device(), std::sync::mpsc::channel());
        let (scheduler, monitor) = (Scheduler::new(device.clone(), 1), device.monitor.clone());
        let then = Box::new(move || {
            started.send(()).unwrap();
            work(&device);
        });
        scheduler.submit(0, Submission { then: Some(then), ..Default::default() }).unwrap();
        // Otherwise this thread might run the submission.
        start.recv().unwrap();
        let waited = scheduler.wait(&[scheduler.idle_point(0)], Until::All, Duration::MAX);
        assert!(matches!(waited, Err(Error::DeviceLost(_))));
        let messages = Vec::from_iter(monitor.take_messages().into_iter().map(|message| message.text));
        assert_eq!(messages, ["the device is lost: internal error: on purpose"]);
    });
}

#[test]
fn on_a_queue_it_loses_the_device() {
    assert_loses_the_device(|_| panic!("on purpose"));
}

#[test]
fn on_every_worker_at_once_it_loses_the_device() {
    assert_loses_the_device(|device| {
        let everyone = Barrier::new(THREADS);
        device.pool.for_each(THREADS, |_| {
            everyone.wait();
            panic!("on purpose");
        });
    });
}

#[test]
fn while_presenting_it_loses_the_surface() {
    struct Broken;
    impl Screen for Broken {
        fn keeps_last_frame(&self) -> bool {
            false
        }

        fn await_refresh(&mut self) -> Result {
            Ok(())
        }

        fn show(&mut self, _: usize, _: &[vk::Rect2D]) -> Result<bool> {
            panic!("on purpose")
        }
    }
    assert_one_message(|| {
        let presenter = Presenter::new(Some(Box::new(Broken)), 1, vk::Extent2D::default()).unwrap();
        let index = presenter.acquire(Duration::ZERO).unwrap().unwrap();
        presenter.present(Presentation { index, ..Default::default() })();
        assert_eq!(presenter.acquire(Duration::from_secs(60)).unwrap_err().0, vk::Result::ERROR_SURFACE_LOST_KHR);
    });
}
