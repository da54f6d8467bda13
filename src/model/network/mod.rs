//! NeuralCD and KaNCD, and the TLCD transfer between subjects.
//!
//! A network's matrices live on the host as [`Weights`], where they are drawn (`init`) and moved
//! between subjects, and on the device as a [`Network`], which predicts and trains (`train`).

mod forward;
pub mod init;
#[cfg(test)]
mod tests;
mod train;

pub use forward::{Network, Pairs, Shape};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus as Rng, seq::SliceRandom};
use train::Trainer;

use super::{Bench, Failure};
use crate::{
    diagnosis::{Metrics, Part, Scored, Settings, Source, Training, Weights},
    exam::{Answer, Answers},
};

const MOST_EPOCHS: usize = 12;
/// An epoch must lower the stopping answers' loss by this much to be worth another.
const LEAST_GAIN: f32 = 3e-4;
/// Fewer answers than this are too few to hold any out.
const LEAST_TO_SPLIT: usize = 200;
const UNSPLIT_EPOCHS: usize = 2;

/// Trains a network alone, or fine-tunes a new head on `source`.
///
/// A first run holds out a tenth of the answers to choose when to stop, and another tenth to
/// measure. The network that is returned comes from a second run, as long, on every answer.
pub async fn train(
    answers: &Answers,
    source: Option<&Source>,
    settings: &Settings,
    bench: Bench<'_>,
) -> Result<Training, Failure> {
    let mut rng = Rng::seed_from_u64(settings.seed.into());
    let (start, shape) = (init::weights(answers, source, settings, &mut rng), Shape::new(settings));
    let mut all = answers.all.clone();
    all.shuffle(&mut rng);
    let mut training = Training { source: source.map(|source| source.subject.clone()), ..Training::default() };

    let mut epochs = UNSPLIT_EPOCHS;
    if all.len() >= LEAST_TO_SPLIT {
        let (held_out, kept) = all.split_at(all.len() / 5);
        let (stopping, measuring) = held_out.split_at(held_out.len() / 2);
        let mut trainer = Trainer::new(Network::new(&start, shape, answers, bench.device), kept, settings, &mut rng);
        let (mut best, mut least) = (trainer.network.clone(), f32::INFINITY);
        for epoch in 1..=MOST_EPOCHS {
            // How many epochs there will be is not known yet.
            let done = |within: f32| 0.55 * (1.0 - 0.7_f32.powf(epoch as f32 - 1.0 + within));
            trainer.epoch(&mut rng, false, |within, loss| bench.report(done(within), Some(loss))).await?;
            let scored = score(&trainer.network, stopping).await?;
            let loss = (scored.iter().map(Scored::log_loss).sum::<f64>() / scored.len() as f64) as f32;
            training.losses.push(loss);
            if loss < least - LEAST_GAIN {
                (best, least, epochs) = (trainer.network.clone(), loss, epoch);
            } else if epoch >= epochs + 2 {
                break;
            }
            if trainer.is_spent() {
                break;
            }
        }
        training.metrics = Metrics::of(&mut score(&best, measuring).await?);
    }

    let mut trainer = Trainer::new(Network::new(&start, shape, answers, bench.device), &all, settings, &mut rng);
    #[allow(clippy::disallowed_methods, reason = "natively, web_time's clock is the standard one")]
    let started = web_time::Instant::now();
    for epoch in 0..epochs {
        let done = |within: f32| 0.55 + 0.45 * (epoch as f32 + within) / epochs as f32;
        trainer.epoch(&mut rng, epoch + 1 == epochs, |within, loss| bench.report(done(within), Some(loss))).await?;
    }
    training.answers_per_second = trainer.answers_seen() as f32 / started.elapsed().as_secs_f32().max(1e-3);
    training.weights = trainer.network.read().await?;
    Ok(training)
}

/// Fits new students to a trained network, which does not change. `weights` has their rows.
pub async fn fit_students(
    answers: &Answers,
    weights: &Weights,
    settings: &Settings,
    bench: Bench<'_>,
) -> Result<Weights, Failure> {
    let network = Network::new(weights, Shape::new(settings), answers, bench.device);
    train::settle(network, &answers.all, Part::is_per_student).read().await
}

async fn score(network: &Network, answers: &[Answer]) -> Result<Vec<Scored>, Failure> {
    let predicted = network.predict(answers.iter().map(|answer| (answer.student, answer.question))).await?;
    let scored = answers.iter().zip(predicted);
    Ok(scored.map(|(answer, predicted)| Scored { student: answer.student, share: answer.share, predicted }).collect())
}
