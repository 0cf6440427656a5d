//! Checks the installation against the plan. Loading runs a package's code, so a child does that.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{fs, io};

use valpack_confine::Access;

use super::Context;
use super::helper::LEAST_TIME;
use crate::error::{AtPath, Error};
use crate::judge::{self, Hindrance};
use crate::library::installation::{Findings, against_plan};
use crate::model::{Check, Command, Entry, Loading, Reason, Status, Verdict};
use crate::parallel;
use crate::process::{Answer, Child, Enclosure, Flow, Home, Purpose, ask, exceeded};

/// So many packages share a process, which can hold only so much compiled code.
const LOADS_IN_A_PROCESS: usize = 40;

pub fn check(run: &Context) -> Flow<()> {
    let Some(plan) = run.control.or_fail(run.request.parsed_plan())? else { return Ok(()) };
    let own = plan.packages.iter().filter(|it| !run.request.is_in_another_share(&it.name));
    let Findings { mut checks, present } =
        against_plan(plan.r.as_deref(), &Vec::from_iter(own), &run.request);

    let file = run.launch.scratch.join("loads");
    let paths = String::from_iter(present.iter().map(|it| format!("{}\n", it.1.display())));
    run.control.or_fail(fs::write(&file, paths).writing(&file))?;
    let numbered = Vec::from_iter(present.iter().map(|it| &it.0).enumerate());
    let share = numbered.len().div_ceil(run.launch.jobs).clamp(1, LOADS_IN_A_PROCESS);
    let load = |packages: &&[(usize, &String)]| Loader::new(run, packages[0].0)?.load_all(packages);
    for loads in parallel::map(&Vec::from_iter(numbered.chunks(share)), run.launch.jobs, load) {
        checks.extend(loads?);
    }

    let mut places = HashMap::new();
    for (at, check) in checks.iter().enumerate() {
        places.entry(check.package.clone()).or_insert(at);
    }
    checks.sort_by_key(|it| places[&it.package]);
    run.recorder.append(Entry::Checked { checks })
}

struct Loader<'a> {
    run: &'a Context,
    folder: PathBuf,
    /// It has to end before its enclosure.
    child: Option<Child>,
    enclosure: Enclosure,
}

impl<'a> Loader<'a> {
    fn new(run: &'a Context, number: usize) -> Flow<Self> {
        let folder = run.launch.scratch.join(format!("loading-{number}"));
        let enclosure = run.conditions.confinement.enclose(&folder).map_err(Error::no_process);
        Ok(Self { run, folder, child: None, enclosure: run.control.or_fail(enclosure)? })
    }

    fn load_all(mut self, packages: &[(usize, &String)]) -> Flow<Vec<Check>> {
        let mut checks = Vec::new();
        for &(number, name) in packages {
            let had_company = self.child.is_some();
            let mut answer = self.load(number, "first")?;
            // Another package may be the cause.
            if had_company && self.child.is_none() {
                answer = self.load(number, "alone")?;
            }
            checks.extend(checks_of(name, &answer));
        }
        Ok(checks)
    }

    /// The process is kept only if all went well.
    fn load(&mut self, number: usize, attempt: &str) -> Flow<Answer> {
        let run = self.run;
        let spawn = || -> io::Result<Child> {
            let home = self.folder.join(format!("{number}-{attempt}"));
            let setup = run.conditions.setup(&self.enclosure, &home);
            Child::spawn(&run.launch, &run.conditions, Purpose::Running, Home::new(home, setup)?)
        };
        let child = self.child.take().map_or_else(spawn, Ok).map_err(Error::no_process);
        let mut child = run.control.or_fail(child)?;
        let limit = run.request.limits.timeout.map(|it| it.max(LEAST_TIME));
        let answer = ask(&mut child, Command::Load(number), |elapsed| {
            run.control.go_on().map(|()| exceeded(limit, elapsed, "the time to load"))
        })?;
        self.child = answer.loading.as_ref().is_some_and(|it| it.error.is_none()).then_some(child);
        Ok(answer)
    }
}

fn checks_of(package: &str, answer: &Answer) -> impl Iterator<Item = Check> {
    let mut verdict = match &answer.loading {
        Some(Loading { error: None, .. }) => Verdict::new(Reason::Completed, "no error"),
        Some(Loading { error: Some(error), .. }) => Verdict::new(Reason::LoadError, error),
        None => judge::failed_attach(&answer.seen),
    };
    let accesses = answer.accesses.as_deref().unwrap_or_default();
    let refused = accesses.iter().filter(|it| matches!(it, Access::Refused(_)));
    let refused = refused.filter_map(|it| it.path().cloned()).collect();
    if let Some(hindrance) =
        Hindrance::seen(accesses, &refused).filter(|_| verdict.status() == Status::Fail)
    {
        hindrance.excuse(&mut verdict);
    }
    let loads = Check::new(package, "loads", ["no error", &verdict.message], true);
    let unresolved = answer.loading.as_ref().and_then(|it| it.unresolved.as_ref());
    let libraries = unresolved.map(|names| match &*names.join(", ") {
        "" => Check::new(package, "shared libraries", ["all that it needs", "all"], true),
        names => Check::new(
            package,
            "shared libraries",
            ["all that it needs", &format!("no {names}")],
            false,
        ),
    });
    [Check { status: verdict.status(), ..loads }].into_iter().chain(libraries)
}
