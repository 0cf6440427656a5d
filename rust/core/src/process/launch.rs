//! How children are started on this machine. None of it is part of the record.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use valpack_confine::Setup;

use super::confinement::{Confinement, Enclosure};
use super::environment::{choose_variables, unmasked};
use super::secrets::Secrets;
use crate::error::Result;
use crate::model::{Request, Variables};

/// What R knows of it.
#[derive(Debug, Clone, Deserialize)]
pub struct Launch {
    pub r: PathBuf,
    pub warden: PathBuf,
    pub worker: PathBuf,
    /// A folder that the caller deletes after the run.
    pub scratch: PathBuf,
    /// Where a traced run's children leave their traces.
    pub traces: Option<PathBuf>,
    /// The folder of the user's stored runs.
    pub stored_runs: PathBuf,
    /// The user's key for the digests of secrets.
    pub key_file: PathBuf,
    /// The variables that valpack sets, unless the user has.
    pub env: Variables,
    /// How many cores to keep busy.
    pub jobs: usize,
}

/// What the request adds to that.
pub struct Conditions {
    /// A child's whole environment, but for the variables that name its scratch folders.
    pub variables: BTreeMap<String, OsString>,
    pub secrets: Secrets,
    pub confinement: Confinement,
}

/// A user's folders, each with its place in a scratch home. `R_user_dir()` follows them.
const USER_FOLDERS: [(&str, &str); 5] = [
    ("HOME", ""),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

impl Conditions {
    pub fn new(request: &Request, launch: &Launch, dir: &Path) -> Result<Self> {
        let recorded = match &request.session.env {
            Some(recorded) => recorded.clone(),
            None => choose_variables(Variables::new(), &[])?,
        };
        let own = launch.env.iter().map(|(name, value)| (name.clone(), value.into()));
        let variables = own.chain(unmasked(&recorded)?).collect();
        let secrets = Secrets::new(&recorded, &variables)?;
        Ok(Self { variables, secrets, confinement: Confinement::new(request, launch, dir)? })
    }

    /// For a child whose working folder and home are in `place`.
    pub fn setup(&self, enclosure: &Enclosure, place: &Path) -> Setup {
        Setup {
            // One level down, so that what a unit writes to `..` is cleared as well.
            work: place.join("work"),
            folders: self.user_folders(&place.join("home")),
            ..enclosure.setup.clone()
        }
    }

    /// The variables that lead into a scratch home, apart from those that the user has given.
    pub fn user_folders(&self, home: &Path) -> Vec<(String, PathBuf)> {
        let free = USER_FOLDERS.iter().filter(|(name, _)| !self.variables.contains_key(*name));
        free.map(|&(name, place)| (name.into(), home.join(place).components().collect())).collect()
    }
}
