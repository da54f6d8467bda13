//! Element-wise formulas, written once. On the CPU a formula becomes one SIMD loop with no
//! temporary tensors; elsewhere each step is a tensor operation, which burn fuses into a shader.

use std::{
    array,
    cell::RefCell,
    ops::{Add, Div, Mul, Neg, Sub},
};

use burn::tensor::{Tensor, TensorData, activation};
pub use wide::f32x8 as Lanes;

use super::OnCpu;

/// `fuse!([a, b = tensor] => [a * b, a + 1.0])` gives one tensor for each result. The inputs have
/// one shape, except that a tensor of one element stands for every element. No gradient flows.
macro_rules! fuse {
    ([$($name:ident $(= $value:expr)?),+ $(,)?] => $body:expr) => {
        $crate::model::ops::fused::run(
            [$($crate::model::ops::fuse!(@input $name $($value)?)),+],
            #[inline(always)]
            |[$($name),+]: [$crate::model::ops::fused::Lanes; _]| $body,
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
    fn sigmoid(self) -> Self;

    fn within(self, floor: impl Into<Self>, ceiling: impl Into<Self>) -> Self {
        self.at_least(floor).at_most(ceiling)
    }
}

impl Real for Lanes {
    #[inline(always)]
    fn at_least(self, floor: impl Into<Self>) -> Self {
        self.fast_max(floor.into())
    }

    #[inline(always)]
    fn at_most(self, ceiling: impl Into<Self>) -> Self {
        self.fast_min(ceiling.into())
    }

    /// Writes `exp(-x)` as `2^n * 2^f`, with `n` whole and `|f| <= 1/2`, and takes `2^f` from its
    /// Padé approximant, whose division is shared with the sigmoid's. The error is below 1e-7.
    #[inline(always)]
    fn sigmoid(self) -> Self {
        // Adding this rounds to a whole number, which is then the sum's lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        let power = (self * -std::f32::consts::LOG2_E).within(-40.0, 40.0);
        let rounded = power + ROUNDER;
        let bits: wide::i32x8 = bytemuck::cast(rounded);
        let scale: Self = bytemuck::cast((bits + 127) << 23_i32);
        let f = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
        let (even, odd) = (f * f * 0.1 + 1.0, f * (f * f * (1.0 / 120.0) + 0.5));
        (even - odd) / ((even - odd) + scale * (even + odd))
    }
}

const WIDTH: usize = 8;

pub fn run<const D: usize, const I: usize, const O: usize>(
    inputs: [&Tensor<D>; I],
    on_lanes: impl Fn([Lanes; I]) -> [Lanes; O],
    on_nodes: impl Fn([Node; I]) -> [Node; O],
) -> [Tensor<D>; O] {
    let largest = inputs.iter().max_by_key(|input| input.shape().num_elements()).expect("a formula has inputs");
    let Some(stored) = inputs.iter().map(|input| OnCpu::new(input)).collect::<Option<Vec<_>>>() else {
        return step_by_step(inputs, largest.dims(), on_nodes);
    };
    let (shape, device) = (largest.shape(), largest.device());
    let count = shape.num_elements();
    let inputs: [_; I] = array::from_fn(|at| {
        let values = stored[at].values();
        assert!(values.len() == count || values.len() == 1, "the inputs of a formula differ in size");
        let (whole, rest) = values.as_chunks::<WIDTH>();
        let last = Lanes::from_array(array::from_fn(|lane| rest.get(lane).copied().unwrap_or(values[0])));
        (whole, last)
    });
    let mut outputs: [Vec<[f32; WIDTH]>; O] = array::from_fn(|_| Vec::with_capacity(count.div_ceil(WIDTH)));
    let mut lanes = [Lanes::ZERO; I];
    for chunk in 0..count.div_ceil(WIDTH) {
        for (lane, (whole, last)) in lanes.iter_mut().zip(&inputs) {
            *lane = whole.get(chunk).map_or(*last, |values| Lanes::from_array(*values));
        }
        for (output, lane) in outputs.iter_mut().zip(&on_lanes(lanes)) {
            output.push(lane.to_array());
        }
    }
    outputs.map(|output| {
        let mut values = output.into_flattened();
        values.truncate(count);
        Tensor::from_data(TensorData::new(values, shape.clone()), &device)
    })
}

fn step_by_step<const D: usize, const I: usize, const O: usize>(
    inputs: [&Tensor<D>; I],
    dims: [usize; D],
    formula: impl Fn([Node; I]) -> [Node; O],
) -> [Tensor<D>; O] {
    let count: usize = dims.iter().product();
    let nodes = formula(inputs.map(|input| Node::keep(input.clone().flatten(0, D - 1))));
    let outputs = nodes.map(|node| match node.tensor() {
        // Expanding is a step of its own, which would end a fused shader early.
        tensor if tensor.dims()[0] == count => tensor.reshape(dims),
        tensor => tensor.expand([count]).reshape(dims),
    });
    STEPS.take();
    outputs
}

thread_local! {
    /// The tensors of the formula in progress. Keeping them here lets a `Node` be `Copy`.
    static STEPS: RefCell<Vec<Tensor<1>>> = const { RefCell::new(Vec::new()) };
}

/// A value in a formula that runs as tensor operations.
#[derive(Clone, Copy)]
pub enum Node {
    Constant(f32),
    Step(usize),
}

impl Node {
    fn keep(tensor: Tensor<1>) -> Self {
        STEPS.with_borrow_mut(|steps| {
            steps.push(tensor);
            Self::Step(steps.len() - 1)
        })
    }

    fn tensor(self) -> Tensor<1> {
        STEPS.with_borrow(|steps| match self {
            Self::Step(step) => steps[step].clone(),
            Self::Constant(value) => Tensor::full([1], value, &steps[0].device()),
        })
    }

    fn combine(
        self,
        other: Self,
        with_scalar: fn(Tensor<1>, f32) -> Tensor<1>,
        with_tensor: fn(Tensor<1>, Tensor<1>) -> Tensor<1>,
    ) -> Self {
        Self::keep(match other {
            Self::Constant(value) => with_scalar(self.tensor(), value),
            Self::Step(_) => with_tensor(self.tensor(), other.tensor()),
        })
    }

    pub fn sqrt(self) -> Self {
        Self::keep(self.tensor().sqrt())
    }

    pub fn ln(self) -> Self {
        Self::keep(self.tensor().log())
    }
}

impl From<f32> for Node {
    fn from(value: f32) -> Self {
        Self::Constant(value)
    }
}

impl Neg for Node {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $scalar:ident |$value:ident, $node:ident| $reversed:expr;)+) => {$(
        impl<T: Into<Node>> $name<T> for Node {
            type Output = Node;

            fn $method(self, other: T) -> Node {
                self.combine(other.into(), Tensor::$scalar, Tensor::$method)
            }
        }

        impl $name<Node> for f32 {
            type Output = Node;

            fn $method(self, $node: Node) -> Node {
                let $value = self;
                $reversed
            }
        }
    )+};
}

