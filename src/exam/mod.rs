//! Validated exam data: papers, students, questions, marks, and the user's corrections.
//!
//! A reader turns each table into a [`Sheet`]. [`assemble`] merges sheets into one [`Paper`] per
//! subject, [`Corrections`] amend a paper, and [`Answers`] is the paper as the models see it.

mod answers;
mod assemble;
mod blanks;
mod corrections;
mod labels;
pub mod limits;
mod marks;
mod merge;
mod note;
mod paper;
mod roster;
mod sheet;
pub mod tagging;

pub use answers::{Answer, Answers, OVERALL};
pub use assemble::{Assembly, Subject, assemble, assemble_quickly};
pub use corrections::{Corrections, QuestionEdit};
pub use labels::{fingerprint, fold, natural_key, question_key};
pub use marks::{Entry, Mark, Marks, MarksBuilder, Repeat};
pub use note::{Cause, Cell, LeftOut, Limit, Note, Weight};
pub use paper::{Blanks, Paper, Question, Scale, Student, TopMark};
pub use roster::{NearMatch, Person, Roster, Unmatched};
pub use sheet::{Attempt, Choices, Column, File, Negatives, Role, Sheet, TagRow};
