//! What a record amounts to. Every interface takes it from here.

use serde::{Deserialize, Serialize};

use super::acceptance::{Acceptance, Ruling, State, Versions};
use super::deviation::Deviation;
use super::draft::draft;
use super::former::FormerConclusion;
use super::gap::Gap;
use super::log::{Log, LogEntry, TextTable};
use super::planned;
use super::remedy::Advice;
use super::requirements::Matrix;
use super::survey::Survey;
use super::tally::{self, Tally, most_frequent};
use super::wording::{agreeing, counted, if_any};
use crate::model::{Record, Tables};

/// All of a record that its conclusion rests on. A record in R keeps it, and so can be concluded
/// with any log after its folder has gone.
#[derive(Debug, Serialize, Deserialize)]
pub struct Assessment {
    survey: Survey,
    versions: Versions,
    shard: Option<[u32; 2]>,
    findings: Vec<String>,
    tally: Tally,
    /// The log that a bundle was filed with. It applies where no other is given.
    pub filed_log: Log,
    pub former: Option<FormerConclusion>,
}

/// The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Qualified,
    Incomplete,
    Failures,
}

#[derive(Debug, Serialize)]
pub struct Conclusion<'a> {
    pub outcome: Outcome,
    pub title: String,
    pub findings: Vec<String>,
    /// For the open deviations.
    pub remedies: Vec<String>,
    /// For the skips that are no open gap.
    pub hints: Vec<String>,
    #[serde(flatten)]
    pub tally: &'a Tally,
    #[serde(skip)]
    pub log: &'a Log,
    /// For each entry of the log.
    #[serde(skip)]
    pub rulings: Vec<Ruling>,
    /// Each with the entry that accepts it.
    #[serde(skip)]
    pub deviations: Vec<(&'a Deviation, Option<&'a LogEntry>)>,
}

impl Outcome {
    pub fn word(self) -> &'static str {
        match self {
            Self::Qualified => "Qualified",
            Self::Incomplete => "Incomplete",
            Self::Failures => "Not qualified",
        }
    }
}

impl Assessment {
    pub fn of(record: &Record, tables: &Tables) -> Self {
        let tally = Tally::of(tables);
        let packages = record.request.packages.iter();
        let (mut survey, mut findings) = (Survey::of(record), Vec::new());
        if let Some(matrix) = Matrix::of(record) {
            survey.deviations.splice(..0, planned::deviations(record, &matrix));
            findings = planned::findings(record, &matrix);
        }
        findings.extend(tally::findings(record, tables, &tally));
        Self {
            survey,
            versions: packages.map(|one| (one.name.clone(), one.version.clone())).collect(),
            shard: record.request.session.shard,
            findings,
            tally,
            filed_log: Log::default(),
            former: None,
        }
    }

    pub fn draft(&self, log: Option<&Log>) -> TextTable {
        let log = log.unwrap_or(&self.filed_log);
        draft(&self.survey.deviations, log, &self.acceptance(log))
    }

    /// Without a log, a bundle gives the conclusion that it was filed with.
    pub fn conclude<'a>(&'a self, log: Option<&'a Log>) -> Conclusion<'a> {
        let conclusion = self.conclude_by(log.unwrap_or(&self.filed_log));
        match (log, &self.former) {
            (None, Some(former)) => conclusion.replaced_by(former),
            _ => conclusion,
        }
    }

    fn acceptance(&self, log: &Log) -> Acceptance {
        Acceptance::of(log, &self.survey.deviations, &self.versions)
    }

    fn conclude_by<'a>(&'a self, log: &'a Log) -> Conclusion<'a> {
        let Acceptance { rulings, accepted_by } = self.acceptance(log);
        let entries = accepted_by.into_iter().map(|at| at.map(|at| &log.entries[at]));
        let deviations = Vec::from_iter(self.survey.deviations.iter().zip(entries));
        let open = Vec::from_iter(deviations.iter().filter(|it| it.1.is_none()).map(|it| it.0));
        let gaps = Vec::from_iter(open.iter().filter_map(|one| one.gap()));
        let accepted = deviations.len() - open.len();

        let (outcome, figure) = match (open.len() - gaps.len(), gaps.len()) {
            (0, 0) if accepted == 0 => (Outcome::Qualified, String::new()),
            (0, 0) => {
                (Outcome::Qualified, format!(", with {}", counted(accepted, "accepted deviation")))
            }
            (0, gaps) => (Outcome::Incomplete, format!(": {}", counted(gaps, "gap"))),
            (failures, _) => (Outcome::Failures, format!(": {}", counted(failures, "failure"))),
        };
        let share = self.shard.map(|[share, shares]| format!(" (only share {share} of {shares})"));

        let (mut remedies, mut hints) = (Advice::default(), Advice::default());
        open.iter().for_each(|one| remedies.add(&one.place.package, one.steps()));
        for (package, steps) in &self.survey.skips {
            hints.add(package, steps.iter().filter(|step| !remedies.has(&step.remedy)).cloned());
        }
        Conclusion {
            outcome,
            title: format!("{}{figure}{}", outcome.word(), share.unwrap_or_default()),
            findings: [self.findings.clone(), findings(&gaps, accepted, &rulings)].concat(),
            remedies: remedies.sentences(),
            hints: hints.sentences(),
            tally: &self.tally,
            log,
            rulings,
            deviations,
        }
    }
}

/// The sentences that depend on the log.
fn findings(open: &[&Gap], accepted: usize, rulings: &[Ruling]) -> Vec<String> {
    let kinds = most_frequent(open.iter().map(|gap| gap.name()));
    let kinds = Vec::from_iter(kinds.map(|(name, count)| format!("{name} ({count})")));
    let entries = |state| rulings.iter().filter(|it| it.state == state).count();
    let unsigned = entries(State::Unsigned);
    let lack = agreeing(unsigned, "lacks", "lack");
    let sentences = [
        (!open.is_empty()).then(|| format!("Open gaps in the evidence: {}.", kinds.join(", "))),
        if_any(accepted, "The log accepts", "deviation", ""),
        if_any(entries(State::Lapsed), "", "acceptance", "lapsed"),
        if_any(unsigned, "", "row", &format!("of the log {lack} 'justification' or 'by'")),
    ];
    sentences.into_iter().flatten().collect()
}

impl Conclusion<'_> {
    pub fn open(&self) -> impl Iterator<Item = &Deviation> {
        self.deviations.iter().filter(|(_, entry)| entry.is_none()).map(|&(one, _)| one)
    }

    /// The log's signed entries, each with its `state` and a `note`.
    pub fn accepted(&self) -> TextTable {
        let all = self.log.entries.iter().zip(&self.rulings);
        let signed = all.filter(|(_, ruling)| ruling.state != State::Unsigned);
        let mut table = self.log.table_of(signed.clone().map(|(entry, _)| entry));
        table.insert_column(0, "state", signed.clone().map(|it| it.1.state.as_str().into()));
        table.insert_column(1, "note", signed.map(|it| it.1.note.clone().unwrap_or_default()));
        table
    }

    fn replaced_by(self, former: &FormerConclusion) -> Self {
        let mut findings = former.findings.clone();
        if former.outcome != self.outcome {
            let today = &self.title;
            findings.push(format!("That is as it was filed. Today's rules give \"{today}\"."));
        }
        let (title, rulings) = (former.title.clone(), former.accepted.clone());
        Self { outcome: former.outcome, title, findings, rulings, ..self }
    }
}
