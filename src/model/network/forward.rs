//! The forward pass. Equation numbers are those of the TLCD paper (arXiv 2510.23062).

use std::{collections::BTreeMap, sync::Arc};

use burn::tensor::{Device, Tensor};

use crate::{
    diagnosis::{Matrix, Mix, Model, Part, Settings, Weights},
    exam::Answers,
    model::{
        Failure,
        ops::{self, Groups, Real, beside, chain, fuse, product, read, rows, vector},
    },
};

/// Which of the networks this is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    NeuralCd,
    KaNcd(Mix),
}

impl Shape {
    pub fn new(settings: &Settings) -> Self {
        if settings.model == Model::KaNcd { Self::KaNcd(settings.mix) } else { Self::NeuralCd }
    }

    /// The hidden units compute `steepness * (sigmoid(steepness * x) - 1/2)`: a centred sigmoid in
    /// NeuralCD, and `tanh` in KaNCD.
    pub fn steepness(self) -> f32 {
        if self == Self::NeuralCd { 1.0 } else { 2.0 }
    }
}

#[derive(Clone)]
pub struct Network {
    pub(super) parts: BTreeMap<Part, Tensor<2>>,
    shape: Shape,
    /// The Q-matrix, `[questions, skills]`.
    pub(super) tags: Tensor<2>,
}

/// Gives a hidden layer's dropout mask, from the layer's number and shape, or none.
pub type Dropout<'a> = &'a mut dyn FnMut(u8, [usize; 2]) -> Option<Tensor<2>>;

/// A batch's students and questions.
pub struct Pairs {
    students: Arc<Groups>,
    questions: Arc<Groups>,
}

fn sigmoid(x: Tensor<2>) -> Tensor<2> {
    chain(x, |x| {
        fuse!([x] => {
            let s = x.sigmoid();
            [s, s * (1.0 - s)]
        })
    })
}

/// Adds one row to every row of `x`.
fn plus(x: Tensor<2>, row: Tensor<2>) -> Tensor<2> {
    let rows = beside(&x, row);
    x + rows
}

fn upload(matrix: &Matrix, device: &Device) -> Tensor<2> {
    vector(matrix.values.clone(), device).reshape([matrix.rows(), matrix.columns])
}

impl Network {
    pub fn new(weights: &Weights, shape: Shape, answers: &Answers, device: &Device) -> Self {
        Self::with_tags(weights, shape, &answers.tags, device)
    }

    pub fn with_tags(weights: &Weights, shape: Shape, tags: &[Vec<usize>], device: &Device) -> Self {
        let skills = weights[&Part::Weight(0)].rows();
        let mut matrix = Matrix::filled(tags.len(), skills, || 0.0);
        for (row, tags) in matrix.values.chunks_mut(skills).zip(tags) {
            tags.iter().for_each(|&skill| row[skill] = 1.0);
        }
        let parts = weights.iter().map(|(&part, matrix)| (part, upload(matrix, device))).collect();
        Self { parts, shape, tags: upload(&matrix, device) }
    }

    pub async fn read(&self) -> Result<Weights, Failure> {
        let mut weights = Weights::new();
        for (&part, tensor) in &self.parts {
            weights.insert(part, Matrix { columns: tensor.dims()[1], values: read(tensor.clone()).await? });
        }
        Ok(weights)
    }

    fn part(&self, part: Part) -> Tensor<2> {
        self.parts[&part].clone()
    }

    pub(super) fn layers(&self) -> u8 {
        self.parts.keys().filter(|part| matches!(part, Part::Weight(_))).count() as u8
    }

    fn students(&self) -> usize {
        self.parts[&Part::Students].dims()[0]
    }

    pub fn pairs(&self, pairs: impl Iterator<Item = (u32, u32)>) -> Pairs {
        let (students, questions) = pairs.unzip();
        Pairs {
            students: Groups::new(self.students(), students).into(),
            questions: Groups::new(self.tags.dims()[0], questions).into(),
        }
    }

