//! Tensor operations that burn lacks or runs slowly on the CPU. Each has one meaning on both
//! back ends, so the models are written once.

mod chain;
mod dense;
pub mod fused;
mod lanes;
mod sparse;
#[cfg(feature = "gpu")]
mod webgpu;

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::{Device, Tensor, TensorData},
};
pub use chain::{chain, rows};
pub use dense::{beside, product};
pub use fused::Real;
pub(crate) use fused::fuse;
pub use sparse::{Groups, Sparse};

use super::Failure;

pub fn vector(values: Vec<f32>, device: &Device) -> Tensor<1> {
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Copies a tensor to the host. Anything but finite numbers means that the training diverged.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, Failure> {
    let data = tensor.into_data_async().await.map_err(|error| Failure::Device(error.to_string()))?;
    let values: Vec<f32> = data.try_into_vec().map_err(|error| Failure::Device(error.to_string()))?;
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Failure::Diverged) }
}

/// Calls `step` with `0..N`, with no loop. A build for size unrolls nothing, and a loop would keep a
/// formula's values in memory where they belong in registers.
#[inline(always)]
fn unrolled<const N: usize>(mut step: impl FnMut(usize)) {
    const { assert!(N <= 18) };
    macro_rules! steps {
        ($($at:literal)+) => { $(if $at < N { step($at) })+ };
    }
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17);
}

/// A tensor's numbers in row order, on the CPU.
struct OnCpu(FlexTensor);

impl OnCpu {
    fn new<const D: usize>(tensor: &Tensor<D>) -> Self {
        let inner = tensor.clone().try_into_primitive::<Flex>().expect("the tensor is on the CPU");
        Self(if inner.as_slice::<f32>().is_some() { inner } else { inner.to_contiguous() })
    }

    fn values(&self) -> &[f32] {
        self.0.as_slice().expect("made contiguous in `new`")
    }
}

pub fn is_cpu(device: &Device) -> bool {
    *device == Device::flex()
}
