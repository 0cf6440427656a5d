//! Links each requirement of the plan to the units and cases that were seen to reach it.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::tally::BAD;
use super::wording::listed;
use crate::model::{
    Attempt, Case, Cell, ColumnType, Function, Kind, NamedUnit, Plan, Record, Requirement, Status,
    UnitId, UnitRecord, rows,
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fulfilment {
    Met,
    Failed,
    #[serde(rename = "no evidence")]
    NoEvidence,
}

/// What a link shows, with the weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    Ran,
    Checked,
    Failed,
}

impl Cell for Fulfilment {
    const TYPE: ColumnType = ColumnType::Text;
}

impl Cell for Shown {
    const TYPE: ColumnType = ColumnType::Text;
}

rows! {
    pub struct RequirementRow<'a> {
        pub id: &'a str,
        pub text: &'a str,
        pub outcome: Fulfilment,
        /// "ran" or "checked".
        pub needs: &'a str,
        pub message: String,
    }

    #[derive(Clone, Copy)]
    pub struct Link<'a> {
        pub id: &'a str,
        pub package: &'a str,
        /// `None` for a unit that the requirement names.
        pub function: Option<&'a str>,
        pub r#type: Kind,
        pub unit: &'a UnitId,
        pub case: Option<&'a str>,
        /// "direct", "indirect", or for base "in code".
        pub call: Option<&'a str>,
        pub evidence: Shown,
    }
}

pub struct Matrix<'a> {
    pub rows: Vec<RequirementRow<'a>>,
    /// For each row.
    pub requirements: Vec<&'a Requirement>,
    /// Those of a requirement stand together, and those of a function with the strongest first.
    pub links: Vec<Link<'a>>,
    /// The functions that lack evidence, each with its requirement.
    pub lacking: Vec<(&'a Requirement, &'a Function)>,
}

type Uses<'a> = HashMap<(&'a str, &'a str), Vec<Link<'a>>>;

impl<'a> Matrix<'a> {
    pub fn of(record: &'a Record) -> Option<Self> {
        let plan = record.plan.as_ref()?;
        let (rows, requirements, links, lacking) = Default::default();
        let (mut matrix, uses) =
            (Self { rows, requirements, links, lacking }, uses_in(record, plan));
        // The merged run judges those.
        let is_elsewhere = |it: &Requirement| {
            let packages = it.functions.iter().map(|it| &it.package);
            let mut packages = packages.chain(it.units.iter().map(|it| &it.package));
            packages.any(|it| record.request.is_in_another_share(it))
        };
        for requirement in plan.requirements.iter().filter(|it| !is_elsewhere(it)) {
            matrix.add(record, requirement, &uses);
        }
        Some(matrix)
    }

