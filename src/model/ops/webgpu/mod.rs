//! The same operations as WGSL shaders, launched on burn's WebGPU runtime. What a GPU costs the
//! host is the number of launches, so each operation is one, whatever its inputs and results.

pub mod dense;
pub mod formula;
mod shader;
pub mod sparse;
