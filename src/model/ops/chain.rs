//! Joins a fused formula to automatic differentiation.

#[cfg(feature = "gpu")]
use burn::backend::Cube;
use burn::{
    backend::{
        Autodiff, Backend, Dispatch, Flex,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::CheckpointStrategy},
            grads::Gradients,
            ops::{Backward, Ops, OpsKind, unary},
        },
        backend_extension,
        tensor::FloatTensor,
    },
    tensor::Tensor,
};

/// An element-wise function of `x`. `formula` takes plain numbers, and gives the function's
/// value and its derivative.
pub fn chain(x: Tensor<2>, formula: impl FnOnce(Tensor<2>) -> [Tensor<2>; 2]) -> Tensor<2> {
    let [value, slope] = formula(x.clone().without_autodiff());
    if !x.is_autodiff() {
        return value;
    }
    let [x, value, slope] = [x, value.autodiff(), slope.autodiff()].map(Tensor::into_dispatch);
    Tensor::from_dispatch(<Dispatch as Chain>::chain(x, value, slope))
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "gpu"))]
trait Chain: Backend {
    fn chain(x: FloatTensor<Self>, value: FloatTensor<Self>, slope: FloatTensor<Self>) -> FloatTensor<Self> {
        drop((x, slope));
        value
    }
}

impl Chain for Flex {}

#[cfg(feature = "gpu")]
impl Chain for Cube {}

#[derive(Debug)]
struct TimesSlope;

impl<B: Backend> Backward<B, 1> for TimesSlope {
    type State = FloatTensor<B>;

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        unary::<B, _>(ops.parents, ops.node, grads, |grad| B::float_mul(ops.state, grad));
    }
}

impl<B: Backend, C: CheckpointStrategy> Chain for Autodiff<B, C> {
    fn chain(x: FloatTensor<Self>, value: FloatTensor<Self>, slope: FloatTensor<Self>) -> FloatTensor<Self> {
        match <TimesSlope as Backward<B, 1>>::prepare::<C>(TimesSlope, [x.node()]).compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish(slope.into_primitive(), value.into_primitive()),
            OpsKind::UnTracked(step) => step.finish(value.into_primitive()),
        }
    }
}