    fn add(&mut self, record: &'a Record, requirement: &'a Requirement, uses: &Uses<'a>) {
        let Requirement { id, text, functions, units, is_checked } = requirement;
        let least = if *is_checked { Shown::Checked } else { Shown::Ran };
        let is_enough = |links: &[Link]| links.iter().any(|it| it.evidence >= least);
        let (mut links, mut lacking) = (Vec::new(), Vec::new());
        // An acceptance goes by the message, and has to lapse with the version.
        let version = |package: &str| {
            let found = record.request.find_package(package).map(|at| &record.request.packages[at]);
            found.map_or("not installed", |it| &it.version)
        };
        for function in functions {
            let own = &uses[&(&*function.package, &*function.name)];
            if !is_enough(own) {
                lacking.push(format!("{function} ({})", version(&function.package)));
                self.lacking.push((requirement, function));
            }
            links.extend(own.iter().map(|it| Link { id, ..*it }));
        }
        for unit @ NamedUnit { package, kind, name } in units {
            let own = link_of_unit(record, id, unit);
            if !is_enough(own.as_slice()) {
                lacking.push(format!("{package}/{kind}/{name} ({})", version(package)));
            }
            links.extend(own);
        }

        let failed = links.iter().filter(|it| it.evidence == Shown::Failed).map(|it| {
            format!("{}/{}/{} ({})", it.package, it.r#type, it.unit, version(it.package))
        });
        let failed = Vec::from_iter(BTreeSet::from_iter(failed));
        let (outcome, message) = match (listed(&failed), listed(&lacking)) {
            (failed, _) if !failed.is_empty() => {
                (Fulfilment::Failed, format!("It failed in {failed}."))
            }
            (_, lacking) if lacking.is_empty() => {
                let is_of_base = links.iter().any(|it| it.call == Some(IN_CODE));
                let note =
                    "base cannot be watched, so this rests on the calls in the units' own code.";
                (Fulfilment::Met, if is_of_base { note.into() } else { String::new() })
            }
            (_, lacking) if *is_checked => (
                Fulfilment::NoEvidence,
                format!("No passed assertion or expectation checked {lacking}."),
            ),
            (_, lacking) => (Fulfilment::NoEvidence, format!("No passed unit ran {lacking}.")),
        };
        let needs = if *is_checked { "checked" } else { "ran" };
        self.rows.push(RequirementRow { id, text, outcome, needs, message });
        self.requirements.push(requirement);
        self.links.extend(links);
    }
}

const IN_CODE: &str = "in code";

/// One that is known to be wrong checks nothing, though it passes.
fn is_a_check(case: &Case) -> bool {
    case.verdict.status() == Status::Pass
        && case.expectation.as_ref().is_none_or(|it| it.label != BAD)
}

fn uses_in<'a>(record: &'a Record, plan: &'a Plan) -> Uses<'a> {
    let mut uses =
        Uses::from_iter(plan.functions().map(|it| ((&*it.package, &*it.name), Vec::new())));
    for (id, batch) in record.batches.iter().enumerate() {
        let (package, kind) = record.request.batch(id);
        record.units(batch).for_each(|unit| add_uses(&mut uses, (&package.name, kind), &unit));
    }
    for links in uses.values_mut() {
        links.sort_by_key(|it| (std::cmp::Reverse(it.evidence), it.call == Some("indirect")));
    }
    uses
}

fn add_uses<'a>(uses: &mut Uses<'a>, (package, r#type): (&'a str, Kind), unit: &UnitRecord<'a>) {
    let Some(Attempt { reach, calls, cases, .. }) = unit.shown else { return };
    for (reach, is_watched) in [(reach, true), (calls, false)] {
        // A class is reached through its methods, such as `Person$greet`.
        let wanted = |name: &'a String| {
            let mut names = [&**name, name.split('$').next().unwrap_or(name)].into_iter();
            names.find(|it| uses.contains_key(&(package, it)))
        };
        let names = Vec::from_iter(reach.names.iter().map(wanted));
        for part in &reach.parts {
            let case = part.case.checked_sub(1).map(|at| &cases[at as usize]);
            for (name, is_direct) in part.uses().filter_map(|it| Some((names[it.0]?, it.1))) {
                let has_failed = case.is_none_or(|it| it.verdict.status() == Status::Fail);
                let evidence = match unit.verdict.status() {
                    Status::Pass if is_direct && case.is_some_and(is_a_check) => Shown::Checked,
                    Status::Pass => Shown::Ran,
                    Status::Fail if is_direct && has_failed => Shown::Failed,
                    _ => continue,
                };
                let call = match (is_watched, is_direct) {
                    (false, _) => IN_CODE,
                    (true, true) => "direct",
                    (true, false) => "indirect",
                };
                let (function, case, call) = (Some(name), case.map(|it| &*it.name), Some(call));
                let link = Link {
                    id: "",
                    package,
                    function,
                    r#type,
                    unit: unit.name,
                    case,
                    call,
                    evidence,
                };
                uses.entry((package, name)).or_default().push(link);
            }
        }
    }
}

fn link_of_unit<'a>(record: &'a Record, id: &'a str, named: &'a NamedUnit) -> Option<Link<'a>> {
    let batch = &record.batches[record.request.find_batch(&named.package, named.kind)?];
    let unit = record.units(batch).find(|it| it.name.as_str() == named.name)?;
    let evidence = match unit.verdict.status() {
        Status::Pass if unit.shown?.cases.iter().any(is_a_check) => Shown::Checked,
        Status::Pass => Shown::Ran,
        Status::Fail => Shown::Failed,
        Status::Skip | Status::Harness => return None,
    };
    let (package, r#type, (function, case, call)) =
        (&*named.package, named.kind, Default::default());
    Some(Link { id, package, function, r#type, unit: unit.name, case, call, evidence })
}
