//! Keeping the subjects in step with the files.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    exam::{self, Assembly, Sheet},
    protocol::{Assemble, Runner},
};

use super::{App, memory};

/// What the assembly on show is still waiting for.
#[derive(Default)]
pub struct Pending {
    merge: Option<AbortHandle>,
    /// Whether any file has been read or replaced since it was begun.
    pub change: bool,
    /// Whether a file or subject has been removed since it was made.
    removal: bool,
}

impl App {
    pub(super) fn is_merging(self) -> bool {
        self.pending.read().merge.is_some()
    }

    /// Follows the removal of a file or subject, whose corrections no other file may then inherit.
    pub fn removed(self) {
        self.pending.write().removal = true;
        self.reassemble();
    }

    /// Makes the subjects again. Merging copies every mark, and so is left to a worker.
    pub(super) fn reassemble(self) {
        self.stop_merging();
        self.revise();
        self.pending.write().change = false;
        self.files.write().values_mut().for_each(|entry| entry.is_new = false);
        let (files, owners) = (self.files.read_untracked(), self.owners.read_untracked());
        let given = |sheet: &Arc<Sheet>| match owners.get(&sheet.title()) {
            Some(owner) => Arc::new(Sheet { subject: Some(owner.clone()), ..Sheet::clone(sheet) }),
            None => sheet.clone(),
        };
        let sheets = files.values().flat_map(|entry| &entry.sheets).map(given).collect();
        let stage = Assemble { saved: self.saved.get_untracked(), sheets };
        drop((files, owners));
        if let Some(assembly) = exam::assemble_quickly(&stage.saved, &stage.sheets()) {
            return self.assembled(assembly);
        }
        let (merge, stop) = abortable(async move { self.pool().run(stage).await });
        self.pending.write().merge = Some(stop);
        spawn_local(async move {
            match merge.await {
                Ok(Ok(assembly)) => self.assembled(assembly),
                Ok(Err(failure)) => {
                    self.warn(failure.explain(self.lang()));
                    self.show_saved_only();
                }
                Err(_replaced) => {}
            }
        });
    }

    fn stop_merging(self) {
        self.pending.write().merge.take().inspect(|merge| merge.abort());
    }

    pub(super) fn show_saved_only(self) {
        self.stop_merging();
        self.assembly.set(Arc::new(Assembly { subjects: self.saved.get_untracked(), problems: Vec::new() }));
    }

    fn assembled(self, assembly: Assembly) {
        self.pending.write().merge = None;
        if std::mem::take(&mut self.pending.write().removal) {
            let remains = |name: &String| assembly.subjects.iter().any(|subject| subject.paper.subject == *name);
            self.corrections.write().retain(|name, _| remains(name));
            self.history.write().clear();
        }
        self.assembly.set(Arc::new(assembly));
        self.revise();
        memory::recall_papers(self);
    }
}
