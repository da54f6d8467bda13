//! A paper as the models see it: shares of the marks, by number.

use std::ops::Range;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Paper, natural_key};

/// The one concept of a paper without tags.
pub const OVERALL: &str = "Overall";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub student: u32,
    pub question: u32,
    /// From 0 to 1.
    pub share: f32,
}

/// Only questions that count and that somebody answered have a number here.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Ordered by student, then question.
    pub all: Vec<Answer>,
    starts: Vec<usize>,
    /// Each question's place in the paper.
    pub places: Vec<usize>,
    /// Each question's maximum.
    pub worth: Vec<f32>,
    /// Each question's skills: its concepts, or one further skill that untagged questions share.
    pub tags: Vec<Vec<usize>>,
    pub skills: usize,
    pub concepts: Vec<String>,
    /// The named classes, in natural order.
    pub classes: Vec<String>,
    pub class_of: Vec<Option<usize>>,
}

impl Answers {
    pub fn new(paper: &Paper) -> Self {
        Self::build(paper, paper.concepts(), vec![false; paper.questions.len()])
    }

    /// With a calibration's concepts and skills, and every question that counts, answered or not.
    pub fn calibrated(paper: &Paper, concepts: &[String], skills: usize) -> Self {
        let counted = paper.questions.iter().map(|question| !question.dropped).collect();
        Self { skills, ..Self::build(paper, concepts.to_vec(), counted) }
    }

    fn build(paper: &Paper, concepts: Vec<String>, mut answered: Vec<bool>) -> Self {
        let (mut all, mut starts) = (Vec::with_capacity(paper.marks.len()), vec![0]);
        for student in 0..paper.students.len() {
            for entry in paper.marks.of(student) {
                if let Some(share) = paper.share(&entry) {
                    answered[entry.question] = true;
                    all.push(Answer { student: student as u32, question: entry.question as u32, share });
                }
            }
            starts.push(all.len());
        }
        let places: Vec<usize> = (0..answered.len()).filter(|&place| answered[place]).collect();
        if places.len() < answered.len() {
            for answer in &mut all {
                answer.question = places.partition_point(|&place| place < answer.question as usize) as u32;
            }
        }

        let mut concepts: IndexSet<String> = concepts.into_iter().collect();
        let untagged = concepts.len();
        let tags: Vec<Vec<usize>> = (places.iter())
            .map(|&place| match &paper.questions[place].concepts[..] {
                [] => vec![untagged],
                names => names.iter().filter_map(|name| concepts.get_index_of(name)).collect(),
            })
            .collect();
        if concepts.is_empty() {
            concepts.insert(OVERALL.into());
        }
        let skills = tags.iter().flatten().map(|skill| skill + 1).fold(concepts.len(), usize::max);

        let named = paper.students.iter().map(|student| student.class.as_str()).filter(|c| !c.is_empty());
        let mut classes: IndexSet<&str> = named.collect();
        classes.sort_by_cached_key(|class| natural_key(class));
        Self {
            all,
            starts,
            worth: places.iter().map(|&place| paper.questions[place].max()).collect(),
            places,
            tags,
            skills,
            concepts: concepts.into_iter().collect(),
            class_of: paper.students.iter().map(|s| classes.get_index_of(s.class.as_str())).collect(),
            classes: classes.into_iter().map(String::from).collect(),
        }
    }

    pub fn students(&self) -> usize {
        self.class_of.len()
    }

    pub fn questions(&self) -> usize {
        self.places.len()
    }

    /// Where a run of students' answers lies in `all`.
    pub fn span(&self, students: Range<usize>) -> Range<usize> {
        self.starts[students.start]..self.starts[students.end]
    }

    pub fn of(&self, student: usize) -> &[Answer] {
        &self.all[self.span(student..student + 1)]
    }

    /// The number of the question at this place in the paper.
    pub fn number(&self, place: usize) -> Option<usize> {
        self.places.binary_search(&place).ok()
    }

    /// Each question's number of answers and sum of shares.
    pub fn tallies(&self) -> Vec<(f32, f32)> {
        let mut tallies = vec![(0.0, 0.0); self.questions()];
        for answer in &self.all {
            let (count, sum) = &mut tallies[answer.question as usize];
            (*count, *sum) = (*count + 1.0, *sum + answer.share);
        }
        tallies
    }

    /// Each skill's questions.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.skills];
        for (question, skills) in self.tags.iter().enumerate() {
            skills.iter().for_each(|&skill| members[skill].push(question));
        }
        members
    }
}
