//! One table of one file, as read, and the user's choices about how to read it.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{LeftOut, Note, Paper};

/// A named run of bytes: something dropped on the page, or something to download.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub bytes: Arc<ByteBuf>,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: Arc::new(ByteBuf::from(bytes)) }
    }
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Student,
    Name,
    Class,
    /// Marks: for one question in a wide table, for the row's question in a long one.
    Score,
    /// A marker's score, which outranks the automatic one.
    ManualScore,
    /// The option that the student chose.
    Answer,
    Key,
    Max,
    /// The label or text of the question that the row, or the cells beside it, are about.
    Question,
    Concept,
    Total,
    Status,
    Attempt,
    /// The version of the paper; versions order their questions differently.
    Version,
    Subject,
    Ignored(LeftOut),
}

/// A column as the preview shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its number in the file, from 0.
    pub place: u32,
    pub heading: String,
    pub role: Role,
    pub examples: Vec<String>,
}

/// Which of a student's attempts counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attempt {
    First,
    Last,
    Best,
}

/// What a mark below zero means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Negatives {
    /// A penalty for a wrong answer.
    Zero,
    /// A code for a missing answer.
    Missing,
}

/// The user's answers about one table. Whatever is unset is inferred, or asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub roles: BTreeMap<u32, Role>,
    pub attempt: Option<Attempt>,
    pub negatives: Option<Negatives>,
}

/// What a tag file, blueprint or key says about one question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TagRow {
    pub label: String,
    pub concepts: Vec<String>,
    pub max: Option<f32>,
    pub key: Option<String>,
}

/// One table. A bare 0/1 matrix has both `paper` and `tags`, and the other files decide.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// The file's name, with the path inside a zip.
    pub file: String,
    /// The worksheet's name, if the workbook has several.
    pub tab: String,
    /// The subject that the table names, or that the user gave it.
    pub subject: Option<String>,
    pub paper: Option<Paper>,
    pub tags: Option<Vec<TagRow>>,
    pub columns: Vec<Column>,
    pub notes: Vec<Note>,
}

impl Sheet {
    /// A file that could not be read at all.
    pub fn refused(note: Note) -> Self {
        Self { file: note.file.clone(), notes: vec![note], ..Self::default() }
    }

    /// The name that messages use and that [`Choices`] are filed under.
    pub fn title(&self) -> String {
        match self.tab.as_str() {
            "" => self.file.clone(),
            tab => format!("{} [{tab}]", self.file),
        }
    }

    pub fn error(&self) -> Option<&Note> {
        self.notes.iter().find(|note| note.is_error())
    }
}
