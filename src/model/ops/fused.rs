//! Element-wise formulas, written once. On the CPU a formula becomes one SIMD loop with no
//! temporary tensors, and on WebGPU one shader.

use std::{array, ops::Neg};

use burn::tensor::{Tensor, TensorData};

pub use super::lanes::Lanes;
#[cfg(feature = "gpu")]
pub use super::webgpu::formula::Node;
use super::{OnCpu, lanes::WIDTH, unrolled};

/// `fuse!([a, b = tensor] => [a * b, a + 1.0])` gives one tensor for each result. The inputs have
/// one shape, except that a tensor of one element stands for every element. No gradient flows.
macro_rules! fuse {
    ([$($name:ident $(= $value:expr)?),+ $(,)?] => $body:expr) => {
        $crate::model::ops::fused::run(
            [$($crate::model::ops::fuse!(@input $name $($value)?)),+],
            #[inline(always)]
            |[$($name),+]: [$crate::model::ops::fused::Lanes; _]| $body,
            #[cfg(feature = "gpu")]
            |[$($name),+]: [$crate::model::ops::fused::Node; _]| $body,
        )
    };
    (@input $name:ident) => { &$name };
    (@input $name:ident $value:expr) => { &$value };
}
pub(crate) use fuse;

/// What a formula may do beyond arithmetic.
pub trait Real: Copy + From<f32> + Neg<Output = Self> {
    fn at_least(self, floor: impl Into<Self>) -> Self;
    fn at_most(self, ceiling: impl Into<Self>) -> Self;
    fn sign(self) -> Self;
    fn sigmoid(self) -> Self;

    #[inline(always)]
    fn within(self, floor: impl Into<Self>, ceiling: impl Into<Self>) -> Self {
        self.at_least(floor).at_most(ceiling)
    }
}

/// Gives a kind of value `+ - * /`, with itself and with an `f32` on either side. `$operate!(a + b)`
/// does the work for two values of the kind.
macro_rules! arithmetic {
    ($(#[$inline:meta])? $kind:ty, $operate:ident) => {
        arithmetic!($(#[$inline])? $kind, $operate, Add add +);
        arithmetic!($(#[$inline])? $kind, $operate, Sub sub -);
        arithmetic!($(#[$inline])? $kind, $operate, Mul mul *);
        arithmetic!($(#[$inline])? $kind, $operate, Div div /);
    };
    ($(#[$inline:meta])? $kind:ty, $operate:ident, $name:ident $method:ident $sign:tt) => {
        impl<T: Into<$kind>> std::ops::$name<T> for $kind {
            type Output = Self;

            $(#[$inline])?
            fn $method(self, other: T) -> Self {
                let (left, right): (Self, Self) = (self, other.into());
                $operate!(left $sign right)
            }
        }

        impl std::ops::$name<$kind> for f32 {
            type Output = $kind;

            $(#[$inline])?
            fn $method(self, other: $kind) -> $kind {
                <$kind>::from(self) $sign other
            }
        }
    };
}
pub(super) use arithmetic;

// A browser optimises a function only between calls to it, so a loop must not end up inside a whole fit.
#[inline(never)]
pub fn run<const D: usize, const I: usize, const O: usize>(
    inputs: [&Tensor<D>; I],
    on_lanes: impl Fn([Lanes; I]) -> [Lanes; O],
    #[cfg(feature = "gpu")] on_nodes: impl Fn([Node; I]) -> [Node; O],
) -> [Tensor<D>; O] {
    let largest = inputs.iter().max_by_key(|input| input.shape().num_elements()).expect("a formula has inputs");
    let (shape, device) = (largest.shape(), largest.device());
    #[cfg(feature = "gpu")]
    if !super::is_cpu(&device) {
        return super::webgpu::formula::run(inputs, shape, on_nodes);
    }
    let stored = inputs.map(OnCpu::new);
    let count = shape.num_elements();
    let inputs: [_; I] = array::from_fn(|at| {
        let values = stored[at].values();
        assert!(values.len() == count || values.len() == 1, "the inputs of a formula differ in size");
        let (whole, rest) = values.as_chunks::<WIDTH>();
        let last = array::from_fn(|lane| rest.get(lane).copied().unwrap_or(values[0]));
        (whole, last)
    });
    let mut outputs: [Vec<[f32; WIDTH]>; O] = array::from_fn(|_| Vec::with_capacity(count.div_ceil(WIDTH)));
    for chunk in 0..count.div_ceil(WIDTH) {
        let mut lanes = const { [Lanes(wide::f32x8::ZERO); I] };
        unrolled::<I>(
            #[inline(always)]
            |at| {
                let (whole, last) = &inputs[at];
                lanes[at] = Lanes((*whole.get(chunk).unwrap_or(last)).into());
            },
        );
        let results = on_lanes(lanes);
        unrolled::<O>(
            #[inline(always)]
            |at| outputs[at].push(results[at].0.to_array()),
        );
    }
    outputs.map(|output| {
        let mut values = output.into_flattened();
        values.truncate(count);
        Tensor::from_data(TensorData::new(values, shape.clone()), &device)
    })
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use futures::executor::block_on;

    use super::*;
    use crate::model::ops::{read, vector};

    #[test]
    fn a_formula_covers_a_ragged_end_and_repeats_a_lone_element() {
        let (values, device): (Vec<_>, _) = ((0..19).map(|n| n as f32 / 4.0 - 2.1).collect(), Device::flex());
        let (x, y) = (vector(values.clone(), &device), vector(vec![3.0], &device));
        let [found] = fuse!([x, y] => [(x * x + 1.0).ln().sqrt().within(y - 2.5, 1.2) - x.sign() / y]);
        let found = block_on(read(found)).unwrap();
        let expected = values.iter().map(|x| (x * x + 1.0).ln().sqrt().clamp(0.5, 1.2) - x.signum() / 3.0);
        assert_eq!(found.len(), 19);
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5), "{found:?}");
    }
}
