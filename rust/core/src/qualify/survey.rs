//! Finds a record's failures and gaps. `docs/conclusion.md` states these rules for users.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use valpack_outline::digest;

use super::deviation::{Deviation, Place, Problem, gist};
use super::gap::Gap;
use super::remedy::{Noun, Remedy, Step};
use super::tally::{BAD, changed_during};
use super::wording::counted;
use crate::model::{
    BatchId, Case, Contents, Difference, Finding, Kind, Package, Reason, Record, Session, Status,
    UnitDrift, UnitId, UnitRecord, Verdict, nearest,
};

/// Stands for the package where a gap is of the whole run.
const WHOLE_RUN: &str = "(run)";

/// Absent packages may stop one in so many units or cases.
const TOLERATED_ONE_IN: usize = 10;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub deviations: Vec<Deviation>,
    /// For each package, what would let skipped code run, whether or not that is a gap.
    pub skips: Vec<(String, Vec<Step>)>,
}

impl Survey {
    pub fn of(record: &Record) -> Self {
        let mut survey = Self { deviations: gaps_of_run(record), skips: Vec::new() };
        for package in 0..record.request.packages.len() {
            let ids =
                record.request.batches_of(package).filter(|&id| record.request.is_asked_for(id));
            let batches = Vec::from_iter(ids.map(|id| Batch::of(record, id)));
            let package = &record.request.packages[package];
            let least = record.plan.as_ref().and_then(|it| it.package(&package.name)?.min_share);
            survey.add_package(package, &batches, least);
        }
        survey
    }

    /// `least` is the share of its units with code that has to be executed.
    fn add_package(&mut self, package: &Package, batches: &[Batch], least: Option<f64>) {
        let steps = Vec::from_iter(batches.iter().flat_map(|batch| batch.steps(&batch.units)));
        let was_executed = batches.iter().any(Batch::was_executed);
        if !was_executed {
            let own = batches.iter().filter(|batch| !batch.kind.has_expectations());
            let mut steps = Vec::from_iter(own.flat_map(|batch| batch.steps(&batch.units)));
            if steps.is_empty() && batches.iter().any(Batch::has_other_cause) {
                steps = Remedy::CloseOtherGaps.for_package();
            }
            self.deviations.push(gap_at(place_of(package), Gap::NothingExecuted { steps }));
        }
        let reasons = || batches.iter().flat_map(Batch::verdicts).map(|it| it.reason);
        let executed = reasons().filter(|it| it.was_executed()).count();
        let of = reasons().filter(|it| it.has_code()).count();
        if let Some(least) = least.filter(|&it| was_executed && (executed as f64 / of as f64) < it)
        {
            let gap = Gap::TooLittleRan { executed, of, least, steps: steps.clone() };
            self.deviations.push(gap_at(place_of(package), gap));
        }
        for batch in batches {
            // "Nothing executed" says that already.
            let is_new = |gap: &Gap| was_executed || !matches!(gap, Gap::AllSkipped { .. });
            let gaps = [batch.topics_left_out(), batch.shortfall().filter(is_new)];
            self.deviations
                .extend(gaps.into_iter().flatten().map(|gap| gap_at(batch.place(), gap)));
            self.deviations.extend(batch.units.iter().flat_map(|unit| batch.deviations_in(unit)));
        }
        if !steps.is_empty() {
            self.skips.push((package.name.clone(), steps));
        }
    }
}

