use std::sync::Arc;

use burn::tensor::Device;
use futures::executor::block_on;

use super::{init::BORROWED_LAYER, *};
use crate::{
    diagnosis::{Fit, Matrix, Mix, Model, Transfer},
    model::ops::{read, vector},
    simulate::{Dice, Exam},
};

fn matrix(columns: usize, values: &[f32]) -> Matrix {
    Matrix { columns, values: values.to_vec() }
}

/// One student, one question on both of two concepts, and hidden layers of two units and one.
fn tiny(embeddings: impl IntoIterator<Item = (Part, Matrix)>) -> Weights {
    let layers = [
        (Part::Discrimination, matrix(1, &[0.4])),
        (Part::Weight(0), matrix(2, &[1.0, -2.0, 0.5, 1.5])),
        (Part::Bias(0), matrix(2, &[0.1, -0.2])),
        (Part::Weight(1), matrix(1, &[-3.0, 2.0])),
        (Part::Bias(1), matrix(1, &[0.3])),
        (Part::Weight(2), matrix(1, &[4.0])),
        (Part::Bias(2), matrix(1, &[-0.5])),
    ];
    layers.into_iter().chain(embeddings).collect()
}

fn assert_predicts(weights: &Weights, shape: Shape, tags: &[usize], expected: f32) {
    let network = Network::with_tags(weights, shape, &[tags.to_vec()], &Device::flex());
    let found = block_on(network.predict([(0, 0)].into_iter())).unwrap()[0];
    assert!((found - expected).abs() < 2e-5, "{shape:?} gives {found}, not {expected}");
}

fn neural() -> Weights {
    tiny([(Part::Students, matrix(2, &[1.0, -0.5])), (Part::Questions, matrix(2, &[-0.3, 0.2]))])
}

#[test]
fn neuralcd_follows_equations_1_to_9() {
    // h_s = (0.73106, 0.37754), h_diff = (0.42556, 0.54983), h_disc = 0.59869,
    // x = (0.18290, -0.10315), f1 = (0.05757, 0.00277), f2 = 0.11734.
    assert_predicts(&neural(), Shape::NeuralCd, &[0, 1], 0.49234);
    // Without the second tag, x = (0.18290, 0.00000).
    assert_predicts(&neural(), Shape::NeuralCd, &[0], 0.51915);
}

#[test]
fn the_transfer_head_follows_equations_10_to_12() {
    let mut weights = neural();
    weights.extend([
        (Part::Weight(3), matrix(1, &[-5.0])),
        (Part::Bias(3), matrix(1, &[0.2])),
        (Part::Weight(4), matrix(1, &[6.0])),
        (Part::Bias(4), matrix(1, &[0.1])),
    ]);
    // f_out = 0.11734, layer1 = -0.00766, layer2 = 0.04033.
    assert_predicts(&weights, Shape::NeuralCd, &[0, 1], 0.58468);
}

#[test]
fn kancd_follows_equations_14_to_25() {
    let vectors = [
        (Part::Students, matrix(2, &[1.0, -0.5])),
        (Part::Questions, matrix(2, &[-0.3, 0.2])),
        (Part::Concepts, matrix(2, &[0.8, 0.1, -0.4, 0.6])),
    ];
    let ncf2 = [matrix(2, &[0.5, -1.0, 0.3, 0.7]), matrix(2, &[1.0, 0.2, -0.6, 0.4]), matrix(2, &[0.1, -0.1])];
    // Each case notes the two concepts' proficiencies and difficulties (eq. 18 and 20).
    for (mix, head, expected) in [
        // (0.67918, 0.33181) and (0.44522, 0.55971)
        (Mix::Mf, vec![], 0.82347),
        // (0.87545, 0.45017) and (0.45017, 0.60348)
        (Mix::Gmf, vec![matrix(2, &[2.0, -1.0]), matrix(1, &[0.3])], 0.95878),
        // (0.96339, 0.95347) and (0.49250, 0.43045)
        (Mix::Ncf1, vec![matrix(1, &[2.0, -1.0]), matrix(1, &[0.5, 0.7]), matrix(1, &[0.3])], 0.97026),
        // (0.83352, 0.71715) and (0.73625, 0.57913)
        (Mix::Ncf2, [&ncf2[..], &[matrix(1, &[2.0, -1.0]), matrix(1, &[0.3])]].concat(), 0.92398),
    ] {
        let heads = [Part::ProficiencyHead, Part::DifficultyHead].map(|part| (0..).map(part).zip(head.clone()));
        assert_predicts(
            &tiny(heads.into_iter().flatten().chain(vectors.clone())),
            Shape::KaNcd(mix),
            &[0, 1],
            expected,
        );
    }
}

fn answers(seed: u64) -> Answers {
    let mut dice = Dice::new(seed);
    let exam = Exam::new(12, 4, 0.3, &mut dice);
    Answers::new(&exam.paper("", &exam.sit(&Dice::new(0).levels(60), |_, _| 0.0, &mut dice).points, 0))
}

/// A source's weights, and those of a target that was fine-tuned on it.
fn transferred(settings: &Settings) -> (Weights, Weights) {
    let bench = Bench { device: &Device::flex(), listener: &|_| () };
    let source = block_on(train(&answers(1), None, settings, bench)).unwrap();
    let fit = Arc::new(Fit { training: Some(source.clone()), ..Fit::default() });
    let lender = Source { subject: String::new(), fit, seats: (0..60).map(Some).collect() };
    (source.weights, block_on(train(&answers(2), Some(&lender), settings, bench)).unwrap().weights)
}

#[test]
fn frozen_weights_stay_frozen_and_the_rest_learn() {
    for model in [Model::NeuralCd, Model::KaNcd] {
        for transfer in [Transfer::Layers, Transfer::Students] {
            let (source, target) = transferred(&Settings { model, transfer, steps: Some(20), ..Settings::default() });
            for part in [Part::Weight(BORROWED_LAYER), Part::Bias(BORROWED_LAYER)] {
                assert_eq!(source[&part], target[&part]);
            }
            for part in [Part::Students, Part::Questions, Part::Bias(0), Part::Bias(2), Part::Bias(3), Part::Bias(4)] {
                assert!(target[&part].values.iter().any(|&value| value != 0.0), "{part:?} is still as it started");
            }
            assert_eq!(target.contains_key(&Part::Anchors), transfer == Transfer::Students);
            if (model, transfer) == (Model::KaNcd, Transfer::Students) {
                assert_eq!(target[&Part::Anchors], source[&Part::Students]);
            }
        }
    }
}

#[test]
fn more_proficiency_never_lowers_a_prediction() {
    let (device, mut dice) = (Device::flex(), Dice::new(3));
    for model in [Model::NeuralCd, Model::KaNcd] {
        let settings = Settings { model, steps: Some(20), ..Settings::default() };
        let (alone, with_head) = transferred(&settings);
        for weights in [alone, with_head] {
            let network = Network::new(&weights, Shape::new(&settings), &answers(1), &device);
            let before: Vec<f32> = (0..800).map(|_| 0.4 * dice.normal()).collect();
            let after = before.iter().map(|x| x + dice.normal().max(0.0) * 0.2).collect();
            let [before, after] = [before, after].map(|inputs| {
                block_on(read(network.interact(vector(inputs, &device).reshape([200, 4]), &mut |_, _| None))).unwrap()
            });
            assert!(before.iter().zip(&after).all(|(before, after)| *after >= before - 1e-6));
            assert!(before.iter().zip(&after).any(|(before, after)| *after > before + 0.01));
        }
    }
}
