//! The checks, one function for each kind of finding.
//!
//! A loss is judged against a constant guess's, so the thresholds hold on any table. Each asks for a clear effect:
//! `benches/faults.py` measures what they catch, and what they say of healthy fits.

mod columns;
mod curves;
mod remedies;
mod scores;
mod trials;
mod units;

use super::case::{Case, Subject};
use super::{Finding, Kind};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    AtAGlance,
    /// Also trains copies of a network a little, to see what would help.
    WithTrials,
}

pub(super) fn all(case: &Case, depth: Depth) -> Vec<Finding> {
    let has = |findings: &[Finding], kinds: &[Kind]| findings.iter().any(|finding| kinds.contains(&finding.kind));
    let mut findings = columns::leaks(case);
    findings.extend(columns::drift(case));
    let has_drifted = has(&findings, &[Kind::Drift]);
    let of_columns = findings.len();

    for check in [curves::unstable, units::saturated, units::duplicates, units::dead, units::vanishing_gradient] {
        findings.extend(in_most_networks(case, check));
    }
    let overfit = in_most_networks(case, curves::overfit).or_else(|| scores::overfit(case, has_drifted));
    findings.extend(overfit);
    if !has(&findings, &[Kind::Overfit, Kind::Unstable]) {
        // Rows that have shifted teach any network something, and would make it look unfinished.
        let may_try = depth == Depth::WithTrials && !has_drifted;
        let tried = may_try.then(|| trials::further_training(case)).flatten();
        findings.extend(tried.or_else(|| in_most_networks(case, curves::not_converged)));
        findings.extend(curves::unseparated(case));
        findings.extend(may_try.then(|| trials::poor_minimum(case)).flatten());
    }

    let cause = findings.get(of_columns).cloned();
    findings.extend(scores::constant_output(case, cause.as_ref()));
    if !has(&findings, &[Kind::Overfit]) {
        findings.extend(scores::underfit(case, cause.as_ref()));
    }
    findings[of_columns..].iter_mut().for_each(|finding| remedies::add_early_stopping(case, finding));
    findings
}

/// The heaviest network's finding, among those that have it, if they are half of all examined or more.
fn in_most_networks(case: &Case, check: fn(&Case, &Subject) -> Option<Finding>) -> Option<Finding> {
    // The automatic recipe mixes bold and cautious networks on purpose. Where the blend does well, none is at fault.
    if case.options().is_untouched() && !case.is_clearly_behind_linear() {
        return None;
    }
    let found: Vec<Finding> = case.subjects.iter().filter_map(|subject| check(case, subject)).collect();
    (2 * found.len() >= case.subjects.len()).then(|| found.into_iter().next()).flatten()
}
