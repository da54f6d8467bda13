//! Gradient descent on the cross-entropy of eq. 13, with partial credit as a fraction.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use rand::{RngExt, seq::SliceRandom};

use super::{
    Network, Rng,
    forward::{Dropout, Pairs},
    init::{BORROWED_LAYER, PLAIN_LAYERS},
};
use crate::{
    diagnosis::{Part, Settings},
    exam::Answer,
    model::{
        Failure,
        ops::{self, Real, chain, fuse, read, vector},
    },
};

/// An epoch has at least this many steps, going round a small paper more than once.
const LEAST_STEPS: usize = 24;
/// The batch grows with the data to keep about this many steps in an epoch. Each step updates
/// every student's vector, so a fixed batch would make an epoch quadratic in students.
const USUAL_STEPS: usize = 48;
/// The learning rate at 64 units, and what each epoch multiplies it by.
const RATE: f32 = 0.01;
const DECAY: f32 = 0.7;
/// A student's or question's row sees few answers, so it learns this many times faster.
const TABLE_RATE: f32 = 4.0;
/// Spare mask values, among which each step picks its starting point.
const MASK_SLACK: usize = 4096;

/// The precision of the normal prior on a matrix's entries.
fn penalty(part: Part, network: &Network) -> f32 {
    let neural = network.parts.contains_key(&Part::Levels);
    match part {
        Part::Students if neural => 4.0,
        Part::Students => 8.0,
        Part::Levels | Part::Anchors => 2.0,
        Part::Questions | Part::Discrimination | Part::Concepts => 1.0,
        _ => 0.0,
    }
}

/// Adam, with a penalty, as one fused formula for each matrix.
struct Adam {
    moments: BTreeMap<Part, [Tensor<2>; 2]>,
    steps: i32,
}

impl Adam {
    fn new(network: &Network, learns: impl Fn(Part) -> bool) -> Self {
        let learning = network.parts.iter().filter(|(part, _)| learns(**part));
        Self {
            moments: learning.map(|(&part, value)| (part, [value.zeros_like(), value.zeros_like()])).collect(),
            steps: 0,
        }
    }

    /// One step on a batch that stands for `scale` times as many answers. Returns their losses.
    fn step(&mut self, network: &mut Network, batch: &Batch, scale: f32, rate: f32, dropout: Dropout<'_>) -> Tensor<2> {
        let mut tracked = network.clone();
        for (part, value) in &mut tracked.parts {
            *value = value.clone().autodiff().set_require_grad(self.moments.contains_key(part));
        }
        let loss = chain(tracked.logits(&batch.pairs, dropout), |x| {
            fuse!([x, y = batch.shares] => {
                let p = x.sigmoid();
                [x.at_least(0.0) - x * y - p.at_least(1.0 - p).ln(), p - y]
            })
        });

        let mut gradients = loss.backward();

        self.steps += 1;
        let corrected = rate * (1.0 - 0.99_f32.powi(self.steps)).sqrt() / (1.0 - 0.9_f32.powi(self.steps));
        for (&part, [first, second]) in &mut self.moments {
            let Some(gradient) = tracked.parts[&part].grad_remove(&mut gradients) else { continue };
            let penalty = penalty(part, network);
            let rate = if part.is_per_student() || part.is_per_question() { TABLE_RATE * corrected } else { corrected };
            let [value, m, v] = fuse!([value = network.parts[&part], gradient, m = *first, v = *second] => {
                let gradient = scale * gradient + penalty * value;
                let (m, v) = (0.9 * m + 0.1 * gradient, 0.99 * v + 0.01 * gradient * gradient);
                [value - rate * m / (v.sqrt() + 1e-3), m, v]
            });
            network.parts.insert(part, value);
            (*first, *second) = (m, v);
        }
        loss.without_autodiff()
    }
}

struct Batch {
    pairs: Pairs,
    shares: Tensor<2>,
}

impl Batch {
    fn new(answers: &[Answer], network: &Network) -> Self {
        let device = network.tags.device();
        Self {
            pairs: network.pairs(answers.iter().map(|answer| (answer.student, answer.question))),
            shares: vector(answers.iter().map(|answer| answer.share).collect(), &device).reshape([answers.len(), 1]),
        }
    }
}

pub struct Trainer {
    pub network: Network,
    adam: Adam,
    answers: Vec<Answer>,
    /// Where the next batch starts in `answers`.
    next: usize,
    batch: usize,
    rate: f32,
    most_steps: usize,
    /// Zeros and twos, drawn once. Each dropout mask is a run of them from a random place.
    masks: Tensor<1>,
}

