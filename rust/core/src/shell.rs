//! The command line of `exec/valpack`. R carries the commands out.

use std::ops::Not;

use clap::{ArgAction, Args, Parser};
use serde::Serialize;

/// Run the code of installed R packages, and record what really happened.
#[derive(Debug, Parser, Serialize)]
#[command(name = "valpack", version, after_help = EXIT_CODES)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Draft a plan, or say what a study uses and its plan lacks
    Plan {
        /// A study's folder, an renv.lock, a DESCRIPTION, or names of packages
        #[arg(required = true)]
        from: Vec<String>,
        /// The plan; one that exists is left as it is
        #[arg(long, value_name = "FILE", default_value = "plan.yml")]
        path: String,
        #[command(flatten)]
        #[serde(flatten)]
        libraries: Libraries,
    },
    /// Check the library against a plan, an renv.lock or a bundle, and run no example
    #[command(after_help = EXIT_CODES)]
    Installation {
        against: String,
        #[command(flatten)]
        #[serde(flatten)]
        libraries: Libraries,
    },
    /// Start a file of expectations for each function whose requirement has no evidence
    Starter {
        /// A run's folder or a bundle
        record: String,
        /// The folder of expectations
        folder: String,
    },
    /// Qualify packages
    #[command(after_help = EXIT_CODES)]
    Record(Box<Record>),
    /// Finish a run that was cut short, or conclude and bundle one that is finished
    #[command(after_help = EXIT_CODES)]
    Resume {
        /// The run's folder [default: the last unfinished run]
        dir: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        common: Common,
    },
    /// Join the shares of a run into one record
    #[command(after_help = EXIT_CODES)]
    Merge {
        /// The folder or bundle of each share
        #[arg(required = true)]
        dirs: Vec<String>,
        /// Where to keep the journal and the logs
        #[arg(long, value_name = "FOLDER")]
        dir: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        filing: Filing,
    },
    /// List the failures and gaps of a run, or draft the log in which to accept them
    Deviations {
        /// A run's folder or a bundle
        record: String,
        /// A new .xlsx or .csv file to write the log to
        path: Option<String>,
        /// An earlier log, whose entries are carried over where they still apply
        #[arg(long, value_name = "FILE")]
        accepted: Option<String>,
    },
    /// Check that a bundle is as it was written
    Verify {
        /// The bundle's folder
        bundle: String,
        /// The digest that was printed when it was written
        #[arg(long, value_name = "SHA256")]
        digest: Option<String>,
        /// OpenSSH's allowed_signers file; the bundle then has to be signed, by keys that it lists
        #[arg(long, value_name = "FILE")]
        signers: Option<String>,
    },
    /// Sign a bundle or a plan with an SSH key
    Sign {
        /// The bundle's folder, or the plan's file
        path: String,
        /// A private key, or a public key whose other half is in an agent
        #[arg(long, value_name = "FILE")]
        key: String,
        /// The signer's name, as it is to be printed
        #[arg(long)]
        name: String,
        /// One of authored, reviewed, approved and rejected
        #[arg(long)]
        meaning: String,
        /// Needed to approve a bundle that is not qualified
        #[arg(long, value_name = "TEXT")]
        comment: Option<String>,
    },
    /// Write the report of a bundle, or a draft of a run's
    Document(Box<Document>),
    /// Show what changed between two runs or bundles
    #[command(after_help = EXIT_CODES)]
    Compare {
        old: String,
        new: String,
        /// The largest relative change in a number that counts as none [default: 1.5e-8]
        #[arg(long, value_name = "NUMBER")]
        tolerance: Option<f64>,
        /// Write a new page with the old and the new results side by side
        #[arg(long, value_name = "FILE")]
        html: Option<String>,
    },
}

