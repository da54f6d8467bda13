//! Adding, re-reading and removing files.

use std::sync::Arc;

use gloo::file::Blob;
use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    exam::{Cause, Choices, File, Limit, Note, Sheet, limits},
    protocol::{Contents, Failure, Project, Read, Sample, Stage},
    tr,
};

use super::{App, Shown, memory};
use crate::route::View;

/// A file on the page. Its bytes stay with the browser, and only workers read them.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub sheets: Arc<Vec<Sheet>>,
    pub reading: bool,
    /// Whether it is a project that waits for its passphrase.
    pub locked: bool,
    /// Counts reads, so that a slow one cannot overwrite a later one.
    turn: u32,
}

impl App {
    /// Whether a new file of this name takes the place of an earlier one. It may be a corrected copy,
    /// which should, or another exam, which must not inherit the earlier one's tags.
    fn replaces(self, name: &str) -> bool {
        let files = self.files.get_untracked();
        let Some(old) = files.iter().find(|entry| entry.name == name) else { return true };
        let question = tr!(
            self.lang(),
            "{name} is already here. Replace it and keep its tags? Cancel adds this one beside it.",
            "已有同名文件 {name}。是否替换并保留其标注？选择“取消”则作为另一个文件添加。"
        );
        old.sheets.iter().all(|sheet| sheet.error().is_some())
            || window().confirm_with_message(&question).unwrap_or(false)
    }

    pub fn add(self, files: Vec<(String, Blob)>) {
        if self.is_sample() && self.saved.read_untracked().is_empty() && self.files.read_untracked().len() == 1 {
            // Made-up marks must never lend to real students.
            self.clear();
        }
        let mut names: Vec<String> = Vec::new();
        for (given, blob) in files {
            let is_free = |name: &String| self.files.read_untracked().iter().all(|entry| entry.name != *name);
            let name = if !names.contains(&given) && self.replaces(&given) {
                given
            } else {
                (2..).map(|copy| format!("{copy}/{given}")).find(is_free).unwrap_or_default()
            };
            let mut entries = self.files.write();
            let old = entries.iter().position(|entry| entry.name == name).map(|at| entries.remove(at));
            if old.is_some() {
                self.choices.write().retain(|title, _| !title.starts_with(&name));
            }
            self.blobs.write_value().insert(name.clone(), blob);
            entries.push(Entry {
                name: name.clone(),
                sheets: Arc::default(),
                reading: true,
                locked: false,
                turn: old.map_or(0, |old| old.turn),
            });
            names.push(name);
        }
        names.into_iter().for_each(|name| self.read(name, None));
    }

    pub fn add_pasted(self, text: &str) {
        let name = |number: usize| format!("{} {number}.tsv", self.say("Pasted", "粘贴"));
        let unused = (1..).map(name).find(|name| self.files.read_untracked().iter().all(|entry| entry.name != *name));
        self.add(vec![(unused.unwrap_or_default(), Blob::new(text))]);
    }

    /// The sample school's zip, to add to the page or to download.
    pub fn with_sample(self, then: impl FnOnce((String, Blob)) + 'static) {
        spawn_local(async move {
            match self.pool().make(Sample { language: self.lang() }).await {
                Ok(file) => then(file),
                Err(failure) => self.warn(failure.explain(self.lang())),
            }
        });
    }

    pub(super) async fn open(self, name: &str, blob: &Blob, passphrase: Option<String>) -> Result<Contents, Failure> {
        if blob.size() > limits::FILE_BYTES {
            return Ok(Contents::Sheets(vec![Sheet::refused(Note::new(name, Cause::TooLarge(Limit::FileBytes)))]));
        }
        let stage = Read { file: File::new(name, []), choices: self.choices.get_untracked(), passphrase };
        Read::output(self.pool().submit(stage.into(), Some(blob)).await?.outcome).ok_or(Failure::OtherBuild)
    }

    fn change_entry<T>(self, name: &str, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.files.write().iter_mut().find(|entry| entry.name == name).map(change)
    }

