//! Finds a table's headings among its titles and its topic, maximum and key rows.

use super::{
    Grid,
    value::{Heading, Value, has_digit},
    words::{self, Word},
};

/// Headings are looked for this far down.
const SEARCH: usize = 30;

#[derive(Debug, Default)]
pub struct Layout {
    pub header: Option<usize>,
    pub headings: Vec<String>,
    /// What a second heading row says a column holds, such as the score or the answer.
    pub parts: Vec<Option<Word>>,
    /// The first row that may be a student's.
    pub body: usize,
    /// Rows above the headings that describe the questions.
    pub above: Vec<(usize, Word)>,
    pub titles: Vec<usize>,
}

/// What a row with this label says of the questions, if anything.
pub fn row_word(label: &str) -> Option<Word> {
    let parts = || label.split([' ', '.']).filter(|part| !part.is_empty()).map(words::heading);
    let is_maximum = || {
        parts().any(|word| word == Some(Word::Max))
            && parts().any(|word| matches!(word, Some(Word::Score | Word::Total)))
    };
    match words::heading(label.trim_end_matches(|c: char| c.is_ascii_digit())) {
        Some(Word::Score) => Some(Word::Max),
        Some(Word::Answer) => Some(Word::Key),
        Some(word @ (Word::Concept | Word::Max | Word::Key | Word::Question)) => Some(word),
        None if label.contains(' ') && is_maximum() => Some(Word::Max),
        _ => None,
    }
}

/// The column and word of a row's first filled cell, if it says that the row describes the questions.
pub fn description(grid: &Grid, row: usize) -> Option<(usize, Word)> {
    let (column, label) = grid.filled(row).next()?;
    Some((column, row_word(label)?))
}

fn is_part(word: &Word) -> bool {
    matches!(word, Word::Score | Word::Answer | Word::Key | Word::Max)
}

/// Whether a row holds marks or tags, and so cannot be the headings.
fn is_data(grid: &Grid, row: usize) -> bool {
    let first = grid.get(row, 0);
    let values: Vec<_> = grid.filled(row).filter(|&(column, _)| column > 0).map(|(_, text)| Value::of(text)).collect();
    let numbers: Vec<f32> = values.iter().filter_map(|value| value.points()).collect();
    let counts_up = numbers.len() > 1 && numbers.windows(2).all(|pair| pair[0] < pair[1]);
    if numbers.is_empty() {
        return values.len() <= 2 && has_digit(first) && !has_digit(grid.get(row, 1));
    }
    let texts = values.iter().filter(|value| **value == Value::Text).count();
    let heads = counts_up && numbers[0] >= 1.0 && (numbers.len() > 2 || Value::of(first).points().is_none());
    texts <= 2 && values.last() != Some(&Value::Text) && !heads
}

impl Layout {
    pub fn find(grid: &Grid) -> Self {
        let top = 0..grid.height().min(SEARCH);
        let mut sizes: Vec<usize> = (0..grid.height().min(200)).map(|row| grid.filled(row).count()).collect();
        sizes.sort_unstable();
        let usual = sizes[sizes.len() * 3 / 4];
        let is_wide = |row: usize| grid.filled(row).count() >= usual.min(2) && grid.filled(row).count() * 2 >= usual;
        let has = |row: usize, test: fn(Word) -> bool| {
            grid.filled(row).any(|(_, text)| words::heading(text).is_some_and(test))
        };

        let mut data_rows = 0;
        let before_data = top.clone().take_while(|&row| {
            data_rows += usize::from(is_wide(row) && is_data(grid, row));
            data_rows < 4
        });
        let all_known = |row: usize| grid.filled(row).all(|(_, text)| words::heading(text).is_some());
        let names_students = |&row: &usize| {
            has(row, Word::is_identity) && (is_wide(row) || all_known(row) && (row.saturating_sub(5)..row).any(is_wide))
        };
        let named = before_data.filter(names_students).max_by_key(|&row| (is_wide(row), std::cmp::Reverse(row)));
        let asks = |row: usize| has(row, |word| word == Word::Question);
        let first_wide = top.clone().find(|&row| is_wide(row) && (description(grid, row).is_none() || asks(row)));
        // A title such as `Date, 2 March` is as wide as a narrow table, but says less than its headings.
        let about_questions = top.take(8).find(|&row| is_wide(row) && asks(row));
        let header = named.or(about_questions).or(first_wide.filter(|&row| !is_data(grid, row)));

        let start = header.or(first_wide).unwrap_or(0);
        let mut layout = Self {
            header,
            headings: (0..grid.width())
                .map(|column| header.map_or("", |row| grid.get(row, column)).to_owned())
                .collect(),
            parts: vec![None; grid.width()],
            body: header.map_or(start, |row| row + 1),
            ..Self::default()
        };
        for row in (0..start).rev() {
            match description(grid, row).filter(|_| is_wide(row)).map(|(_, word)| word) {
                Some(word) if word != Word::Question => layout.above.insert(0, (row, word)),
                _ if header.is_some()
                    && grid.filled(row).count() > 1
                    && start - row <= 5
                    && layout.take_upper(grid, row) => {}
                _ => layout.titles.insert(0, row),
            }
        }
        if header.is_some() && layout.body < grid.height() {
            layout.take_lower(grid);
            layout.make_room_for_row_names(grid);
        }
        layout
    }

