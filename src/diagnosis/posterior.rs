//! What the `linked` model believes about each student once it has seen their answers.

use super::{Curves, Evidence, stats::sigmoid};

/// `sigmoid(x / sqrt(1 + SQUASH * v))` is close to the mean of `sigmoid` over `N(x, v)`.
pub const SQUASH: f32 = 0.37;

/// A paper this many standard deviations from what other subjects predict contradicts them.
const CONTRADICTION: f32 = 2.0;

/// What was expected of each student before this paper.
#[derive(Clone, Debug, Default)]
pub struct Priors {
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    /// The part of the level's variance that other subjects accounted for.
    pub explained: Vec<f32>,
    /// For each class and skill; empty when classes make no difference.
    pub class_shifts: Vec<f32>,
}

impl Priors {
    pub fn standard(students: usize) -> Self {
        Self {
            mean: vec![0.0; students],
            variance: vec![1.0; students],
            explained: vec![0.0; students],
            class_shifts: Vec::new(),
        }
    }

    pub fn shift(&self, class: Option<usize>, skill: usize, skills: usize) -> f32 {
        class.and_then(|class| self.class_shifts.get(class * skills + skill)).copied().unwrap_or(0.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Posterior {
    pub curves: Curves,
    pub priors: Priors,
    pub evidence: Evidence,
    pub level: Vec<f32>,
    pub level_variance: Vec<f32>,
    /// For each student and skill: the distance from the overall level, how much of a change in
    /// that level would carry over to the skill, and the variance if that level were known.
    pub deviation: Vec<f32>,
    pub carry: Vec<f32>,
    pub own_variance: Vec<f32>,
    /// Each answer as predicted from the student's other answers.
    pub left_out: Vec<f32>,
}

/// A normal belief about a student's level on a blend of skills.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub mean: f32,
    pub variance: f32,
}

impl Curves {
    /// The expected share of a question's marks at a logit.
    pub fn chance(&self, question: usize, logit: f32) -> f32 {
        self.guess[question] + (1.0 - self.guess[question]) * sigmoid(logit)
    }

    /// The expected share of a question's marks under a belief.
    pub fn expect(&self, question: usize, belief: Belief) -> f32 {
        let slope = self.slope[question];
        let variance = slope * slope * belief.variance + self.doubt[question];
        self.chance(question, (slope * belief.mean - self.difficulty[question]) / (1.0 + SQUASH * variance).sqrt())
    }
}

impl Posterior {
    pub fn skills(&self) -> usize {
        self.curves.spread.len()
    }

    /// The belief about a blend of skills whose weights sum to 1, or about the overall level if
    /// there are none. A student past the last one has no answers, and gets the prior.
    pub fn belief(&self, student: usize, blend: impl IntoIterator<Item = (usize, f32)>) -> Belief {
        if student >= self.level.len() {
            let own: f32 = blend.into_iter().map(|(skill, weight)| weight * weight * self.curves.spread[skill]).sum();
            return Belief { mean: self.priors.mean[student], variance: self.priors.variance[student] + own };
        }
        let (mut mean, mut carry, mut own) = (self.level[student], 1.0, 0.0);
        for (skill, weight) in blend {
            let cell = student * self.skills() + skill;
            mean += weight * self.deviation[cell];
            carry -= weight * (1.0 - self.carry[cell]);
            own += weight * weight * self.own_variance[cell];
        }
        Belief { mean, variance: self.level_variance[student] * carry * carry + own }
    }

    /// The belief about a question with these tags, which count equally.
    pub fn belief_on(&self, student: usize, tags: &[usize]) -> Belief {
        self.belief(student, tags.iter().map(|&skill| (skill, 1.0 / tags.len() as f32)))
    }

    /// Sets aside the other subjects for each student whose paper contradicts them. Returns the
    /// share of each student's level that other subjects supplied, or none for those students.
    pub fn let_papers_decide(&mut self) -> Vec<Option<f32>> {
        let skills = self.skills();
        let decide = |student: usize| {
            let (pull, precision) = (self.evidence.pull[student], self.evidence.precision[student]);
            let (mean, variance) = (self.priors.mean[student], self.priors.variance[student]);
            let surprise = (pull - precision * mean) / (precision * (1.0 + precision * variance)).sqrt().max(1e-3);
            let change = self.evidence.level(student) - self.level[student];
            let explained = self.priors.explained[student];
            if explained == 0.0 || surprise.abs() < CONTRADICTION || surprise * change <= 0.0 {
                return Some(explained / (1.0 + precision * (1.0 - explained)));
            }
            self.level[student] += change;
            self.level_variance[student] = 1.0 / (1.0 + precision);
            for cell in student * skills..(student + 1) * skills {
                self.deviation[cell] -= (1.0 - self.carry[cell]) * change;
            }
            None
        };
        (0..self.evidence.pull.len()).map(decide).collect()
    }
}