fn gaps_of_run(record: &Record) -> Vec<Deviation> {
    let (request, session) = (&record.request, &record.request.session);
    let place =
        |package: &str, r#type| Place { package: package.into(), r#type, ..Place::default() };
    let mut gaps = Vec::new();
    if !record.is_finished() {
        gaps.push(gap_at(place(WHOLE_RUN, None), Gap::Unfinished));
    }
    let names = changed_during(record);
    if !names.is_empty() {
        gaps.push(gap_at(place(WHOLE_RUN, None), Gap::Changed { names }));
    }
    let expectations = Some(Kind::Expectations);
    // Other shares may have them, and the merged run is surveyed anew.
    let are_due = request.types.contains(&Kind::Expectations) && session.shard.is_none();
    if are_due && request.packages.iter().all(|package| package.expectations.is_none()) {
        gaps.push(gap_at(place(WHOLE_RUN, expectations), Gap::NoExpectations));
    }
    for folder in session.stray_expectations.as_deref().unwrap_or_default() {
        let asked_for = request.packages.iter().map(|package| &package.name);
        let known = asked_for.chain(session.shard_of.iter().flat_map(|it| &it.0));
        let nearest = nearest(folder, known.map(String::as_str)).map(String::from);
        gaps.push(gap_at(place(folder, expectations), Gap::StrayFolder { nearest }));
    }
    gaps
}

fn place_of(package: &Package) -> Place {
    Place { package: package.name.clone(), version: package.version.clone(), ..Place::default() }
}

fn gap_at(place: Place, gap: Gap) -> Deviation {
    let place = Place { unit: format!("({})", gap.name()), ..place };
    Deviation { place, problem: Problem::Gap(gap) }
}

/// The rows of one package and type.
struct Batch<'a> {
    record: &'a Record,
    package: &'a Package,
    kind: Kind,
    contents: Option<&'a Contents>,
    units: Vec<UnitRecord<'a>>,
    /// Those that differ from the baseline.
    drifts: HashMap<&'a UnitId, &'a UnitDrift>,
    /// For the units that it did not get to.
    if_not_reached: Remedy,
}

impl<'a> Batch<'a> {
    fn of(record: &'a Record, id: BatchId) -> Self {
        let ((package, kind), batch) = (record.request.batch(id), &record.batches[id]);
        let units = Vec::from_iter(record.units(batch));
        let has = |reason| units.iter().any(|unit| unit.verdict.reason == reason);
        let if_not_reached = if has(Reason::LoadError) {
            Remedy::MendLoading
        } else if has(Reason::Timeout) {
            Remedy::MoreTime
        } else if !record.is_finished() {
            Remedy::Resume
        } else {
            Remedy::ReadLog
        };
        let drifts = batch.drift.iter().flat_map(|it| &it.units).map(|it| (&it.unit, it)).collect();
        Self {
            record,
            package,
            kind,
            contents: batch.contents.as_ref(),
            units,
            drifts,
            if_not_reached,
        }
    }

    fn session(&self) -> &Session {
        &self.record.request.session
    }

    fn place(&self) -> Place {
        Place { r#type: Some(self.kind), ..place_of(self.package) }
    }

    fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.units.iter().map(|unit| &unit.verdict)
    }

    fn was_executed(&self) -> bool {
        self.verdicts().any(|verdict| verdict.reason.was_executed())
    }

    /// Whether another gap of the batch explains that nothing ran.
    fn has_other_cause(&self) -> bool {
        self.verdicts().any(|verdict| verdict.status() == Status::Harness)
            || self.topics_left_out().is_some()
            || self.shortfall().is_some_and(|gap| !matches!(gap, Gap::AllSkipped { .. }))
    }

    fn topics_left_out(&self) -> Option<Gap> {
        let kept = self.session().max_topics.filter(|_| self.kind == Kind::Examples)?;
        let Contents { left_out, units, .. } = self.contents?;
        // A journal of format 1 does not say, so there it is enough to have reached the limit.
        let was_cut = left_out.map_or(units.len() >= kept as usize, |count| count > 0);
        was_cut.then_some(Gap::TopicsLeftOut { kept })
    }

