//! The questions' side of a round: a Newton step on each curve, under priors that the questions
//! learn from each other.

use burn::tensor::{Device, Tensor};

use crate::{
    diagnosis::{Curves, stats::logit},
    exam::Answers,
    model::{
        Failure,
        ops::{Real, Sparse, fuse, read, vector},
    },
};

/// What is assumed until the answers say otherwise.
const SLOPE: f32 = 1.1;
const GUESS: f32 = 0.08;
const SPREAD: f32 = 0.4;
/// With one skill there is nothing to tell a deviation from the level.
const LONE_SPREAD: f32 = 0.02;
/// The share of each Newton step that is taken.
const STEP: f32 = 0.8;
/// The most right-or-wrong answers that one partial-credit answer can be worth.
const MOST_TRIALS: f32 = 20.0;

/// What the answers say in one round: twelve sums for each question, and two for each skill.
pub struct Sums {
    questions: [Tensor<1>; 12],
    skills: [Tensor<1>; 2],
}

impl Sums {
    pub fn add(so_far: Option<Self>, questions: [Tensor<1>; 12], skills: [Tensor<1>; 2]) -> Self {
        fn plus<const N: usize>(a: [Tensor<1>; N], b: [Tensor<1>; N]) -> [Tensor<1>; N] {
            let mut b = b.into_iter();
            a.map(|a| a + b.next().expect("both have N"))
        }
        match so_far {
            Some(sums) => Self { questions: plus(sums.questions, questions), skills: plus(sums.skills, skills) },
            None => Self { questions, skills },
        }
    }

    pub fn squared_error(&self) -> Tensor<1> {
        self.questions[11].clone().sum()
    }
}

pub struct Items {
    pub slope: Tensor<1>,
    pub difficulty: Tensor<1>,
    pub guess: Tensor<1>,
    pub noise: Tensor<1>,
    pub spread: Tensor<1>,
    doubt: Tensor<1>,
    typical_guess: Tensor<1>,
    /// 1 for a right-or-wrong question, which may be guessed, and 0 for one with partial credit.
    guessable: Tensor<1>,
    least_noise: Tensor<1>,
    /// Questions by skills, each row summing to 1.
    tags: Sparse,
    most_spread: f32,
}

/// For each question, the smallest score above zero that anyone got, or 1.
fn smallest_credit(answers: &Answers) -> Vec<f32> {
    let mut smallest = vec![1.0_f32; answers.questions()];
    for answer in answers.all.iter().filter(|answer| answer.share > 0.0 && answer.share < 1.0) {
        let step = &mut smallest[answer.question as usize];
        *step = step.min(answer.share).min(1.0 - answer.share);
    }
    smallest
}

/// Curves that give each question its mean score.
pub fn start(answers: &Answers) -> Curves {
    let overall =
        (answers.all.iter().map(|a| f64::from(a.share)).sum::<f64>() as f32 + 1.0) / (answers.all.len() as f32 + 2.0);
    let means: Vec<f32> = answers.tallies().iter().map(|(count, sum)| (sum + overall) / (count + 1.0)).collect();
    let guess = |(mean, credit): (&f32, f32)| if credit < 1.0 { 0.0 } else { GUESS * f32::min(1.0, 2.0 * mean) };
    let guess: Vec<f32> = means.iter().zip(smallest_credit(answers)).map(guess).collect();
    Curves {
        slope: vec![SLOPE; means.len()],
        difficulty: means.iter().zip(&guess).map(|(mean, c)| -1.25 * logit((mean - c) / (1.0 - c))).collect(),
        guess,
        noise: vec![1.0; means.len()],
        doubt: vec![1.0; means.len()],
        spread: vec![if answers.skills == 1 { LONE_SPREAD } else { SPREAD }; answers.skills],
        typical_guess: GUESS,
    }
}

impl Items {
    pub fn new(answers: &Answers, curves: &Curves, device: &Device) -> Self {
        let credit = smallest_credit(answers);
        let least_noise =
            credit.iter().zip(&answers.worth).map(|(credit, worth)| credit.min(1.0 / worth).max(1.0 / MOST_TRIALS));
        let links = (answers.tags.iter().zip(0..)).flat_map(|(tags, question)| {
            tags.iter().map(move |&skill| (question, skill as u32, 1.0 / tags.len() as f32))
        });
        // Deviations that share questions can cancel each other, and would then grow without end.
        let sharing = answers.tags.iter().filter(|tags| tags.len() > 1).count() as f32 / answers.questions() as f32;
        let copy = |values: &[f32]| vector(values.to_vec(), device);
        Self {
            slope: copy(&curves.slope),
            difficulty: copy(&curves.difficulty),
            guess: copy(&curves.guess),
            noise: copy(&curves.noise),
            spread: copy(&curves.spread),
            doubt: copy(&curves.doubt),
            typical_guess: copy(&[curves.typical_guess]),
            guessable: vector(credit.iter().map(|&credit| f32::from(credit == 1.0)).collect(), device),
            least_noise: vector(least_noise.collect(), device),
            tags: Sparse::new([answers.questions(), answers.skills], links.collect()),
            most_spread: if answers.skills == 1 { LONE_SPREAD } else { 1.5 / sharing.max(0.25) },
        }
    }