    /// `h^s` of eq. 1 and 18, `[batch, skills]`, for the students that `pick` takes from a table.
    fn proficiency(&self, pick: impl Fn(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        let rows = |part| self.parts.get(&part).cloned().map(&pick);
        let borrowed = rows(Part::Anchors).map(|anchors| beside(&anchors, self.part(Part::AnchorGain)) * anchors);
        let vectors = [borrowed, rows(Part::Levels), rows(Part::Students)].into_iter().flatten().reduce(Tensor::add);
        sigmoid(self.by_concept(vectors.expect("every network has students"), Part::ProficiencyHead))
    }

    /// One logit for each skill, from `[batch, width]` vectors. NeuralCD's vectors are that already;
    /// KaNCD combines them with each concept's (eq. 14-17).
    fn by_concept(&self, vectors: Tensor<2>, head: fn(u8) -> Part) -> Tensor<2> {
        let Shape::KaNcd(mix) = self.shape else { return vectors };
        let (concepts, head) = (self.part(Part::Concepts), |at| self.part(head(at)));
        match mix {
            Mix::Mf => product(vectors, concepts.transpose()),
            Mix::Gmf => plus(product(vectors, (concepts * head(0)).transpose()), head(1)),
            Mix::Ncf1 => plus(product(vectors, head(0)), (product(concepts, head(1)) + head(2)).transpose()),
            Mix::Ncf2 => {
                let ([batch, width], [skills, _]) = (vectors.dims(), concepts.dims());
                let theirs = (product(concepts, head(1)) + head(2)).reshape([1, skills * width]);
                let theirs = beside(&vectors, theirs).reshape([batch, skills, width]);
                let own = product(vectors, head(0)).reshape([batch, 1, width]);
                let hidden = sigmoid((own + theirs).reshape([batch * skills, width]));
                plus(product(hidden, head(3)).reshape([batch, skills]), head(4))
            }
        }
    }

    /// The logit of each answer, `[batch, 1]`.
    pub fn logits(&self, Pairs { students, questions }: &Pairs, dropout: Dropout<'_>) -> Tensor<2> {
        // Each question is worked out once if there are fewer of them than answers in the batch.
        let few = self.tags.dims()[0] <= questions.members();
        let pick = |table: Tensor<2>, now: bool| if now { rows(table, questions) } else { table };
        let difficulty = sigmoid(self.by_concept(pick(self.part(Part::Questions), !few), Part::DifficultyHead));
        let gate = pick(self.tags.clone(), !few) * sigmoid(pick(self.part(Part::Discrimination), !few));
        let proficiency = self.proficiency(|table| rows(table, students));
        // Eq. 5 and 22.
        self.interact((proficiency - pick(difficulty, few)) * pick(gate, few), dropout)
    }

    /// Eq. 6-8 and 23-25, and with a transfer head eq. 10-12 and 26-28. Absolute weights keep the
    /// result from falling as any input rises.
    pub(super) fn interact(&self, input: Tensor<2>, dropout: Dropout<'_>) -> Tensor<2> {
        let (last, steep) = (self.layers() - 1, self.shape.steepness());
        let weight = |at| chain(self.part(Part::Weight(at)), |w| fuse!([w] => [w.at_least(-w), w.sign()]));
        let layer = |x, at| plus(product(x, weight(at)), self.part(Part::Bias(at)));
        let hidden = (0..last).fold(input, |x, at| {
            chain(layer(x, at), |x| {
                let mask = dropout(at, x.dims()).unwrap_or_else(|| Tensor::ones([1, 1], &x.device()));
                fuse!([x, mask] => {
                    let s = (steep * x).sigmoid();
                    [steep * mask * (s - 0.5), steep * steep * mask * s * (1.0 - s)]
                })
            })
        });
        layer(hidden, last)
    }

    /// The expected share of the marks for each student and question.
    pub async fn predict(&self, pairs: impl Iterator<Item = (u32, u32)>) -> Result<Vec<f32>, Failure> {
        let size = if ops::is_cpu(&self.tags.device()) { 2048 } else { 16_384 };
        let (mut pairs, mut predicted) = (pairs, Vec::new());
        loop {
            let batch = self.pairs(pairs.by_ref().take(size));
            if batch.students.members() == 0 {
                return Ok(predicted);
            }
            predicted.extend(read(sigmoid(self.logits(&batch, &mut |_, _| None))).await?);
        }
    }

    /// Every student's proficiency vector.
    pub async fn proficiencies(&self) -> Result<Matrix, Failure> {
        Ok(Matrix { columns: self.tags.dims()[1], values: read(self.proficiency(|table| table)).await? })
    }
}
