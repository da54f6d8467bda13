//! Sparse products, whose cost follows the number of answers. The CPU scatters; a GPU, which
//! scatters one element at a time, gathers into padded rows and sums them.

use std::array;

use burn::tensor::{Device, Int, Tensor};

use super::{OnCpu, indices, is_cpu, vector};

/// A row, a column and a weight.
pub type Link = (u32, u32, f32);

/// A sparse matrix as rounds of gather, weigh and sum.
pub struct Padded(Vec<(Tensor<1, Int>, Tensor<2>)>);

impl Padded {
    fn new(rows: usize, mut links: Vec<Link>, device: &Device) -> Self {
        links.sort_by_key(|link| link.0);
        let mut rounds = Vec::new();
        loop {
            let longest = links.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max().unwrap_or(1);
            let width = longest.min((2 * links.len() / rows).clamp(4, 256));
            let (mut slots, mut partial_sums) = (Vec::new(), Vec::new());
            let mut rest = &links[..];
            for row in 0..rows as u32 {
                let own = rest.split_off(..rest.partition_point(|link| link.0 <= row)).unwrap_or_default();
                for part in own.chunks(width).chain(own.is_empty().then_some(own)) {
                    partial_sums.push((row, partial_sums.len() as u32, 1.0));
                    slots.extend(part);
                    slots.resize(partial_sums.len() * width, (row, 0, 0.0));
                }
            }
            let weights =
                vector(slots.iter().map(|slot| slot.2).collect(), device).reshape([partial_sums.len(), width]);
            rounds.push((indices(slots.iter().map(|slot| slot.1), device), weights));
            if partial_sums.len() == rows {
                return Self(rounds);
            }
            links = partial_sums;
        }
    }

    fn times(&self, x: &Tensor<1>) -> Tensor<1> {
        self.0.iter().fold(x.clone(), |x, (columns, weights)| {
            (x.select(0, columns.clone()).reshape(weights.dims()) * weights.clone()).sum_dim(1).flatten(0, 1)
        })
    }
}

/// Adds up `N` vectors at once along `(to, from, weight)` links.
fn scatter<const N: usize>(x: [&Tensor<1>; N], size: usize, links: impl Iterator<Item = Link>) -> [Tensor<1>; N] {
    let stored = x.map(|x| OnCpu::new(x).expect("a CPU matrix meets CPU vectors"));
    let count = stored[0].values().len();
    let values: [&[f32]; N] = array::from_fn(|at| &stored[at].values()[..count]);
    let mut sums = vec![[0.0; N]; size];
    for (to, from, weight) in links {
        for (sum, values) in sums[to as usize].iter_mut().zip(&values) {
            *sum += weight * values[from as usize];
        }
    }
    array::from_fn(|at| vector(sums.iter().map(|sum| sum[at]).collect(), &x[at].device()))
}

pub enum Sparse {
    Cpu { shape: [usize; 2], links: Vec<Link> },
    Gpu { forward: Padded, backward: Padded },
}

impl Sparse {
    pub fn new(shape: [usize; 2], links: Vec<Link>, device: &Device) -> Self {
        if is_cpu(device) { Self::Cpu { shape, links } } else { Self::padded(shape, links, device) }
    }

    fn padded([rows, columns]: [usize; 2], links: Vec<Link>, device: &Device) -> Self {
        let transposed = links.iter().map(|&(row, column, weight)| (column, row, weight)).collect();
        Self::Gpu { forward: Padded::new(rows, links, device), backward: Padded::new(columns, transposed, device) }
    }

    /// `M x`, for each `x`.
    pub fn forward<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        match self {
            Self::Cpu { shape, links } => scatter(x, shape[0], links.iter().copied()),
            Self::Gpu { forward, .. } => x.map(|x| forward.times(x)),
        }
    }

    /// `M' x`, for each `x`.
    pub fn backward<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        match self {
            Self::Cpu { shape, links } => scatter(x, shape[1], links.iter().map(|link| (link.1, link.0, link.2))),
            Self::Gpu { backward, .. } => x.map(|x| backward.times(x)),
        }
    }
}

/// Members that each belong to one group, as answers do to questions.
#[allow(clippy::large_enum_variant, reason = "there are a few for each block of answers")]
pub enum Groups {
    Cpu { count: usize, of: Vec<u32> },
    Gpu { of: Tensor<1, Int>, sums: Padded },
}

impl Groups {
    pub fn new(count: usize, of: Vec<u32>, device: &Device) -> Self {
        if is_cpu(device) {
            return Self::Cpu { count, of };
        }
        let links = of.iter().zip(0..).map(|(&group, member)| (group, member, 1.0)).collect();
        Self::Gpu { of: indices(of.into_iter(), device), sums: Padded::new(count, links, device) }
    }

    /// Gives each member its group's value.
    pub fn spread<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        x.map(|x| match self {
            Self::Cpu { of, .. } => {
                let stored = OnCpu::new(x).expect("CPU groups meet CPU vectors");
                let values = stored.values();
                vector(of.iter().map(|&group| values[group as usize]).collect(), &x.device())
            }
            Self::Gpu { of, .. } => x.clone().select(0, of.clone()),
        })
    }

    /// Gives each group the sum of its members' values.
    pub fn sum<const N: usize>(&self, x: [&Tensor<1>; N]) -> [Tensor<1>; N] {
        match self {
            Self::Cpu { count, of } => scatter(x, *count, of.iter().zip(0..).map(|(&to, from)| (to, from, 1.0))),
            Self::Gpu { sums, .. } => x.map(|x| sums.times(x)),
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;
    use crate::model::ops::read;

    #[test]
    fn gathering_equals_scattering_with_empty_and_very_long_rows() {
        let device = Device::flex();
        let links: Vec<Link> =
            (0..300).map(|n| (if n % 7 == 0 { n % 40 } else { 3 }, n % 53, (n % 5) as f32)).collect();
        let [plain, padded] = [Sparse::new, Sparse::padded].map(|build| build([90, 60], links.clone(), &device));
        let [x, y] = [60, 90].map(|size| vector((0..size).map(|n| n as f32 - 9.0).collect(), &device));
        let products =
            |matrix: &Sparse| [matrix.forward([&x]), matrix.backward([&y])].map(|[p]| block_on(read(p)).unwrap());
        assert_eq!(products(&plain), products(&padded));
        let row: f32 = links.iter().filter(|link| link.0 == 3).map(|link| link.2 * (link.1 as f32 - 9.0)).sum();
        assert_eq!(products(&plain)[0][3], row);
    }
}
