//! Chooses the cases to run: by group, by seeded sample and by shard.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use scoria_tests::Random;

/// The cases of each group, in the suite's order.
pub type Groups = BTreeMap<String, Vec<String>>;

#[derive(clap::Args)]
pub struct Selection {
    /// Groups at any depth, such as glsl or pipeline.monolithic [default: each top-level group but graphicsfuzz]
    groups: Vec<String>,
    /// Run at most this many cases of each group, chosen at random
    #[arg(long, value_name = "CASES")]
    sample: Option<usize>,
    /// The seed of the sample
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Run one of several equal parts of the cases, such as 2/8
    #[arg(long, value_name = "PART/PARTS", default_value = "1/1", value_parser = parse_shard)]
    shard: (usize, usize),
}

fn parse_shard(text: &str) -> Result<(usize, usize)> {
    let (part, parts) = text.split_once('/').context("a shard is written like 2/8")?;
    let (part, parts) = (part.parse()?, parts.parse()?);
    ensure!((1..=parts).contains(&part), "the parts are numbered from 1 to {parts}");
    Ok((part, parts))
}

fn cases(listing: &str) -> impl Iterator<Item = String> {
    listing.lines().filter_map(|line| line.strip_prefix("TEST: ")).map(str::to_owned)
}

impl Selection {
    /// `list` gives what `deqp-vk` prints of the cases that match a pattern.
    pub fn choose(&self, list: impl Fn(&str) -> Result<String>) -> Result<Groups> {
        let mut groups = Groups::new();
        if self.groups.is_empty() {
            for case in cases(&list("dEQP-VK.*")?) {
                groups.entry(case.split('.').nth(1).unwrap_or_default().to_owned()).or_default().push(case);
            }
            groups.remove("graphicsfuzz");
        }
        for group in &self.groups {
            let found = Vec::from_iter(cases(&list(&format!("dEQP-VK.{group}.*"))?));
            ensure!(!found.is_empty(), "the suite has no group {group}");
            groups.insert(group.clone(), found);
        }
        Ok(groups.into_iter().map(|(group, cases)| (group, self.thin(cases))).collect())
    }

    fn thin(&self, cases: Vec<String>) -> Vec<String> {
        // Each case is taken with the chance that leaves every sample of the wanted size equally likely.
        let (mut random, mut left) = (Random(self.seed), cases.len());
        let mut wanted = self.sample.unwrap_or(left);
        let sample = cases.into_iter().filter(|_| {
            let taken = (random.below(left as u32) as usize) < wanted;
            (left, wanted) = (left - 1, wanted - usize::from(taken));
            taken
        });
        let (part, parts) = self.shard;
        sample.skip(part - 1).step_by(parts).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(sample: Option<usize>, seed: u64, shard: &str) -> Groups {
        let listing = String::from_iter(
            ["api", "glsl", "graphicsfuzz"]
                .iter()
                .flat_map(|group| (0..100).map(move |case| format!("GROUP: x\nTEST: dEQP-VK.{group}.{case:03}\n"))),
        );
        let selection = Selection { groups: Vec::new(), sample, seed, shard: parse_shard(shard).unwrap() };
        selection.choose(|_| Ok(listing.clone())).unwrap()
    }

    #[test]
    fn a_sample_has_its_size_in_each_group_and_follows_its_seed() {
        let sample = choose(Some(10), 1, "1/1");
        assert_eq!(
            Vec::from_iter(sample.iter().map(|(name, cases)| (name.as_str(), cases.len()))),
            [("api", 10), ("glsl", 10)]
        );
        assert_eq!(sample, choose(Some(10), 1, "1/1"));
        assert_ne!(sample, choose(Some(10), 2, "1/1"));
        assert_eq!(choose(Some(500), 1, "1/1"), choose(None, 1, "1/1"));
    }

    #[test]
    fn shards_share_out_every_case_once() {
        let mut joined = ["1/3", "2/3", "3/3"].map(|shard| choose(Some(50), 7, shard)["api"].clone()).concat();
        joined.sort();
        assert_eq!(joined, choose(Some(50), 7, "1/1")["api"]);
        assert!(["0/3", "4/3", "3", "1/0"].iter().all(|shard| parse_shard(shard).is_err()));
    }
}
