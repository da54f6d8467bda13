//! Gives each column a role, from its heading, its cells and its neighbours.

mod groups;
mod identity;
mod profile;
mod questions;

use profile::Profile;
pub use profile::tick;

use super::{
    Fault, Grid, Layout,
    value::Heading,
    words::{self, Word},
};
use crate::exam::{self, Cause, Choices, LeftOut, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A row for each student.
    Wide,
    /// A row for each answer.
    Long,
    /// A row for each question.
    Tags,
}

pub struct Column {
    pub heading: String,
    pub word: Option<Word>,
    pub role: Role,
    /// The question that the column is about, and a number that its columns share.
    pub label: String,
    pub group: Option<usize>,
    pub max: Option<f32>,
    /// Whether an empty answer beside an empty score means that the question was not drawn.
    pub drawn: bool,
    pub profile: Profile,
}

const UNDECIDED: Role = Role::Ignored(LeftOut::NotMarks);

impl Column {
    fn is_undecided(&self) -> bool {
        self.role == UNDECIDED
    }
}

pub struct Table<'a> {
    pub grid: &'a Grid,
    pub title: &'a str,
    pub layout: Layout,
    pub columns: Vec<Column>,
    pub kind: Kind,
    /// A spread of rows that are probably students'.
    pub sample: Vec<usize>,
}

/// Whether the questions run down the first column and the students across the top.
pub fn has_students_across(grid: &Grid, layout: &Layout) -> bool {
    let sample = profile::sample(grid, layout);
    let others = || (1..grid.width()).filter(|&column| words::heading(&layout.headings[column]).is_none());
    let profiles: Vec<_> = others().take(50).map(|column| Profile::of(grid, &sample, column)).collect();
    words::heading(&layout.headings[0]) == Some(Word::Question)
        && layout.headings[1..]
            .iter()
            .all(|heading| words::heading(heading).is_none_or(|word| !word.is_identity() && word != Word::Score))
        && profiles.len() >= 4
        && profiles.iter().filter(|profile| profile.is_marks()).count() * 10 >= profiles.len() * 8
        && profiles.iter().any(|profile| profile.top > 1.0)
}

impl<'a> Table<'a> {
    pub fn new(grid: &'a Grid, title: &'a str, choices: &Choices) -> Self {
        let layout = Layout::find(grid);
        let sample = profile::sample(grid, &layout);
        let column = |(at, heading): (usize, &String)| {
            let profile = Profile::of(grid, &sample, at);
            Column {
                heading: heading.clone(),
                word: words::heading(heading)
                    .or_else(|| words::heading(Heading::of(heading).label).filter(|w| *w != Word::Question)),
                role: if profile.filled == 0 && heading.is_empty() { Role::Ignored(LeftOut::Empty) } else { UNDECIDED },
                label: heading.clone(),
                group: None,
                max: None,
                drawn: false,
                profile,
            }
        };
        let columns = layout.headings.iter().enumerate().map(column).collect();
        let mut table = Self { grid, title, layout, columns, kind: Kind::Wide, sample };
        if grid.is_turned() {
            // The corner names what ran down the side, and those are now the headings.
            table.columns[0].word = Some(Word::StudentId);
        }
        table.kind = table.infer();
        if !choices.roles.is_empty() {
            table.obey(choices);
        }
        table
    }

