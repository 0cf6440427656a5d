//! Outside Linux, nothing is confined and nothing is watched.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::{Access, Bounds, Setup};

pub fn has_landlock() -> bool {
    false
}

pub fn mount_points() -> io::Result<Vec<(PathBuf, String)>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn hold(_: &Bounds) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn enter(setup: &Setup, _: &UnixStream) -> io::Result<()> {
    setup.move_in()
}

pub enum Watcher {}

impl Watcher {
    pub fn receive(_: Setup, _: &UnixStream) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn take_seen(&mut self) -> Vec<Access> {
        match *self {}
    }

    pub fn serve(&mut self, _: impl FnOnce(Vec<Access>)) {
        match *self {}
    }
}

impl AsFd for Watcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match *self {}
    }
}
