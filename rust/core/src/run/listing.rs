//! Lists units outside a run, for a replay project. Help pages and `.Rin` files make that run a
//! package's code, so the child is confined like any other.

use std::io;

use super::helper::LEAST_TIME;
use crate::error::{Error, Result};
use crate::judge;
use crate::model::{Command, Request};
use crate::process::{Child, Conditions, Home, Launch, Purpose, ask, exceeded};

/// The worker leaves the units of the first batch in the scratch folder. Returns why not, if not.
pub fn list_units(request: &Request, launch: &Launch) -> Result<Option<String>> {
    let conditions = Conditions::new(request, launch, &launch.scratch)?;
    let enclosure = conditions.confinement.enclose(&launch.scratch).map_err(Error::no_process)?;
    let start = || -> io::Result<Child> {
        let home = launch.scratch.join("lister");
        let setup = conditions.setup(&enclosure, &home);
        Child::spawn(launch, &conditions, Purpose::Helping, Home::new(home, setup)?)
    };
    let limit = |elapsed| Ok(exceeded(Some(LEAST_TIME), elapsed, "the time for listing"));
    let answer = ask(&mut start().map_err(Error::no_process)?, Command::List(0), limit).ok();
    let failure = answer.filter(|answer| answer.listing.is_none());
    Ok(failure.map(|answer| judge::never_started(&answer.seen.ending).message))
}
