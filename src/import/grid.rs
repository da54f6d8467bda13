//! A table of text cells in one buffer, without its empty rows or its empty columns on the left.

use super::Fault;
use crate::exam::{Cause, Cell, Limit, limits};

#[derive(Default)]
pub struct Grid {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// Each row's end in `ends`, and its number in the file.
    rows: Vec<(u32, u32)>,
    width: usize,
    /// The empty columns before the first filled one, which are skipped.
    margin: Option<usize>,
    seen: u64,
    /// The file's row number of each column, if rows and columns have changed places.
    turned: Option<Vec<u32>>,
}

/// A cell without padding, or the `="007"` that keeps Excel from dropping zeros.
fn bare(text: &str) -> &str {
    if let [first, .., last] | [first @ last] = text.as_bytes()
        && first.is_ascii_alphanumeric()
        && last.is_ascii_alphanumeric()
    {
        return text;
    }
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'));
    text.strip_prefix("=\"").and_then(|inner| inner.strip_suffix('"')).unwrap_or(text)
}

impl Grid {
    /// Adds the row that has this number in the file, counting from 0.
    pub fn push<T: AsRef<str>>(&mut self, number: u32, cells: impl IntoIterator<Item = T>) -> Result<(), Fault> {
        let first = self.ends.len();
        let mut filled = first;
        for cell in cells {
            self.seen += 1;
            if self.seen > limits::CELLS {
                return Err(Cause::TooLarge(Limit::Cells).into());
            }
            let cell = bare(cell.as_ref());
            if (self.text.len() + cell.len()) as u64 > limits::UNPACKED_BYTES {
                return Err(Cause::TooLarge(Limit::UnpackedBytes).into());
            }
            self.text.push_str(cell);
            self.ends.push(self.text.len() as u32);
            if !cell.is_empty() {
                if filled == first {
                    self.margin = Some(self.margin.unwrap_or(usize::MAX).min(self.ends.len() - 1 - first));
                }
                filled = self.ends.len();
            }
        }
        self.ends.truncate(filled);
        if filled > first {
            self.rows.push((filled as u32, number));
            self.width = self.width.max(filled - first);
        }
        match (self.width as u64, self.rows.len() as u64) {
            (width, _) if width > limits::COLUMNS => Err(Cause::TooLarge(Limit::Columns).into()),
            (width, height) if width * height > limits::CELLS => Err(Cause::TooLarge(Limit::Cells).into()),
            _ => Ok(()),
        }
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn width(&self) -> usize {
        self.width - self.margin()
    }

    fn margin(&self) -> usize {
        self.margin.unwrap_or(0)
    }

    pub fn is_turned(&self) -> bool {
        self.turned.is_some()
    }

    fn span(&self, row: usize) -> (usize, usize) {
        (self.margin() + if row == 0 { 0 } else { self.rows[row - 1].0 as usize }, self.rows[row].0 as usize)
    }

    /// The number of cells up to the row's last filled one.
    pub fn length(&self, row: usize) -> usize {
        let (first, end) = self.span(row);
        end - first
    }

    pub fn get(&self, row: usize, column: usize) -> &str {
        let (first, end) = self.span(row);
        match first + column {
            at if at >= end => "",
            0 => &self.text[..self.ends[0] as usize],
            at => &self.text[self.ends[at - 1] as usize..self.ends[at] as usize],
        }
    }

    /// The row's filled cells, with their columns.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
        (0..self.length(row)).map(move |column| (column, self.get(row, column))).filter(|(_, text)| !text.is_empty())
    }

    /// Where the cell is in the file.
    pub fn cell(&self, row: usize, column: usize) -> Cell {
        let column = column + self.margin();
        match &self.turned {
            Some(numbers) => Cell { row: numbers.get(column).copied().unwrap_or(0), column: self.rows[row].1 },
            None => Cell { row: self.rows[row].1, column: column as u32 },
        }
    }

    pub fn fault(&self, row: usize, column: usize, cause: Cause) -> Fault {
        Fault { cell: Some(self.cell(row, column)), cause }
    }

    /// Whether an empty row came before this one.
    pub fn follows_gap(&self, row: usize) -> bool {
        row > 0 && self.rows[row].1 > self.rows[row - 1].1 + 1
    }

    /// The table with rows for columns, or as it is if that would pass a limit.
    pub fn transposed(self) -> Self {
        let mut turned = Self { turned: Some(self.rows.iter().map(|row| row.1).collect()), ..Self::default() };
        let fits = (0..self.width()).all(|column| {
            turned.push((column + self.margin()) as u32, (0..self.height()).map(|row| self.get(row, column))).is_ok()
        });
        if fits { turned } else { self }
    }
}
