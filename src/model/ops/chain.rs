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
            ops::{Backward, Ops, OpsKind},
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

/// Turns the gradient of a value into that of something that it came from.
pub trait Back: Fn(Tensor<2>) -> [Tensor<2>; 1] + Send + Sync + 'static {}

impl<F: Fn(Tensor<2>) -> [Tensor<2>; 1] + Send + Sync + 'static> Back for F {}

/// Records that `value` came from `x`.
pub fn derive(x: Tensor<2>, value: Tensor<2>, back: impl Back) -> Tensor<2> {
    if !x.is_autodiff() {
        return value;
    }
    let [x, value] = [x, value.autodiff()].map(Tensor::into_dispatch);
    Tensor::from_dispatch(<Dispatch as Derive>::derive(x, value, Rule(Arc::new(back))))
}

/// Records that `value` came from `a` and `b`.
pub fn derive_from_two(
    (a, to_a): (Tensor<2>, impl Back),
    (b, to_b): (Tensor<2>, impl Back),
    value: Tensor<2>,
) -> Tensor<2> {
    if !a.is_autodiff() && !b.is_autodiff() {
        return value;
    }
    let [a, b, value] = [a, b, value.autodiff()].map(Tensor::into_dispatch);
    let rules = [Rule(Arc::new(to_a)), Rule(Arc::new(to_b))];
    Tensor::from_dispatch(<Dispatch as Derive>::derive_from_two(a, b, value, rules))
}

#[derive(Clone)]
struct Rule(Arc<dyn Back>);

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

    fn derive_from_two(
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        value: FloatTensor<Self>,
        rules: [Rule; 2],
    ) -> FloatTensor<Self> {
        drop((a, b, rules));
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
struct ByRules;

impl<B: Computes, const N: usize> Backward<B, N> for ByRules {
    type State = [Rule; N];

    fn backward(self, ops: Ops<Self::State, N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradient = grads.consume::<B>(&ops.node);
        for (parent, rule) in ops.parents.iter().zip(&ops.state) {
            if let Some(parent) = parent {
                grads.register::<B>(parent.id, B::apply(rule, gradient.clone()));
            }
        }
    }
}

fn record<B: Computes, C: CheckpointStrategy, const N: usize>(
    inputs: [FloatTensor<Autodiff<B, C>>; N],
    value: FloatTensor<Autodiff<B, C>>,
    rules: [Rule; N],
) -> FloatTensor<Autodiff<B, C>> {
    match <ByRules as Backward<B, N>>::prepare::<C>(ByRules, inputs.each_ref().map(|x| x.node()))
        .compute_bound()
        .stateful()
    {
        OpsKind::Tracked(step) => step.finish(rules, value.into_primitive()),
        OpsKind::UnTracked(step) => step.finish(value.into_primitive()),
    }
}

impl<B: Computes, C: CheckpointStrategy> Derive for Autodiff<B, C> {
    fn derive(x: FloatTensor<Self>, value: FloatTensor<Self>, rule: Rule) -> FloatTensor<Self> {
        record::<B, C, 1>([x], value, [rule])
    }

    fn derive_from_two(
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        value: FloatTensor<Self>,
        rules: [Rule; 2],
    ) -> FloatTensor<Self> {
        record::<B, C, 2>([a, b], value, rules)
    }
}
