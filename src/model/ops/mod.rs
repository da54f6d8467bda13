//! Tensor operations that burn lacks or runs slowly on the CPU. Each has one meaning on both
//! back ends, so the models are written once.

mod chain;
pub mod fused;
mod sparse;

use burn::{
    backend::{DispatchTensorKind, flex::FlexTensor},
    tensor::{Device, Int, Tensor, TensorData},
};
pub use chain::chain;
pub use fused::Real;
pub(crate) use fused::fuse;
pub use sparse::{Groups, Sparse};

use super::Failure;

pub fn vector(values: Vec<f32>, device: &Device) -> Tensor<1> {
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

pub fn indices(values: impl Iterator<Item = u32>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.map(|value| value as i32).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Copies a tensor to the host. Anything but finite numbers means that the training diverged.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, Failure> {
    let data = tensor.into_data_async().await.map_err(|error| Failure::Device(error.to_string()))?;
    let values: Vec<f32> = data.try_into_vec().map_err(|error| Failure::Device(error.to_string()))?;
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Failure::Diverged) }
}

/// A tensor's numbers in row order, if it lives on the CPU.
struct OnCpu(FlexTensor);

impl OnCpu {
    fn new<const D: usize>(tensor: &Tensor<D>) -> Option<Self> {
        #[allow(irrefutable_let_patterns, reason = "the CPU is the only back end of some builds")]
        let DispatchTensorKind::Flex(inner) = tensor.clone().into_dispatch().kind else { return None };
        let inner = inner.float();
        Some(Self(if inner.as_slice::<f32>().is_some() { inner } else { inner.to_contiguous() }))
    }

    fn values(&self) -> &[f32] {
        self.0.as_slice().expect("made contiguous in `new`")
    }
}

pub fn is_cpu(device: &Device) -> bool {
    *device == Device::flex()
}
