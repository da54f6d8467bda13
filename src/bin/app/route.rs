//! Where the user is. The address holds a view's name and positions in lists, never a student.

use leptos::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Files,
    Check,
    Diagnose,
    Overview,
    Classes,
    Map,
    Students,
    Questions,
    Export,
    Compare,
    Privacy,
}

const NAMES: [(View, &str); 11] = [
    (View::Files, "files"),
    (View::Check, "check"),
    (View::Diagnose, "diagnose"),
    (View::Overview, "overview"),
    (View::Classes, "classes"),
    (View::Map, "map"),
    (View::Students, "students"),
    (View::Questions, "questions"),
    (View::Export, "export"),
    (View::Compare, "compare"),
    (View::Privacy, "privacy"),
];

impl View {
    pub fn href(self, numbers: &[usize]) -> String {
        let name = NAMES.iter().find(|(view, _)| *view == self).map_or("", |(_, name)| name);
        format!("#/{name}{}", numbers.iter().map(|number| format!("/{number}")).collect::<String>())
    }

    pub fn open(self, numbers: &[usize]) {
        let _ = window().location().set_hash(&self.href(numbers));
    }

    pub fn is_result(self) -> bool {
        !matches!(self, Self::Files | Self::Check | Self::Diagnose | Self::Privacy)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub view: View,
    pub subject: Option<usize>,
    /// A class or a seat within the subject.
    pub item: Option<usize>,
}

impl Route {
    pub fn current() -> Self {
        let hash = window().location().hash().unwrap_or_default();
        let mut parts = hash.split('/').skip(1);
        let view = parts.next().and_then(|part| NAMES.iter().find(|(_, name)| *name == part));
        let mut number = || parts.next()?.parse().ok();
        Self { view: view.map(|(view, _)| *view).unwrap_or_default(), subject: number(), item: number() }
    }
}
