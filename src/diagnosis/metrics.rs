//! How well predictions match answers. Half marks or more count as right.

use serde::{Deserialize, Serialize};

use crate::exam::Answers;

/// One prediction beside the answer that it was for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub student: u32,
    pub share: f32,
    pub predicted: f32,
}

impl Scored {
    pub fn is_right(&self) -> bool {
        self.share >= 0.5
    }

    pub fn is_hit(&self) -> bool {
        self.is_right() == (self.predicted >= 0.5)
    }

    pub fn log_loss(&self) -> f64 {
        let (share, p) = (f64::from(self.share), f64::from(self.predicted).clamp(1e-6, 1.0 - 1e-6));
        -(share * p.ln() + (1.0 - share) * (1.0 - p).ln())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub answers: u32,
    /// None unless some answers are right and some wrong.
    pub auc: Option<f32>,
    pub accuracy: f32,
    pub rmse: f32,
    pub mae: f32,
    pub log_loss: f32,
}

/// Sorts predictions as [`pairs_in_order`] needs them.
pub fn rank(scored: &mut [Scored]) {
    scored.sort_unstable_by(|a, b| a.predicted.total_cmp(&b.predicted));
}

/// Of the pairs of a right and a wrong answer, how many the predictions put in order (a tie counts
/// half), and how many there are. Each answer counts as often as `weight` says.
pub fn pairs_in_order(ranked: &[Scored], weight: impl Fn(&Scored) -> f64) -> (f64, f64) {
    let (mut ordered, mut rights, mut wrongs) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.predicted == b.predicted) {
        let mut counts = [0.0; 2];
        tied.iter().for_each(|answer| counts[usize::from(answer.is_right())] += weight(answer));
        ordered += counts[1] * (wrongs + counts[0] / 2.0);
        (wrongs, rights) = (wrongs + counts[0], rights + counts[1]);
    }
    (ordered, rights * wrongs)
}

impl Metrics {
    /// Leaves `scored` ranked.
    pub fn of(scored: &mut [Scored]) -> Option<Self> {
        rank(scored);
        let (ordered, pairs) = pairs_in_order(scored, |_| 1.0);
        let mean = |value: fn(&Scored) -> f64| scored.iter().map(value).sum::<f64>() / scored.len() as f64;
        (!scored.is_empty()).then(|| Self {
            answers: scored.len() as u32,
            auc: (pairs > 0.0).then(|| (ordered / pairs) as f32),
            accuracy: mean(|s| f64::from(u8::from(s.is_hit()))) as f32,
            rmse: mean(|s| f64::from(s.share - s.predicted).powi(2)).sqrt() as f32,
            mae: mean(|s| f64::from(s.share - s.predicted).abs()) as f32,
            log_loss: mean(Scored::log_loss) as f32,
        })
    }

    /// From whole scripts, thinned to about 30,000 answers.
    pub(super) fn of_left_out(answers: &Answers, predicted: &[f32]) -> Option<Self> {
        let students = (0..answers.students()).step_by(answers.all.len() / 30_000 + 1);
        let scored = students.flat_map(|student| answers.span(student..student + 1)).map(|at| Scored {
            student: answers.all[at].student,
            share: answers.all[at].share,
            predicted: predicted[at],
        });
        Self::of(&mut scored.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are scikit-learn 1.9.1's `roc_auc_score`, `accuracy_score`,
    /// `root_mean_squared_error`, `mean_absolute_error` and `log_loss`.
    #[test]
    fn metrics_match_scikit_learn() {
        let shares = [1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0];
        let predictions = [0.9, 0.2, 0.6, 0.4, 0.4, 0.7, 0.6, 0.6, 0.95, 0.05];
        let pairs = shares.into_iter().zip(predictions);
        let mut scored: Vec<_> = pairs.map(|(share, predicted)| Scored { student: 0, share, predicted }).collect();
        let metrics = Metrics::of(&mut scored).unwrap();
        let found = [metrics.auc.unwrap(), metrics.accuracy, metrics.rmse, metrics.mae, metrics.log_loss];
        for (found, expected) in found.into_iter().zip([0.78, 0.7, 0.41773, 0.35, 0.50001]) {
            assert!((found - expected).abs() < 2e-5, "{found} is not {expected}");
        }
        let (ordered, pairs) = pairs_in_order(&scored, |s| if s.predicted == 0.6 { 3.0 } else { 1.0 });
        assert!((ordered / pairs - 0.69048).abs() < 2e-5, "with `sample_weight`");
    }

    #[test]
    fn auc_needs_both_outcomes() {
        let metrics = Metrics::of(&mut [Scored { student: 0, share: 0.5, predicted: 0.9 }]).unwrap();
        assert_eq!((metrics.auc, metrics.accuracy), (None, 1.0));
    }
}
