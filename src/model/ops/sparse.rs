//! Sparse products, whose cost follows the number of answers. They act on vectors, or on the rows
//! of matrices.

use std::array;
#[cfg(feature = "gpu")]
use std::sync::OnceLock;

use burn::tensor::{Tensor, TensorData};

#[cfg(feature = "gpu")]
use super::webgpu::sparse::Rounds;
use super::{OnCpu, unrolled};

/// A row, a column and a weight.
pub type Link = (u32, u32, f32);

/// One way through a sparse matrix. A GPU is sent the links when it first needs them.
struct Direction {
    rows: usize,
    #[cfg(feature = "gpu")]
    on_gpu: OnceLock<Rounds>,
}

impl Direction {
    fn new(rows: usize) -> Self {
        Self {
            rows,
            #[cfg(feature = "gpu")]
            on_gpu: OnceLock::new(),
        }
    }

    /// Adds up the rows of `N` tensors at once along `(to, from, weight)` links.
    #[inline(never)]
    fn times<const D: usize, const N: usize>(
        &self,
        x: [&Tensor<D>; N],
        links: impl Iterator<Item = Link> + Clone,
    ) -> [Tensor<D>; N] {
        #[cfg(feature = "gpu")]
        if !super::is_cpu(&x[0].device()) {
            return self.on_gpu.get_or_init(|| Rounds::new(self.rows, links, x[0])).times(x);
        }
        let (stored, width) = (x.map(OnCpu::new), width(x[0]));
        let count = stored[0].values().len();
        let values: [&[f32]; N] = array::from_fn(|at| &stored[at].values()[..count]);
        let mut sums = vec![[0.0; N]; self.rows * width];
        for (to, from, weight) in links {
            let (to, from) = (to as usize * width, from as usize * width);
            for (sums, from) in sums[to..to + width].iter_mut().zip(from..) {
                unrolled::<N>(
                    #[inline(always)]
                    |at| sums[at] += weight * values[at][from],
                );
            }
        }
        array::from_fn(|at| self.tensor(sums.iter().map(|sum| sum[at]).collect(), x[at]))
    }

    fn tensor<const D: usize>(&self, values: Vec<f32>, like: &Tensor<D>) -> Tensor<D> {
        let mut dims = like.dims();
        dims[0] = self.rows;
        Tensor::from_data(TensorData::new(values, dims), &like.device())
    }
}

/// For a vector this is known when compiling, which leaves its loops nothing to do for each row.
#[inline(always)]
fn width<const D: usize>(x: &Tensor<D>) -> usize {
    if D == 1 { 1 } else { x.dims()[1..].iter().product() }
}

pub struct Sparse {
    links: Vec<Link>,
    forward: Direction,
    backward: Direction,
}

impl Sparse {
    pub fn new([rows, columns]: [usize; 2], links: Vec<Link>) -> Self {
        Self { links, forward: Direction::new(rows), backward: Direction::new(columns) }
    }

    /// `M x`, for each `x`.
    pub fn forward<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        self.forward.times(x, self.links.iter().copied())
    }

    /// `M' x`, for each `x`.
    pub fn backward<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        self.backward.times(x, self.links.iter().map(|&(row, column, weight)| (column, row, weight)))
    }
}

/// Members that each belong to one group, as answers do to questions.
pub struct Groups {
    of: Vec<u32>,
    to_members: Direction,
    to_groups: Direction,
}

impl Groups {
    pub fn new(count: usize, of: Vec<u32>) -> Self {
        Self { to_members: Direction::new(of.len()), to_groups: Direction::new(count), of }
    }

    pub fn members(&self) -> usize {
        self.of.len()
    }

    /// Gives each member its group's value.
    #[inline(never)]
    pub fn spread<const D: usize, const N: usize>(&self, x: [&Tensor<D>; N]) -> [Tensor<D>; N] {
        if D > 1 || !super::is_cpu(&x[0].device()) {
            return self.to_members.times(x, self.of.iter().zip(0..).map(|(&group, member)| (member, group, 1.0)));
        }
        x.map(|x| {
            let stored = OnCpu::new(x);
            let values = stored.values();
            self.to_members.tensor(self.of.iter().map(|&group| values[group as usize]).collect(), x)
        })
    }

    /// Gives each group the sum of its members' values.
    pub fn sum<const D: usize, const N: usize>(&self, x: [&Tensor<D>; N]) -> [Tensor<D>; N] {
        self.to_groups.times(x, self.of.iter().zip(0..).map(|(&group, member)| (group, member, 1.0)))
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use futures::executor::block_on;

    use super::*;
    use crate::model::ops::{read, vector};

    #[test]
    fn products_match_those_worked_by_hand() {
        let tensor = |values: &[f32]| vector(values.to_vec(), &Device::flex());
        let matrix = Sparse::new([3, 2], vec![(0, 1, 2.0), (2, 0, 0.5), (0, 0, 1.0)]);
        let products = [matrix.forward([&tensor(&[4.0, 3.0])]), matrix.backward([&tensor(&[1.0, 9.0, 6.0])])];
        assert_eq!(products.map(|[p]| block_on(read(p)).unwrap()), [vec![10.0, 0.0, 2.0], vec![4.0, 2.0]]);

        let (groups, table) = (Groups::new(3, vec![2, 0, 2]), tensor(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).reshape([3, 2]));
        let products = [groups.spread([&table]), groups.sum([&table])].map(|[p]| block_on(read(p)).unwrap());
        assert_eq!(products, [[5.0, 6.0, 1.0, 2.0, 5.0, 6.0], [3.0, 4.0, 0.0, 0.0, 6.0, 8.0]]);
    }
}
