//! Question analysis: difficulty, discrimination, curves, distractors and flags.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Share, stats::Moments};
use crate::exam::{Answers, Paper};

/// Answers are grouped into fifths by how the student did on the other questions.
pub const BANDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flag {
    /// Stronger students preferred this other option.
    WrongKey { likely: String },
    /// Stronger students did worse.
    Reversed,
    /// Stronger students did no better.
    Flat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub answers: u32,
    pub observed: Share,
    pub fitted: Share,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distractor {
    pub option: String,
    pub chosen: Share,
    /// The correlation between choosing it and doing well on the other questions.
    pub discrimination: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestionResult {
    /// The question's place in the paper.
    pub place: u32,
    pub answers: u32,
    /// The share of its marks that were earned.
    pub facility: Share,
    /// The correlation with the other questions; none if everyone scored the same.
    pub discrimination: Option<f32>,
    pub bands: [Band; BANDS],
    pub distractors: Vec<Distractor>,
    pub flag: Option<Flag>,
}

impl QuestionResult {
    /// Whether its marks may be wrong, and with them the mastery of its concepts.
    pub fn is_suspect(&self) -> bool {
        matches!(self.flag, Some(Flag::WrongKey { .. } | Flag::Reversed))
    }
}

/// For each answer, how far above the questions' means the student's other answers lie.
fn rests(answers: &Answers) -> Vec<f32> {
    let means: Vec<f32> = answers.tallies().into_iter().map(|(count, sum)| sum / count).collect();
    let mut rests = Vec::with_capacity(answers.all.len());
    for student in 0..answers.students() {
        let above = answers.of(student).iter().map(|answer| answer.share - means[answer.question as usize]);
        let (total, others) = (above.clone().sum::<f32>(), above.len().max(2) as f32 - 1.0);
        rests.extend(above.map(|own| (total - own) / others));
    }
    rests
}

pub(super) fn analyse(paper: &Paper, answers: &Answers, predicted: &[f32]) -> Vec<QuestionResult> {
    let rests = rests(answers);
    let mut sample: Vec<f32> = rests.iter().step_by((rests.len() / 5000) | 1).copied().collect();
    sample.sort_by(f32::total_cmp);
    let cuts: Vec<f32> = (1..BANDS).map(|band| sample[band * sample.len() / BANDS]).collect();

    let mut overall = vec![Moments::default(); answers.questions()];
    let mut bands = vec![[[0.0_f32; 3]; BANDS]; answers.questions()];
    for ((answer, &rest), &predicted) in answers.all.iter().zip(&rests).zip(predicted) {
        overall[answer.question as usize].add(answer.share, rest);
        let band = &mut bands[answer.question as usize][cuts.iter().filter(|&&cut| rest > cut).count()];
        *band = [band[0] + 1.0, band[1] + answer.share, band[2] + predicted];
    }

    let mut options = choices(paper, answers, &rests);
    let result = |(question, moments): (usize, &Moments)| {
        let ((facility, rest_mean), rest_variance) = (moments.means(), moments.variances().1);
        let distractor = |(option, (count, rest)): (&str, (f64, f64))| {
            let chosen = count / moments.count;
            let correlation = (rest / count - rest_mean) * (chosen / (1.0 - chosen) / rest_variance).sqrt();
            let discrimination = if correlation.is_finite() { correlation as f32 } else { 0.0 };
            Distractor { option: option.to_owned(), chosen: Share::new(chosen as f32), discrimination }
        };
        let band = |[count, observed, fitted]: [f32; 3]| Band {
            answers: count as u32,
            observed: Share::new(observed / count.max(1.0)),
            fitted: Share::new(fitted / count.max(1.0)),
        };
        QuestionResult {
            place: answers.places[question] as u32,
            answers: moments.count as u32,
            facility: Share::new(facility as f32),
            discrimination: moments.correlation().map(|correlation| correlation as f32),
            bands: bands[question].map(band),
            distractors: std::mem::take(&mut options[question]).into_iter().map(distractor).collect(),
            flag: None,
        }
    };
    let mut results: Vec<_> = overall.iter().enumerate().map(result).collect();
    // With more questions, chance alone gives more extreme correlations.
    let sure = (2.0 * (results.len() as f32).ln()).sqrt().max(2.3);
    let typical = results.iter().filter_map(|result| result.discrimination).sum::<f32>() / results.len() as f32;
    for result in &mut results {
        result.flag = flag(paper, result, sure, typical);
    }
    results
}

/// For each question and option, how many chose it and the sum of their rests.
fn choices<'a>(paper: &'a Paper, answers: &Answers, rests: &[f32]) -> Vec<BTreeMap<&'a str, (f64, f64)>> {
    let mut options = vec![BTreeMap::new(); answers.questions()];
    if paper.questions.iter().any(|question| question.has_choices) {
        let entries = (0..answers.students()).flat_map(|student| paper.marks.of(student));
        let counted = entries.filter(|entry| paper.share(entry).is_some());
        for ((entry, answer), &rest) in counted.zip(&answers.all).zip(rests).filter(|((e, _), _)| !e.choice.is_empty())
        {
            let (count, sum) = options[answer.question as usize].entry(entry.choice).or_insert((0.0, 0.0));
            (*count, *sum) = (*count + 1.0, *sum + f64::from(rest));
        }
    }
    options
}

fn flag(paper: &Paper, result: &QuestionResult, sure: f32, typical: f32) -> Option<Flag> {
    let (own, error) = (result.discrimination.unwrap_or(0.0), 1.0 / (result.answers as f32).sqrt());
    let question = &paper.questions[result.place as usize];
    let others = result.distractors.iter().filter(|distractor| !question.accepts(&distractor.option));
    let rival = others.max_by(|a, b| a.discrimination.total_cmp(&b.discrimination));
    if let Some(rival) = rival.filter(|rival| own < 0.05 && rival.discrimination > f32::max(sure * error, 0.15)) {
        Some(Flag::WrongKey { likely: rival.option.clone() })
    } else if own < -f32::max(sure * error, 0.05) {
        Some(Flag::Reversed)
    } else {
        (result.discrimination.is_some() && own < 0.08 && own + sure * error < typical).then_some(Flag::Flat)
    }
}
