//! The students' side of a round, for a run of students small enough to stay in the cache.

use std::ops::Range;

use burn::tensor::{Device, Tensor};

use super::items::Items;
use crate::{
    diagnosis::{Posterior, Priors, SQUASH},
    exam::Answers,
    model::{
        Failure,
        ops::{self, Groups, Real, Sparse, fuse, vector},
    },
};

/// Answers and cells in a block. A GPU wants few large ones, within its storage binding limit.
const CPU_BLOCK: usize = 8192;
const GPU_BLOCK: usize = 2_000_000;
/// How far each round moves an answer's message towards its new value.
const DAMPING: f32 = 0.8;
/// The log odds that a student is unlike what their other subjects and their class predict.
const UNLIKE: f32 = -3.2;

/// A cell is one student's one skill.
pub struct Block {
    by_question: Groups,
    by_student: Groups,
    by_skill: Groups,
    /// Answers by cells: each answer's share in each of its skills, and the squares of those.
    tags: Sparse,
    tags_squared: Sparse,

    // For each answer: its score, and its normal message `exp(pull t - precision t^2 / 2)`.
    share: Tensor<1>,
    precision: Tensor<1>,
    pull: Tensor<1>,
    // For each answer: the belief about its `t`, whose variance is `shared^2 + own`.
    mean: Tensor<1>,
    shared: Tensor<1>,
    own: Tensor<1>,

    level: Tensor<1>,
    prior_mean: Tensor<1>,
    prior_variance: Tensor<1>,
    deviation: Tensor<1>,
    class_shift: Tensor<1>,
}

/// What a round learns of the students beyond their means.
pub struct Students {
    pull: Tensor<1>,
    precision: Tensor<1>,
    level_variance: Tensor<1>,
    carry: Tensor<1>,
    own_variance: Tensor<1>,
    deviation_variance: Tensor<1>,
}

impl Block {
    pub fn split(answers: &Answers, priors: &Priors, items: &Items, device: &Device) -> Vec<Self> {
        let size = if ops::is_cpu(device) { CPU_BLOCK.max(4 * answers.questions()) } else { GPU_BLOCK };
        let (mut blocks, mut first) = (Vec::new(), 0);
        for end in 1..=answers.students() {
            let held = answers.span(first..end).len();
            let remaining = answers.span(end..answers.students()).len();
            let full = held > 0 && remaining > 0 && held.max((end - first) * answers.skills) >= size;
            if full || end == answers.students() {
                blocks.push(Self::new(answers, first..end, priors, items, device));
                first = end;
            }
        }
        blocks
    }

    fn new(answers: &Answers, students: Range<usize>, priors: &Priors, items: &Items, device: &Device) -> Self {
        let (own, skills) = (&answers.all[answers.span(students.clone())], answers.skills);
        let cells = students.len() * skills;
        let mut links = Vec::with_capacity(own.len() * 3 / 2);
        for (answer, row) in own.iter().zip(0..) {
            let (first, tags) =
                ((answer.student as usize - students.start) * skills, &answers.tags[answer.question as usize]);
            links.extend(tags.iter().map(|skill| (row, (first + skill) as u32, 1.0 / tags.len() as f32)));
        }
        let squares = links.iter().map(|&(row, cell, weight)| (row, cell, weight * weight)).collect();
        let [tags, tags_squared] = [links, squares].map(|links| Sparse::new([own.len(), cells], links));
        let each_cell = || (0..students.len()).flat_map(|student| (0..skills).map(move |skill| (student, skill)));
        let by_student = Groups::new(students.len(), each_cell().map(|(student, _)| student as u32).collect());
        let by_skill = Groups::new(skills, each_cell().map(|(_, skill)| skill as u32).collect());

        let shifts =
            each_cell().map(|(student, skill)| priors.shift(answers.class_of[students.start + student], skill, skills));
        let class_shift = vector(shifts.collect(), device);
        let [prior_mean, prior_variance] =
            [&priors.mean, &priors.variance].map(|all| vector(all[students.clone()].to_vec(), device));
        let ([level, variance], [spread]) =
            (by_student.spread([&prior_mean, &prior_variance]), by_skill.spread([&items.spread]));
        let [mean, shared] = tags.forward([&(level + class_shift.clone()), &variance.sqrt()]);
        let [own_variance] = tags_squared.forward([&spread]);
        Self {
            by_question: Groups::new(answers.questions(), own.iter().map(|answer| answer.question).collect()),
            by_student,
            by_skill,
            tags,
            tags_squared,
            share: vector(own.iter().map(|answer| answer.share).collect(), device),
            precision: mean.zeros_like(),
            pull: mean.zeros_like(),
            mean,
            shared,
            own: own_variance,
            level: prior_mean.clone(),
            prior_mean,
            prior_variance,
            deviation: class_shift.clone(),
            class_shift,
        }
    }

