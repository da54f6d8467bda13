//! Sorts a wide table's rows into students, descriptions of the questions, and the rest.

use super::people::People;
use crate::{
    exam::{LeftOut, Role, fold},
    import::{
        Table,
        layout::description,
        value::Value,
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

impl Rows {
    pub fn sort(table: &Table<'_>, people: &People<'_>) -> Self {
        let mut rows = Self { descriptions: table.layout.above.clone(), ..Self::default() };
        let is_detail = |at: usize| {
            let column = &table.columns[at];
            column.group.is_none()
                && !matches!(column.role, Role::Score | Role::Answer | Role::Total | Role::Ignored(LeftOut::Derived))
        };
        let details = |row: usize| table.grid.filled(row).filter(|&(at, _)| is_detail(at)).count();
        let mut usual: Vec<usize> = table.sample.iter().map(|&row| details(row)).collect();
        usual.sort_unstable();
        let usual = usual.get(usual.len() / 2).copied().unwrap_or(0);

        for row in table.body() {
            let (first, text) = table
                .grid
                .filled(row)
                .find(|&(at, _)| is_detail(at))
                .or(table.grid.filled(row).next())
                .unwrap_or_default();
            let word = words::heading(text).filter(|_| {
                is_detail(first) && (details(row) == 1 || details(row) < usual && people.id(row).is_empty())
            });
            // Max, Min and Key are also people.
            let could_be_a_name = matches!(&*fold(text), "max" | "min" | "key" | "mark") && usual <= 1;
            let at_edge = rows.students.is_empty() || row + EDGE >= table.grid.height();
            let described = description(table.grid, row).filter(|_| {
                is_detail(first) && (details(row) == 1 || people.name(row).is_empty() && details(row) < usual.max(2))
            });
            // No id is a word such as `Key`, whatever else the row has.
            let described =
                described
                    .map(|(_, word)| word)
                    .or(words::heading(people.id(row))
                        .filter(|word| matches!(word, Word::Key | Word::Max | Word::Concept)));
            match (described, word) {
                _ if table.repeats_headings(row) => rows.left_out.push((row, LeftOut::RepeatedHeading)),
                (Some(word), _)
                    if word != Word::Question && (!could_be_a_name || at_edge && describes(table, row, word)) =>
                {
                    rows.descriptions.push((row, word));
                }
                (_, Some(Word::Summary | Word::Derived | Word::Total | Word::Other)) if !could_be_a_name => {
                    rows.left_out.push((row, LeftOut::Summary));
                }
                _ if !people.are_numbered() && people.columns().all(|at| table.grid.get(row, at).is_empty()) => {
                    rows.left_out.push((row, if has_marks(table, row) { LeftOut::NoStudent } else { LeftOut::Title }));
                }
                _ => rows.students.push(row),
            }
        }

        // Footers in words that we do not know.
        let tail = rows.students.len().saturating_sub(EDGE).max(2).min(rows.students.len());
        let bare = |row: usize| {
            details(row) <= 1
                && (usual >= 3 && people.id(row).is_empty()
                    || !has_marks(table, row)
                        && (usual >= 2 && people.id(row).is_empty()
                            || table.grid.follows_gap(row)
                            || table.grid.get(row, 0).len() > 45))
        };
        let is_footer = |at: usize| {
            bare(rows.students[at])
                || details(rows.students[at]) <= 1 && summarises(table, rows.students[at], &rows.students[..at])
        };
        let mut end = rows.students.len();
        for at in (tail..rows.students.len()).rev() {
            if is_footer(at) && (at + 1 == end || summarises(table, rows.students[at], &rows.students[..at])) {
                end = at;
            }
        }
        rows.left_out.extend(rows.students.drain(end..).map(|row| (row, LeftOut::Summary)));
        rows
    }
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

/// Whether a row holds the means or sums of those above it.
fn summarises(table: &Table<'_>, row: usize, above: &[usize]) -> bool {
    let (mut means, mut sums, mut telling) = (true, true, 0);
    for at in table.with(Role::Score).take(12) {
        let Some(own) = Value::of(table.grid.get(row, at)).points() else { return false };
        let marks: Vec<f32> = above.iter().filter_map(|&row| Value::of(table.grid.get(row, at)).points()).collect();
        let sum: f32 = marks.iter().sum();
        // Blanks may have counted as zero or not at all.
        means &= (sum / above.len() as f32 - 0.051..=sum / marks.len().max(1) as f32 + 0.051).contains(&own);
        sums &= (own - sum).abs() < 0.051;
        telling += usize::from(!marks.contains(&own));
        if !means && !sums {
            return false;
        }
    }
    telling >= 2
}