    /// The one way in which the batch as a whole gave too little.
    fn shortfall(&self) -> Option<Gap> {
        let is_empty = !self.verdicts().any(|it| it.reason.has_code());
        let has_skips =
            self.verdicts().any(|it| it.reason.has_code() && it.status() == Status::Skip);
        let supplied = self.package.source.as_ref().map(|source| source.version.clone());
        match self.kind {
            // Each file that is not checked in full is a gap of its own.
            Kind::Expectations => {
                (is_empty && self.package.expectations.is_some()).then_some(Gap::NoExpectations)
            }
            Kind::Reference => None,
            Kind::Tests if is_empty => (supplied.as_ref() != Some(&self.package.version))
                .then_some(Gap::NoTests { supplied }),
            _ if self.was_executed() => self.absent_packages(),
            _ => has_skips.then(|| Gap::AllSkipped { steps: self.steps(&self.units) }),
        }
    }

    fn absent_packages(&self) -> Option<Gap> {
        let share = |noun, are_stopped: Vec<bool>| {
            let (stopped, of) = (are_stopped.iter().filter(|&&it| it).count(), are_stopped.len());
            (stopped * TOLERATED_ONE_IN > of).then_some((noun, stopped, of))
        };
        let cases = self.units.iter().flat_map(cases_of).map(|it| was_stopped(&it.verdict));
        let units = self.verdicts().filter(|it| it.reason.has_code());
        let units = units.map(|it| it.reason == Reason::MissingSuggests);
        let (noun, stopped, of) = share(Noun::Case(self.kind), cases.collect())
            .or_else(|| share(Noun::Unit(self.kind), units.collect()))?;

        let (mut steps, mut absent) = (self.steps(&self.units), BTreeSet::new());
        steps.retain(|step| matches!(step.remedy, Remedy::Install(_)));
        for step in &steps {
            if let Remedy::Install(packages) = &step.remedy {
                absent.extend(packages.iter().cloned());
            }
        }
        Some(Gap::AbsentPackages { absent: Vec::from_iter(absent), stopped, of, noun, steps })
    }

    /// What would let the skipped code of these units run. It counts cases where there are any.
    fn steps(&self, units: &[UnitRecord]) -> Vec<Step> {
        let mut counts = BTreeMap::<_, usize>::new();
        for unit in units {
            let of_cases = cases_of(unit).iter().filter_map(|it| self.remedy_of_skip(&it.verdict));
            let mut found = Vec::from_iter(of_cases.map(|it| (it, Noun::Case(self.kind))));
            if found.is_empty() {
                found.extend(self.remedy_of_skip(&unit.verdict).zip(Some(Noun::Unit(self.kind))));
            }
            found.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        }
        let step = |((remedy, noun), count)| Step { remedy, amount: Some((noun, count)) };
        counts.into_iter().map(step).collect()
    }

    fn remedy_of_skip(&self, verdict: &Verdict) -> Option<Remedy> {
        let names = |words| is_short(verdict) && verdict.message.contains(words);
        if was_stopped(verdict) {
            Some(Remedy::Install(verdict.absent.clone()))
        } else if !self.session().not_cran && names("On CRAN") {
            Some(Remedy::NotCran)
        } else {
            (!self.session().donttest && names(r"\donttest")).then_some(Remedy::Donttest)
        }
    }

