//! Downloads and printing.

use gloo::file::{Blob, futures::read_as_text};
use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    exam::File,
    protocol::{Export, Format, Stage},
    report::Audience,
};

use super::App;
use crate::platform;

impl App {
    /// Builds a file in a worker, or tells the user why not.
    pub(super) async fn build(self, stage: impl Stage<Output = File>) -> Option<(String, Blob)> {
        *self.exporting.write() += 1;
        let built = self.pool().make(stage).await;
        *self.exporting.write() -= 1;
        built.map_err(|failure| self.warn(failure.explain(self.lang()))).ok()
    }

    pub fn download(self, stage: impl Stage<Output = File> + 'static) {
        spawn_local(async move { self.build(stage).await.into_iter().for_each(platform::download) });
    }

    pub fn export(self, format: Format, audience: Audience) {
        let Some(shown) = self.shown.get_untracked() else { return };
        let stage = Export::new(&shown.results, format, self.pass.get_untracked(), self.lang(), audience);
        if !matches!(format, Format::StudentPages | Format::ClassPages | Format::HeadPage) {
            return self.download(stage);
        }
        spawn_local(async move {
            if let Some((_, pages)) = self.build(stage).await
                && let Ok(pages) = read_as_text(&pages).await
            {
                self.print(pages);
            }
        });
    }

    /// Prints markup from the library's `report` module, and nothing else on the page.
    pub fn print(self, pages: String) {
        self.printing.set(pages);
        spawn_local(async {
            platform::breathe().await;
            let _ = window().print();
        });
    }
}
