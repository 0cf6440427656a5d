//! One command to a child, and what came of it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use valpack_confine::Access;
use valpack_outline::Results;

use super::child::{Child, Event};
use crate::host;
use crate::model::{Account, Command, Ending, Listing, Loading, Motive, Observation, Report};

/// Budgets and splits depend on the clock, so waiting threads look at it this often.
pub const TICK: Duration = Duration::from_millis(20);

/// The run is stopping, so a thread has to drop what it is doing.
pub struct Stop;

pub type Flow<T> = std::result::Result<T, Stop>;

pub struct Answer {
    pub seen: Observation,
    pub listing: Option<Listing>,
    pub loading: Option<Loading>,
    /// The process id of the warden of a new fork.
    pub forked: Option<u32>,
    pub log: String,
    /// The same, for each top-level expression.
    pub pieces: Vec<Option<String>>,
    /// Those of a unit, once they are collected.
    pub results: Option<Results>,
    /// The shared libraries that the process had loaded at the end.
    pub libraries: Vec<PathBuf>,
    /// What it touched outside its scratch folders. `None` if the system lets nobody watch.
    pub accesses: Option<Vec<Access>>,
    /// How many of those had come by the end of each stretch, and its motive. The rest are work.
    pub motives: Vec<(usize, Motive)>,
    pub started: f64,
    pub elapsed: Duration,
}

/// Sends a command and watches the child until it has answered or is gone.
///
/// `expired` gets the time so far, and names the limit that has run out, if one has.
pub fn ask(
    child: &mut Child,
    command: Command,
    mut expired: impl FnMut(Duration) -> Flow<Option<String>>,
) -> Flow<Answer> {
    let (started_at, clock) = (host::now(), Instant::now());
    let (mut started, mut account, mut listing) = (false, Account::default(), None);
    let (mut libraries, mut forked, mut motives) = (Vec::new(), None, Vec::new());
    let mut loading = None;
    let mut event = child.send(command).map(|()| None);
    let ending = loop {
        match event {
            Ok(Some(Event::Report(Report::Started))) => started = true,
            Ok(Some(Event::Report(Report::Read { motive }))) => {
                motives.push((child.count_accesses(), motive));
                event = child.send(Command::Ping).map(|()| None);
                continue;
            }
            Ok(Some(Event::Report(Report::Exiting(last)))) => {
                (account, libraries) = (*last, child.libraries());
                // It waits for this, so that it is still there to be looked at.
                let _ = child.send(Command::Exit);
            }
            Ok(Some(Event::Report(Report::Ended(last)))) => {
                (account, libraries) = (*last, child.libraries());
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Listed(units)))) => {
                listing = Some(units);
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Loaded(outcome)))) => {
                loading = Some(outcome);
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Pong))) => break Ending::Reported,
            Ok(Some(Event::Report(Report::Forked { warden }))) => {
                forked = Some(warden);
                break Ending::Reported;
            }
            Ok(Some(Event::Report(Report::Trouble { message }))) => break Ending::Trouble(message),
            Ok(Some(Event::Gone(ending))) => break ending,
            Err(error) => break Ending::Trouble(error.to_string()),
            Ok(None) => {
                if let Some(limit) = expired(clock.elapsed())? {
                    break Ending::TimedOut(limit);
                }
            }
        }
        event = child.wait(TICK);
    };
    let elapsed = clock.elapsed();
    if ending != Ending::Reported {
        child.kill();
    }
    Ok(Answer {
        seen: Observation { started, ending, account, file_read: None },
        listing,
        loading,
        forked,
        libraries,
        accesses: child.take_accesses(),
        motives,
        pieces: child.log.take_pieces(),
        results: None,
        log: child.take_log(),
        started: started_at,
        elapsed,
    })
}

pub fn exceeded(limit: Option<f64>, elapsed: Duration, name: &str) -> Option<String> {
    let limit = limit.filter(|&limit| elapsed.as_secs_f64() >= limit)?;
    Some(format!("{name} of {limit} s"))
}
