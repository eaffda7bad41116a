//! The host's end of the code that probes add to one shader.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use scoria_translate::probe::{Hook, Report, Site, Subject};
use scoria_translate::{Intrinsic, Shader, Stage};

use super::{MessageKind, Monitor, printf, wording};
use crate::Device;
use crate::descriptor::AddressMap;

pub(crate) struct Probe {
    monitor: Arc<Monitor>,
    addresses: Arc<AddressMap>,
    stage: Stage,
    invocations: u32,
    /// Each with whether it has reported a fault.
    sites: Vec<(Site, AtomicBool)>,
    pub name: Mutex<Option<String>>,
}

impl Probe {
    /// Gives nothing for a shader that will never have to be named.
    pub fn new(device: &Device, code: &Shader) -> Option<Arc<Self>> {
        let has_hooks = || code.intrinsics().iter().any(|intrinsic| matches!(intrinsic, Intrinsic::Hook(_)));
        (device.monitor.time_limit.is_some() || has_hooks()).then(|| {
            Arc::new(Self {
                monitor: device.monitor.clone(),
                addresses: device.resources.addresses.clone(),
                stage: code.stage,
                invocations: code.modes.workgroup_size.iter().product(),
                sites: code.modes.sites.iter().map(|site| (site.clone(), false.into())).collect(),
                name: Mutex::default(),
            })
        })
    }

    pub fn address_of(&self, hook: Hook) -> u64 {
        match hook {
            Hook::Routine => routine as *const () as u64,
            Hook::Context => std::ptr::from_ref(self) as u64,
            Hook::StopFlag => self.monitor.stop_flag.as_ptr() as u64,
        }
    }

    /// Notes that the shader was running when the time limit passed.
    pub fn blame(&self) {
        self.monitor.culprit.get_or_init(|| self.title());
    }

    /// Notes that a draw with the shader was under way then, unless a shader has been blamed.
    pub fn blame_draw(&self) {
        self.monitor.culprit.get_or_init(|| format!("a draw of {}", self.pipeline()));
    }

    fn title(&self) -> String {
        format!("the {} shader of {}", self.stage, self.pipeline())
    }

    fn pipeline(&self) -> String {
        self.name.lock().as_ref().map_or("an unnamed pipeline".into(), |name| format!("{name:?}"))
    }

    /// Gives [`Report::is_allowed`].
    fn receive(&self, number: u32, invocation: [u32; 3], is_helper: bool, values: &[u64]) -> bool {
        let Some((site, is_reported)) = self.sites.get(number as usize) else { return false };
        match &site.subject {
            Subject::Address(_) if self.addresses.holds(values[0], values[1]) => return true,
            // A stopped invocation leaves its barriers and its loops early.
            _ if is_helper || self.monitor.is_stopped() => {}
            Subject::Print(format, types) => {
                self.monitor.say(MessageKind::Print, printf::format(format, types, values))
            }
            _ if is_reported.swap(true, Ordering::Relaxed) => {}
            subject => {
                let line = site.line.as_ref().map(wording::line).unwrap_or_default();
                let (who, what) =
                    (wording::invocation(self.stage, invocation), wording::fault(subject, values, self.invocations));
                self.monitor.say(MessageKind::Fault, format!("{}{line}, {who}: {what}", self.title()));
            }
        }
        false
    }
}

/// # Safety
/// `probe` is alive, and `report` is null or the caller's alone. It is initialised, if only with stale bytes.
unsafe extern "C" fn routine(probe: *const Probe, report: *mut Report) {
    // SAFETY: the caller's promise.
    let (probe, report) = unsafe { (&*probe, report.as_mut()) };
    let Some(report) = report else { return probe.blame() };
    report.is_allowed = probe.receive(report.site, report.invocation, report.is_helper != 0, &report.values).into();
}