    fn infer(&mut self) -> Kind {
        let grouped = groups::find(self);
        let has = |table: &Self, test: fn(Word) -> bool| {
            table.columns.iter().any(|c| c.is_undecided() && c.word.is_some_and(test))
        };
        let asks = has(self, |word| matches!(word, Word::Question | Word::QuestionText));
        let who = has(self, |word| word.is_identity() && word != Word::Id);
        let marks = self.columns.iter().filter(|column| column.word.is_none() && column.profile.is_marks()).count();
        let describes = has(self, |word| matches!(word, Word::Concept | Word::Max | Word::Key));
        let kind = match () {
            () if grouped => Kind::Wide,
            () if asks && (who || has(self, |w| w == Word::Id) && has(self, |w| w == Word::Score) && !describes) => {
                Kind::Long
            }
            () if !asks && self.name_long_columns() => Kind::Long,
            () if !who && (asks || describes && marks <= 1 || self.is_two_labels()) => Kind::Tags,
            () => Kind::Wide,
        };
        match kind {
            Kind::Wide => {
                questions::find(self);
                identity::find(self, grouped);
            }
            Kind::Long => {
                self.give_long_roles();
                identity::find(self, false);
            }
            Kind::Tags => self.give_tag_roles(),
        }
        for column in self.columns.iter_mut().filter(|column| column.is_undecided()) {
            column.role = Role::Ignored(match column.word {
                _ if column.profile.filled == 0 => LeftOut::Empty,
                Some(Word::Derived | Word::Total | Word::Score) => LeftOut::Derived,
                Some(Word::Counter) => LeftOut::Counter,
                Some(_) => LeftOut::NotNeeded,
                None => LeftOut::NotMarks,
            });
        }
        kind
    }

    /// Recognises a long table with unknown headings: two columns that repeat, though never
    /// together, and then a score. If so, gives those columns their words.
    fn name_long_columns(&mut self) -> bool {
        let rows = self.layout.body..self.grid.height().min(self.layout.body + 5000);
        let distinct = |columns: [usize; 2]| {
            rows.clone().map(|row| columns.map(|at| self.grid.get(row, at))).collect::<foldhash::HashSet<_>>().len()
        };
        let [student, question, score, rest @ ..] = &self.columns[..] else { return false };
        let long = rest.iter().all(|column| column.word.is_some())
            && student.word.is_none_or(Word::is_identity)
            && question.word.is_none()
            && score.word.is_none_or(|word| word == Word::Score)
            && score.profile.is_marks()
            && rows.len() >= 6
            && distinct([0, 1]) == rows.len()
            && distinct([0, 0]) * 2 <= rows.len()
            && distinct([1, 1]) * 2 <= rows.len();
        for (column, word) in
            self.columns.iter_mut().zip([Word::StudentId, Word::Question, Word::Score]).filter(|_| long)
        {
            column.word = Some(word);
        }
        long
    }

    /// Whether the table is only question labels beside names of concepts.
    fn is_two_labels(&self) -> bool {
        let [labels, concepts @ ..] = &self.columns[..] else { return false };
        (1..=3).contains(&concepts.len())
            && labels.profile.with_digits * 10 >= labels.profile.filled * 9
            && concepts
                .iter()
                .all(|column| column.word.is_none() && !column.profile.is_marks() && !column.profile.is_letters())
    }

    /// Gives a role to the first undecided column with one of the words, trying them in order.
    fn give(&mut self, words: &[Word], role: Role) -> Option<usize> {
        let with = |word: &Word| {
            self.columns.iter().position(|c| c.is_undecided() && c.word == Some(*word) && c.profile.filled > 0)
        };
        let found = words.iter().find_map(with)?;
        self.columns[found].role = role;
        Some(found)
    }

    fn give_long_roles(&mut self) {
        let asking = |column: &Column| matches!(column.word, Some(Word::Question | Word::QuestionText));
        let candidates: Vec<usize> = (0..self.columns.len()).filter(|&at| asking(&self.columns[at])).collect();
        // Some platforms number questions in the order in which each student saw them.
        let question = match candidates[..] {
            [number, text, ..] if self.varies_within(number, text) => text,
            _ => candidates[0],
        };
        self.columns[question].role = Role::Question;
        for (words, role) in [
            (&[Word::Score, Word::Total][..], Role::Score),
            (&[Word::ManualScore], Role::ManualScore),
            (&[Word::Answer], Role::Answer),
            (&[Word::Key], Role::Key),
            (&[Word::Max], Role::Max),
            (&[Word::Concept], Role::Concept),
            (&[Word::Subject], Role::Subject),
            (&[Word::Attempt], Role::Attempt),
        ] {
            self.give(words, role);
        }
    }

