//! Counts `deqp-runner`'s results by group.

use std::collections::HashMap;

use crate::selection::Groups;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Pass,
    KnownFailure,
    Fail,
    /// Also a hang, or no result at all.
    Crash,
    NotSupported,
}

impl Verdict {
    const ALL: [Self; 5] = [Self::Pass, Self::KnownFailure, Self::Fail, Self::Crash, Self::NotSupported];

    fn of(status: &str) -> Self {
        match status.trim_start_matches("UnexpectedImprovement(").trim_end_matches(')') {
            "Pass" | "Warn" => Self::Pass,
            "ExpectedFail" => Self::KnownFailure,
            // A flake failed once and passed when it was tried again.
            "Fail" | "Flake" | "KnownFlake" => Self::Fail,
            "Skip" => Self::NotSupported,
            _ => Self::Crash,
        }
    }
}

/// A Markdown table of the groups and their total, from the text of `results.csv`.
pub fn table(groups: &Groups, results: &str) -> String {
    let verdicts: HashMap<_, _> = (results.lines().map(|line| line.split(',')))
        .filter_map(|mut fields| Some((fields.next()?, Verdict::of(fields.next()?))))
        .collect();
    let verdict = |case: &String| verdicts.get(case.as_str()).copied().unwrap_or(Verdict::Crash);

    let mut table = line("Group", ["Pass", "Known failure", "Fail", "Crash or hang", "Not supported", "Of supported"]);
    table += &line("---", ["---:"; 6]);
    for (group, cases) in groups {
        table += &row(group, &Vec::from_iter(cases.iter().map(verdict)));
    }
    table + &row("Total", &Vec::from_iter(groups.values().flatten().map(verdict)))
}

fn row(name: &str, verdicts: &[Verdict]) -> String {
    let counts @ [passed, .., unsupported] = Verdict::ALL.map(|kind| verdicts.iter().filter(|&&it| it == kind).count());
    // Rounded down, so that 100% means all.
    let share = (passed * 10_000).checked_div(verdicts.len() - unsupported);
    let share = share.map_or("-".to_owned(), |share| format!("{:.2}%", share as f64 / 100.0));
    line(name, counts.map(|count| count.to_string()).into_iter().chain([share]))
}

fn line(name: &str, cells: impl IntoIterator<Item: std::fmt::Display>) -> String {
    format!("| {name:<28} |{}\n", String::from_iter(cells.into_iter().map(|cell| format!(" {cell:>13} |"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsupported_cases_are_not_passes_and_lost_ones_are_crashes() {
        let groups = Groups::from([("api".to_owned(), Vec::from_iter("abcdefg".chars().map(String::from)))]);
        let results =
            "a,Pass,0.1\nb,UnexpectedImprovement(Pass),0\nc,Skip,0\nd,Flake,0\ne,ExpectedFail,0\nf,Timeout,60\n";
        let table = table(&groups, results).replace(' ', "");
        assert_eq!(Vec::from_iter(table.lines().skip(2)), ["|api|2|1|1|2|1|33.33%|", "|Total|2|1|1|2|1|33.33%|"]);
    }
}