    /// Uses an upper row's labels where the heading is empty, or is a repeated word such as `Score`.
    fn take_upper(&mut self, grid: &Grid, row: usize) -> bool {
        let words: Vec<_> = self.headings.iter().map(|heading| words::heading(heading).filter(is_part)).collect();
        let repeated = words.iter().flatten().count() > 2;
        let (mut label, mut taken) = ("", Vec::new());
        for (column, word) in words.into_iter().enumerate() {
            let own = grid.get(row, column);
            label = if own.is_empty() { label } else { own };
            match word {
                Some(_) if repeated && !label.is_empty() => taken.push((column, label, word)),
                _ if self.headings[column].is_empty()
                    && !own.is_empty()
                    && words::heading(own) != Some(Word::Question) =>
                {
                    taken.push((column, own, None));
                }
                _ => {}
            }
        }
        for &(column, label, part) in taken.iter().filter(|_| taken.len() > 1) {
            (self.headings[column], self.parts[column]) = (label.to_owned(), part);
        }
        taken.len() > 1
    }

    /// Uses the row under the headings if it belongs to no student and divides merged headings.
    fn take_lower(&mut self, grid: &Grid) {
        let row = self.body;
        let says_who =
            |heading: &String| words::heading(heading).is_some_and(|word| word.is_identity() || word == Word::Question);
        let mut who = self.headings.iter().enumerate().filter(|(_, heading)| says_who(heading)).peekable();
        let nobody =
            who.peek().is_some() && who.all(|(column, heading)| ["", heading].contains(&grid.get(row, column)));
        let divides = |(column, text): (usize, &str)| {
            self.headings[column].is_empty()
                || words::heading(text).is_some_and(|w| is_part(&w))
                || Heading::of(text).certain
        };
        let is_description = description(grid, row).is_some() && grid.filled(row).skip(1).all(|cell| !divides(cell));
        if !nobody || is_description || !grid.filled(row).any(divides) {
            return;
        }
        let mut upper = String::new();
        for column in 0..grid.width() {
            let (lower, merged) = (
                grid.get(row, column),
                self.headings.get(column + 1).is_some_and(|next| next.is_empty() || *next == self.headings[column]),
            );
            let merged = merged || self.headings[column].is_empty() || self.headings[column] == upper;
            if !self.headings[column].is_empty() {
                upper.clone_from(&self.headings[column]);
            }
            self.parts[column] = words::heading(lower).filter(is_part).filter(|_| words::heading(&upper).is_none());
            let numbered = has_digit(&upper) && !Heading::of(&upper).certain;
            self.headings[column] = match lower {
                "" => continue,
                _ if self.parts[column].is_some()
                    || words::heading(&upper).is_some_and(|w| !merged || w == Word::Total && lower == upper) =>
                {
                    upper.clone()
                }
                _ if merged && !numbered => lower.to_owned(),
                _ => format!("{upper} {lower}"),
            };
        }
        self.body += 1;
    }

    /// R's `write.table` gives the column of row names no heading, not even an empty one.
    fn make_room_for_row_names(&mut self, grid: &Grid) {
        let last = grid.width() - 1;
        let names: foldhash::HashSet<_> = (self.body..grid.height()).take(50).map(|row| grid.get(row, 0)).collect();
        if self.headings[last].is_empty()
            && self.headings[..last].iter().all(|heading| !heading.is_empty() && words::heading(heading).is_none())
            && (self.body..grid.height()).all(|row| grid.length(row) == grid.width())
            && names.len() == (grid.height() - self.body).min(50)
        {
            self.headings.rotate_right(1);
        }
    }
}