    /// Whether one value of a column comes with several values of another.
    fn varies_within(&self, column: usize, other: usize) -> bool {
        let mut seen = foldhash::HashMap::default();
        (self.layout.body..self.grid.height()).any(|row| {
            let value = self.grid.get(row, other);
            *seen.entry(self.grid.get(row, column)).or_insert(value) != value
        })
    }

    fn give_tag_roles(&mut self) {
        if self.give(&[Word::Question, Word::Counter, Word::Id, Word::QuestionText], Role::Question).is_none()
            && self.columns[0].word.is_none()
        {
            self.columns[0].role = Role::Question;
        }
        self.give(&[Word::Max, Word::Score], Role::Max);
        self.give(&[Word::Subject], Role::Subject);
        // A scanner's key file has the version under `Key` and the right option under `Response`.
        let answer = self.give(&[Word::Answer], Role::Key);
        self.give(&[Word::Version, Word::Key], if answer.is_some() { Role::Version } else { Role::Key });
        let numbered = |heading: &str| {
            words::heading(heading.trim_end_matches(|c: char| c.is_ascii_digit())) == Some(Word::Concept)
        };
        let named = self.columns.iter().any(|column| numbered(&column.heading) && !column.profile.is_flags());
        let mut after_concept = false;
        for column in self.columns.iter_mut() {
            // A tag list may run on into columns with no heading.
            let overflow = after_concept && column.heading.is_empty();
            let unknown = column.word.is_none() && !column.profile.is_marks() && self.layout.headings.len() <= 4;
            let tags = if named { numbered(&column.heading) || overflow } else { column.profile.is_flags() || unknown };
            after_concept = tags && column.is_undecided() && column.profile.filled > 0;
            if after_concept {
                column.role = Role::Concept;
            }
        }
    }

    /// Applies the user's roles, and reads the table as the kind that they make it.
    fn obey(&mut self, choices: &Choices) {
        for (&at, &role) in &choices.roles {
            if let Some(column) = self.columns.get_mut(at as usize) {
                column.role = role;
                if role == Role::Student {
                    column.word = Some(Word::SchoolId);
                }
            }
        }
        let has = |role: Role| self.columns.iter().any(|column| column.role == role && column.group.is_none());
        self.kind = match (has(Role::Question), has(Role::Student) || has(Role::Name)) {
            (true, true) => Kind::Long,
            (true, false) => Kind::Tags,
            (false, _) => Kind::Wide,
        };
    }

    pub fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |&at| self.columns[at].role == role)
    }

    pub fn body(&self) -> std::ops::Range<usize> {
        self.layout.body..self.grid.height()
    }

    /// The cell in a column that may not exist.
    pub fn get(&self, row: usize, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.grid.get(row, column))
    }

    pub fn left_out(&self, row: usize, why: LeftOut) -> Fault {
        let (column, text) = self.grid.filled(row).next().unwrap_or_default();
        self.grid.fault(row, column, Cause::RowLeftOut { text: text.chars().take(60).collect(), why })
    }

    /// Whether a row repeats the headings, as in files that were pasted together.
    pub fn repeats_headings(&self, row: usize) -> bool {
        self.layout
            .header
            .is_some_and(|header| self.grid.filled(header).take(4).all(|(at, text)| self.grid.get(row, at) == text))
    }

    pub fn preview(&self) -> Vec<exam::Column> {
        let column = |(at, column): (usize, &Column)| {
            let cells = self.sample.iter().map(|&row| self.grid.get(row, at)).filter(|text| !text.is_empty());
            let examples = cells.take(3).map(|text| text.chars().take(40).collect()).collect();
            exam::Column {
                place: self.grid.cell(0, at).column,
                heading: column.heading.clone(),
                role: column.role,
                examples,
            }
        };
        self.columns.iter().enumerate().map(column).collect()
    }
}
