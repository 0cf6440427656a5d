//! Whether runs are the shares of one run, and what the whole then is.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::model::{Dependency, Identity, Record, Request, Session, Several, difference};

pub struct Whole<'a> {
    pub request: Request,
    /// For each package of the request, its share and its place in that.
    pub owners: Vec<(&'a Record, usize)>,
    pub identities: BTreeMap<&'a Dependency, &'a Option<Identity>>,
}

/// A run that was recorded with `shard`.
struct Share<'a> {
    record: &'a Record,
    number: u32,
    count: u32,
    packages: &'a [String],
}

pub fn join(records: &[Record]) -> Result<Whole<'_>> {
    let mut shares: Vec<_> = records.iter().map(Share::of).collect::<Result<_>>()?;
    let first = shares.first().ok_or_else(|| Error::Foreign("There are no shares".into()))?;
    shares.iter().try_for_each(|other| first.refuse_if_foreign(other))?;
    shares.sort_by_key(|share| share.number);
    refuse_if_incomplete(&shares)?;

    let identities = common_identities(records)?;
    let owners = shares[0].packages.iter().map(|name| owner(records, name));
    let owners: Vec<_> = owners.collect::<Result<_>>()?;
    let packages = owners.iter().map(|&(share, place)| share.request.packages[place].clone());
    let request = shares[0].record.request.about(packages.collect());
    let plan = shares[0].record.request.plan.clone();
    Ok(Whole {
        request: Request { session: merged_session(&shares), plan, ..request },
        owners,
        identities,
    })
}

fn quoted(record: &Record) -> String {
    format!("'{}'", record.dir.display())
}

fn unless_alike(first: &Record, other: &Record, differences: &[String]) -> Result<()> {
    if differences.is_empty() {
        return Ok(());
    }
    let (first, other, differences) = (quoted(first), quoted(other), differences.join("; "));
    Err(Error::Foreign(format!("{other} does not belong with {first}: {differences}")))
}

impl<'a> Share<'a> {
    fn of(record: &'a Record) -> Result<Self> {
        let Session { shard: Some([number, count]), shard_of: Some(packages), .. } =
            &record.request.session
        else {
            return Err(Error::Foreign(format!(
                "{} was not recorded with `shard`",
                quoted(record)
            )));
        };
        Ok(Self { record, number: *number, count: *count, packages })
    }

    fn refuse_if_foreign(&self, other: &Self) -> Result<()> {
        let mut differences = Vec::new();
        if self.count != other.count {
            let (then, now) = (self.count, other.count);
            differences.push(format!("the number of shares was {then} and is {now}"));
        }
        let is_unshared =
            |name: &&String| self.packages.contains(name) != other.packages.contains(name);
        let unshared = self.packages.iter().chain(other.packages).filter(is_unshared);
        let unshared = Vec::from_iter(unshared.take(20).cloned()).join(", ");
        if !unshared.is_empty() {
            differences.push(format!("only one of them was asked for {unshared}"));
        }
        let changes = self.record.request.session.changes_of_run(&other.record.request.session);
        differences.extend(changes.iter().map(ToString::to_string));
        unless_alike(self.record, other.record, &differences)
    }
}

/// `shares` are in order.
fn refuse_if_incomplete(shares: &[Share]) -> Result<()> {
    let count = shares[0].count;
    let is_missing = |number: &u32| shares.binary_search_by_key(number, |it| it.number).is_err();
    let missing = Vec::from_iter((1..=count).filter(is_missing).take(20).map(|it| it.to_string()));
    let problem =
        if let Some([one, two]) = shares.windows(2).find(|it| it[0].number == it[1].number) {
            let (number, one, two) = (one.number, quoted(one.record), quoted(two.record));
            format!("Share {number} of {count} is repeated: {one} and {two}")
        } else if !missing.is_empty() {
            let verb = if missing.len() == 1 { "is" } else { "are" };
            format!("Of the {count} shares, {} {verb} missing", missing.join(", "))
        } else if let Some(share) = shares.iter().find(|share| !share.record.is_finished()) {
            format!("{} has not finished. See `oq_resume()`", quoted(share.record))
        } else {
            return Ok(());
        };
    Err(Error::Foreign(problem))
}

fn merged_session(shares: &[Share]) -> Session {
    fn all<T: Clone + PartialEq>(
        shares: &[Share],
        field: fn(&Session) -> Option<&[T]>,
    ) -> Option<Several<T>> {
        let mut distinct = Vec::new();
        for value in shares.iter().filter_map(|it| field(&it.record.request.session)).flatten() {
            if !distinct.contains(value) {
                distinct.push(value.clone());
            }
        }
        (!distinct.is_empty()).then_some(Several(distinct))
    }

    let mut session = shares[0].record.request.session.clone();
    session.jobs = all(shares, |it| it.jobs.as_deref());
    session.engine = all(shares, |it| it.engine.as_deref());
    session.protection = all(shares, |it| it.protection.as_deref());
    session.machine.host = all(shares, |it| Some(&it.machine.host)).unwrap_or_default();
    session.machine.user = all(shares, |it| Some(&it.machine.user)).unwrap_or_default();
    Session { shard: None, shard_of: None, shares: Some(shares[0].count), ..session }
}

/// A record has one fingerprint for each package, so the shares must agree on those they both used.
fn common_identities(shares: &[Record]) -> Result<BTreeMap<&Dependency, &Option<Identity>>> {
    let mut common = BTreeMap::new();
    for (place, share) in shares.iter().enumerate() {
        for earlier in &shares[..place] {
            let differences = Vec::from_iter(share.identities.iter().filter_map(|(one, found)| {
                difference(one, earlier.identities.get(one)?.as_ref(), found.as_ref())
            }));
            unless_alike(earlier, share, &differences)?;
        }
        common.extend(&share.identities);
    }
    Ok(common)
}

/// The one share that has the package, and the package's place in it.
fn owner<'a>(shares: &'a [Record], name: &str) -> Result<(&'a Record, usize)> {
    let owners = shares.iter().filter_map(|share| Some((share, share.request.find_package(name)?)));
    match Vec::from_iter(owners)[..] {
        [only] => Ok(only),
        ref others => Err(Error::Foreign(format!(
            "{name} is in {} of the shares, so their hosts did not have the same files to divide",
            others.len()
        ))),
    }
}