    /// Each question's expected difficulty, from its skills' other questions, and the variance
    /// about that.
    fn difficulty_prior(&self) -> [Tensor<1>; 2] {
        let [sum, count] = self.tags.backward([&self.difficulty, &self.difficulty.ones_like()]);
        let [by_skill] =
            fuse!([sum, count, overall = self.difficulty.clone().mean()] => [(sum + 2.0 * overall) / (count + 2.0)]);
        let [mean] = self.tags.forward([&by_skill]);
        let [squares] = fuse!([b = self.difficulty, mean, doubt = self.doubt] => [(b - mean) * (b - mean) + doubt]);
        let questions = squares.dims()[0] as f32;
        [mean, (squares.sum() + 10.0) / (questions + 5.0)]
    }

    pub fn learn(&mut self, sums: Sums) {
        let [ga, gb, gc, haa, hab, hac, hbb, hbc, hcc, seen, binary, _] = sums.questions;
        let [b_mean, b_variance] = self.difficulty_prior();
        let a_mean = (self.slope.clone().sum() + 4.0 * SLOPE) / (self.slope.dims()[0] as f32 + 4.0);

        // Adds the priors, and eliminates b and then a from each 3x3 system.
        let [gb, hbb, ga, haa, hac, dc, follow, vote, voice] = fuse!([
            ga, gb, gc, haa, hab, hac, hbb, hbc, hcc, a = self.slope, b = self.difficulty, c = self.guess,
            a_mean, b_mean, b_variance, typical = self.typical_guess, guessable = self.guessable,
        ] => {
            let (a_prior, c_prior) = (5.0 / (a_mean * a_mean).at_least(1.0), 20.0 / (typical + 0.03));
            let (gb, hbb) = (gb - (b - b_mean) / b_variance, 1.001 * hbb + 1.0 / b_variance);
            let ga = ga - a_prior * (a - a_mean) - hab * gb / hbb;
            let (haa, hac) = (1.001 * haa + a_prior - hab * hab / hbb, hac - hab * hbc / hbb);
            let hcc = 1.001 * hcc + c_prior - hbc * hbc / hbb - hac * hac / haa;
            let dc = (gc - c_prior * (c - typical) - hbc * gb / hbb - hac * ga / haa) / hcc;
            let (follow, weight) = (c_prior / hcc, guessable * c_prior);
            [gb, hbb, ga, haa, hac, dc, follow, weight * (c + dc - typical), weight * (1.0 - follow)]
        });
        // The typical guess moves with the questions' own, and has a prior that draws it to zero.
        let [shift] = fuse!([vote = vote.sum(), voice = voice.sum(), typical = self.typical_guess] => {
            [((vote - 300.0 * typical) / (voice + 300.0)).within(-0.04, 0.04).within(-typical, 0.3 - typical)]
        });
        [self.slope, self.difficulty, self.guess, self.doubt, self.noise] = fuse!([
            ga, gb, haa, hab, hac, hbb, hbc, dc, follow, shift, a = self.slope, b = self.difficulty, c = self.guess,
            guessable = self.guessable, seen, binary, least = self.least_noise,
        ] => {
            let dc = guessable * (dc + follow * shift).within(-0.08, 0.08).within(-c, 0.5 - c);
            let da = ((ga - hac * dc) / haa).within(-0.5, 0.5).within(0.05 - a, 5.0 - a);
            let db = ((gb - hab * da - hbc * dc) / hbb).within(-1.5, 1.5);
            let noise = (1.0 - seen / (binary.at_least(0.0) + 0.25)).within(least, 1.0);
            [a + STEP * da, b + STEP * db, c + STEP * dc, 1.0 / hbb, noise]
        });
        self.typical_guess = self.typical_guess.clone() + shift * STEP;

        let ([squares, determined], most) = (sums.skills, self.most_spread);
        let common = (squares.clone().sum() + 30.0 * SPREAD) / (determined.clone().sum() + 30.0);
        [self.spread] = fuse!([squares, determined, common] => {
            [((squares + 100.0 * common) / (determined + 100.0)).within(LONE_SPREAD, most)]
        });
    }

    pub async fn read(self) -> Result<Curves, Failure> {
        Ok(Curves {
            slope: read(self.slope).await?,
            difficulty: read(self.difficulty).await?,
            guess: read(self.guess).await?,
            noise: read(self.noise).await?,
            doubt: read(self.doubt).await?,
            spread: read(self.spread).await?,
            typical_guess: read(self.typical_guess).await?[0],
        })
    }
}
