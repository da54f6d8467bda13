//! Turns an element-wise formula into a shader, by running it on values that write WGSL.

use std::{array, cell::RefCell, fmt, ops::Neg};

use burn::{
    backend::{Cube, TensorMetadata},
    tensor::{Shape, Tensor},
};
use burn_wgpu::CubeTensor;

use super::shader::{MOST_BUFFERS, Shader, same_buffer, stored};
use crate::model::ops::{Real, fused::arithmetic};

thread_local! {
    /// The shader in progress, and how many values it has. Keeping it here lets a `Node` be `Copy`.
    static WRITING: RefCell<(Shader, usize)> = RefCell::default();
}

pub fn run<const D: usize, const I: usize, const O: usize>(
    inputs: [&Tensor<D>; I],
    shape: Shape,
    formula: impl Fn([Node; I]) -> [Node; O],
) -> [Tensor<D>; O] {
    let mut inputs = inputs.map(stored);
    share_buffers(&mut inputs, &shape);
    let results = formula(inputs.each_ref().map(Node::load));
    launch(results, shape, &inputs[0]).map(Tensor::from_primitive::<Cube>)
}

fn launch<const O: usize>(results: [Node; O], shape: Shape, beside: &CubeTensor) -> [CubeTensor; O] {
    WRITING.take().0.launch(results.map(|node| node.to_string()), shape, beside)
}

/// Copies inputs into common buffers, the last ones first, until one shader can bind them all.
fn share_buffers(inputs: &mut [CubeTensor], shape: &Shape) {
    let buffers = |inputs: &[CubeTensor]| {
        let is_first = |&at: &usize| !inputs[..at].iter().any(|other| same_buffer(&other.handle, &inputs[at].handle));
        (0..inputs.len()).filter(is_first).count()
    };
    for end in (1..=inputs.len()).rev().step_by(MOST_BUFFERS).map(|end| end.max(MOST_BUFFERS)) {
        if buffers(inputs) > MOST_BUFFERS {
            let some = &mut inputs[end - MOST_BUFFERS..end];
            let loaded: [_; MOST_BUFFERS] = array::from_fn(|at| Node::load(&some[at]));
            let copies = launch(loaded, shape.clone(), &some[0]);
            some.clone_from_slice(&copies);
        }
    }
    assert!(buffers(inputs) <= MOST_BUFFERS, "a formula has too many inputs");
}

/// A value in a shader.
#[derive(Clone, Copy)]
pub struct Node(usize);

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

impl Node {
    fn new(expression: fmt::Arguments<'_>) -> Self {
        WRITING.with_borrow_mut(|(shader, values)| {
            *values += 1;
            shader.line(format_args!("let {} = {expression};", Self(*values)));
            Self(*values)
        })
    }

    fn from_bits(bits: impl FnOnce(&mut Shader) -> String) -> Self {
        let bits = WRITING.with_borrow_mut(|(shader, _)| bits(shader));
        Self::new(format_args!("bitcast<f32>({bits})"))
    }

    fn load(input: &CubeTensor) -> Self {
        Self::from_bits(|shader| {
            let step = shader.number((input.shape().num_elements() > 1).into());
            shader.bits(&input.handle, &format!("{step} * i"))
        })
    }

    pub fn sqrt(self) -> Self {
        Self::new(format_args!("sqrt({self})"))
    }

    pub fn ln(self) -> Self {
        Self::new(format_args!("log({self})"))
    }
}

impl From<f32> for Node {
    fn from(value: f32) -> Self {
        Self::from_bits(|shader| shader.number(value.to_bits()))
    }
}

impl Neg for Node {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(format_args!("-{self}"))
    }
}

macro_rules! operate {
    ($left:ident $sign:tt $right:ident) => {
        Node::new(format_args!("{} {} {}", $left, stringify!($sign), $right))
    };
}

arithmetic!(Node, operate);

impl Real for Node {
    fn at_least(self, floor: impl Into<Self>) -> Self {
        Self::new(format_args!("max({self}, {})", floor.into()))
    }

    fn at_most(self, ceiling: impl Into<Self>) -> Self {
        Self::new(format_args!("min({self}, {})", ceiling.into()))
    }

    fn sign(self) -> Self {
        Self::new(format_args!("sign({self})"))
    }

    fn sigmoid(self) -> Self {
        Self::new(format_args!("1.0 / (1.0 + exp(-clamp({self}, -27.0, 27.0)))"))
    }
}
