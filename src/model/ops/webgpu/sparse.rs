//! Sparse products on a GPU, which cannot scatter in parallel: each result gathers its own terms.

use burn::{
    backend::{Cube, TensorMetadata},
    cubecl::server::Handle,
    tensor::Tensor,
};
use burn_wgpu::CubeTensor;

use super::shader::{LONGEST, Shader, stored};
use crate::model::ops::sparse::Link;

/// A sparse matrix on the device, as the rounds of its product.
pub struct Rounds(Vec<Round>);

struct Round {
    rows: usize,
    /// Where each row's terms start and the last one's end, then a column and a weight for each term.
    words: Handle,
}

impl Rounds {
    pub fn new<const D: usize>(rows: usize, links: impl Iterator<Item = Link> + Clone, beside: &Tensor<D>) -> Self {
        let client = stored(beside).client;
        let mut ends = vec![0; rows];
        links.clone().for_each(|(row, ..)| ends[row as usize] += 1);
        let mut total = 0;
        ends.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        let mut terms = vec![[0; 2]; total as usize];
        for (row, column, weight) in links {
            terms[ends[row as usize] as usize] = [column, weight.to_bits()];
            ends[row as usize] += 1;
        }

        let mut rounds = Vec::new();
        loop {
            let (mut words, mut start) = (Vec::new(), 0);
            for end in &mut ends {
                words.extend((start..(*end).max(start + 1)).step_by(LONGEST));
                start = std::mem::replace(end, words.len() as u32);
            }
            let parts = words.len();
            words.push(start);
            words.extend(terms.as_flattened());
            rounds.push(Round { rows: parts, words: client.create_from_slice(bytemuck::cast_slice(&words)) });
            if parts == rows {
                return Self(rounds);
            }
            terms = (0..parts as u32).map(|part| [part, 1.0_f32.to_bits()]).collect();
        }
    }

    /// The product with each `x`. They are few, or the results of one shader.
    pub fn times<const D: usize, const N: usize>(&self, x: [&Tensor<D>; N]) -> [Tensor<D>; N] {
        self.0.iter().fold(x.map(stored), |x, round| round.times(&x)).map(Tensor::from_primitive::<Cube>)
    }
}

impl Round {
    fn times<const N: usize>(&self, x: &[CubeTensor; N]) -> [CubeTensor; N] {
        let (mut shader, mut shape) = (Shader::default(), x[0].shape());
        shape[0] = self.rows;
        let [width, rows] = [shape.num_elements() / self.rows, self.rows].map(|size| shader.number(size as u32));
        let [start, end, column, weight] =
            ["row", "row + 1", "term", "term + 1"].map(|index| shader.bits(&self.words, index));
        let sums: [_; N] = std::array::from_fn(|at| format!("sums[{at}]"));
        shader.line(format_args!(
            "let row = i / {width};
            var sums = array<f32, {N}>();
            for (var at = {start}; at < {end}; at++) {{
                let term = {rows} + 1 + 2 * at;
                let source = {column} * {width} + i % {width};"
        ));
        for (sum, x) in sums.iter().zip(x) {
            let value = shader.bits(&x.handle, "source");
            shader.line(format_args!("{sum} += bitcast<f32>({weight}) * bitcast<f32>({value});"));
        }
        shader.line(format_args!("}}"));
        shader.launch(sums, shape, &x[0])
    }
}
