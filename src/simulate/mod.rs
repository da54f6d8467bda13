//! Seeded, simulated exams whose truth is known: for the sample school, and for tests.

mod school;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
pub use school::{MISKEYED, MISSED_TOPIC, sample_school};

use crate::exam::{Entry, Mark, MarksBuilder, Paper, Question, Student, TopMark};

/// The simulator's source of chance.
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f32 {
        self.0.sample(StandardNormal)
    }

    pub fn chance(&mut self, p: f32) -> bool {
        self.0.random::<f32>() < p
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u32) as usize
    }

    /// Standard normal levels for a cohort.
    pub fn levels(&mut self, students: usize) -> Vec<f32> {
        (0..students).map(|_| self.normal()).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub concepts: Vec<usize>,
    pub slope: f32,
    pub difficulty: f32,
    pub guess: f32,
    /// Each mark is earned or not on its own.
    pub marks: u8,
}

#[derive(Clone, Debug)]
pub struct Exam {
    pub items: Vec<Item>,
    pub concepts: usize,
    /// The share of the variance in a concept's level that is its own.
    pub spread: f32,
}

/// What students scored, and what they were expected to score.
pub struct Sitting {
    /// By student, then question.
    pub points: Vec<Vec<u8>>,
    /// The true mastery, by student, then concept.
    pub truth: Vec<Vec<f32>>,
}

impl Exam {
    /// One-mark questions that take the concepts in turn. `second_tags` of them have another.
    pub fn new(questions: usize, concepts: usize, second_tags: f32, dice: &mut Dice) -> Self {
        let item = |number: usize| {
            let (first, second) = (number % concepts, dice.below(concepts));
            Item {
                concepts: if dice.chance(second_tags) && second != first { vec![first, second] } else { vec![first] },
                slope: (0.3 + 0.3 * dice.normal()).exp(),
                difficulty: dice.normal() - 0.3,
                guess: 0.0,
                marks: 1,
            }
        };
        Self { items: (0..questions).map(item).collect(), concepts, spread: 0.3 }
    }

    /// `shift(student, concept)` is added to that student's level on that concept.
    pub fn sit(&self, levels: &[f32], shift: impl Fn(usize, usize) -> f32, dice: &mut Dice) -> Sitting {
        let mut sitting = Sitting { points: Vec::new(), truth: Vec::new() };
        for (student, level) in levels.iter().enumerate() {
            let skill = |concept| {
                (1.0 - self.spread).sqrt() * level + self.spread.sqrt() * dice.normal() + shift(student, concept)
            };
            let skills: Vec<f32> = (0..self.concepts).map(skill).collect();
            let (mut points, mut sums) = (Vec::new(), vec![(0.0, 0.0); self.concepts]);
            for item in &self.items {
                let level =
                    item.concepts.iter().map(|&concept| skills[concept]).sum::<f32>() / item.concepts.len() as f32;
                let p = item.guess + (1.0 - item.guess) / (1.0 + (item.difficulty - item.slope * level).exp());
                points.push((0..item.marks).filter(|_| dice.chance(p)).count() as u8);
                for &concept in &item.concepts {
                    sums[concept] =
                        (sums[concept].0 + p * f32::from(item.marks), sums[concept].1 + f32::from(item.marks));
                }
            }
            sitting.points.push(points);
            sitting.truth.push(sums.into_iter().map(|(expected, marks)| expected / marks).collect());
        }
        sitting
    }

    /// A paper of students `s0`, `s1`, ... in classes of `class_size`, or in none if that is 0.
    /// Concepts are `c0`, `c1`, ...
    pub fn paper(&self, subject: &str, points: &[Vec<u8>], class_size: usize) -> Paper {
        let student = |number: usize| {
            let class = number.checked_div(class_size).map(|class| format!("class {class}")).unwrap_or_default();
            (Student { id: format!("s{number}"), name: String::new(), class }, true)
        };
        let question = |(number, item): (usize, &Item)| Question {
            label: format!("q{number}"),
            stated_max: Some(item.marks.into()),
            top: TopMark::default(),
            concepts: item.concepts.iter().map(|concept| format!("c{concept}")).collect(),
            ..Question::default()
        };
        let mut marks = MarksBuilder::default();
        for (student, row) in points.iter().enumerate() {
            for (question, &points) in row.iter().enumerate() {
                marks.push(student, Entry { question, mark: Mark::Scored(points.into()), choice: "" });
            }
        }
        let questions = self.items.iter().enumerate().map(question).collect();
        let paper = Paper::new((0..points.len()).map(student).collect(), questions, false, marks);
        Paper { subject: subject.to_owned(), ..paper.expect("each student answers each question once") }
    }
}
