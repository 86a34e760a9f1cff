//! The real binary on a real SQLite file: starting, stopping, crashing and operating.

#[path = "../support/mod.rs"]
mod support;

mod contract;
mod daily;
mod erasure;
mod faults;
mod journal;
mod operating;
mod restart;
mod signals;
mod starting;

use gridcade::store::Store;
use std::process::Command;
use std::sync::Arc;
use support::{Process, recovery::ADMIN_TOKEN};
use tempfile::TempDir;

/// A store's file, in a folder of its own.
struct Place {
    folder: TempDir,
    file: String,
}

impl Place {
    async fn new() -> Place {
        let folder = TempDir::new().unwrap();
        Place { file: folder.path().join("store.db").display().to_string(), folder }
    }

    fn command(&self) -> Command {
        let mut command = Process::command();
        command.env("GRIDCADE_STORE", &self.file).env("GRIDCADE_ADMIN_TOKEN", ADMIN_TOKEN);
        command
    }

    fn serve(&self) -> Process {
        Process::spawn(&mut self.command())
    }

    async fn open(&self) -> Arc<dyn Store> {
        gridcade::store::Location::File(self.file.clone().into()).open().await.unwrap()
    }
}
