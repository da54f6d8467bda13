//! Sorts a wide table's rows into students, descriptions of the questions, and the rest.

use super::people::People;
use crate::{
    exam::{LeftOut, Role, fold},
    import::{
        Table,
        layout::row_word,
        value::{Value, has_digit},
        words::{self, Word},
    },
};

#[derive(Default)]
pub struct Rows {
    pub students: Vec<usize>,
    /// Topic, maximum and key rows.
    pub descriptions: Vec<(usize, Word)>,
    pub left_out: Vec<(usize, LeftOut)>,
}

/// Descriptions and summaries are looked for this near the top and the bottom.
const EDGE: usize = 12;

/// In mid-table, a row is tested as the average of at most this many above it.
const SHORT: usize = 500;
/// So many questions are enough to tell a summary from a script.
const TESTED: usize = 12;

/// Judges rows by how they differ from a student's usual one.
struct Judge<'a> {
    table: &'a Table<'a>,
    people: &'a People<'a>,
    /// How many details, such as a name or a class, a student's row usually has.
    usual: usize,
    ids_have_digits: bool,
}

impl<'a> Judge<'a> {
    fn new(table: &'a Table<'a>, people: &'a People<'a>) -> Self {
        let mut judge = Self { table, people, usual: 0, ids_have_digits: false };
        let upper = &table.sample[..table.sample.len().div_ceil(2)];
        let mut counts: Vec<usize> = upper.iter().map(|&row| judge.details(row).count()).collect();
        counts.sort_unstable();
        judge.usual = counts.get(counts.len() / 2).copied().unwrap_or(0);
        judge.ids_have_digits = upper.iter().filter(|&&row| has_digit(people.id(row))).count() * 4 >= upper.len() * 3;
        judge
    }

    /// The row's filled cells that are not marks or worked out from them.
    fn details(&self, row: usize) -> impl Iterator<Item = &'a str> {
        let is_detail = |&(at, _): &(usize, &str)| {
            let column = &self.table.columns[at];
            column.group.is_none()
                && !matches!(column.role, Role::Score | Role::Answer | Role::Total | Role::Ignored(LeftOut::Derived))
        };
        self.table.grid.filled(row).filter(is_detail).map(|(_, text)| text)
    }

    /// The row's only detail, or its first if it has no id and fewer details than a student.
    fn label(&self, row: usize) -> Option<&'a str> {
        let count = self.details(row).count();
        self.details(row).next().filter(|_| count == 1 || count < self.usual && self.people.id(row).is_empty())
    }

    /// Whether the row has a label where a student would have more, or would have a number.
    fn is_odd(&self, row: usize) -> bool {
        let id = self.people.id(row);
        let wordy = self.ids_have_digits
            && !id.is_empty()
            && !has_digit(id)
            && (self.usual >= 2 || !id.is_ascii() || id.contains(' '));
        self.details(row).count() <= 1 && (wordy || self.usual >= 3 && id.is_empty())
    }

    /// What the row says of the questions. `first` is whether no student has come yet.
    fn description(&self, row: usize, first: bool) -> Option<Word> {
        let table = self.table;
        let describing = |word: &Word| matches!(word, Word::Key | Word::Max | Word::Concept);
        // No id is such a word, whatever else the row has.
        if let Some(word) = words::heading(self.people.id(row)).filter(describing) {
            return Some(word);
        }
        let label = self.label(row)?;
        let all_text = || table.with(Role::Score).all(|at| Value::of(table.grid.get(row, at)) == Value::Text);
        match row_word(label).filter(describing) {
            Some(word) if !self.could_be_a_name(label) => Some(word),
            Some(word) => ((first || row + EDGE >= table.grid.height()) && describes(table, row, word)).then_some(word),
            None if !first || table.with(Role::Score).count() < 2 => None,
            None if all_text() => Some(Word::Concept),
            None => ((self.is_odd(row) || words::heading(label) == Some(Word::Total))
                && describes(table, row, Word::Max))
            .then_some(Word::Max),
        }
    }

    /// Max, Min and Key are also people.
    fn could_be_a_name(&self, label: &str) -> bool {
        self.usual <= 1 && matches!(&*fold(label), "max" | "min" | "key" | "mark")
    }

    /// Whether the row sums up others. `since` is where the students after the last summary start.
    fn is_summary(&self, row: usize, students: &[usize], since: usize) -> bool {
        let (table, Some(label)) = (self.table, self.label(row)) else { return false };
        let is_word = |text: &str| matches!(words::heading(text), Some(Word::Summary | Word::Derived | Word::Total));
        let of_a_class = label.split(' ').any(is_word)
            && label.split(' ').all(|part| has_digit(part) || words::heading(part).is_some());
        if (is_word(label) || of_a_class) && !self.could_be_a_name(label) {
            return true;
        }
        let Some(&first) = students.first() else { return false };
        let in_percent = |row: usize| table.with(Role::Score).any(|at| table.grid.get(row, at).ends_with('%'));
        let at_end = row + EDGE >= table.grid.height();
        let is_remark =
            || self.usual >= 2 && self.people.id(row).is_empty() || table.grid.follows_gap(row) || label.len() > 45;
        // A student who was added by hand has a bare name too, but marks like anyone's.
        let is_nobody = || self.usual >= 3 && self.people.id(row).is_empty();
        let is_footer = || match has_marks(table, row) {
            // The average of one student is a copy of their marks.
            true if students.len() == 1 && is_nobody() && is_extreme(table, row, students) => true,
            true => self.is_odd(row) && (students.len() < 2 || unlikely_marks(table, row, students) > 0),
            false => row + 3 >= table.grid.height() && (self.is_odd(row) || is_remark()),
        };
        let follows_summary =
            || since == students.len() && label.split(' ').count() > 2 && is_extreme(table, row, students);
        let mut runs = [students, &students[since..]].into_iter().filter(|run| at_end || run.len() <= SHORT);
        in_percent(row) && !in_percent(first)
            || at_end && (is_footer() || follows_summary())
            || runs.any(|run| summarises(table, row, run))
    }
}

