//! Class effects: each class's mastery, its gap to the rest of the year, and what is not noise.

use serde::{Deserialize, Serialize};

use super::{
    Estimate, Posterior, Priors, Share, Standing,
    stats::{Z90, normal_below},
};
use crate::exam::Answers;

/// The share of flags that may be false, on average.
const FALSE_DISCOVERY: f64 = 0.03;
/// A smaller gap is not worth a lesson, however certain it is.
const LEAST_GAP: f32 = 0.05;
/// The variance of the rare large effects, such as a topic that a class missed.
const RARE_VARIANCE: f64 = 1.0;

/// A class's or the year's mastery of one concept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroupEstimate {
    pub mastery: Share,
    pub low: Share,
    pub high: Share,
    /// The share of the marks that the group earned.
    pub marks: Share,
    /// Students to whom the concept was put.
    pub assessed: u32,
    /// Mastery less that of everyone else, and the half-width of a 90% interval for that.
    pub gap: f32,
    pub gap_reach: f32,
    /// Whether the group falls short by more than chance and its overall level explain.
    pub behind: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub size: u32,
    pub overall: GroupEstimate,
    pub concepts: Vec<GroupEstimate>,
}

/// An effect's score and information, summed over a class.
#[derive(Clone, Copy, Default)]
struct Effect {
    score: f64,
    information: f64,
}

/// Each class's distance from the mean of all, and its sampling variance.
fn centred(effects: &[Effect]) -> impl Iterator<Item = Option<(f64, f64)>> {
    let (score, total) = effects.iter().fold((0.0, 0.0), |(s, i), e| (s + e.score, i + e.information));
    effects.iter().map(move |effect| {
        let known = effect.information > 1e-3 && total - effect.information > 1e-3;
        known.then(|| (effect.score / effect.information - score / total, 1.0 / effect.information - 1.0 / total))
    })
}

/// For each class and skill, the skill's distance from the students' own levels. Comparing within
/// students keeps a class that is weak throughout from being blamed on any one concept.
fn contrasts(answers: &Answers, posterior: &Posterior) -> Vec<Option<(f64, f64)>> {
    let (skills, classes) = (answers.skills, answers.classes.len());
    let mut effects = vec![vec![Effect::default(); classes]; skills];
    for (student, class) in answers.class_of.iter().enumerate() {
        let precision = posterior.evidence.precision[student];
        let Some(class) = class.filter(|_| precision > 1e-3) else { continue };
        let unshrunk = posterior.evidence.pull[student] / precision - posterior.level[student];
        for (skill, spread) in posterior.curves.spread.iter().enumerate() {
            let (cell, shift) = (student * skills + skill, posterior.priors.shift(Some(class), skill, skills));
            let weight = (1.0 - posterior.carry[cell]) / spread;
            let information = (weight * (1.0 - weight / precision)).max(0.0);
            let score = (posterior.deviation[cell] - shift) / spread - weight * unshrunk + information * shift;
            effects[skill][class].score += f64::from(score);
            effects[skill][class].information += f64::from(information);
        }
    }
    let by_skill: Vec<Vec<_>> = effects.iter().map(|effects| centred(effects).collect()).collect();
    let usable = |class: usize, skill: usize| by_skill[skill][class].filter(|_| skills > 1);
    (0..classes * skills).map(|at| usable(at / skills, at % skills)).collect()
}

/// Each class's distance from what the priors expected of its students.
fn levels(answers: &Answers, evidence: &super::Evidence, priors: &Priors) -> Vec<Option<(f64, f64)>> {
    let mut effects = vec![Effect::default(); answers.classes.len()];
    for (student, class) in answers.class_of.iter().enumerate() {
        if let Some(effect) = class.map(|class| &mut effects[class]) {
            let precision = evidence.precision[student];
            let scale = 1.0 + precision * priors.variance[student];
            effect.score += f64::from((evidence.pull[student] - precision * priors.mean[student]) / scale);
            effect.information += f64::from(precision / scale);
        }
    }
    centred(&effects).collect()
}

/// The variance of true levels between classes, beyond what sampling explains.
fn between(levels: &[Option<(f64, f64)>]) -> f64 {
    let (excess, weight) = levels.iter().flatten().fold((0.0, 1e-9), |(excess, weight), (effect, variance)| {
        (excess + effect * effect / variance - 1.0, weight + 1.0 / variance)
    });
    f64::max(excess / weight, 0.0)
}