    /// Predicts each answer without its own message, and renews the message from the error.
    /// Returns the questions' sums if they are `learning`, and the predictions.
    pub fn hear_answers(&mut self, items: &Items, first: bool, learning: bool) -> (Option<[Tensor<1>; 12]>, Tensor<1>) {
        let [a, b, c, noise] = self.by_question.spread([&items.slope, &items.difficulty, &items.guess, &items.noise]);
        let damping = if first { 1.0 } else { DAMPING };
        let [precision, pull, p, s, m, v, k, trust] = fuse!([
            y = self.share, precision = self.precision, pull = self.pull, mean = self.mean, shared = self.shared,
            own = self.own, a, b, c, noise,
        ] => {
            let variance = shared * shared + own;
            let v = variance / (1.0 - precision * variance).at_least(0.2);
            let m = mean - v * (pull - precision * mean);
            let k = 1.0 / (1.0 + SQUASH * a * a * v).sqrt();
            let s = (k * (a * m - b)).sigmoid().within(1e-5, 1.0 - 1e-5);
            let p = c + (1.0 - c) * s;
            // The chance that a right answer was known and not guessed.
            let known = s / p;
            let (steep, fisher) = (a * k, known * s * (1.0 - p));
            let trust = 1.0 / (noise + (1.0 - noise) * fisher * steep * steep * v);
            let slope = trust * steep * (y - p) * known;
            let bend = trust * steep * steep * (fisher - (y - p) * known * (1.0 - known * (1.0 - c)) * (1.0 - s)).at_least(0.0);
            let widen = 1.0 / (1.0 - v * bend).at_least(0.2);
            let (new_precision, new_pull) = (bend * widen, (slope + m * bend) * widen);
            [precision + damping * (new_precision - precision), pull + damping * (new_pull - pull), p, s, m, v, k, trust]
        });
        (self.precision, self.pull) = (precision, pull);
        let sums = learning.then(|| {
            let terms = fuse!([y = self.share, a, b, c, p, s, m, v, k, trust] => {
                let known = s / p;
                let (score, fisher) = (trust * (y - p) * known, trust * known * s * (1.0 - p));
                // How the logit moves with each parameter.
                let (by_a, by_b) = (k * (m - (a * m - b) * SQUASH * a * v * k * k), -k);
                let by_c = 1.0 / ((1.0 - c) * s.at_least(0.02));
                let rise = a * k * s * (1.0 - p);
                [
                    score * by_a, score * by_b, score * by_c,
                    fisher * by_a * by_a, fisher * by_a * by_b, fisher * by_a * by_c,
                    fisher * by_b * by_b, fisher * by_b * by_c, fisher * by_c * by_c,
                    y * (1.0 - y), p * (1.0 - p) - rise * rise * v, (y - p) * (y - p),
                ]
            });
            self.by_question.sum(terms.each_ref())
        });
        (sums, p)
    }

    /// Combines the messages into a belief about each student. This is exact when every question
    /// has one tag; with several it is one step of an iteration that the rounds continue.
    pub fn settle_students(&mut self, items: &Items) -> Students {
        let [surplus] =
            fuse!([pull = self.pull, precision = self.precision, mean = self.mean] => [pull - precision * mean]);
        let ([h, r], [h2]) =
            (self.tags.backward([&self.precision, &surplus]), self.tags_squared.backward([&self.precision]));
        let [spread] = self.by_skill.spread([&items.spread]);
        let [carry, weight, force, step] = fuse!([h, r, spread, e = self.deviation, shift = self.class_shift] => {
            let carry = 1.0 / (1.0 + spread * h);
            let step = carry * (spread * r - (e - shift));
            [carry, h * carry, r - h * step, step]
        });
        let [precision, force] = self.by_student.sum([&weight, &force]);
        let [level, level_variance, change, pull, level_deviation] = fuse!([
            precision, force, z = self.level, mean = self.prior_mean, variance = self.prior_variance,
        ] => {
            let pull = force + precision * z;
            let (alone_variance, like_variance) = (1.0 / (1.0 + precision), variance / (1.0 + precision * variance));
            let (alone, like) = (alone_variance * pull, like_variance * (pull + mean / variance));
            let fit = alone * pull - like * like / like_variance + mean * mean / variance;
            let unlike = (UNLIKE + 0.5 * (fit + (alone_variance * variance / like_variance).ln())).sigmoid();
            let (level, apart) = (like + unlike * (alone - like), alone - like);
            let total = like_variance + unlike * (alone_variance - like_variance + (1.0 - unlike) * apart * apart);
            [level, total, level - z, pull, total.sqrt()]
        });
        let [z, change, z_deviation] = self.by_student.spread([&level, &change, &level_deviation]);
        let [deviation, skill_level, shared, own_variance, deviation_variance] = fuse!([
            e = self.deviation, step, carry, change, z, z_deviation, spread, h, h2,
        ] => {
            let (e, own) = (e + step - (1.0 - carry) * change, spread / (1.0 + spread * h2));
            let tied = z_deviation * h * own;
            [e, z + e, carry * z_deviation, own, own + tied * tied]
        });
        [self.mean, self.shared] = self.tags.forward([&skill_level, &shared]);
        [self.own] = self.tags_squared.forward([&own_variance]);
        (self.level, self.deviation) = (level, deviation);
        Students { pull, precision, level_variance, carry, own_variance, deviation_variance }
    }

    /// For each skill, the sum of squared deviations and the number of them that the data determine.
    pub fn skill_sums(&self, items: &Items, students: &Students) -> [Tensor<1>; 2] {
        let [spread] = self.by_skill.spread([&items.spread]);
        let terms = fuse!([e = self.deviation, shift = self.class_shift, variance = students.deviation_variance, spread] => {
            [(e - shift) * (e - shift), (1.0 - variance / spread).at_least(0.0)]
        });
        self.by_skill.sum(terms.each_ref())
    }

    pub async fn read_into(
        &self,
        posterior: &mut Posterior,
        students: Students,
        left_out: Tensor<1>,
    ) -> Result<(), Failure> {
        for (values, tensor) in [
            (&mut posterior.evidence.pull, students.pull),
            (&mut posterior.evidence.precision, students.precision),
            (&mut posterior.level, self.level.clone()),
            (&mut posterior.level_variance, students.level_variance),
            (&mut posterior.deviation, self.deviation.clone()),
            (&mut posterior.carry, students.carry),
            (&mut posterior.own_variance, students.own_variance),
            (&mut posterior.left_out, left_out),
        ] {
            values.extend(ops::read(tensor).await?);
        }
        Ok(())
    }
}
