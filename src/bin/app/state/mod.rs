//! Everything the page knows, and what the user can do to it.

mod assembling;
mod editing;
mod exporting;
mod keeping;
pub mod memory;
mod reading;
mod running;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use leptos::{ev, prelude::*, task::spawn_local};
pub use reading::Entry;
pub use running::{Job, Lane};
use tlcd::{
    diagnosis::{Results, Settings, Share, calibration::Calibration, comparison::Comparison},
    exam::{Assembly, Choices, Corrections, Note, Paper, Roster, Sheet, Subject},
    protocol::{Project, plan::Cache},
    report::Language,
};

use crate::{
    platform::{self, pool::Pool, store},
    route::Route,
};

/// Results on show.
pub struct Shown {
    pub results: Results,
    pub roster: Roster,
    /// The `revision` that they were made from.
    pub revision: u32,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_problem: bool,
}

/// A corrected paper, and what stands in its way or deserves a look.
pub struct Checked {
    pub paper: Arc<Paper>,
    pub notes: Vec<Note>,
}

impl Checked {
    pub fn is_sound(&self) -> bool {
        !self.notes.iter().any(Note::is_error)
    }
}

#[derive(Clone, Copy)]
pub struct App {
    pub language: RwSignal<Language>,
    pub route: RwSignal<Route>,
    pub notices: RwSignal<Vec<Notice>>,

    /// By name, in the order of adding.
    pub files: RwSignal<IndexMap<String, Entry, RandomState>>,
    /// Subjects that came from a project file, which does not keep their source files.
    pub saved: RwSignal<Vec<Subject>>,
    /// By sheet title: how to read it, and the subject that the user gave it to.
    pub choices: RwSignal<BTreeMap<String, Choices>>,
    pub owners: RwSignal<BTreeMap<String, String>>,
    pub corrections: RwSignal<BTreeMap<String, Corrections>>,
    pub history: RwSignal<Vec<BTreeMap<String, Corrections>>>,
    pub calibration: RwSignal<Option<Arc<Calibration>>>,
    pub settings: RwSignal<Settings>,
    pub pass: RwSignal<Share>,
    pub assembly: RwSignal<Arc<Assembly>>,
    pending: RwSignal<assembling::Pending>,
    pub checked: Memo<Arc<Vec<Checked>>>,
    /// Counts the changes that make results out of date.
    pub revision: RwSignal<u32>,

    pub job: RwSignal<Option<Job>>,
    pub lanes: RwSignal<Vec<Lane>>,
    pub shown: RwSignal<Option<Arc<Shown>>>,
    pub comparison: RwSignal<Vec<Comparison>>,
    pub compared_with: StoredValue<Settings>,
    /// Exports being built.
    pub exporting: RwSignal<u32>,
    pub printing: RwSignal<String>,
    /// What pseudonyms are drawn from, for as long as the tab is open.
    pub secret: [u8; 32],

    /// Counts every change worth saving, and notes how many of them have been saved.
    pub changes: RwSignal<u32>,
    pub changes_saved: RwSignal<u32>,
    pub keep: RwSignal<bool>,
    owns_store: StoredValue<bool>,
    blobs: StoredValue<BTreeMap<String, gloo::file::Blob>, LocalStorage>,
    pool: StoredValue<Option<Rc<Pool>>, LocalStorage>,
    cache: StoredValue<Rc<Cache>, LocalStorage>,
}

/// A derived value that is too large to compare with its last.
fn derived<T: Send + Sync + 'static>(compute: impl Fn() -> T + Send + Sync + 'static) -> Memo<Arc<T>> {
    Memo::new_with_compare(move |_| Arc::new(compute()), |_, _| true)
}