/// Moves each student's prior by their class's level, as far as classes really differ.
pub fn add_levels(answers: &Answers, evidence: &super::Evidence, priors: &mut Priors) {
    let levels = levels(answers, evidence, priors);
    let between = between(&levels);
    for (student, class) in answers.class_of.iter().enumerate() {
        if let Some((effect, variance)) = class.and_then(|class| levels[class]) {
            let kept = between / (between + variance);
            priors.mean[student] += (kept * effect) as f32;
            priors.variance[student] = f32::max(priors.variance[student] - (kept * between) as f32, 0.1);
        }
    }
}

/// Class-by-skill effects, shrunk towards zero.
pub fn shifts(answers: &Answers, posterior: &Posterior) -> Vec<f32> {
    let contrasts = contrasts(answers, posterior);
    let shift = |(contrast, kept): (&Option<(f64, f64)>, f64)| {
        contrast.map_or(0.0, |(effect, _)| (kept * effect).clamp(-3.0, 3.0) as f32)
    };
    contrasts.iter().zip(shrinkage(&contrasts)).map(shift).collect()
}

/// How much of each effect is kept, under a mixture of many small effects and a few large ones.
/// The size of the first and the share of the second are learned from the data.
fn shrinkage(contrasts: &[Option<(f64, f64)>]) -> Vec<f64> {
    let (mut common, mut rare) = (0.01, 0.02);
    let is_rare = |(effect, variance): (f64, f64), common: f64, rare: f64| {
        let (narrow, wide) = (variance + common, variance + RARE_VARIANCE);
        let odds = (wide / narrow).sqrt() * (effect * effect / 2.0 * (1.0 / wide - 1.0 / narrow)).exp();
        rare / (rare + (1.0 - rare) * odds)
    };
    for _ in 0..15 {
        let (mut excess, mut weight, mut rares, mut count) = (0.0, 1e-9, 0.3, 30.0);
        for &(effect, variance) in contrasts.iter().flatten() {
            let chance = is_rare((effect, variance), common, rare);
            let trust = (1.0 - chance) / (variance + common).powi(2);
            (excess, weight) = (excess + trust * (effect * effect - variance), weight + trust);
            (rares, count) = (rares + chance, count + 1.0);
        }
        (common, rare) = ((excess / weight).clamp(0.0, RARE_VARIANCE / 4.0), rares / count);
    }
    let kept = |(effect, variance): (f64, f64)| {
        let chance = is_rare((effect, variance), common, rare);
        chance * RARE_VARIANCE / (RARE_VARIANCE + variance) + (1.0 - chance) * common / (common + variance)
    };
    contrasts.iter().map(|contrast| contrast.map_or(1.0, kept)).collect()
}

/// What is known of one class effect.
#[derive(Clone, Copy)]
pub(super) struct Test {
    /// Whether the class falls short, by a one-sided test under the Benjamini-Hochberg rule.
    short: bool,
    /// The share of the effect, and so of its sampling variance, that survives shrinkage.
    kept: f64,
}

const UNTESTED: Test = Test { short: false, kept: 1.0 };

/// For each class, a test on each skill and then one on the overall level.
pub(super) fn test(answers: &Answers, posterior: &Posterior) -> Vec<Vec<Test>> {
    let (contrasts, levels) =
        (contrasts(answers, posterior), levels(answers, &posterior.evidence, &Priors::standard(answers.students())));
    let chance = |(effect, variance): (f64, f64)| normal_below(effect / variance.sqrt());
    let mut sorted: Vec<f64> = contrasts.iter().chain(&levels).flatten().copied().map(chance).collect();
    sorted.sort_by(f64::total_cmp);
    let passes = |&(rank, &chance): &(usize, &f64)| chance <= FALSE_DISCOVERY * (rank + 1) as f64 / sorted.len() as f64;
    let cut = sorted.iter().enumerate().rfind(passes).map_or(-1.0, |(_, &chance)| chance);

    let test =
        |effect: Option<(f64, f64)>, kept| Test { short: effect.is_some_and(|effect| chance(effect) <= cut), kept };
    let on_skills: Vec<Test> =
        contrasts.iter().zip(shrinkage(&contrasts)).map(|(&effect, kept)| test(effect, kept)).collect();
    let between = between(&levels);
    let overall =
        levels.iter().map(|&level| test(level, level.map_or(1.0, |(_, variance)| between / (between + variance))));
    on_skills.chunks(answers.skills).zip(overall).map(|(skills, overall)| [skills, &[overall]].concat()).collect()
}

