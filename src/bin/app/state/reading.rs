//! Adding, re-reading and removing files.

use std::{
    collections::BTreeMap,
    mem::take,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use foldhash::HashSet;
use futures::{StreamExt, stream};
use gloo::file::Blob;
use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    exam::{Choices, File, Sheet},
    protocol::{Contents, Failure, Project, Read, Sample, Stage},
    tr,
};

use super::{App, Shown, memory};
use crate::{platform, route::View};

/// Enough reads to keep every worker busy.
const AT_ONCE: usize = 12;

/// A file on the page. Its bytes stay with the browser, and only workers read them.
#[derive(Default)]
pub struct Entry {
    pub sheets: Vec<Arc<Sheet>>,
    pub reading: bool,
    /// Whether it is a project that waits for its passphrase.
    pub locked: bool,
    /// Whether it has been read, and is in no subject yet.
    pub(super) is_new: bool,
    /// The number of its latest read, so that a slow one cannot overwrite a later one.
    turn: u32,
}

impl App {
    /// Whether a new file of this name takes the place of an earlier one. It may be a corrected copy,
    /// which should, or another exam, which must not inherit the earlier one's tags.
    fn replaces(self, name: &str) -> bool {
        let Some(sheets) = self.files.read_untracked().get(name).map(|old| old.sheets.clone()) else { return true };
        let question = tr!(
            self.lang(),
            "{name} is already here. Replace it and keep its tags? Cancel adds this one beside it.",
            "已有同名文件 {name}。是否替换并保留其标注？选择“取消”则作为另一个文件添加。"
        );
        sheets.iter().all(|sheet| sheet.error().is_some()) || window().confirm_with_message(&question).unwrap_or(false)
    }

    pub fn add(self, files: Vec<(String, Blob)>) {
        if self.is_sample() && self.saved.read_untracked().is_empty() && self.files.read_untracked().len() == 1 {
            // Made-up marks must never lend to real students.
            self.clear();
        }
        let (mut names, mut added) = (Vec::new(), HashSet::default());
        for (given, blob) in files {
            let name = if !added.contains(&given) && self.replaces(&given) {
                given
            } else {
                self.unused_name(|copy| format!("{}/{given}", copy + 1))
            };
            let mut entries = self.files.write();
            if entries.shift_remove(&name).is_some() {
                self.pending.write().change = true;
                self.choices.write().retain(|title, _| !title.starts_with(&name));
            }
            self.blobs.write_value().insert(name.clone(), blob);
            entries.insert(name.clone(), Entry::default());
            added.insert(name.clone());
            names.push(name);
        }
        self.read(names, None);
    }

    fn unused_name(self, numbered: impl Fn(usize) -> String) -> String {
        (1..).map(numbered).find(|name| !self.files.read_untracked().contains_key(name)).unwrap_or_default()
    }

    pub fn add_pasted(self, text: &str) {
        let name = self.unused_name(|number| format!("{} {number}.tsv", self.say("Pasted", "粘贴")));
        self.add(vec![(name, Blob::new(text))]);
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
        let mut choices = BTreeMap::new();
        for (title, own) in self.choices.read_untracked().iter().filter(|(title, _)| title.starts_with(name)) {
            choices.insert(title.clone(), own.clone());
        }
        let stage = Read { file: File::new(name, []), choices, passphrase };
        let contents = match self.pool().submit(stage.into(), Some(blob)).await {
            Err(Failure::Paper(note)) => Contents::Sheets(vec![Sheet::refused(note)]),
            reply => Read::output(reply?.outcome).ok_or(Failure::OtherBuild)?,
        };
        if matches!(contents, Contents::Project(_)) {
            platform::breathe().await;
        }
        Ok(contents)
    }

    fn change_entry<T>(self, name: &str, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.files.write().get_mut(name).map(change)
    }

    /// Reads files, a few at a time. The subjects are made again when no file is left to read.
    pub fn read(self, names: Vec<String>, passphrase: Option<String>) {
        static READS: AtomicU32 = AtomicU32::new(0);
        let turn = READS.fetch_add(1, Ordering::Relaxed);
        for name in &names {
            self.change_entry(name, |entry| (entry.reading, entry.turn) = (true, turn));
        }
        spawn_local(
            stream::iter(names).for_each_concurrent(AT_ONCE, move |name| self.read_one(name, turn, passphrase.clone())),
        );
    }

    async fn read_one(self, name: String, turn: u32, passphrase: Option<String>) {
        let Some(blob) = self.blobs.read_value().get(&name).cloned() else { return };
        let contents = self.open(&name, &blob, passphrase).await;
        let end =
            |entry: &mut Entry| (entry.turn == turn && take(&mut entry.reading)).then_some(entry.sheets.is_empty());
        let Some(is_first) = self.change_entry(&name, end).flatten() else { return };
        match contents {
            Ok(Contents::Sheets(sheets)) => {
                let known = is_first && memory::recall_columns(self, &sheets);
                let sheets = sheets.into_iter().map(Arc::new).collect();
                self.change_entry(&name, |entry| (entry.sheets, entry.is_new) = (sheets, true));
                self.pending.write().change = true;
                if known {
                    self.read(vec![name], None);
                }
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
        if self.pending.read_untracked().change
            && !self.files.read_untracked().values().rev().any(|entry| entry.reading)
        {
            self.reassemble();
        }
    }

    /// Changes how one table is read, and reads its file again.
    pub fn choose(self, title: &str, change: impl FnOnce(&mut Choices)) {
        change(self.choices.write().entry(title.to_owned()).or_default());
        let holds = |entry: &Entry| entry.sheets.iter().find(|sheet| sheet.title() == title).cloned();
        let found = self.files.read_untracked().iter().find_map(|(name, entry)| Some((name.clone(), holds(entry)?)));
        let Some((name, sheet)) = found else { return };
        memory::remember_columns(self, &sheet);
        self.read(vec![name], None);
    }

    fn forget(self, name: &str) {
        self.files.write().shift_remove(name);
        self.blobs.write_value().remove(name);
    }

    pub fn remove(self, name: &str) {
        self.forget(name);
        self.choices.write().retain(|title, _| !title.starts_with(name));
        self.removed();
    }

    pub fn may_discard(self) -> bool {
        let question = self.say("Discard the unsaved work on this page?", "放弃本页尚未保存的内容吗？");
        !untrack(|| self.has_unsaved_work()) || window().confirm_with_message(question).unwrap_or(false)
    }

    pub fn clear(self) {
        self.files.write().clear();
        self.load(Project::default());
        self.touch();
    }

    fn load(self, project: Project) {
        self.cancel();
        // Files that came together with a project are added to it.
        self.files.write().retain(|_, entry| entry.reading || entry.is_new);
        self.blobs.write_value().retain(|name, _| self.files.read_untracked().contains_key(name));
        self.choices.write().clear();
        self.owners.write().clear();
        self.history.write().clear();
        self.notices.write().clear();
        self.comparison.write().clear();
        self.lanes.write().clear();
        self.cache.set_value(Default::default());
        self.saved.set(project.subjects);
        self.show_saved_only();
        self.pending.write().change = !self.files.read_untracked().is_empty();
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
