//! Results as HTML and SVG, in each language. The page, its exports and the command all show
//! this markup; `maud` escapes every name that goes into it.

mod audience;
pub mod charts;
pub mod classes;
pub mod documents;
mod language;
pub mod map;
pub mod notes;
pub mod overview;
pub mod questions;
pub mod research;
pub mod student;
pub mod words;

pub use audience::Audience;
pub use language::Language;
use maud::{Markup, Render, html};

use crate::diagnosis::{Diagnosed, Results, Share};
pub use crate::tr;

/// What every view needs to know.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub results: &'a Results,
    pub pass: Share,
    pub language: Language,
    /// Whether the markup is for the page, where it may link to other views and offer buttons.
    pub live: bool,
    /// The one class that the results have been narrowed to.
    pub class: Option<&'a str>,
}

impl<'a> Context<'a> {
    pub fn new(results: &'a Results, pass: Share, language: Language) -> Self {
        Self { results, pass, language, live: false, class: None }
    }

    pub fn for_class(self, class: Option<&'a str>) -> Self {
        Self { class, ..self }
    }

    pub fn subjects(&self) -> &'a [Diagnosed] {
        &self.results.subjects
    }

    pub fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        self.language.pick(english, chinese)
    }

    pub fn made_with(&self) -> String {
        format!("{}; pass level {}%", self.results.settings.describe(), self.pass.percent())
    }

    /// A link to a view of the page, by numbers only, or plain content in an export.
    fn link(&self, view: &str, numbers: &[usize], content: impl Render) -> Markup {
        let path: String = numbers.iter().map(|number| format!("/{number}")).collect();
        html! {
            @if self.live { a href={ "#/" (view) (path) } { (content) } } @else { (content) }
        }
    }
}

/// A table that may be wider than the screen, in a frame that the keyboard can scroll.
fn wide(label: &str, table: Markup) -> Markup {
    html! { div.scroll tabindex="0" role="group" aria-label=(label) { (table) } }
}
