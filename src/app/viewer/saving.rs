//! Saving in the background, and the questions that come before it or before losing edits.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use super::keeper::Keeper;
use crate::app::interrupt;
use crate::{Error, Result};

pub struct Saving {
    pub keeper: Keeper,
    /// As the user has typed it.
    pub name: String,
    /// What the user must agree to before the file is written.
    pub question: Option<String>,
    work: Option<JoinHandle<Result<String>>>,
}

impl Saving {
    pub fn new(keeper: Keeper) -> Self {
        let name = keeper.new_name(Path::new("")).to_string_lossy().into_owned();
        Self { keeper, name, question: None, work: None }
    }

    /// Has a sudden end save these edits, in place of any before them.
    pub fn guard(&self) {
        let keeper = self.keeper.clone();
        interrupt::before_exit(move || keeper.rescue());
    }

    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    /// Saves, unless there is a question first.
    pub fn ask(&mut self) {
        self.question = self.keeper.question(&self.path());
        if self.question.is_none() {
            self.start();
        }
    }

    pub fn start(&mut self) {
        let (keeper, path) = (self.keeper.clone(), self.path());
        self.question = None;
        self.work.get_or_insert_with(|| std::thread::spawn(move || keeper.save(&path)));
    }

    /// What came of a save that has just ended.
    pub fn take_outcome(&mut self) -> Option<Result<String>> {
        self.work.take_if(|work| work.is_finished()).map(join)
    }

    /// Waits for a save in progress, and then saves whatever is still unsaved.
    pub fn finish(&mut self) -> Vec<Result<String>> {
        self.work.take().map(join).into_iter().chain([self.keeper.rescue()]).collect()
    }

    fn path(&self) -> PathBuf {
        self.name.trim().into()
    }
}

fn join(work: JoinHandle<Result<String>>) -> Result<String> {
    work.join().unwrap_or_else(|_| Err(Error::data("saving has failed")))
}
