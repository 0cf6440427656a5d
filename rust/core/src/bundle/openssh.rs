//! Has `ssh-keygen` make and check signatures, as git does. It knows passphrases and agents.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::error::{AtPath, Error, Result};
use crate::model::SignatureFiles;

/// A signature for one purpose is worth nothing for another.
const NAMESPACE: &str = "valpack";

fn output(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| {
        Error::Program(format!("Signatures need ssh-keygen, from OpenSSH 8.7 or later: {error}"))
    })
}

fn complaint(ended: &Output) -> String {
    let said = String::from_utf8_lossy(&ended.stderr);
    said.lines().last().unwrap_or_default().trim().trim_end_matches('.').into()
}

fn scratch_with(files: &[(&str, &str)]) -> Result<TempDir> {
    let folder = tempfile::tempdir().writing(&std::env::temp_dir())?;
    files
        .iter()
        .try_for_each(|it| fs::write(folder.path().join(it.0), it.1))
        .writing(folder.path())?;
    Ok(folder)
}

/// `key` is a private key, or a public one whose other half an agent has.
pub fn sign(statement: &str, key: &Path) -> Result<String> {
    let folder = scratch_with(&[("statement", statement)])?;
    let mut command = Command::new("ssh-keygen");
    command
        .args(["-Y", "sign", "-n", NAMESPACE, "-f"])
        .arg(key)
        .arg(folder.path().join("statement"));
    // It asks for a passphrase at the terminal only if it has that as its input.
    let ended = output(command.stdin(Stdio::inherit()))?;
    fs::read_to_string(folder.path().join("statement.sig")).map_err(|_| {
        Error::Argument(format!(
            "Cannot sign with the key '{}': {}",
            key.display(),
            complaint(&ended)
        ))
    })
}

pub struct Checker(TempDir);

impl Checker {
    pub fn new(files: &SignatureFiles) -> Result<Self> {
        scratch_with(&[("statement", &files.statement), ("signature", &files.signature)]).map(Self)
    }

    /// The key's fingerprint, if the signature is of this very statement.
    pub fn key(&self) -> Result<Option<String>> {
        let ended = output(self.command("check-novalidate")?.args(["-n", NAMESPACE]))?;
        let said = String::from_utf8_lossy(&ended.stdout);
        Ok(said.split_whitespace().last().filter(|_| ended.status.success()).map(String::from))
    }

    /// To whom `signers` gave the key, for this purpose and at this time in UTC.
    pub fn principal(&self, signers: &Path, time: &str) -> Result<Option<String>> {
        let time = format!("verify-time={}", time.replace(|it: char| !it.is_ascii_digit(), ""));
        let listed = |action| -> Result<Command> {
            let mut command = self.command(action)?;
            command.arg("-f").arg(signers).args(["-O", &time]).env("TZ", "UTC");
            Ok(command)
        };
        let found = output(&mut listed("find-principals")?)?;
        for principal in String::from_utf8_lossy(&found.stdout).lines() {
            if output(listed("verify")?.args(["-n", NAMESPACE, "-I", principal]))?.status.success()
            {
                return Ok(Some(principal.into()));
            }
        }
        let said = String::from_utf8_lossy(&found.stderr);
        match said.lines().find(|it| it.contains("invalid") || it.contains("bad options")) {
            Some(fault) => {
                Err(Error::Argument(format!("The allowed signers have a fault: {}", fault.trim())))
            }
            None => Ok(None),
        }
    }

    fn command(&self, action: &str) -> Result<Command> {
        let (mut command, statement) =
            (Command::new("ssh-keygen"), self.0.path().join("statement"));
        command.args(["-Y", action, "-s"]).arg(self.0.path().join("signature"));
        command.stdin(File::open(&statement).reading(&statement)?);
        Ok(command)
    }
}
