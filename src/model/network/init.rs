//! A network's first weights. They are drawn on the host, so both back ends start alike.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Rng, Shape};
use crate::{
    diagnosis::{Matrix, Mix, Part, Settings, Source, Transfer, Weights},
    exam::Answers,
};

/// The size of KaNCD's vectors.
const LATENT: usize = 20;
/// The layer that a transfer takes from its source.
pub const BORROWED_LAYER: u8 = 1;
/// The number of weight matrices in a network with no transfer head.
pub const PLAIN_LAYERS: u8 = 3;

fn normal(rows: usize, columns: usize, deviation: f32, rng: &mut Rng) -> Matrix {
    Matrix::filled(rows, columns, || deviation * rng.sample::<f32, _>(StandardNormal))
}

fn xavier(rows: usize, columns: usize, rng: &mut Rng) -> Matrix {
    normal(rows, columns, (2.0 / (rows + columns) as f32).sqrt(), rng)
}

fn zeros(rows: usize, columns: usize) -> Matrix {
    Matrix::filled(rows, columns, || 0.0)
}

/// Weights for a subject alone, or with a source for the transfer that the settings name.
pub(super) fn weights(answers: &Answers, source: Option<&Source>, settings: &Settings, rng: &mut Rng) -> Weights {
    let shape = Shape::new(settings);
    let mut weights = embeddings(answers, shape, rng);
    let [first, second] = settings.widths.map(|width| width as usize);
    let mut sizes = vec![answers.skills, first, second];
    if source.is_some() {
        sizes.extend([second, second.div_ceil(2)]);
    }
    sizes.push(1);
    for (size, layer) in sizes.windows(2).zip(0..) {
        // Non-negative weights add up and never cancel, so they shrink with the inputs' number,
        // where Xavier's shrink with its root. Only a question's own skills feed the first layer.
        let inputs = if layer == 0 { 1.0 } else { size[0] as f32 * 0.15 };
        weights.insert(Part::Weight(layer), normal(size[0], size[1], 1.0 / inputs / shape.steepness().powi(2), rng));
        weights.insert(Part::Bias(layer), zeros(1, size[1]));
    }
    let trained = source.and_then(|source| Some((source, &source.fit.training.as_ref()?.weights)));
    if let Some((source, trained)) = trained.filter(|_| settings.transfer != Transfer::RandomLayer) {
        let layer = [Part::Weight(BORROWED_LAYER), Part::Bias(BORROWED_LAYER)];
        weights.extend(layer.map(|part| (part, trained[&part].clone())));
        if settings.transfer == Transfer::Students {
            borrow_students(&mut weights, trained, anchors(source, 0..answers.students()));
        }
    }
    weights
}

fn embeddings(answers: &Answers, shape: Shape, rng: &mut Rng) -> Weights {
    let (students, questions) = (answers.students(), answers.questions());
    let mut weights = Weights::from([(Part::Discrimination, zeros(questions, 1))]);
    let Shape::KaNcd(mix) = shape else {
        let tables = [
            (Part::Students, students, answers.skills),
            (Part::Levels, students, 1),
            (Part::Questions, questions, answers.skills),
        ];
        weights.extend(tables.map(|(part, rows, columns)| (part, zeros(rows, columns))));
        return weights;
    };
    weights.insert(Part::Students, zeros(students, LATENT));
    weights.insert(Part::Questions, zeros(questions, LATENT));
    // Concepts start alike, so that at first an answer on one speaks for all.
    let (common, mut concepts) = (normal(1, LATENT, 0.3, rng), normal(answers.skills, LATENT, 0.1, rng));
    concepts.values.iter_mut().zip(common.values.iter().cycle()).for_each(|(own, common)| *own += common);
    weights.insert(Part::Concepts, concepts);
    for head in [Part::ProficiencyHead, Part::DifficultyHead] {
        let matrices = match mix {
            Mix::Mf => vec![],
            Mix::Gmf => vec![Matrix::filled(1, LATENT, || 1.0), zeros(1, 1)],
            Mix::Ncf1 => vec![xavier(LATENT, 1, rng), xavier(LATENT, 1, rng), zeros(1, 1)],
            Mix::Ncf2 => {
                let [own, theirs] = [(); 2].map(|()| xavier(LATENT, LATENT, rng));
                vec![own, theirs, zeros(1, LATENT), normal(LATENT, 1, 1.0, rng), zeros(1, 1)]
            }
        };
        weights.extend((0..).map(head).zip(matrices));
    }
    weights
}

/// What the source's network learned about each of these people: KaNCD's vector, or the mean of
/// NeuralCD's, whose width differs between subjects. It is zero for those who did not sit it.
pub fn anchors(source: &Source, people: std::ops::Range<usize>) -> Option<Matrix> {
    let trained = &source.fit.training.as_ref()?.weights;
    let (vectors, seats) =
        (&trained[&Part::Students], source.seats[people].iter().map(|seat| seat.map(|s| s as usize)));
    Some(match trained.get(&Part::Levels) {
        None => vectors.pick(seats, &[0.0; LATENT]),
        Some(levels) => {
            let mean = |seat| levels.values[seat] + vectors.row(seat).iter().sum::<f32>() / vectors.columns as f32;
            Matrix { columns: 1, values: seats.map(|seat| seat.map_or(0.0, mean)).collect() }
        }
    })
}

fn borrow_students(weights: &mut Weights, trained: &Weights, anchors: Option<Matrix>) {
    weights.extend(anchors.map(|anchors| (Part::Anchors, anchors)));
    weights.insert(Part::AnchorGain, Matrix { columns: 1, values: vec![1.0] });
    let head = trained.iter().filter(|(part, _)| matches!(part, Part::ProficiencyHead(_)));
    weights.extend(head.map(|(&part, matrix)| (part, matrix.clone())));
    if let (Some(own), Some(theirs)) = (weights.get_mut(&Part::Concepts), trained.get(&Part::Concepts)) {
        let (from, to) = (own.column_means(), theirs.column_means());
        own.values.iter_mut().zip((0..LATENT).cycle()).for_each(|(value, at)| *value += to[at] - from[at]);
    }
}

/// The same network for other students and questions. Each is a row of this one, or if it has
/// none, a student with no vector of their own or an average question.
pub fn rearranged(
    weights: &Weights,
    students: &[Option<usize>],
    questions: &[Option<usize>],
    anchors: Option<Matrix>,
) -> Weights {
    let part = |(&part, matrix): (&Part, &Matrix)| match &anchors {
        Some(anchors) if part == Part::Anchors => (part, anchors.clone()),
        _ if part.is_per_student() => (part, matrix.pick(students.iter().copied(), &vec![0.0; matrix.columns])),
        _ if part.is_per_question() => (part, matrix.pick(questions.iter().copied(), &matrix.column_means())),
        _ => (part, matrix.clone()),
    };
    weights.iter().map(part).collect()
}
