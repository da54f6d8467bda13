//! Rows of typed cells, which become CSV or a worksheet.

use std::io::Write;

use crate::diagnosis::Share;

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f32),
    Share(Share),
    Empty,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<f32> for Cell<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<Share> for Cell<'_> {
    fn from(share: Share) -> Self {
        Self::Share(share)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// `cells![a, b]` is a slice of cells.
#[macro_export]
#[doc(hidden)]
macro_rules! cells {
    ($($value:expr),* $(,)?) => { &[$($crate::export::Cell::from($value)),*] };
}

pub trait Sink {
    fn headings(&mut self, headings: &[&str]);
    fn row(&mut self, cells: &[Cell<'_>]);
}

pub struct Csv {
    writer: csv::Writer<Vec<u8>>,
    record: csv::ByteRecord,
    scratch: Vec<u8>,
    /// Goes in the first row of a last column, which is then empty.
    made_with: Option<String>,
}

impl Csv {
    fn new(start: &str, made_with: Option<String>) -> Self {
        let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(start.into());
        Self { writer, record: csv::ByteRecord::new(), scratch: Vec::new(), made_with }
    }

    pub fn plain() -> Self {
        Self::new("", None)
    }

    /// Without a byte-order mark, Excel reads UTF-8 in the system's own encoding.
    pub fn with_mark() -> Self {
        Self::new("\u{feff}", None)
    }

    pub fn for_excel(made_with: String) -> Self {
        Self::new("\u{feff}", Some(made_with))
    }

    pub fn finish(self) -> Vec<u8> {
        self.writer.into_inner().expect("memory takes any write")
    }
}

impl Sink for Csv {
    fn headings(&mut self, headings: &[&str]) {
        let made_with = self.made_with.as_mut().map(|text| std::mem::replace(text, "made_with".into()));
        self.row(&headings.iter().map(|&heading| heading.into()).collect::<Vec<_>>());
        self.made_with = made_with;
    }

    fn row(&mut self, cells: &[Cell<'_>]) {
        self.record.clear();
        for cell in cells {
            match *cell {
                // A spreadsheet would run such text as a formula.
                Cell::Text(text)
                    if matches!(text.as_bytes().first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) =>
                {
                    self.record.push_field(format!("'{text}").as_bytes());
                }
                Cell::Text(text) => self.record.push_field(text.as_bytes()),
                Cell::Share(share) => self.record.push_field(&share.digits()),
                Cell::Number(number) if number < 10.0 && number == f32::from(number as u8) => {
                    self.record.push_field(&[b'0' + number as u8])
                }
                Cell::Number(number) => {
                    self.scratch.clear();
                    write!(self.scratch, "{}", rounded(number)).expect("memory takes any write");
                    self.record.push_field(&self.scratch);
                }
                Cell::Empty => self.record.push_field(b""),
            }
        }
        if let Some(made_with) = &mut self.made_with {
            self.record.push_field(made_with.as_bytes());
            made_with.clear();
        }
        self.writer.write_byte_record(&self.record).expect("every row of a table is as long as its headings");
    }
}

/// The number without the noise in an `f32`'s last digits.
pub fn rounded(number: f32) -> f64 {
    let scale = if number.abs() < 8.0 { 1e6 } else { 1e4 };
    (f64::from(number) * scale).round() / scale + 0.0
}