impl Rows {
    pub fn sort(table: &Table<'_>, people: &People<'_>) -> Self {
        let mut rows = Self { descriptions: table.layout.above.clone(), ..Self::default() };
        let (judge, mut since) = (Judge::new(table, people), 0);
        for row in table.body() {
            if table.repeats_headings(row) {
                rows.left_out.push((row, LeftOut::RepeatedHeading));
            } else if let Some(word) = judge.description(row, rows.students.is_empty()) {
                rows.descriptions.push((row, word));
            } else if judge.is_summary(row, &rows.students, since) {
                rows.left_out.push((row, LeftOut::Summary));
                since = rows.students.len();
            } else if !people.are_numbered() && people.columns().all(|at| table.grid.get(row, at).is_empty()) {
                rows.left_out.push((row, if has_marks(table, row) { LeftOut::NoStudent } else { LeftOut::Title }));
            } else {
                rows.students.push(row);
            }
        }
        rows
    }
}

/// Whether a row holds the highest or the lowest mark of every question.
fn is_extreme(table: &Table<'_>, row: usize, above: &[usize]) -> bool {
    let points = |row: usize, at: usize| Value::of(table.grid.get(row, at)).points();
    let holds = |pick: fn(f32, f32) -> f32| {
        table
            .with(Role::Score)
            .all(|at| points(row, at) == above.iter().filter_map(|&row| points(row, at)).reduce(pick))
    };
    holds(f32::max) || holds(f32::min)
}

fn has_marks(table: &Table<'_>, row: usize) -> bool {
    table
        .grid
        .filled(row)
        .any(|(at, _)| matches!(table.columns[at].role, Role::Score | Role::Answer | Role::ManualScore))
}

/// Whether a row could be the key, or the maxima: at least every mark in its column.
fn describes(table: &Table<'_>, row: usize, word: Word) -> bool {
    let tops = |at: usize| {
        Value::of(table.grid.get(row, at)).points().is_some_and(|max| max > 0.0 && max >= table.columns[at].profile.top)
    };
    match word {
        Word::Key => table.with(Role::Answer).next().is_some(),
        _ => table.with(Role::Score).filter(|&at| tops(at)).count() * 10 >= table.with(Role::Score).count() * 8,
    }
}

fn marks(table: &Table<'_>, rows: &[usize], column: usize) -> Vec<f32> {
    rows.iter().filter_map(|&row| Value::of(table.grid.get(row, column)).points()).collect()
}

/// How many of a row's first marks no student is likely to have: nobody above has them, and they
/// are not half marks within reach.
fn unlikely_marks(table: &Table<'_>, row: usize, above: &[usize]) -> usize {
    let is_unlikely = |&at: &usize| {
        let others = marks(table, above, at);
        let reach = others.iter().copied().fold(3.0, f32::max);
        marks(table, &[row], at).iter().any(|own| !others.contains(own) && ((2.0 * own).fract() != 0.0 || *own > reach))
    };
    table.with(Role::Score).take(TESTED).filter(is_unlikely).count()
}

/// Whether a row holds the means or sums of those above it.
fn summarises(table: &Table<'_>, row: usize, above: &[usize]) -> bool {
    let (mut means, mut sums) = (true, true);
    let fits = |at: usize| {
        let ([own], others) = (marks(table, &[row], at).try_into().unwrap_or([f32::NAN]), marks(table, above, at));
        let sum: f32 = others.iter().sum();
        // Blanks may have counted as zero or not at all.
        means &= (sum / above.len() as f32 - 0.051..=sum / others.len().max(1) as f32 + 0.051).contains(&own);
        sums &= (own - sum).abs() < 0.051;
        means || sums
    };
    above.len() >= 2 && table.with(Role::Score).take(TESTED).all(fits) && unlikely_marks(table, row, above) >= 2
}
