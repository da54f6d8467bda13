//! Matrix products and sums over a batch. On WebGPU burn's own leave a whole batch's terms to a few
//! threads, and the gradients of the weights then take ten times as long as the rest of a step.

use burn::{
    backend::{Flex, ops::FloatTensorOps},
    tensor::Tensor,
};

use super::chain::{derive, derive_from_two};

fn plain_product(a: &Tensor<2>, b: &Tensor<2>) -> Tensor<2> {
    #[cfg(feature = "gpu")]
    if !super::is_cpu(&a.device()) {
        return super::webgpu::dense::product(a, b);
    }
    let [a, b] = [a, b].map(|x| x.clone().try_into_primitive::<Flex>().expect("the tensor is on the CPU"));
    Tensor::from_primitive::<Flex>(Flex::float_matmul(a, b))
}

pub fn product(a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
    let [left, right] = [&a, &b].map(|x| x.clone().without_autodiff());
    let value = plain_product(&left, &right);
    let (left, right) = (left.transpose(), right.transpose());
    derive_from_two(
        (a, move |gradient| [plain_product(&gradient, &right)]),
        (b, move |gradient| [plain_product(&left, &gradient)]),
        value,
    )
}

fn sum_of_rows(x: Tensor<2>) -> Tensor<2> {
    #[cfg(feature = "gpu")]
    if !super::is_cpu(&x.device()) {
        return super::webgpu::dense::sum_of_rows(&x);
    }
    x.sum_dim(0)
}

/// One row, repeated for every row of `batch`.
pub fn beside(batch: &Tensor<2>, row: Tensor<2>) -> Tensor<2> {
    let value = row.clone().without_autodiff().expand([batch.dims()[0], row.dims()[1]]);
    derive(row, value, |gradient| [sum_of_rows(gradient)])
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use futures::executor::block_on;

    use super::*;
    use crate::model::ops::{Groups, read, rows, vector};

    #[test]
    fn values_and_gradients_match_burns_own() {
        let device = Device::flex();
        let results = |own: bool| {
            let [table, weight, bias] = [[3, 2], [2, 4], [1, 4]].map(|dims| {
                let values = (0..dims[0] * dims[1]).map(|n| (n * n % 7) as f32 - 2.5).collect();
                vector(values, &device).reshape(dims).autodiff().require_grad()
            });
            let y = if own {
                let x = product(rows(table.clone(), &Groups::new(3, vec![2, 0, 2, 2, 0]).into()), weight.clone());
                beside(&x, bias.clone()) + x
            } else {
                let picked = Tensor::from_ints([2, 0, 2, 2, 0], &device);
                table.clone().select(0, picked).matmul(weight.clone()) + bias.clone()
            };
            let gradients = (y.clone() * y.clone()).backward();
            let [table, weight, bias] = [table, weight, bias].map(|x| x.grad(&gradients).unwrap());
            [y.without_autodiff(), table, weight, bias].map(|x| block_on(read(x)).unwrap())
        };
        assert_eq!(results(true), results(false));
    }
}
