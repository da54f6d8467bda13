//! The default model: a small Bayesian one, fitted by expectation propagation.
//!
//! Student `i` has an overall level `z_i` and a deviation `e_ik` on each skill. With `t` the mean
//! of `z_i + e_ik` over a question's skills, the expected score is `c + (1 - c) sigmoid(a t - b)`.
//! Each round predicts every answer from the student's other answers. Those predictions update
//! the students (`block`) and the questions (`items`). `docs/models.md` has the equations.

mod block;
pub mod head;
mod items;

use block::Block;
use items::Items;
pub use items::start;

use super::{Bench, Failure, ops};
use crate::{
    diagnosis::{Curves, Fit, Posterior, Priors, Source, classes},
    exam::Answers,
};

/// Rounds in all, and those of them in which the questions learn. Learning waits until the
/// students have settled, and stops in time for them to settle again.
struct Schedule {
    rounds: usize,
    learning: std::ops::Range<usize>,
}

const PRETRAIN: Schedule = Schedule { rounds: 10, learning: 1..9 };
const FINE_TUNE: Schedule = Schedule { rounds: 9, learning: 3..7 };
const FROZEN: Schedule = Schedule { rounds: 9, learning: 0..0 };

/// Fits one subject alone.
pub async fn pretrain(answers: &Answers, bench: Bench<'_>) -> Result<Fit, Failure> {
    let posterior = run(answers, &start(answers), Priors::standard(answers.students()), PRETRAIN, bench).await?;
    let class_shifts = classes::shifts(answers, &posterior);
    Ok(Fit { curves: posterior.curves, evidence: posterior.evidence, class_shifts, ..Fit::default() })
}

/// Fits the transfer head on frozen sources, and refits the subject under what the head and the
/// classes predict. `people` counts the paper's students and any strangers after them.
pub async fn fine_tune(
    answers: &Answers,
    alone: &Fit,
    sources: &[Source],
    people: usize,
    bench: Bench<'_>,
) -> Result<(Fit, Posterior), Failure> {
    let head = head::fit(&alone.evidence, sources);
    let mut priors = head::priors(&head, sources, people);
    classes::add_levels(answers, &alone.evidence, &mut priors);
    priors.class_shifts.clone_from(&alone.class_shifts);
    let posterior = run(answers, &alone.curves, priors, FINE_TUNE, bench).await?;
    let fit = Fit {
        curves: posterior.curves.clone(),
        evidence: posterior.evidence.clone(),
        class_shifts: alone.class_shifts.clone(),
        head: Some(head),
        ..Fit::default()
    };
    Ok((fit, posterior))
}

/// Scores students against fixed questions. Nobody's result depends on anyone else's answers.
pub async fn score(answers: &Answers, curves: &Curves, priors: Priors, bench: Bench<'_>) -> Result<Posterior, Failure> {
    run(answers, curves, priors, FROZEN, bench).await
}

async fn run(
    answers: &Answers,
    start: &Curves,
    priors: Priors,
    schedule: Schedule,
    bench: Bench<'_>,
) -> Result<Posterior, Failure> {
    let mut items = Items::new(answers, start, bench.device);
    let mut blocks = Block::split(answers, &priors, &items, bench.device);
    let mut posterior = Posterior { priors, ..Posterior::default() };
    for round in 0..schedule.rounds {
        let (learning, last) = (schedule.learning.contains(&round), round + 1 == schedule.rounds);
        let mut totals = None;
        for block in &mut blocks {
            let (sums, left_out) = block.hear_answers(&items, round == 0, learning);
            let students = block.settle_students(&items);
            if let Some(sums) = sums {
                totals = Some(items::Sums::add(totals, sums, block.skill_sums(&items, &students)));
            }
            if last {
                block.read_into(&mut posterior, students, left_out).await?;
            }
        }
        let mut loss = None;
        if let Some(totals) = totals {
            // Reading from a GPU would stall it, so only the CPU draws a curve.
            if ops::is_cpu(bench.device) {
                loss = Some(ops::read(totals.squared_error()).await?[0] / answers.all.len() as f32);
            }
            items.learn(totals);
        }
        bench.report((round + 1) as f32 / schedule.rounds as f32, loss);
    }
    posterior.curves = items.read().await?;
    Ok(posterior)
}
