//! What a column's cells look like, from a sample of rows.

use foldhash::HashSet;

use crate::import::{
    Grid, Layout,
    layout::description,
    value::{Value, has_digit, is_choice},
    words::{self, Word},
};

const SAMPLE: usize = 400;

/// Rows spread through the table, without those that a label marks as no student's.
pub fn sample(grid: &Grid, layout: &Layout) -> Vec<usize> {
    let is_label = |row: usize| {
        let word = grid.filled(row).next().and_then(|(_, text)| words::heading(text));
        description(grid, row).is_some() || matches!(word, Some(Word::Summary | Word::Derived | Word::Total))
    };
    let rows = (layout.body..grid.height()).step_by((grid.height() / SAMPLE) | 1);
    let kept: Vec<usize> = rows.clone().filter(|&row| !is_label(row)).collect();
    if kept.len() * 2 >= rows.len() { kept } else { rows.collect() }
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub rows: usize,
    pub filled: usize,
    pub distinct: usize,
    pub numbers: usize,
    /// Cells that are a bare 0, out of no maximum.
    pub zeros: usize,
    /// Cells such as `-` and `absent`.
    pub states: usize,
    pub letters: usize,
    pub ticks: usize,
    pub with_digits: usize,
    /// Cells that could be an id: a digit, and no space or colon.
    pub codes: usize,
    /// Cells of three or more digits and nothing else.
    pub long_numbers: usize,
    pub emails: usize,
    /// Cells with a year and a time of day.
    pub moments: usize,
    pub top: f32,
    /// Whether the whole column counts its rows, from 0 or 1.
    pub counts_rows: bool,
}

/// Whether a cell of a Q-matrix says yes or no.
pub fn tick(text: &str) -> Option<bool> {
    match (Value::of(text), text) {
        (Value::Blank | Value::Number(0.0), _) => Some(false),
        (Value::Number(1.0), _) | (_, "x" | "X" | "*" | "●") => Some(true),
        _ => None,
    }
}

impl Profile {
    pub fn of(grid: &Grid, rows: &[usize], column: usize) -> Self {
        let mut profile = Self { rows: rows.len(), ..Self::default() };
        let mut seen = HashSet::default();
        for text in rows.iter().map(|&row| grid.get(row, column)).filter(|text| !text.is_empty()) {
            let (value, digits) = (Value::of(text), has_digit(text));
            profile.filled += 1;
            profile.numbers += usize::from(value.points().is_some());
            profile.zeros += usize::from(value == Value::Number(0.0));
            profile.states += usize::from(matches!(value, Value::State(_)));
            profile.letters += usize::from(!digits && is_choice(text));
            profile.ticks += usize::from(tick(text).is_some());
            profile.with_digits += usize::from(digits);
            profile.codes += usize::from(digits && !text.contains([' ', ':', '@', '%', '/', ',', '.']));
            profile.long_numbers += usize::from(text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_digit()));
            let has_year =
                || text.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() == 4 && run.starts_with("20"));
            profile.moments += usize::from(text.contains(':') && text.len() < 60 && has_year());
            profile.emails += usize::from(text.contains('@'));
            profile.top = profile.top.max(value.points().unwrap_or(0.0));
            seen.insert(text);
        }
        profile.distinct = seen.len();
        let offset = |&row: &usize| Some(grid.get(row, column).parse::<i64>().ok()? - (row - rows[0]) as i64);
        let offsets: Vec<_> = rows.iter().filter(|&&row| !grid.get(row, column).is_empty()).map(offset).collect();
        let steady = |start| offsets.iter().filter(|&&offset| offset == Some(start)).count() * 10 >= offsets.len() * 9;
        profile.counts_rows = offsets.len() >= 3 && (steady(0) || steady(1));
        profile
    }

    /// Mostly marks. The rest are then mistakes to report, not grounds to skip the column.
    pub fn is_marks(&self) -> bool {
        self.numbers > 0 && (self.numbers + self.states) * 10 >= self.filled * 6 && self.numbers >= self.letters
    }

    pub fn is_letters(&self) -> bool {
        self.letters > 0 && (self.letters + self.states) * 10 >= self.filled * 7
    }

    /// Only yes and no, as in a Q-matrix.
    pub fn is_flags(&self) -> bool {
        self.filled > 0 && self.ticks == self.filled
    }

    /// Whether the column is filled in, and differently for most rows.
    pub fn tells_rows_apart(&self) -> bool {
        self.filled * 2 >= self.rows && self.filled > 0 && self.distinct * 10 >= self.filled * 7
    }
}
