//! Turns a posterior into mastery: the share of a concept's marks that a student would earn.

use indexmap::IndexSet;

use super::{
    Curves, Estimate, Posterior, Share, Standing,
    signal::Finding,
    stats::{Z90, logit, sigmoid},
};
use crate::exam::Answers;

/// In a sparse log, this many questions of evenly spaced difficulty stand for a concept.
const STAND_INS: usize = 12;
/// A deviation this many standard deviations from zero has its direction nine times in ten.
const LEAN: f32 = 1.28;

/// The questions that one estimate averages over.
#[derive(Clone, Debug, Default)]
struct Panel {
    /// Places in `Probes::questions`, with weights that sum to 1.
    members: Vec<(usize, f32)>,
    /// The skills behind those questions, with weights that sum to 1.
    blend: Vec<(usize, f32)>,
    /// Errors in the questions' difficulties partly cancel; this share of their variance is left.
    doubt_left: f32,
}

/// The questions on which every student is predicted, whether or not they were asked.
#[derive(Clone, Debug)]
pub struct Probes {
    pub questions: Vec<usize>,
    /// One for each concept, then one for the whole paper.
    panels: Vec<Panel>,
}

impl Probes {
    pub fn new(answers: &Answers, curves: &Curves) -> Self {
        let sparse = answers.all.len() * 4 < answers.students() * answers.questions();
        let mut groups = answers.members();
        groups.truncate(answers.concepts.len());
        groups.push((0..answers.questions()).collect());
        let mut questions = IndexSet::new();
        let panel = |mut group: Vec<usize>| {
            let total: f32 = group.iter().map(|&question| answers.worth[question]).sum();
            let mut blend = std::collections::BTreeMap::new();
            for &question in &group {
                for &skill in &answers.tags[question] {
                    *blend.entry(skill).or_default() +=
                        answers.worth[question] / total / answers.tags[question].len() as f32;
                }
            }
            let stride = if sparse { group.len().div_ceil(STAND_INS).max(1) } else { 1 };
            group.sort_by(|&a, &b| curves.difficulty[a].total_cmp(&curves.difficulty[b]));
            let members = group.chunks(stride).map(|run| {
                let weight = run.iter().map(|&question| answers.worth[question]).sum::<f32>() / total;
                (questions.insert_full(run[run.len() / 2]).0, weight)
            });
            Panel {
                members: members.collect(),
                blend: blend.into_iter().collect(),
                doubt_left: 1.0 / (group.len() as f32).sqrt(),
            }
        };
        let panels = groups.into_iter().map(panel).collect();
        Self { questions: questions.into_iter().collect(), panels }
    }
}

/// Every student's estimates and standing. `loans` is from [`Posterior::let_papers_decide`].
pub(super) fn estimate(
    answers: &Answers,
    posterior: &Posterior,
    probes: &Probes,
    network: Option<&[f32]>,
    loans: &[Option<f32>],
    profiles: Finding,
) -> (Vec<Estimate>, Vec<Standing>) {
    let (concepts, curves) = (answers.concepts.len(), &posterior.curves);
    let mut estimates = Vec::with_capacity(answers.students() * concepts);
    let mut standings = Vec::with_capacity(answers.students());
    let mut means = vec![0.0; probes.questions.len()];
    let mut expected = means.clone();
    for (student, loan) in loans.iter().enumerate() {
        for (probe, &question) in probes.questions.iter().enumerate() {
            let belief = posterior.belief_on(student, &answers.tags[question]);
            (means[probe], expected[probe]) = (belief.mean, curves.expect(question, belief));
        }
        let mut row = marks_of(answers, student);
        for (estimate, panel) in row.iter_mut().zip(&probes.panels) {
            let variance = posterior.belief(student, panel.blend.iter().copied()).variance;
            let (mut mastery, mut low, mut high) = (0.0, 0.0, 0.0);
            for &(probe, weight) in &panel.members {
                let question = probes.questions[probe];
                let slope = curves.slope[question];
                let centre = slope * means[probe] - curves.difficulty[question];
                let reach = Z90 * (slope * slope * variance + curves.doubt[question] * panel.doubt_left).sqrt();
                mastery += weight * expected[probe];
                low += weight * curves.chance(question, centre - reach);
                high += weight * curves.chance(question, centre + reach);
            }
            match network.map(|all| &all[student * means.len()..]) {
                _ if panel.members.is_empty() => estimate.locate(0.5, 0.0, 1.0),
                None => estimate.locate(mastery, low, high),
                Some(predicted) => {
                    let mastery = panel.members.iter().map(|&(probe, weight)| weight * predicted[probe]).sum();
                    let (low, high) = around(mastery, low, high);
                    estimate.locate(mastery, low, high);
                }
            }
        }
        let overall = row.pop().expect("the whole paper comes last");
        for (skill, estimate) in row.iter_mut().enumerate() {
            if profiles == Finding::Yes && estimate.questions > 1 {
                estimate.lean = lean(
                    posterior,
                    student,
                    skill,
                    posterior.priors.shift(answers.class_of[student], skill, answers.skills),
                );
            }
        }
        estimates.extend(row);
        standings.push(Standing {
            overall,
            borrowed: Share::new(loan.unwrap_or(0.0)),
            disagrees: loan.is_none().into(),
        });
    }
    (estimates, standings)
}

/// The student's marks on each concept, then on the whole paper.
fn marks_of(answers: &Answers, student: usize) -> Vec<Estimate> {
    let whole = answers.concepts.len();
    let mut row = vec![Estimate::default(); whole + 1];
    for answer in answers.of(student) {
        let worth = answers.worth[answer.question as usize];
        let concepts = answers.tags[answer.question as usize].iter().filter(|&&skill| skill < whole);
        for &place in concepts.chain([&whole]) {
            let estimate = &mut row[place];
            estimate.earned += answer.share * worth;
            estimate.possible += worth;
            estimate.questions = estimate.questions.saturating_add(1);
        }
    }
    row
}

/// An interval for a network's estimate, as wide as that estimate's expected error under the
/// posterior: its own variance, and the square of the distance between the two.
fn around(mastery: f32, low: f32, high: f32) -> (f32, f32) {
    let (centre, low, high) = (logit(mastery), logit(low), logit(high));
    let reach = f32::hypot((high - low) / 2.0, Z90 * (centre - (low + high) / 2.0));
    (sigmoid(centre - reach), sigmoid(centre + reach))
}

/// A lean must show in the student's own answers, and not only in their class's `shift`.
fn lean(posterior: &Posterior, student: usize, skill: usize, shift: f32) -> i16 {
    let cell = student * posterior.skills() + skill;
    let variance =
        posterior.own_variance[cell] + posterior.level_variance[student] * (1.0 - posterior.carry[cell]).powi(2);
    let deviation = posterior.deviation[cell];
    if deviation.abs() > LEAN * variance.sqrt() && deviation * (deviation - shift) > 0.0 {
        deviation.signum() as i16
    } else {
        0
    }
}