/// Sums over a group's estimates of one concept.
#[derive(Clone, Copy, Default)]
struct Tally {
    students: f64,
    assessed: f64,
    mastery: f64,
    spread: f64,
    spread_squares: f64,
    earned: f64,
    possible: f64,
    /// The variance of `earned`, were each question right or wrong.
    noise: f64,
}

impl Tally {
    fn of(estimate: &Estimate) -> Self {
        let (mastery, possible) = (estimate.mastery.exact(), f64::from(estimate.possible));
        Self {
            students: 1.0,
            assessed: f64::from(estimate.questions.min(1)),
            mastery,
            spread: estimate.spread().into(),
            spread_squares: estimate.spread().powi(2).into(),
            earned: estimate.earned.into(),
            possible,
            noise: mastery * (1.0 - mastery) * possible * possible / f64::from(estimate.questions.max(1)),
        }
    }

    fn plus(self, other: Self, sign: f64) -> Self {
        Self {
            students: self.students + sign * other.students,
            assessed: self.assessed + sign * other.assessed,
            mastery: self.mastery + sign * other.mastery,
            spread: self.spread + sign * other.spread,
            spread_squares: self.spread_squares + sign * other.spread_squares,
            earned: self.earned + sign * other.earned,
            possible: self.possible + sign * other.possible,
            noise: self.noise + sign * other.noise,
        }
    }

    /// The mean mastery and its standard error: that of the group's raw marks, or that of one
    /// student if so few were asked that this is smaller.
    fn mean(&self) -> (f32, f32) {
        let error = f64::min(self.noise.max(0.0).sqrt() / self.possible, self.spread / self.students);
        ((self.mastery / self.students) as f32, error as f32)
    }

    /// `shared` is the variance that the group's students have in common: that of their class's
    /// effects, and of the questions' difficulties.
    fn against(&self, year: Self, short: bool, shared: f64) -> GroupEstimate {
        let ((mastery, most), rest) = (self.mean(), year.plus(*self, -1.0));
        let error = most.min((self.spread_squares / (self.students * self.students) + shared).sqrt() as f32);
        let (others, their_error) = if rest.students > 0.5 { rest.mean() } else { (mastery, 0.0) };
        GroupEstimate {
            mastery: Share::new(mastery),
            low: Share::new(mastery - Z90 * error),
            high: Share::new(mastery + Z90 * error),
            marks: Share::new((self.earned / self.possible.max(1e-9)) as f32),
            assessed: self.assessed as u32,
            gap: mastery - others,
            gap_reach: Z90 * error.hypot(their_error),
            behind: short && mastery - others <= -LEAST_GAP,
        }
    }
}

/// The whole year, and each class.
pub(super) fn summarise(
    answers: &Answers,
    estimates: &[Estimate],
    standings: &[Standing],
    tests: &[Vec<Test>],
) -> (Group, Vec<Group>) {
    let concepts = answers.concepts.len();
    let mut year = vec![Tally::default(); concepts + 1];
    let mut classes = vec![year.clone(); answers.classes.len()];
    for ((row, standing), class) in estimates.chunks(concepts).zip(standings).zip(&answers.class_of) {
        for (at, tally) in row.iter().chain([&standing.overall]).map(Tally::of).enumerate() {
            year[at] = year[at].plus(tally, 1.0);
            if let Some(class) = *class {
                classes[class][at] = classes[class][at].plus(tally, 1.0);
            }
        }
    }
    let group = |name: &str, tallies: &[Tally], tests: &[Test]| {
        let overall = tests.last().copied().unwrap_or(UNTESTED);
        let variance = |tally: Tally| f64::from(tally.mean().1).powi(2);
        let estimate = |at: usize| {
            let own = if at == concepts || answers.skills == 1 {
                overall
            } else {
                tests.get(at).copied().unwrap_or(UNTESTED)
            };
            let shared =
                own.kept * variance(tallies[at]) + overall.kept * variance(tallies[concepts]) + variance(year[at]);
            tallies[at].against(year[at], own.short, shared)
        };
        Group {
            name: name.to_owned(),
            size: tallies[0].students as u32,
            overall: estimate(concepts),
            concepts: (0..concepts).map(estimate).collect(),
        }
    };
    let each = answers.classes.iter().zip(&classes).zip(tests);
    (group("", &year, &[]), each.map(|((name, tallies), tests)| group(name, tallies, tests)).collect())
}
