//! Corrections to papers, with undo.

use leptos::prelude::*;
use tlcd::exam::{Corrections, Paper};

use super::{App, memory};

const UNDO_STEPS: usize = 200;

impl App {
    /// Changes a subject's corrections. `change` also sees the paper as corrected so far.
    pub fn edit(self, subject: usize, change: impl FnOnce(&mut Corrections, &Paper)) {
        let (assembly, checked) = (self.assembly.get_untracked(), self.checked.get_untracked());
        let (Some(original), Some(checked)) = (assembly.subjects.get(subject), checked.get(subject)) else { return };
        let mut all = self.corrections.get_untracked();
        let own = all.entry(original.paper.subject.clone()).or_default();
        let before = own.clone();
        change(own, &checked.paper);
        if *own == before {
            return;
        }
        memory::remember_paper(self, &original.paper, own);
        self.history.update(|history| {
            history.drain(..history.len().saturating_sub(UNDO_STEPS));
            history.push(self.corrections.get_untracked());
        });
        self.corrections.set(all);
        self.revise();
    }

    pub fn undo(self) {
        let Some(earlier) = self.history.write().pop() else { return };
        for subject in &self.assembly.read_untracked().subjects {
            let own = earlier.get(&subject.paper.subject);
            if own != self.corrections.read_untracked().get(&subject.paper.subject) {
                memory::remember_paper(self, &subject.paper, &own.cloned().unwrap_or_default());
            }
        }
        self.corrections.set(earlier);
        self.revise();
    }

    /// Renames a subject, here and wherever the settings name it.
    pub fn rename(self, subject: usize, name: &str) {
        let names: Vec<String> =
            self.checked.read_untracked().iter().map(|checked| checked.paper.subject.clone()).collect();
        if name.is_empty() || names.iter().any(|other| other == name) {
            self.corrections.notify();
            return self.warn(self.say("Each subject needs a name of its own.", "每个学科需要一个不重复的名称。"));
        }
        for rule in &mut self.settings.write().sources {
            rule.target
                .iter_mut()
                .chain([&mut rule.source])
                .filter(|old| **old == names[subject])
                .for_each(|old| name.clone_into(old));
        }
        self.edit(subject, |corrections, _| corrections.name = Some(name.to_owned()));
    }

    /// Gives a table to a subject, which merges marks, or to a subject of its own.
    pub fn assign(self, title: &str, subject: Option<usize>) {
        let assembly = self.assembly.get_untracked();
        self.owners.update(|owners| match subject.and_then(|at| assembly.subjects.get(at)) {
            Some(subject) => {
                let titles = subject.sheets.iter().map(String::as_str).chain([title]);
                owners.extend(titles.map(|title| (title.to_owned(), subject.paper.subject.clone())));
            }
            None => drop(owners.insert(title.to_owned(), title.rsplit('/').next().unwrap_or(title).to_owned())),
        });
        self.reassemble();
    }
}
