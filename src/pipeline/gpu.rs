//! Opens a WebGPU device, and trusts it only if it computes what the CPU does.

use burn::tensor::Device;

use crate::{
    diagnosis::{Model, Part, Priors, Settings},
    exam::Answers,
    model::{Bench, linked, network},
    protocol::Failure,
    simulate::{Dice, Exam},
};

const TOLERANCE: f32 = 2e-3;

/// A shader that fails validation is only logged, and leaves zeros behind.
pub async fn checked_device() -> Result<Device, Failure> {
    let device = Device::wgpu_options().init_async().await.map_err(|error| Failure::Device(error.to_string()))?;
    let (found, expected) = (trial(&device).await?, trial(&Device::flex()).await?);
    if found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < TOLERANCE) {
        Ok(device)
    } else {
        Err(Failure::Device("its results differ from the CPU's".into()))
    }
}

/// A little of each model's work on a small simulated paper.
async fn trial(device: &Device) -> Result<Vec<f32>, Failure> {
    let mut dice = Dice::new(1);
    let exam = Exam::new(8, 4, 0.3, &mut dice);
    let sitting = exam.sit(&dice.levels(16), |_, _| 0.0, &mut dice);
    let (answers, bench) = (Answers::new(&exam.paper("", &sitting.points, 0)), Bench { device, listener: &|_| () });
    let posterior = linked::score(&answers, &linked::start(&answers), Priors::standard(16), bench).await?;
    let settings = Settings { model: Model::KaNcd, widths: [8, 4], steps: Some(2), ..Settings::default() };
    let weights = network::train(&answers, None, &settings, bench).await?.weights;
    Ok([&posterior.left_out[..], &weights[&Part::Weight(0)].values].concat())
}
