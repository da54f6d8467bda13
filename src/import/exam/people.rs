//! Reads who a row is about.

use crate::{
    exam::{Role, Student},
    import::{Table, words::Word},
};

pub struct People<'a> {
    table: &'a Table<'a>,
    /// Best first.
    ids: Vec<usize>,
    names: Vec<usize>,
    class: Option<usize>,
}

impl<'a> People<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        let mut ids: Vec<usize> = table.with(Role::Student).collect();
        let profile = |at: usize| &table.columns[at].profile;
        ids.sort_by_key(|&at| (profile(at).filled * 2 < profile(at).rows, table.columns[at].word));
        let mut names: Vec<usize> = table.with(Role::Name).collect();
        names.sort_by_key(|&at| table.columns[at].word != Some(Word::FirstName));
        Self { table, ids, names, class: table.with(Role::Class).next() }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.ids.iter().chain(&self.names).copied()
    }

    /// Whether students are known only by their row.
    pub fn are_numbered(&self) -> bool {
        self.columns().next().is_none()
    }

    /// The row's id, or nothing if it has only a name.
    pub fn id(&self, row: usize) -> &'a str {
        self.ids.iter().map(|&at| self.table.grid.get(row, at)).find(|id| !id.is_empty()).unwrap_or_default()
    }

    pub fn name(&self, row: usize) -> String {
        let parts = self.names.iter().flat_map(|&at| self.table.grid.get(row, at).split_whitespace());
        parts.collect::<Vec<_>>().join(" ")
    }

    pub fn class(&self, row: usize) -> &'a str {
        self.table.get(row, self.class)
    }

    /// The student, whose id is their name if they have no other, and empty if they have neither.
    pub fn student(&self, row: usize) -> Student {
        let name = self.name(row);
        let id = match self.id(row) {
            "" => name.clone(),
            id => id.to_owned(),
        };
        Student { id, name, class: self.class(row).to_owned() }
    }
}
