//! Not losing work: the project file, keeping a project on this device, and asking before closing.

use gloo::timers::future::TimeoutFuture;
use leptos::{ev, prelude::*, task::spawn_local};
use tlcd::protocol::{Contents, Project, Save};

use super::App;
use crate::platform::{self, store};

/// Edits come in bursts, so a kept project is written this many milliseconds after the last.
const PAUSE: u32 = 500;

impl App {
    pub fn has_unsaved_work(self) -> bool {
        let has_work =
            !self.assembly.read().subjects.is_empty() && (!self.is_sample() || !self.history.read().is_empty());
        has_work && self.changes.get() != self.changes_saved.get()
    }

    /// Results that are out of date are left out, so that a project's results always match its marks.
    fn project(self) -> Project {
        let current = self.shown.get_untracked().filter(|shown| shown.revision == self.revision.get_untracked());
        Project {
            subjects: self.assembly.read_untracked().subjects.clone(),
            corrections: self.corrections.get_untracked(),
            settings: self.settings.get_untracked(),
            pass: self.pass.get_untracked(),
            calibration: self.calibration.get_untracked(),
            results: current.map(|shown| shown.results.clone()),
        }
    }

    pub fn save(self, passphrase: Option<String>) {
        let (project, changes) = (self.project(), self.changes.get_untracked());
        spawn_local(async move {
            if let Some(file) = self.build(Save { project, passphrase }).await {
                platform::download(file);
                self.changes_saved.set(changes);
            }
        });
    }

    pub(super) fn guard_work(self) {
        window_event_listener(ev::beforeunload, move |event| {
            if untrack(|| self.has_unsaved_work()) {
                event.prevent_default();
            }
        });
        // Another tab may erase what is stored, or stop keeping it.
        window_event_listener(ev::storage, move |_| {
            if self.keep.get_untracked() && store::get("keep") != Some(true) {
                self.keep.set(false);
                self.touch();
                self.tell(self.say(
                    "Another tab erased the kept project, so this one is no longer kept.",
                    "另一个标签页清除了保留的项目，本页内容不再保留。",
                ));
            }
        });
        Effect::new(move || {
            let changes = self.changes.get();
            if self.keep.get() {
                spawn_local(self.write_soon(changes));
            }
        });
        if store::get("keep") == Some(true) {
            spawn_local(self.resume());
        }
    }

    async fn write_soon(self, changes: u32) {
        let current = move || self.keep.get_untracked() && self.changes.get_untracked() == changes;
        TimeoutFuture::new(PAUSE).await;
        if !current() {
            return;
        }
        let file = self.pool().make(Save { project: self.project(), passphrase: None }).await;
        match file {
            _ if !current() => {}
            Ok((_, file)) if store::put_project(&file).await.is_ok() => self.changes_saved.set(changes),
            _ => self.refused(),
        }
    }

    fn refused(self) {
        self.warn(self.say(
            "This browser’s storage is full or blocked, so the project is not kept here. Save it as a file instead.",
            "浏览器存储已满或被禁用，项目未能保留在本机。请改为保存项目文件。",
        ));
    }

    async fn claim_store(self) -> bool {
        let owned = self.owns_store.get_value() || store::claim().await;
        self.owns_store.set_value(owned);
        if !owned {
            self.warn(self.say(
                "Another tab has the kept project open, so changes in this tab are not kept. Close the other tab and reload, or save a project file.",
                "保留的项目已在另一个标签页打开，本页的修改不会保留。请关闭另一个标签页后刷新，或保存项目文件。",
            ));
        }
        owned
    }

    async fn resume(self) {
        let Ok(kept) = store::project().await else { return self.refused() };
        if let Some(blob) = kept {
            match self.open("project.tlcd", &blob, None).await {
                Ok(Contents::Project(project)) if self.may_discard() => self.adopt(*project),
                // What cannot be opened, or was not wanted now, must not be overwritten.
                Ok(_) => return,
                Err(failure) => return self.warn(failure.explain(self.lang())),
            }
        }
        self.keep.set(self.claim_store().await);
    }

    pub async fn set_keep(self, keep: bool) {
        let allowed = keep && self.claim_store().await;
        let stored = (keep && !allowed) || store::set("keep", &keep).is_ok();
        self.keep.set(allowed && stored);
        if !stored || !keep && store::erase_project().await.is_err() {
            self.refused();
        }
        self.touch();
    }

    pub async fn erase(self) {
        self.keep.set(false);
        self.touch();
        match store::erase().await {
            Ok(()) => self.tell(self.say(
                "Everything that tlcd stored in this browser is erased.",
                "已清除 tlcd 在此浏览器中存储的全部内容。",
            )),
            Err(_) => self.warn(self.say(
                "The browser refused. Clear this site’s data in its settings.",
                "浏览器拒绝了该操作，请在浏览器设置中清除本网站的数据。",
            )),
        }
    }
}
