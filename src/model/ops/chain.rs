//! Joins the operations of this module to automatic differentiation.

use std::{fmt, sync::Arc};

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

use super::{Groups, fuse};

/// An element-wise function of `x`. `formula` takes plain numbers, and gives the function's
/// value and its derivative.
pub fn chain(x: Tensor<2>, formula: impl FnOnce(Tensor<2>) -> [Tensor<2>; 2]) -> Tensor<2> {
    let [value, slope] = formula(x.clone().without_autodiff());
    derive(x, value, move |gradient| fuse!([gradient, slope] => [gradient * slope]))
}

/// For each member, its group's row of the table.
pub fn rows(table: Tensor<2>, groups: &Arc<Groups>) -> Tensor<2> {
    let ([value], groups) = (groups.spread([&table.clone().without_autodiff()]), groups.clone());
    derive(table, value, move |gradient| groups.sum([&gradient]))
}

/// Records that `value` came from `x`. `backward` turns the gradient of one into that of the other.
fn derive(
    x: Tensor<2>,
    value: Tensor<2>,
    backward: impl Fn(Tensor<2>) -> [Tensor<2>; 1] + Send + Sync + 'static,
) -> Tensor<2> {
    if !x.is_autodiff() {
        return value;
    }
    let rule = Rule(Arc::new(backward));
    Tensor::from_dispatch(<Dispatch as Derive>::derive(x.into_dispatch(), value.autodiff().into_dispatch(), rule))
}

#[derive(Clone)]
struct Rule(Arc<dyn Fn(Tensor<2>) -> [Tensor<2>; 1] + Send + Sync>);

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Rule")
    }
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "gpu"))]
trait Derive: Backend {
    fn derive(x: FloatTensor<Self>, value: FloatTensor<Self>, rule: Rule) -> FloatTensor<Self> {
        drop((x, rule));
        value
    }
}

/// A back end that computes, where `Autodiff` only records.
trait Computes: Backend {
    fn apply(rule: &Rule, gradient: FloatTensor<Self>) -> FloatTensor<Self>;
}

macro_rules! computes {
    ($backend:ty) => {
        impl Derive for $backend {}

        impl Computes for $backend {
            fn apply(rule: &Rule, gradient: FloatTensor<Self>) -> FloatTensor<Self> {
                let [gradient] = rule.0(Tensor::from_primitive::<Self>(gradient));
                gradient.try_into_primitive::<Self>().expect("a rule stays on its device")
            }
        }
    };
}

computes!(Flex);
#[cfg(feature = "gpu")]
computes!(Cube);

#[derive(Debug)]
struct ByRule;

impl<B: Computes> Backward<B, 1> for ByRule {
    type State = Rule;

    fn backward(self, ops: Ops<Rule, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        unary::<B, _>(ops.parents, ops.node, grads, |gradient| B::apply(&ops.state, gradient));
    }
}

impl<B: Computes, C: CheckpointStrategy> Derive for Autodiff<B, C> {
    fn derive(x: FloatTensor<Self>, value: FloatTensor<Self>, rule: Rule) -> FloatTensor<Self> {
        match <ByRule as Backward<B, 1>>::prepare::<C>(ByRule, [x.node()]).compute_bound().stateful() {
            OpsKind::Tracked(step) => step.finish(rule, value.into_primitive()),
            OpsKind::UnTracked(step) => step.finish(value.into_primitive()),
        }
    }
}