/// A flag that is not given is left out, or it could contradict a plan.
#[derive(Debug, Args, Serialize)]
#[command(about = None, long_about = None)]
pub struct Record {
    /// Names of installed packages
    #[arg(required_unless_present_any = ["all", "plan"])]
    packages: Vec<String>,
    /// Every package in the libraries
    #[arg(long, conflicts_with = "packages")]
    all: bool,
    /// A plan, which names the packages, the settings and the requirements
    #[arg(long, value_name = "FILE")]
    plan: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    libraries: Libraries,
    /// Any of examples, tests, vignettes, expectations and reference, with commas between [default: examples]
    #[arg(long, value_delimiter = ',')]
    types: Vec<String>,
    /// The most help topics to take from each package
    #[arg(long, value_name = "N")]
    max_topics: Option<u32>,
    /// The time for each package and type [default: 600]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// The time for each unit
    #[arg(long, value_name = "SECONDS")]
    unit_timeout: Option<f64>,
    /// Run code inside \donttest{}
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not")]
    donttest: bool,
    /// A source tarball or folder to take tests from, or a folder of those; may be repeated
    #[arg(long, value_name = "PATH")]
    sources: Vec<String>,
    /// Run tests as they would run away from CRAN
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not")]
    not_cran: bool,
    /// The folder that holds a folder of expectation files for each package
    #[arg(long, value_name = "FOLDER")]
    expectations: Option<String>,
    /// NAME=VALUE sets a variable. NAME passes yours, and masks its value; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// A folder that the packages' code may really write to; may be repeated
    #[arg(long, value_name = "FOLDER")]
    writable: Vec<String>,
    /// Leave the packages' code only the loopback network
    #[arg(long = "no-network", action = ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    network: bool,
    /// A bundle or run whose rows are carried over where nothing has changed
    #[arg(long, value_name = "FOLDER")]
    reuse: Option<String>,
    /// A bundle or run to compare the results with; a changed number is a gap
    #[arg(long, value_name = "FOLDER")]
    baseline: Option<String>,
    /// Take only share I of N, for `valpack merge` to join
    #[arg(long, value_name = "I/N", value_parser = share)]
    shard: Option<[u32; 2]>,
    /// Where to keep the journal and the logs
    #[arg(long, value_name = "FOLDER")]
    dir: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    common: Common,
}

#[derive(Debug, Args, Serialize)]
pub struct Document {
    /// A bundle, or a run's folder
    #[arg(value_name = "RECORD")]
    x: String,
    /// A new .docx, .pdf or .html file
    path: String,
    /// full, or summary to leave out the appendices [default: full]
    #[arg(long)]
    detail: Option<String>,
    /// [default: the plan's]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The document's number
    #[arg(long, value_name = "TEXT")]
    number: Option<String>,
    #[arg(long, value_name = "TEXT")]
    organisation: Option<String>,
    /// A PNG or JPEG image
    #[arg(long, value_name = "FILE")]
    logo: Option<String>,
    /// Any of authored, reviewed and approved, with commas between
    #[arg(long, value_delimiter = ',', value_name = "ROLES")]
    must_sign: Vec<String>,
    /// OpenSSH's allowed_signers file, by which signatures are confirmed
    #[arg(long, value_name = "FILE")]
    signers: Option<String>,
    /// A deviation log, for a draft
    #[arg(long, value_name = "FILE")]
    accepted: Option<String>,
}

#[derive(Debug, Args, Serialize)]
pub struct Libraries {
    /// A library to find the packages in; may be repeated [default: R's own]
    #[arg(long, alias = "lib-loc", value_name = "FOLDER")]
    #[serde(rename = "lib.loc")]
    lib: Vec<String>,
}

#[derive(Debug, Args, Serialize)]
pub struct Common {
    /// How many cores to keep busy [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<u32>,
    /// Show no progress
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    #[serde(flatten)]
    filing: Filing,
}

#[derive(Debug, Args, Serialize)]
pub struct Filing {
    /// Write a sealed bundle to this new folder
    #[arg(long, value_name = "FOLDER")]
    bundle: Option<String>,
    /// A log from `valpack deviations`, with justification and by filled in
    #[arg(long, value_name = "FILE")]
    accepted: Option<String>,
}

fn share(text: &str) -> Result<[u32; 2], &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| Some([i.parse().ok()?, n.parse().ok()?]));
    numbers
        .filter(|&[i, n]| (1..=n).contains(&i))
        .ok_or("a share is written like 2/8, counting from 1")
}

const EXIT_CODES: &str = "\
Exit status:
  0  qualified; the installation is as expected; the bundle is intact; nothing got worse
  1  failures; the installation differs; the bundle was changed, or its signatures do not hold;
     units or tests newly fail; expectations are newly unmet or bad; numbers or structure changed
  2  incomplete; evidence has gone, or an unmet expectation was edited
  3  wrong usage
  4  valpack could not do its work";

/// What to print instead of carrying out a command: the help, the version, or a mistake.
#[derive(Debug, Serialize)]
pub struct Reply {
    pub text: String,
    pub is_mistake: bool,
}

pub fn parse_command_line(words: Vec<String>) -> Result<Command, Reply> {
    Command::try_parse_from(["valpack".into()].into_iter().chain(words))
        .map_err(|reply| Reply { text: reply.to_string(), is_mistake: reply.use_stderr() })
}
