//! Fitted parameters, as plain numbers that can cross between workers and be saved.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Metrics;
use crate::bulk;

/// The `linked` model's parameters for a paper. A student at level `t` on a question's concepts
/// is expected to earn `guess + (1 - guess) * sigmoid(slope * t - difficulty)` of its marks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub slope: Vec<f32>,
    pub difficulty: Vec<f32>,
    pub guess: Vec<f32>,
    /// A score's variance as a share of a right-or-wrong question's: below 1 with partial credit.
    pub noise: Vec<f32>,
    /// The variance of the difficulty's estimate.
    pub doubt: Vec<f32>,
    /// For each skill, the variance of students' deviations from their overall level.
    pub spread: Vec<f32>,
    pub typical_guess: f32,
}

impl Curves {
    /// The same curves for only these questions.
    pub fn pick(&self, questions: &[usize]) -> Self {
        let pick = |values: &[f32]| questions.iter().map(|&question| values[question]).collect();
        Self {
            slope: pick(&self.slope),
            difficulty: pick(&self.difficulty),
            guess: pick(&self.guess),
            noise: pick(&self.noise),
            doubt: pick(&self.doubt),
            ..self.clone()
        }
    }

    /// Adds a question that nobody answered, like the average of `peers`, and returns its number.
    pub fn add_like(&mut self, peers: &[usize]) -> usize {
        let mean = |values: &[f32]| peers.iter().map(|&peer| values[peer]).sum::<f32>() / peers.len() as f32;
        let difficulty = mean(&self.difficulty);
        let scatter: f32 = peers.iter().map(|&peer| (self.difficulty[peer] - difficulty).powi(2)).sum();
        self.doubt.push((scatter + 2.0) / (peers.len() as f32 + 1.0));
        for values in [&mut self.slope, &mut self.difficulty, &mut self.guess, &mut self.noise] {
            values.push(mean(values));
        }
        self.slope.len() - 1
    }
}

/// What each student's own paper says of their level `z`: the log-likelihood is
/// `pull * z - precision * z^2 / 2`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(with = "bulk")]
    pub pull: Vec<f32>,
    #[serde(with = "bulk")]
    pub precision: Vec<f32>,
}

impl Evidence {
    /// The student's level from this paper alone.
    pub fn level(&self, student: usize) -> f32 {
        self.pull[student] / (1.0 + self.precision[student])
    }
}

/// The `linked` transfer head: the moments from which any set of sources predicts a level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub sources: Vec<Contribution>,
    /// The level in each source that predicts an average level here.
    pub centres: Vec<f32>,
    /// The covariances of the sources' levels with each other, and with the level here.
    pub among: Vec<Vec<f32>>,
    pub with_target: Vec<f32>,
    /// Corrects the size of the combined prediction.
    pub gain: f32,
    pub target_variance: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contribution {
    pub subject: String,
    /// Students who sat both papers.
    pub shared: u32,
    /// The share of the differences in level here that this source accounts for.
    pub explains: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn filled(rows: usize, columns: usize, value: impl FnMut() -> f32) -> Self {
        Self { columns, values: std::iter::repeat_with(value).take(rows * columns).collect() }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn column_means(&self) -> Vec<f32> {
        let mean = |column| self.values.iter().skip(column).step_by(self.columns).sum::<f32>() / self.rows() as f32;
        (0..self.columns).map(mean).collect()
    }

    /// The given rows, with `fallback` wherever there is none.
    pub fn pick(&self, rows: impl IntoIterator<Item = Option<usize>>, fallback: &[f32]) -> Self {
        let values = rows.into_iter().flat_map(|row| row.map_or(fallback, |row| self.row(row)));
        Self { columns: self.columns, values: values.copied().collect() }
    }
}

/// One matrix of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Part {
    /// Each student's own vector.
    Students,
    /// NeuralCD: one number added to all of a student's vector.
    Levels,
    /// Each student's vector from the source subject, frozen.
    Anchors,
    /// The weight given to the anchors.
    AnchorGain,
    Questions,
    Discrimination,
    Concepts,
    /// KaNCD: the small networks that turn two vectors into a proficiency or a difficulty.
    ProficiencyHead(u8),
    DifficultyHead(u8),
    Weight(u8),
    Bias(u8),
}

impl Part {
    pub fn is_per_student(self) -> bool {
        matches!(self, Self::Students | Self::Levels | Self::Anchors)
    }

    pub fn is_per_question(self) -> bool {
        matches!(self, Self::Questions | Self::Discrimination)
    }
}

pub type Weights = BTreeMap<Part, Matrix>;

/// A trained network and how its training went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub weights: Weights,
    /// The subject whose layer or students the network took.
    pub source: Option<String>,
    /// From answers that served neither to train nor to choose when to stop.
    pub metrics: Option<Metrics>,
    /// The loss on the stopping answers after each epoch.
    pub losses: Vec<f32>,
    pub answers_per_second: f32,
}

/// One subject's trained model. The `linked` part is always there, because it also gives the
/// networks their intervals and their class and question analysis.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub curves: Curves,
    pub evidence: Evidence,
    /// For each class and skill, how far the class stands from its own overall level.
    pub class_shifts: Vec<f32>,
    pub head: Option<Head>,
    /// After fine-tuning: each student's level and its variance, and their deviation on each skill.
    #[serde(with = "bulk")]
    pub levels: Vec<f32>,
    #[serde(with = "bulk")]
    pub level_variances: Vec<f32>,
    #[serde(with = "bulk")]
    pub deviations: Vec<f32>,
    pub training: Option<Training>,
}

/// A frozen subject that lends to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub subject: String,
    pub fit: Arc<Fit>,
    /// The source's seat of each of the target's students, then of each stranger asked about.
    pub seats: Vec<Option<u32>>,
}

impl Source {
    pub fn level(&self, student: usize) -> Option<f32> {
        self.seats[student].map(|seat| self.fit.evidence.level(seat as usize))
    }
}
