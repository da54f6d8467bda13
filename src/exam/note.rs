//! What there is to say about a file. The wording lives in [`crate::report`].

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Role;

/// A place in a table, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

impl Cell {
    /// A column's letters, as a spreadsheet shows them.
    pub fn letters(column: u32) -> String {
        let last = char::from(b'A' + (column % 26) as u8);
        match column / 26 {
            0 => last.to_string(),
            rest => format!("{}{last}", Self::letters(rest - 1)),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::letters(self.column), self.row + 1)
    }
}

/// A remark, a doubt or a refusal, with the file and cell that it concerns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub file: String,
    pub cell: Option<Cell>,
    pub cause: Cause,
}

impl Note {
    pub fn new(file: &str, cause: Cause) -> Self {
        Self { file: file.to_owned(), cell: None, cause }
    }

    pub fn is_error(&self) -> bool {
        self.cause.weight() == Weight::Error
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The file or subject cannot be used as it stands.
    Error,
    /// The user should look before trusting the results.
    Warning,
    Info,
}

/// Which of the [`super::limits`] was passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    FileBytes,
    UnpackedBytes,
    Cells,
    Columns,
    Tables,
    Results,
}

/// Why a row or column is not part of the exam.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LeftOut {
    Title,
    Summary,
    RepeatedHeading,
    NoStudent,
    OtherAttempt,
    Empty,
    Counter,
    Derived,
    NotMarks,
    UnlikeQuestions,
    NotNeeded,
    ByUser,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Empty,
    TooLarge(Limit),
    NotATable { kind: String },
    Damaged { detail: String },
    UnclosedQuote,
    NoQuestions,
    NoStudents,
    MissingColumn(Role),
    EmptyCell(Role),
    ExtraCells,
    NotAMark { text: String },
    MixedUnits { text: String },
    NegativeMark { text: String },
    BadMaximum { text: String },
    MaximumDiffers { question: String, first: f32, second: f32 },
    KeyDiffers { question: String },
    AboveMaximum { question: String, points: f32, max: f32 },
    DuplicateStudent { id: String, first_row: u32 },
    DuplicateAnswer { student: String, question: String },
    NoTagMatches,
    NoMarksFile,
    WhichSubject,
    NoKey { questions: Vec<String> },
    NothingScored,
    GuessedMaximum { questions: Vec<String> },
    TotalDiffers { students: u32, sum: f32, total: f32 },
    Unmarked { count: u32 },
    BlanksNotAsked { questions: u32 },
    MatchedByPosition,
    UnusedTags { questions: Vec<String> },
    Untagged { questions: Vec<String> },
    ReadAsShares,
    ReadAsTags,
    Attempts { students: u32 },
    RowNumbers,
    SameName { name: String },
    Merged { files: Vec<String> },
    SkippedTable,
    RowLeftOut { text: String, why: LeftOut },
    ColumnLeftOut { heading: String, why: LeftOut },
}

impl Cause {
    pub fn weight(&self) -> Weight {
        match self {
            Self::GuessedMaximum { .. }
            | Self::TotalDiffers { .. }
            | Self::Unmarked { .. }
            | Self::BlanksNotAsked { .. }
            | Self::RowLeftOut { why: LeftOut::NoStudent, .. }
            | Self::ColumnLeftOut { why: LeftOut::UnlikeQuestions, .. } => Weight::Warning,
            Self::MatchedByPosition
            | Self::UnusedTags { .. }
            | Self::Untagged { .. }
            | Self::ReadAsShares
            | Self::ReadAsTags
            | Self::Attempts { .. }
            | Self::RowNumbers
            | Self::SameName { .. }
            | Self::Merged { .. }
            | Self::SkippedTable
            | Self::RowLeftOut { .. }
            | Self::ColumnLeftOut { .. } => Weight::Info,
            _ => Weight::Error,
        }
    }
}
