//! What a client is, what a run of it leaves, and how that is judged.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use scoria_tests::{Difference, Picture};

use crate::session::Session;

const PICTURE_TOLERANCE: Difference = Difference { mean: 1.0, outliers: 0.005 };
/// The share of an animation's pixels that may have other colours, since it is caught at another moment.
const PALETTE_TOLERANCE: f64 = 0.2;

pub struct Client {
    pub name: &'static str,
    /// What is timed.
    pub work: &'static str,
    pub run: fn(&Session) -> Result<Outcome>,
    pub peer: Peer,
    pub by_default: bool,
}

impl Client {
    pub const fn new(name: &'static str, work: &'static str, run: fn(&Session) -> Result<Outcome>) -> Self {
        Self { name, work, run, peer: Peer::Lavapipe, by_default: true }
    }
}

pub enum Peer {
    Lavapipe,
    /// Debian's lavapipe 22, for a program that does not run on conda-forge's.
    DebianLavapipe,
    None,
}

pub struct Outcome {
    /// As the program names it.
    pub device: String,
    pub evidence: Evidence,
    pub milliseconds: Option<f64>,
}

impl Outcome {
    pub fn timed(device: &str, evidence: Evidence, milliseconds: f64) -> Self {
        Self { device: device.into(), evidence, milliseconds: Some(milliseconds) }
    }
}

pub enum Evidence {
    /// It must be the peer's.
    Picture(Picture),
    /// A frame of an animation. It must have the colours of the peer's.
    Animation(Picture),
    /// The tests that passed. They must include the given share of the peer's.
    Passes(BTreeSet<String>, f64),
    /// How far numbers are from a reference that needs no driver, and how far they may be.
    Error { relative: f64, limit: f64 },
}

impl Evidence {
    /// Says what was found, and fails unless that is good enough.
    pub fn judge(self, peer: Option<Self>) -> Result<String> {
        let (is_right, finding) = match (self, peer) {
            (Self::Picture(ours), Some(Self::Picture(theirs))) => {
                ensure!(!is_blank(&theirs), "both pictures are blank");
                ensure!((ours.width, ours.pixels.len()) == (theirs.width, theirs.pixels.len()), "the sizes differ");
                let difference = ours.difference(&theirs);
                let Difference { mean, outliers } = difference;
                let finding = format!("picture off by {mean:.2}/255, {:.2}% outliers", outliers * 100.0);
                (difference.is_within(PICTURE_TOLERANCE), finding)
            }
            (Self::Animation(ours), Some(Self::Animation(theirs))) => {
                let (ours, theirs) = (palette(&ours), palette(&theirs));
                let common = ours.iter().filter_map(|(color, share)| Some(share.min(*theirs.get(color)?))).sum::<f64>();
                (common >= 1.0 - PALETTE_TOLERANCE, format!("{:.0}% of colours in common", common * 100.0))
            }
            (Self::Passes(ours, share), Some(Self::Passes(theirs, _))) => {
                let missing = Vec::from_iter(theirs.difference(&ours).map(|name| format!("\n  {name}")));
                let (common, all) = (theirs.len() - missing.len(), theirs.len());
                let finding = format!("passes {common} of lavapipe's {all}, and {} more", ours.len() - common);
                ensure!(all > 0 && common as f64 >= share * all as f64, "{finding}, but not:{}", missing.concat());
                (true, finding)
            }
            (Self::Error { relative, limit }, _) => (relative <= limit, format!("relative error {relative:.1e}")),
            _ => bail!("there is nothing to compare with"),
        };
        ensure!(is_right, finding);
        Ok(finding)
    }
}

/// Whether the picture has too few colours for anything to have been drawn.
pub fn is_blank(picture: &Picture) -> bool {
    BTreeSet::from_iter(picture.pixels.iter().step_by(7)).len() < 6
}

/// The share of each rough hue, leaving out backgrounds: colours that fill a tenth of the picture.
fn palette(picture: &Picture) -> BTreeMap<[i16; 2], f64> {
    let mut counts = BTreeMap::<[u8; 4], f64>::new();
    picture.pixels.iter().for_each(|pixel| *counts.entry(*pixel).or_default() += 1.0);
    counts.retain(|_, count| *count < picture.pixels.len() as f64 / 10.0);
    let total: f64 = counts.values().sum();
    let mut shares = BTreeMap::new();
    for ([red, green, blue, _], count) in counts {
        let hue = [red, blue].map(|channel| ((i16::from(channel) - i16::from(green)) / 8).signum());
        *shares.entry(hue).or_default() += count / total;
    }
    shares
}
