//! Suggests tags to add or remove: those under which a question's answers are predicted better
//! from each student's other answers.

use serde::{Deserialize, Serialize};

use super::{Posterior, SQUASH};
use crate::exam::Answers;

/// The least gain in log-likelihood worth a suggestion, in all and for each answer.
const LEAST_GAIN: f32 = 4.0;
const LEAST_GAIN_EACH: f32 = 0.001;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    /// The question's place in the paper.
    pub place: u32,
    pub add: Option<String>,
    pub remove: Option<String>,
    /// How much the log-likelihood of the question's answers would rise.
    pub gain: f32,
    pub answers: u32,
}

/// A quadratic in the shift of a question's level towards each skill.
#[derive(Clone, Default)]
struct Gains {
    answers: u32,
    slopes: Vec<f32>,
    bends: Vec<f32>,
    /// For each of the question's own tags, its cross terms with every skill.
    crosses: Vec<Vec<f32>>,
}

impl Gains {
    /// The gain from moving to the own tags at `kept` and perhaps one `added` skill.
    fn of(&self, tags: &[usize], kept: &[usize], added: Option<usize>) -> f32 {
        let skills = kept.iter().map(|&at| tags[at]);
        let size = (kept.len() + usize::from(added.is_some())) as f32;
        let slope: f32 = skills.clone().chain(added).map(|skill| self.slopes[skill]).sum();
        let among: f32 = kept.iter().flat_map(|&at| skills.clone().map(move |skill| self.crosses[at][skill])).sum();
        let new = added
            .map_or(0.0, |skill| self.bends[skill] + 2.0 * kept.iter().map(|&at| self.crosses[at][skill]).sum::<f32>());
        slope / size - (among + new) / (2.0 * size * size)
    }
}

fn gather(answers: &Answers, posterior: &Posterior) -> Vec<Gains> {
    let (skills, curves) = (answers.skills, &posterior.curves);
    let empty = |tags: &Vec<usize>| Gains {
        answers: 0,
        slopes: vec![0.0; skills],
        bends: vec![0.0; skills],
        crosses: vec![vec![0.0; skills]; tags.len()],
    };
    let mut all: Vec<Gains> = answers.tags.iter().map(empty).collect();
    let mut levels = vec![0.0; skills];
    for (answer, &p) in answers.all.iter().zip(&posterior.left_out) {
        let (student, question) = (answer.student as usize, answer.question as usize);
        let (tags, first) = (&answers.tags[question], student * skills);
        let (slope, guess, share) = (curves.slope[question], curves.guess[question], 1.0 / tags.len() as f32);
        let steep = slope / (1.0 + SQUASH * slope * slope * posterior.belief_on(student, tags).variance).sqrt();
        let skill_part = ((p - guess) / (1.0 - guess)).max(0.0);
        let score = steep * (answer.share - p) * skill_part / p;
        let information = steep * steep * skill_part * skill_part * (1.0 - p) / p;

        // Each skill's level with this answer's own pull taken back out.
        let carry: f32 = tags.iter().map(|&skill| share * posterior.carry[first + skill]).sum();
        for (skill, level) in levels.iter_mut().enumerate() {
            *level = posterior.deviation[first + skill]
                - score * posterior.level_variance[student] * carry * posterior.carry[first + skill];
        }
        tags.iter().for_each(|&skill| levels[skill] -= score * share * posterior.own_variance[first + skill]);
        let own: f32 = tags.iter().map(|&skill| share * levels[skill]).sum();

        let gains = &mut all[question];
        gains.answers += 1;
        for (skill, level) in levels.iter().enumerate() {
            let shift = level - own;
            gains.slopes[skill] += score * shift;
            gains.bends[skill] += information * shift * shift;
            for (cross, &tag) in gains.crosses.iter_mut().zip(tags) {
                cross[skill] += information * shift * (levels[tag] - own);
            }
        }
    }
    all
}

/// At most one suggestion for each question, the best supported first.
pub fn suggest(answers: &Answers, posterior: &Posterior) -> Vec<Suggestion> {
    let (concepts, members) = (answers.concepts.len(), answers.members());
    let mut suggestions = Vec::new();
    for ((gains, tags), &place) in gather(answers, posterior).iter().zip(&answers.tags).zip(&answers.places) {
        // A concept's only question has no others to be judged against.
        let removable = (0..tags.len()).filter(|&at| members[tags[at]].len() > 1 || tags[at] >= concepts);
        let addable = (0..concepts).filter(|skill| !tags.contains(skill)).map(Some).chain([None]);
        let changes =
            removable.map(Some).chain([None]).flat_map(|removed| addable.clone().map(move |added| (removed, added)));
        let gain = |(removed, added): (Option<usize>, Option<usize>)| {
            let kept: Vec<usize> = (0..tags.len()).filter(|&at| Some(at) != removed).collect();
            let possible = (added.is_some() || removed.is_some() && !kept.is_empty())
                && kept.iter().all(|&at| tags[at] < concepts);
            possible.then(|| (gains.of(tags, &kept, added), removed, added))
        };
        let best = changes.filter_map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((gain, removed, added)) =
            best.filter(|best| best.0 > LEAST_GAIN.max(LEAST_GAIN_EACH * gains.answers as f32))
        {
            let name = |skill: usize| answers.concepts.get(skill).cloned();
            let (add, remove) = (added.and_then(name), removed.and_then(|at| name(tags[at])));
            suggestions.push(Suggestion { place: place as u32, add, remove, gain, answers: gains.answers });
        }
    }
    suggestions.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    suggestions
}