    pub fn read(self, name: String, passphrase: Option<String>) {
        let begin = |entry: &mut Entry| {
            (entry.reading, entry.turn) = (true, entry.turn + 1);
            (self.blobs.read_value()[&entry.name].clone(), entry.turn, entry.sheets.is_empty())
        };
        let Some((blob, turn, is_first)) = self.change_entry(&name, begin) else { return };
        spawn_local(async move {
            let contents = self.open(&name, &blob, passphrase).await;
            if self.change_entry(&name, |entry| entry.turn == turn && std::mem::take(&mut entry.reading)) != Some(true)
            {
                return;
            }
            match contents {
                Ok(Contents::Sheets(sheets)) => {
                    let known = is_first && memory::recall_columns(self, &sheets);
                    self.change_entry(&name, |entry| entry.sheets = Arc::new(sheets));
                    self.revise();
                    if known {
                        self.read(name, None);
                    }
                    memory::recall_papers(self);
                }
                Ok(Contents::Project(project)) => {
                    self.forget(&name);
                    if self.may_discard() {
                        self.adopt(*project);
                    }
                }
                Ok(Contents::Calibration(calibration)) => {
                    self.forget(&name);
                    self.calibration.set(Some(calibration.into()));
                    self.revise();
                }
                Err(failure) => {
                    let locked = matches!(failure, Failure::NeedsPassphrase | Failure::WrongPassphrase);
                    self.change_entry(&name, |entry| entry.locked = locked);
                    if failure != Failure::NeedsPassphrase {
                        self.warn(format!("{name}: {}", failure.explain(self.lang())));
                    }
                    if is_first && !locked {
                        self.forget(&name);
                    }
                }
            }
        });
    }

    /// Changes how one table is read, and reads its file again.
    pub fn choose(self, title: &str, change: impl FnOnce(&mut Choices)) {
        change(self.choices.write().entry(title.to_owned()).or_default());
        let holds = |entry: &&Entry| entry.sheets.iter().any(|sheet| sheet.title() == title);
        let Some(entry) = self.files.read_untracked().iter().find(holds).cloned() else { return };
        entry
            .sheets
            .iter()
            .filter(|sheet| sheet.title() == title)
            .take(1)
            .for_each(|sheet| memory::remember_columns(self, sheet));
        self.read(entry.name, None);
    }

    fn forget(self, name: &str) {
        self.files.write().retain(|entry| entry.name != name);
        self.blobs.write_value().remove(name);
    }

    pub fn remove(self, name: &str) {
        self.forget(name);
        self.choices.write().retain(|title, _| !title.starts_with(name));
        self.drop_orphans();
    }

    /// Forgets the corrections of subjects that have gone, so that no other file inherits them.
    pub fn drop_orphans(self) {
        let assembly = self.assembly.get_untracked();
        self.corrections
            .write()
            .retain(|name, _| assembly.subjects.iter().any(|subject| subject.paper.subject == *name));
        self.history.write().clear();
        self.revise();
    }

    pub fn may_discard(self) -> bool {
        let question = self.say("Discard the unsaved work on this page?", "放弃本页尚未保存的内容吗？");
        !untrack(|| self.has_unsaved_work()) || window().confirm_with_message(question).unwrap_or(false)
    }

    pub fn clear(self) {
        self.load(Project::default());
        self.touch();
    }

    fn load(self, project: Project) {
        self.cancel();
        self.files.write().retain(|entry| entry.reading);
        self.blobs.write_value().retain(|name, _| self.files.read_untracked().iter().any(|entry| entry.name == *name));
        self.choices.write().clear();
        self.owners.write().clear();
        self.history.write().clear();
        self.notices.write().clear();
        self.comparison.write().clear();
        self.lanes.write().clear();
        self.cache.set_value(Default::default());
        self.saved.set(project.subjects);
        self.corrections.set(project.corrections);
        self.settings.set(project.settings);
        self.pass.set(project.pass);
        self.calibration.set(project.calibration);
        let revision = self.revision.get_untracked();
        self.shown.set(project.results.map(|results| Arc::new(Shown { roster: results.roster(), results, revision })));
    }

    pub(super) fn adopt(self, project: Project) {
        let view = if project.results.is_some() { View::Overview } else { View::Files };
        self.load(project);
        self.touch();
        self.changes_saved.set(self.changes.get_untracked());
        if self.route.get_untracked().view == View::Files {
            view.open(&[]);
        }
    }
}
