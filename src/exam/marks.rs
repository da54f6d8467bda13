//! The cells of a paper, stored by student so that memory follows the number of answers.

use std::ops::Range;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::bulk;

/// The state of a question that was put to a student. One that was not has no mark at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Scored(f32),
    Unanswered,
    Unmarked,
}

const UNANSWERED: f32 = -1.0;
const UNMARKED: f32 = -2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry<'a> {
    pub question: usize,
    pub mark: Mark,
    /// The option chosen, or nothing where the file does not say.
    pub choice: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    #[serde(with = "bulk")]
    starts: Vec<u32>,
    #[serde(with = "bulk")]
    questions: Vec<u32>,
    #[serde(with = "bulk")]
    cells: Vec<f32>,
    /// Indexes into `options`; empty when no choice is known.
    #[serde(with = "bulk")]
    choices: Vec<u16>,
    options: Vec<String>,
}

impl Marks {
    fn span(&self, student: usize) -> Range<usize> {
        self.starts[student] as usize..self.starts[student + 1] as usize
    }

    /// One student's entries, in question order.
    pub fn of(&self, student: usize) -> impl Iterator<Item = Entry<'_>> {
        self.span(student).map(|at| Entry {
            question: self.questions[at] as usize,
            mark: match self.cells[at] {
                UNANSWERED => Mark::Unanswered,
                UNMARKED => Mark::Unmarked,
                points => Mark::Scored(points),
            },
            choice: self.choices.get(at).map_or("", |&option| &self.options[usize::from(option)]),
        })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether every index is in range, as it may not be in a stored file.
    pub fn fits(&self, students: usize, questions: usize) -> bool {
        self.starts.len() == students + 1
            && self.starts.is_sorted()
            && self.starts[students] as usize == self.len()
            && self.questions.len() == self.len()
            && self.questions.iter().all(|&question| (question as usize) < questions)
            && self.choices.iter().all(|&option| usize::from(option) < self.options.len())
    }
}

/// Collects entries in any order.
#[derive(Default)]
pub struct MarksBuilder {
    students: Vec<u32>,
    questions: Vec<u32>,
    cells: Vec<f32>,
    choices: Vec<u16>,
    options: IndexSet<String, foldhash::fast::RandomState>,
}

/// Two entries for one student and question, by their final numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub student: usize,
    pub question: usize,
    /// The later entry's place in the order of pushing.
    pub entry: usize,
}

impl MarksBuilder {
    pub fn push(&mut self, student: usize, entry: Entry<'_>) {
        if !entry.choice.is_empty() && self.options.len() < usize::from(u16::MAX) {
            self.options.insert(String::new());
            let known = self.options.get_index_of(entry.choice);
            let option = known.unwrap_or_else(|| self.options.insert_full(entry.choice.into()).0);
            self.choices.resize(self.cells.len(), 0);
            self.choices.push(option as u16);
        }
        self.students.push(student as u32);
        self.questions.push(entry.question as u32);
        self.cells.push(match entry.mark {
            Mark::Scored(points) => points,
            Mark::Unanswered => UNANSWERED,
            Mark::Unmarked => UNMARKED,
        });
    }

    /// Finishes entries that were taken from a paper, and so have their numbers and no repeats.
    pub fn in_place(self, students: usize, questions: usize) -> Marks {
        let (students, questions): (Vec<_>, Vec<_>) =
            ((0..students as u32).map(Some).collect(), (0..questions as u32).collect());
        self.finish(&students, &questions).expect("a paper has no repeated entries")
    }

    /// Renumbers the entries and sorts them. Those of a student with no number are left out.
    pub fn finish(mut self, students: &[Option<u32>], questions: &[u32]) -> Result<Marks, Repeat> {
        let mut starts = vec![0; students.iter().flatten().count() + 1];
        for student in self.students.iter().filter_map(|&student| students[student as usize]) {
            starts[student as usize + 1] += 1;
        }
        for student in 1..starts.len() {
            starts[student] += starts[student - 1];
        }
        let (mut next, mut order) = (starts.clone(), vec![0; starts[starts.len() - 1] as usize]);
        for (entry, &student) in self.students.iter().enumerate() {
            if let Some(student) = students[student as usize] {
                order[next[student as usize] as usize] = entry as u32;
                next[student as usize] += 1;
            }
        }
        let question = |entry: &u32| questions[self.questions[*entry as usize] as usize];
        for (student, span) in starts.windows(2).enumerate() {
            let entries = &mut order[span[0] as usize..span[1] as usize];
            entries.sort_by_key(question);
            if let Some(pair) = entries.windows(2).find(|pair| question(&pair[0]) == question(&pair[1])) {
                return Err(Repeat { student, question: question(&pair[1]) as usize, entry: pair[1] as usize });
            }
        }
        if !self.choices.is_empty() {
            self.choices.resize(self.cells.len(), 0);
        }
        Ok(Marks {
            starts,
            questions: order.iter().map(question).collect(),
            cells: order.iter().map(|&entry| self.cells[entry as usize]).collect(),
            choices: order.iter().filter_map(|&entry| self.choices.get(entry as usize).copied()).collect(),
            options: self.options.into_iter().collect(),
        })
    }
}