arithmetic! {
    Add add add_scalar |value, node| node.add(value);
    Sub sub sub_scalar |value, node| node.neg().add(value);
    Mul mul mul_scalar |value, node| node.mul(value);
    Div div div_scalar |value, node| Node::keep(node.tensor().recip()).mul(value);
}

impl Real for Node {
    fn at_least(self, floor: impl Into<Self>) -> Self {
        self.combine(floor.into(), Tensor::clamp_min, |x, floor| (x - floor.clone()).clamp_min(0.0) + floor)
    }

    fn at_most(self, ceiling: impl Into<Self>) -> Self {
        self.combine(ceiling.into(), Tensor::clamp_max, |x, ceiling| (x - ceiling.clone()).clamp_max(0.0) + ceiling)
    }

    fn sigmoid(self) -> Self {
        Self::keep(activation::sigmoid(self.within(-27.0, 27.0).tensor()))
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use futures::executor::block_on;

    use super::*;
    use crate::model::ops::{read, vector};

    #[test]
    fn the_simd_sigmoid_matches_the_exact_one() {
        for step in -5000..5000 {
            let x = step as f32 / 100.0;
            let (found, exact) = (Lanes::splat(x).sigmoid().to_array()[0], 1.0 / (1.0 + f64::from(-x).exp()));
            assert!((f64::from(found) - exact).abs() < 2e-7, "sigmoid({x}) is {found}");
        }
    }

    #[test]
    fn a_formula_gives_the_same_in_one_loop_and_step_by_step() {
        macro_rules! formula {
            () => {
                |[x, y]| [(1.0 - x).sigmoid() * y + 2.0 / y, (x * x + 1.0).ln().sqrt().within(y - 2.5, 1.2) - x / y]
            };
        }
        let device = Device::flex();
        let (x, y) = (vector((0..19).map(|n| n as f32 / 4.0 - 2.0).collect(), &device), vector(vec![3.0], &device));
        type Formula<T> = fn([T; 2]) -> [T; 2];
        let (on_lanes, on_nodes): (Formula<Lanes>, Formula<Node>) = (formula!(), formula!());
        for (looped, stepped) in
            run([&x, &y], on_lanes, on_nodes).into_iter().zip(step_by_step([&x, &y], [19], on_nodes))
        {
            let (looped, stepped) = (block_on(read(looped)).unwrap(), block_on(read(stepped)).unwrap());
            assert_eq!(looped.len(), 19);
            assert!(looped.iter().zip(&stepped).all(|(a, b)| (a - b).abs() < 1e-5), "{looped:?} {stepped:?}");
        }
    }
}