    fn deviations_in(&self, unit: &UnitRecord) -> Vec<Deviation> {
        let (cases, verdict) = (cases_of(unit), &unit.verdict);
        let failure = |verdict: &Verdict| Problem::Failure {
            message: verdict.message.clone(),
            is_of_network: verdict.reason == Reason::Network,
            unit_has_cases: !cases.is_empty(),
        };
        let mut found = Vec::new();
        if verdict.status() == Status::Fail {
            let failed = cases.iter().filter(|case| case.verdict.status() == Status::Fail);
            found.extend(failed.map(|case| (case.name.as_str(), failure(&case.verdict))));
        }
        // Accepting a file's failed tests must not accept what else befell it.
        let own = if found.is_empty() { Some(verdict) } else { verdict.besides.as_deref() };
        let of_unit = own.and_then(|own| match own.status() {
            Status::Fail => Some(failure(own)),
            Status::Harness => Some(Problem::Gap(self.not_judged(own))),
            _ if own.reason != Reason::OutputDiffers => None,
            _ => Some(Problem::Gap(Gap::OutputDiffers {
                kind: self.kind,
                message: own.message.clone(),
            })),
        });
        found.extend(of_unit.map(|problem| ("", problem)));
        found.extend(self.unchecked_expectations(unit, own).map(|gap| ("", Problem::Gap(gap))));
        found.extend(self.changed_results(unit).map(|gap| ("", Problem::Gap(gap))));
        found.extend(cases.iter().filter_map(|case| {
            let observed = case.expectation.as_ref().filter(|it| it.label == BAD)?.observed.clone();
            Some((case.name.as_str(), Problem::Gap(Gap::BadOutcome { observed })))
        }));

        let place =
            |case: &str| Place { unit: unit.name.to_string(), case: case.into(), ..self.place() };
        let found =
            found.into_iter().map(|(case, problem)| Deviation { place: place(case), problem });
        let mut found = Vec::from_iter(found);
        // A loop can meet one problem many times.
        if found.len() > 1 {
            let mut seen = HashSet::new();
            found.retain(|one| seen.insert((one.place.key().3, gist(&one.text()))));
        }
        found
    }

    /// The digest makes an acceptance lapse when any of the changes becomes another one.
    fn changed_results(&self, unit: &UnitRecord) -> Option<Gap> {
        let describe = |Finding { expression, difference, .. }: &Finding| {
            let Difference { place, old, new, .. } = difference;
            format!("In {expression}, {place} was {old} and is {new}.")
        };
        let grave = Vec::from_iter(self.drifts.get(unit.name)?.grave());
        let all = String::from_iter(
            grave.iter().map(|it| describe(it) + &format!("{:.1e}", it.difference.size())),
        );
        let (first, count) = (describe(grave.first()?), counted(grave.len(), "expression"));
        let message = format!(
            "{first} {count} changed in all, with the digest {:08x}.",
            digest(all.as_bytes()) >> 32
        );
        Some(Gap::ResultsChanged { kind: self.kind, message })
    }

    fn not_judged(&self, verdict: &Verdict) -> Gap {
        let remedy = match verdict.reason {
            Reason::Timeout => Remedy::MoreTime,
            Reason::NotReached => self.if_not_reached.clone(),
            Reason::Killed => Remedy::FreeMemory,
            Reason::Confined => Remedy::AllowWriting,
            Reason::Quit | Reason::Inconsistent => Remedy::ReadLog,
            _ => Remedy::Resume,
        };
        Gap::NotJudged { kind: self.kind, verdict: verdict.clone(), remedy }
    }

    fn unchecked_expectations(&self, unit: &UnitRecord, own: Option<&Verdict>) -> Option<Gap> {
        let mut verdicts = own.into_iter().chain(cases_of(unit).iter().map(|case| &case.verdict));
        let short = verdicts.find(|it| self.kind.has_expectations() && is_short(it))?;
        let steps = self.steps(std::slice::from_ref(unit));
        Some(Gap::UncheckedExpectations { message: short.message.clone(), steps })
    }
}

fn cases_of<'a>(unit: &UnitRecord<'a>) -> &'a [Case] {
    unit.shown.map_or(&[], |attempt| &attempt.cases)
}

/// Some or all of its code was skipped.
fn is_short(verdict: &Verdict) -> bool {
    verdict.reason == Reason::Partial
        || verdict.status() == Status::Skip && verdict.reason.has_code()
}

/// By an absent package, at its start or further on.
fn was_stopped(verdict: &Verdict) -> bool {
    verdict.reason == Reason::MissingSuggests || is_short(verdict) && !verdict.absent.is_empty()
}
