//! A sample of piglit's OpenGL tests: those of its `gpu` profile, which all reach the driver.

use std::time::Duration;

use anyhow::Result;
use scoria_tests::Random;

use super::zink::Zink;
use crate::client::{Client, Evidence, Outcome};
use crate::session::Session;

const SECONDS_FOR_A_TEST: u64 = 60;

pub const ON_OLD_ZINK: Client =
    Client { by_default: false, ..Client::new("piglit-22", "Zink 22, the whole sample", |it| run(it, Zink::Old)) };
pub const ON_NEW_ZINK: Client =
    Client { by_default: false, ..Client::new("piglit-26", "Zink 26, the whole sample", |it| run(it, Zink::New)) };

#[derive(Clone, clap::Args)]
pub struct Sample {
    /// How many piglit tests to run
    #[arg(long = "piglit-tests", value_name = "COUNT", default_value = "2000")]
    count: usize,
    /// Picks the piglit tests
    #[arg(long, default_value = "1")]
    seed: u64,
}

fn choose_tests(session: &Session) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for profile in ["quick_gl", "quick_shader"] {
        let list = session.run(profile, session.command("piglit", "print-cmd --format {name}").arg(profile))?;
        names.extend(list.text.lines().map(String::from));
    }
    names.sort();
    let mut random = Random(session.piglit.seed);
    names.sort_by_cached_key(|_| random.bits());
    names.truncate(session.piglit.count);
    Ok(names)
}

fn run(session: &Session, zink: Zink) -> Result<Outcome> {
    let (renderer, tests) = (zink.renderer(session)?, choose_tests(session)?);
    session.input("tests.txt", &tests.join("\n"))?;
    let arguments = format!("run --test-list tests.txt --ignore-missing --timeout {SECONDS_FOR_A_TEST} gpu results");
    let patience = Duration::from_secs(SECONDS_FOR_A_TEST * (tests.len() as u64 + 1));
    let mut piglit = zink.command(session, "piglit", &arguments);
    // Each test then finds out for itself whether it can run. Without `wflinfo`, the runner would skip every shader.
    let log = session.start("run", piglit.env("PIGLIT_NO_FAST_SKIP", "1"))?.finish(patience)?;
    let results =
        session.run("results", &mut session.command("piglit", "summary formatted --format {result}:{name} results"))?;
    let passes = results.text.lines().filter_map(|line| line.strip_prefix("pass:")).map(Into::into).collect();
    Ok(Outcome::timed(&renderer, Evidence::Passes(passes, 0.99), log.milliseconds))
}
