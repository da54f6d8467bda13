//! What a paper can tell at all: whether it separates students, and concepts within a student.

use serde::{Deserialize, Serialize};

use super::{Posterior, stats::Moments};
use crate::exam::Answers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Yes,
    /// There were answers enough to have seen it.
    No,
    TooFewAnswers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// Whether one answer says anything about another. Coin flips do not.
    pub signal: Finding,
    /// Whether answers on one concept agree more than the overall level explains.
    pub profiles: Finding,
    /// Cronbach's alpha if everyone answered everything, or else the model's own reliability.
    pub reliability: Option<f32>,
    /// Sets of concepts that are tagged on exactly the same questions.
    pub inseparable: Vec<Vec<usize>>,
}

/// Sums from which the products of all pairs of values follow.
#[derive(Clone, Copy, Default)]
struct Pairs {
    sum: f64,
    squares: f64,
    weight: f64,
    weight_squares: f64,
}

impl Pairs {
    fn add(&mut self, value: f32, weight: f32) {
        let (value, weight) = (f64::from(value * weight), f64::from(weight));
        (self.sum, self.squares) = (self.sum + value, self.squares + value * value);
        (self.weight, self.weight_squares) = (self.weight + weight, self.weight_squares + weight * weight);
    }

    fn products(&self) -> f64 {
        (self.sum * self.sum - self.squares) / 2.0
    }

    fn count(&self) -> f64 {
        (self.weight * self.weight - self.weight_squares) / 2.0
    }
}

/// `Yes` for an effect that is beyond doubt and at least `least`; `No` if it is surely below `most`.
fn judge(effect: f64, error: f64, least: f64, most: f64) -> Finding {
    if effect > 2.5 * error && effect >= least {
        Finding::Yes
    } else if effect + 1.645 * error < most {
        Finding::No
    } else {
        Finding::TooFewAnswers
    }
}

pub(super) fn assess(answers: &Answers, posterior: &Posterior) -> Quality {
    let mut questions = vec![Moments::default(); answers.questions()];
    answers.all.iter().for_each(|answer| questions[answer.question as usize].add(answer.share, 0.0));
    let scales: Vec<Option<(f32, f32)>> = (questions.iter())
        .map(|moments| (moments.means().0 as f32, moments.variances().0.sqrt() as f32))
        .map(|(mean, deviation)| (deviation > 1e-4).then_some((mean, deviation)))
        .collect();

    let (mut products, mut pairs, mut within_pairs) = (0.0, 0.0, 0.0);
    let (mut excess, mut excess_squares) = (0.0, 0.0);
    let mut totals = Moments::default();
    for student in 0..answers.students() {
        let (mut raw, mut rest) = (Pairs::default(), Pairs::default());
        let mut by_skill = vec![Pairs::default(); answers.skills];
        let (level, mut total) = (posterior.belief(student, []), 0.0);
        for answer in answers.of(student) {
            let question = answer.question as usize;
            total += answer.share * answers.worth[question];
            let Some((mean, deviation)) = scales[question] else { continue };
            let tags = &answers.tags[question];
            let spread: f32 = tags.iter().map(|&skill| posterior.curves.spread[skill]).sum();
            let flat = super::Belief { variance: level.variance + spread / (tags.len() * tags.len()) as f32, ..level };
            let residual = (answer.share - posterior.curves.expect(question, flat)) / deviation;
            raw.add((answer.share - mean) / deviation, 1.0);
            rest.add(residual, 1.0);
            tags.iter().for_each(|&skill| by_skill[skill].add(residual, (1.0 / tags.len() as f32).sqrt()));
        }
        totals.add(total, 0.0);
        (products, pairs) = (products + raw.products(), pairs + raw.count());
        let (within, count) =
            by_skill.iter().fold((0.0, 0.0), |(p, n), skill| (p + skill.products(), n + skill.count()));
        if count > 1e-3 && rest.count() - count > 0.5 {
            let own = within - count * (rest.products() - within) / (rest.count() - count);
            (excess, excess_squares, within_pairs) = (excess + own, excess_squares + own * own, within_pairs + count);
        }
    }

    let profiles = judge(excess / within_pairs, excess_squares.sqrt() / within_pairs, 0.02, 0.04);
    let signal =
        if profiles == Finding::Yes { profiles } else { judge(products / pairs, pairs.powf(-0.5), 0.01, 0.06) };
    let reliability = if answers.all.len() == answers.students() * answers.questions() {
        let parts: f64 = questions.iter().zip(&answers.worth).map(|(q, w)| q.variances().0 * f64::from(w * w)).sum();
        let count = answers.questions() as f64;
        (count / (count - 1.0) * (1.0 - parts / totals.variances().0)) as f32
    } else {
        posterior.evidence.precision.iter().map(|p| p / (1.0 + p)).sum::<f32>() / answers.students() as f32
    };
    let reliability = reliability.is_finite().then(|| reliability.clamp(0.0, 1.0));
    Quality { signal, profiles, reliability, inseparable: inseparable(answers) }
}

fn inseparable(answers: &Answers) -> Vec<Vec<usize>> {
    let mut sets = indexmap::IndexMap::<_, Vec<usize>>::new();
    for (concept, questions) in answers.members().into_iter().enumerate().filter(|(_, members)| !members.is_empty()) {
        sets.entry(questions).or_default().push(concept);
    }
    sets.into_values().filter(|set| set.len() > 1).collect()
}