impl Trainer {
    pub fn new(network: Network, answers: &[Answer], settings: &Settings, rng: &mut Rng) -> Self {
        let has_head = network.layers() > PLAIN_LAYERS;
        let frozen = |part| match part {
            Part::Weight(layer) | Part::Bias(layer) => has_head && layer == BORROWED_LAYER,
            part => part == Part::Anchors,
        };
        let batch = settings
            .batch
            .map_or((answers.len() / USUAL_STEPS).max(256), |batch| batch as usize)
            .clamp(1, answers.len());
        let widest = settings.widths[0].max(settings.widths[1]) as usize;
        let masks = (0..batch * widest + MASK_SLACK).map(|_| if rng.random() { 2.0 } else { 0.0 });
        Self {
            adam: Adam::new(&network, |part| !frozen(part)),
            masks: vector(masks.collect(), &network.tags.device()),
            network,
            answers: answers.to_vec(),
            next: answers.len(),
            batch,
            rate: RATE * (64.0 / widest as f32).min(1.0).sqrt(),
            most_steps: settings.steps.map_or(usize::MAX, |steps| steps as usize),
        }
    }

    pub fn answers_seen(&self) -> usize {
        self.adam.steps as usize * self.batch
    }

    pub fn is_spent(&self) -> bool {
        self.adam.steps as usize >= self.most_steps
    }

    /// The next batch, always of one size. A pass's last batch is filled from its start.
    fn next_batch(&mut self, rng: &mut Rng) -> Batch {
        if self.next >= self.answers.len() {
            self.answers.shuffle(rng);
            self.next = 0;
        }
        let answers: Vec<_> = self.answers[self.next..].iter().chain(&self.answers).take(self.batch).copied().collect();
        self.next += self.batch;
        Batch::new(&answers, &self.network)
    }

    /// Trains for one epoch, telling `report` how much of it is done and the recent loss.
    /// In the `last` the rate fades to nothing, or the final noisy steps would shift every prediction.
    pub async fn epoch(&mut self, rng: &mut Rng, last: bool, report: impl Fn(f32, f32)) -> Result<(), Failure> {
        let whole = self.answers.len().div_ceil(self.batch).max(LEAST_STEPS);
        let steps = whole.min(self.most_steps.saturating_sub(self.adam.steps as usize));
        // Reading from a GPU stalls it, so it reports once an epoch.
        let between_reports = if ops::is_cpu(&self.masks.device()) { whole.div_ceil(4) } else { whole };
        // A network alone drops out both hidden layers; with a transfer head, the head's two.
        let first_dropped = self.network.layers() - PLAIN_LAYERS;
        let mut losses = Vec::new();
        for step in 1..=steps {
            let batch = self.next_batch(rng);
            let mut dropout = |layer: u8, [rows, columns]: [usize; 2]| {
                let mask =
                    self.masks.clone().narrow(0, rng.random_range(0..MASK_SLACK as u32) as usize, rows * columns);
                (layer >= first_dropped).then(|| mask.reshape([rows, columns]))
            };
            let fade = if last { (2.0 * (steps + 1 - step) as f32 / steps as f32).min(1.0) } else { 1.0 };
            let rate = self.rate * DECAY.powf(self.adam.steps as f32 / whole as f32) * fade;
            let scale = self.answers.len() as f32 / self.batch as f32;
            losses.push(self.adam.step(&mut self.network, &batch, scale, rate, &mut dropout));
            if losses.len() == between_reports || step == steps {
                let answers = losses.len() * self.batch;
                let total = losses.drain(..).reduce(Tensor::add).expect("a step was taken");
                report(step as f32 / steps as f32, read(total).await?.iter().sum::<f32>() / answers as f32);
            }
        }
        Ok(())
    }
}

/// Fits only the matrices that `learns` accepts, on all the answers at once and with no dropout.
/// Adam treats each entry alone, so one student's row does not depend on another's answers.
pub fn settle(mut network: Network, answers: &[Answer], learns: impl Fn(Part) -> bool) -> Network {
    let (mut adam, batch) = (Adam::new(&network, learns), Batch::new(answers, &network));
    for step in 0..80 {
        adam.step(&mut network, &batch, 1.0, 0.03 * 0.96_f32.powi(step), &mut |_, _| None);
    }
    network
}
