//! The models, in burn: `linked`, NeuralCD and KaNCD, each alone and with transfer.

pub mod linked;
pub mod network;
mod ops;

use burn::tensor::Device;

use crate::protocol::{Failure, Progress};

/// Where a model runs, and who hears how far it has got.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub device: &'a Device,
    pub listener: &'a dyn Fn(Progress),
}

impl Bench<'_> {
    fn report(&self, done: f32, loss: Option<f32>) {
        (self.listener)(Progress { done, loss });
    }
}
