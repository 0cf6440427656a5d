//! Chooses how children are confined on this machine, and gives each lane its enclosure.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use nix::unistd::{AccessFlags, access};
use valpack_confine::{Bounds, Setup, has_landlock, mount_points};

use super::Launch;
use crate::error::{Error, Result};
use crate::model::{Protection, Request};

/// Names the best protection that may be used.
const CHOICE: &str = "VALPACK_PROTECTION";

/// Servers have their sockets in these, and a socket does not work through an overlay.
const NEVER_OVERLAID: [&str; 5] = ["/dev", "/proc", "/run", "/sys", "/var"];

/// The best protection that this system offers, or an error if `network` cannot be enforced.
pub fn best_protection(warden: &Path, scratch: &Path, network: bool) -> Result<Protection> {
    let choices: &[Protection] = match env::var(CHOICE).unwrap_or_default().to_lowercase().as_str()
    {
        "" | "namespaces" => &[Protection::Namespaces, Protection::Landlock],
        "landlock" => &[Protection::Landlock],
        "none" => &[],
        other => {
            let choices = "namespaces, landlock or none";
            return Err(Error::Argument(format!("{CHOICE} is '{other}', and can be {choices}")));
        }
    };
    let mut usable = choices.iter().chain([&Protection::None]);
    usable.find(|&&it| is_offered(it, warden, scratch, network)).copied().ok_or(Error::NoNamespaces)
}

fn is_offered(protection: Protection, warden: &Path, scratch: &Path, network: bool) -> bool {
    match protection {
        Protection::Namespaces => {
            let (scratch, own) = (scratch.into(), scratch.into());
            Holder::start(warden, &Bounds { scratch, own, network, ..Bounds::default() }).is_ok()
        }
        Protection::Landlock => network && has_landlock(),
        Protection::None => network,
    }
}

/// The same for all the children of a run.
pub struct Confinement {
    pub protection: Protection,
    warden: PathBuf,
    setup: Setup,
}

/// What the processes of one lane share.
pub struct Enclosure {
    pub setup: Setup,
    holder: Option<Holder>,
}

impl Confinement {
    /// `dir` is the run's folder.
    pub fn new(request: &Request, launch: &Launch, dir: &Path) -> Result<Self> {
        let network = request.session.network.unwrap_or(true);
        let protection = match request.session.protection.as_deref() {
            Some(&[only]) => only,
            _ => best_protection(&launch.warden, &launch.scratch, network)?,
        };
        let writable = request.session.writable.iter().flat_map(|it| it.iter());
        let mut bounds = Bounds {
            scratch: launch.scratch.clone(),
            writable: writable.chain(&launch.traces).cloned().collect(),
            network,
            ..Bounds::default()
        };
        let mut uses_landlock = protection == Protection::Landlock;
        if protection == Protection::Namespaces {
            let mounts = mount_points().unwrap_or_default();
            bounds.discarding = discarding(places(request, launch, dir), &bounds, &mounts);
            // What is mounted on demand arrives writable.
            let is_on_demand =
                |(point, kind): &(PathBuf, String)| kind == "autofs" && !point.starts_with("/proc");
            uses_landlock = mounts.iter().any(is_on_demand) && has_landlock();
        }
        let is_watched = !env::var(CHOICE).is_ok_and(|it| it.eq_ignore_ascii_case("none"));
        let setup = Setup { bounds, uses_landlock, is_watched, ..Setup::default() };
        Ok(Self { protection, warden: launch.warden.clone(), setup })
    }

    /// For a run that was planned earlier, or on another host.
    pub fn check(&self) -> Result<()> {
        let Bounds { scratch, network, writable, .. } = &self.setup.bounds;
        let gone = writable.iter().filter(|folder| !folder.is_dir());
        let mut changes = Vec::from_iter(
            gone.map(|it| format!("the writable folder '{}' is gone", it.display())),
        );
        if !is_offered(self.protection, &self.warden, scratch, *network) {
            changes.push(format!(
                "the protection was {:?}, which this system does not offer ({CHOICE} chooses it for a new run)",
                self.protection
            ));
        }
        if changes.is_empty() { Ok(()) } else { Err(Error::Changed(changes)) }
    }

    /// `own` is the part of the scratch folder in which its processes may write.
    pub fn enclose(&self, own: &Path) -> io::Result<Enclosure> {
        fs::create_dir_all(own)?;
        let mut setup = self.setup.clone();
        setup.bounds.own = own.into();
        let start = || Holder::start(&self.warden, &setup.bounds);
        let holder = (self.protection == Protection::Namespaces).then(start).transpose()?;
        setup.holder = holder.as_ref().map(|holder| holder.0.id());
        Ok(Enclosure { setup, holder })
    }

    /// Whether a write to this path can reach the disk.
    pub fn lets_through(&self, path: &Path) -> bool {
        self.protection == Protection::None
            || self.setup.bounds.writable.iter().any(|folder| path.starts_with(folder))
    }
}

impl Enclosure {
    /// Starts to take it down. That takes the kernel some milliseconds, and dropping it waits.
    pub fn release(&mut self) {
        let _ = self.holder.as_mut().map(|holder| holder.0.kill());
    }
}

/// Where code is likely to write, and plain R would let it.
fn places(request: &Request, launch: &Launch, dir: &Path) -> BTreeSet<PathBuf> {
    let top = fs::read_dir("/").into_iter().flatten().flatten();
    let top = top.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path());
    let sources = request.packages.iter().filter_map(|it| Some(it.source.as_ref()?.path.clone()));
    let named = [dir.into(), launch.stored_runs.clone(), "/var/tmp".into(), "/var/cache".into()];
    let places = (named.into_iter().chain(sources).chain(request.libraries.clone()))
        .chain(request.session.expectations.clone())
        .chain(env::var_os("HOME").map(PathBuf::from))
        .chain(env::current_dir())
        .filter_map(|place| place.canonicalize().ok())
        // Otherwise a lane gets an empty one.
        .map(|place| if place.starts_with("/dev/shm") { "/dev/shm".into() } else { place });
    places
        .chain(top)
        .filter(|place| !NEVER_OVERLAID.iter().any(|it| place == Path::new(it)))
        .collect()
}

/// The outermost places that can have an overlay. One would hide the mounts below it.
fn discarding(
    places: BTreeSet<PathBuf>,
    bounds: &Bounds,
    mounts: &[(PathBuf, String)],
) -> Vec<PathBuf> {
    let mut chosen: Vec<PathBuf> = Vec::new();
    for place in places {
        let is_covered = chosen.iter().chain(&bounds.writable).any(|it| place.starts_with(it));
        let is_in_the_way = |(point, kind): &(PathBuf, String)| {
            point.starts_with(&place) && (*point != place || kind == "autofs")
        };
        let may_write = || access(&place, AccessFlags::W_OK).is_ok() && place.is_dir();
        if !is_covered && !mounts.iter().any(is_in_the_way) && may_write() {
            chosen.push(place);
        }
    }
    chosen
}

/// A process that keeps namespaces alive. It ends with this one, since it waits on a pipe.
struct Holder(Child);

impl Holder {
    fn start(warden: &Path, bounds: &Bounds) -> io::Result<Self> {
        let mut command = Command::new(warden);
        command.args(["--hold", &serde_json::to_string(bounds)?]).env_clear().process_group(0);
        let mut holder = Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let mut answer = String::new();
        holder.0.stdout.take().map(|it| BufReader::new(it).read_line(&mut answer)).transpose()?;
        if answer != "\n" {
            return Err(io::Error::other(format!("no namespaces: {}", answer.trim_end())));
        }
        Ok(holder)
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