impl App {
    pub fn start() -> Self {
        let browser_language = Language::from_tag(&window().navigator().language().unwrap_or_default());
        let (assembly, corrections, calibration): (RwSignal<Arc<Assembly>>, RwSignal<_>, RwSignal<_>) =
            Default::default();
        let checked = derived(move || {
            let project = Project {
                subjects: assembly.read().subjects.clone(),
                corrections: corrections.get(),
                calibration: calibration.get(),
                ..Project::default()
            };
            project.checked().into_iter().map(|(paper, notes)| Checked { paper, notes }).collect()
        });
        let app = Self {
            language: RwSignal::new(store::get("language").unwrap_or(browser_language)),
            route: RwSignal::new(Route::current()),
            notices: RwSignal::default(),
            files: RwSignal::default(),
            saved: RwSignal::default(),
            choices: RwSignal::default(),
            owners: RwSignal::default(),
            corrections,
            history: RwSignal::default(),
            calibration,
            settings: RwSignal::default(),
            pass: RwSignal::new(Share::DEFAULT_PASS),
            assembly,
            pending: RwSignal::default(),
            checked,
            revision: RwSignal::default(),
            job: RwSignal::default(),
            lanes: RwSignal::default(),
            shown: RwSignal::default(),
            comparison: RwSignal::default(),
            compared_with: StoredValue::default(),
            exporting: RwSignal::default(),
            printing: RwSignal::default(),
            secret: platform::secret(),
            changes: RwSignal::default(),
            changes_saved: RwSignal::default(),
            keep: RwSignal::default(),
            owns_store: StoredValue::new(false),
            blobs: StoredValue::new_local(BTreeMap::new()),
            pool: StoredValue::new_local(None),
            cache: StoredValue::new_local(Rc::default()),
        };
        app.pool.set_value(Some(Rc::new(Pool::new(move |news| app.hear(news)))));
        window_event_listener(ev::hashchange, move |_| app.route.set(Route::current()));
        window_event_listener(ev::afterprint, move |_| app.printing.set(String::new()));
        spawn_local(async move { app.pool().warm_up().await });
        app.guard_work();
        app
    }

    fn pool(self) -> Rc<Pool> {
        self.pool.get_value().expect("set at the start")
    }

    /// The whole page is built again when the language changes, so nothing tracks it.
    pub fn lang(self) -> Language {
        self.language.get_untracked()
    }

    pub fn say(self, english: &'static str, chinese: &'static str) -> &'static str {
        self.lang().pick(english, chinese)
    }

    fn notify(self, text: impl Into<String>, is_problem: bool) {
        let notice = Notice { text: text.into(), is_problem };
        if !self.notices.read_untracked().contains(&notice) {
            self.notices.write().push(notice);
        }
    }

    pub fn tell(self, text: impl Into<String>) {
        self.notify(text, false);
    }

    pub fn warn(self, text: impl Into<String>) {
        self.notify(text, true);
    }

    /// Notes a change that is worth saving.
    pub fn touch(self) {
        *self.changes.write() += 1;
    }

    /// Notes a change that makes any results out of date.
    pub fn revise(self) {
        *self.revision.write() += 1;
        self.touch();
    }

    /// The papers that can be diagnosed.
    pub fn sound(self) -> Vec<Arc<Paper>> {
        self.checked.read().iter().filter(|checked| checked.is_sound()).map(|checked| checked.paper.clone()).collect()
    }

    pub fn is_reading(self) -> bool {
        self.is_merging() || self.files.read().values().rev().any(|entry| entry.reading)
    }

    /// The table with this title.
    pub fn sheet(self, title: &str) -> Option<Arc<Sheet>> {
        let files = self.files.read();
        let holders = files.iter().filter(|(name, _)| title.starts_with(*name));
        holders.flat_map(|(_, entry)| &entry.sheets).find(|sheet| sheet.title() == title).cloned()
    }

    pub fn is_empty(self) -> bool {
        self.files.read().is_empty() && self.saved.read().is_empty() && self.calibration.read().is_none()
    }

    /// Whether the simulated school is on the page.
    pub fn is_sample(self) -> bool {
        let is_sample = |title: &String| title.starts_with("simulated-school.zip") || title.starts_with("模拟学校.zip");
        self.files.read().keys().any(is_sample)
            || self.saved.read().iter().any(|subject| subject.sheets.iter().any(is_sample))
    }
}
