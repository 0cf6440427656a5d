//! The settings of a run and the facts about its machine: `oq$session`.
//!
//! A bundle's `session.json` is made from these types, so the order of the fields is part of the
//! format, and a field that older runs lack is left out where it is absent.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::ops::Deref;
use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Kind, rows};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub types: Several<Kind>,
    #[serde(rename = "lib.loc")]
    pub lib_loc: Several<PathBuf>,
    pub max_topics: Option<u32>,
    pub timeout: Option<f64>,
    pub unit_timeout: Option<f64>,
    pub jobs: Option<Several<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Several<Backend>>,
    pub donttest: bool,
    pub sources: Option<Several<PathBuf>>,
    pub not_cran: bool,
    pub expectations: Option<PathBuf>,
    /// The folders in `expectations` that have the name of no installed package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stray_expectations: Option<Several<String>>,
    /// The record whose results this run's are compared with, and the digest of its journal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_sha256: Option<String>,
    /// The plan's file, and its digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_sha256: Option<String>,
    /// What each script gives to `set.seed()` first. Examples always get 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// The children's variables. One whose value must not be stored has [`MASK`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<Variables>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writable: Option<Several<PathBuf>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<bool>,
    /// A merged run has that of each share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protection: Option<Several<Protection>>,
    /// This run is the share with the first number, of as many as the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<[u32; 2]>,
    /// The packages of all the shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard_of: Option<Several<String>>,
    #[serde(flatten)]
    pub machine: Machine,
    /// This run was merged from so many shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shares: Option<u32>,
}

/// A merged run has the host and the user of each share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub r_version: String,
    pub platform: String,
    pub os: Option<String>,
    pub host: Several<String>,
    pub user: Several<String>,
    pub locale: String,
    pub time_zone: String,
    pub blas: String,
    pub lapack: String,
    pub lib_paths: Several<PathBuf>,
    pub valpack_version: String,
    pub valpack_sha256: String,
}

pub type Variables = BTreeMap<String, String>;

/// What stands in the place of a secret.
pub const MASK: &str = "<masked>";

/// What keeps a unit's writes from the rest of the disk. The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    /// A mount namespace, in which they are thrown away or refused.
    Namespaces,
    /// Landlock refuses them.
    Landlock,
    /// Nothing does. The libraries and the stored runs are checked at the end.
    None,
}

/// Who executes the packages: the `engine` argument.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    Local,
    /// Other R sessions, which the package future reaches.
    Future,
}

/// One of R's vectors, which is stored as a scalar when it has one item.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "ScalarOrArray<T>")]
pub struct Several<T>(pub Vec<T>);

#[derive(Deserialize)]
#[serde(untagged)]
enum ScalarOrArray<T> {
    Array(Vec<T>),
    Scalar(T),
}

impl<T> From<ScalarOrArray<T>> for Several<T> {
    fn from(stored: ScalarOrArray<T>) -> Self {
        match stored {
            ScalarOrArray::Array(items) => Self(items),
            ScalarOrArray::Scalar(item) => Self(vec![item]),
        }
    }
}

impl<T: Serialize> Serialize for Several<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [only] => only.serialize(out),
            items => items.serialize(out),
        }
    }
}

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Several<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

rows! {
    /// A field in which two sessions differ, with its values as R users would write them.
    #[derive(Clone, PartialEq)]
    pub struct SessionChange {
        pub field: String,
        pub old: String,
        pub new: String,
    }
}

impl SessionChange {
    pub fn of<T: Serialize + PartialEq>(field: &str, old: &T, new: &T) -> Option<Self> {
        let text = |value| as_text(&serde_json::to_value(value).unwrap_or_default());
        (old != new).then(|| Self { field: field.into(), old: text(old), new: text(new) })
    }
}

impl Display for SessionChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} was {} and is {}", self.field, self.old, self.new)
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(as_text)).join(", "),
        Value::Bool(flag) => flag.to_string().to_uppercase(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::String(text) => text.clone(),
        Value::Object(_) => value.to_string(),
    }
}

/// The changes in the named fields of two structs.
macro_rules! changes {
    ($old:expr, $new:expr; $($field:ident),+) => {
        Vec::from_iter(
            [$($crate::model::SessionChange::of(stringify!($field), &$old.$field, &$new.$field)),+]
                .into_iter()
                .flatten(),
        )
    };
}
pub(crate) use changes;

impl Machine {
    /// Rows belong to one record only if there are none of these.
    pub fn changes_of_r(&self, new: &Self) -> Vec<SessionChange> {
        changes!(self, new; r_version, platform, blas, lapack, time_zone, valpack_version)
    }

    /// All but who ran it and where, and the libraries.
    pub fn changes_of_system(&self, new: &Self) -> Vec<SessionChange> {
        [self.changes_of_r(new), changes!(self, new; os, locale, valpack_sha256)].concat()
    }
}

impl Session {
    /// In the settings that decide what code runs, and how.
    pub fn changes_of_conditions(&self, new: &Self) -> Vec<SessionChange> {
        let own = changes!(self, new; max_topics, donttest, not_cran, writable, network);
        [own, self.changes_of_variables(new)].concat()
    }

    fn changes_of_variables(&self, new: &Self) -> Vec<SessionChange> {
        let (old, new) = (self.env.as_ref(), new.env.as_ref());
        let names = BTreeSet::from_iter(old.into_iter().chain(new).flat_map(Variables::keys));
        let change = |name: &String| {
            let [old, new] = [old, new].map(|variables| variables?.get(name));
            SessionChange::of(&format!("the variable {name}"), &old, &new)
        };
        names.into_iter().filter_map(change).collect()
    }

    /// All that a reader of two records should know: everything but how the work was divided.
    pub fn all_changes(&self, new: &Self) -> Vec<SessionChange> {
        let mut changes = self.changes_of_run(new);
        changes.retain(|change| change.field != "baseline_sha256");
        changes.extend(changes!(self, new; stray_expectations, protection, shard));
        changes.extend(changes!(self.machine, new.machine; host, user));
        changes
    }

    /// All that the shares of one run have in common.
    pub fn changes_of_run(&self, new: &Self) -> Vec<SessionChange> {
        [
            changes!(self, new; types, timeout, unit_timeout, sources, expectations, baseline_sha256),
            changes!(self, new; plan_sha256),
            Vec::from_iter(SessionChange::of("lib.loc", &self.lib_loc, &new.lib_loc)),
            self.changes_of_conditions(new),
            self.machine.changes_of_system(&new.machine),
            changes!(self.machine, new.machine; lib_paths),
        ]
        .concat()
    }
}
