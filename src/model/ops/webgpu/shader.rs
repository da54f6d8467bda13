//! Wraps a few lines of WGSL in their buffers, and launches them.

use std::{array, fmt::Write};

use burn::{
    backend::Cube,
    cubecl::{
        CubeCount,
        prelude::KernelId,
        server::{Handle, KernelArguments, MetadataBindingInfo},
    },
    tensor::{DType, Shape, Tensor},
};
use burn_wgpu::{CubeDim, CubeTensor, KernelSource, SourceKernel, SourceTemplate, into_contiguous};

/// WebGPU promises a shader eight storage buffers. The results take one, and the numbers another.
pub const MOST_BUFFERS: usize = 6;
/// The most terms that one thread should add up. A longer sum is taken in parts, and then over them.
pub const LONGEST: usize = 256;
const WORKGROUP: usize = 128;
/// WebGPU promises this many workgroups along each side of a dispatch.
const MOST_WORKGROUPS: usize = 65_535;

/// How far apart results of this shape lie in their buffer. A binding must start at a multiple of 256 bytes.
fn stride(shape: &Shape) -> usize {
    shape.num_elements().next_multiple_of(256 / size_of::<f32>())
}

pub fn stored<const D: usize>(tensor: &Tensor<D>) -> CubeTensor {
    into_contiguous(tensor.clone().try_into_primitive::<Cube>().expect("the tensor is on the GPU"))
}

pub fn same_buffer(a: &Handle, b: &Handle) -> bool {
    a.memory.descriptor().id == b.memory.descriptor().id
}

/// A shader being written. Its code is that of thread `i`, and holds no size or constant, so it is
/// compiled once for every shape.
#[derive(Default)]
pub struct Shader {
    code: String,
    numbers: Vec<u32>,
    buffers: Vec<Handle>,
}

impl Shader {
    pub fn line(&mut self, line: std::fmt::Arguments<'_>) {
        writeln!(self.code, "{line}").expect("a string takes any text");
    }

    /// An expression for a number that may differ at each launch.
    pub fn number(&mut self, value: u32) -> String {
        self.numbers.push(value);
        format!("numbers[{}]", self.numbers.len() - 1)
    }

    /// An expression for the bits of a buffer's element. The results of one shader share a buffer,
    /// and so count once towards [`MOST_BUFFERS`].
    pub fn bits(&mut self, handle: &Handle, index: &str) -> String {
        let binding = self.buffers.iter().position(|known| same_buffer(known, handle)).unwrap_or_else(|| {
            let mut whole = handle.clone();
            (whole.offset_start, whole.offset_end) = (None, None);
            self.buffers.push(whole);
            self.buffers.len() - 1
        });
        let start = self.number((handle.offset_start.unwrap_or(0) / 4) as u32);
        format!("buffer{binding}[{start} + {index}]")
    }

    /// Runs the code once for each element of `shape`, and keeps the values of the `results` expressions.
    pub fn launch<const O: usize>(
        mut self,
        results: [String; O],
        shape: Shape,
        beside: &CubeTensor,
    ) -> [CubeTensor; O] {
        for (at, result) in results.iter().enumerate() {
            let start = self.number((at * stride(&shape)) as u32);
            self.line(format_args!("results[{start} + i] = {result};"));
        }
        self.launch_threads(shape.num_elements(), shape, beside)
    }

    /// Runs code that fills `results` itself, on the device of `beside`.
    pub fn launch_threads<const O: usize>(
        mut self,
        threads: usize,
        shape: Shape,
        beside: &CubeTensor,
    ) -> [CubeTensor; O] {
        let (count, stride, workgroups) = (shape.num_elements(), stride(&shape), threads.div_ceil(WORKGROUP));
        let across = workgroups.clamp(1, MOST_WORKGROUPS);
        let (size, row) = (self.number(threads as u32), self.number((across * WORKGROUP) as u32));
        let Self { code, mut numbers, mut buffers } = self;

        let source = Source { code, size, row, inputs: buffers.len() };
        let output = beside.client.empty(4 * O * stride);
        buffers.push(output.clone());
        numbers.resize(numbers.len().next_multiple_of(2), 0);
        let arguments = KernelArguments::new()
            .with_buffers(buffers.into_iter().map(Handle::binding).collect())
            .with_info(MetadataBindingInfo::custom(bytemuck::pod_collect_to_vec(&numbers)));
        let kernel = SourceKernel::new(source, CubeDim::new_1d(WORKGROUP as u32));
        let grid = CubeCount::Static(across as u32, workgroups.div_ceil(across) as u32, 1);
        beside.client.launch(Box::new(kernel), grid, arguments);

        array::from_fn(|at| {
            let (start, end) = (4 * (at * stride) as u64, 4 * (at * stride + count) as u64);
            let own = output.clone().offset_start(start).offset_end(output.size() - end);
            CubeTensor::new_contiguous(beside.client.clone(), beside.device.clone(), shape.clone(), own, DType::F32)
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Source {
    code: String,
    /// Expressions for the number of threads, and for how many are in one row of workgroups.
    size: String,
    row: String,
    inputs: usize,
}

impl KernelSource for Source {
    fn source(&self) -> SourceTemplate {
        let Self { code, size, row, inputs } = self;
        let declarations = (0..*inputs).map(|at| format!("var<storage> buffer{at}: array<u32>"));
        let declarations = declarations.chain(
            ["var<storage, read_write> results: array<f32>", "var<storage> numbers: array<u32>"].map(String::from),
        );
        let bindings: String =
            declarations.enumerate().map(|(at, text)| format!("@group(0) @binding({at}) {text};\n")).collect();
        SourceTemplate::new(format!(
            "{bindings}
            @compute @workgroup_size({WORKGROUP})
            fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
                let i = id.y * {row} + id.x;
                if i >= {size} {{ return; }}
                {code}
            }}"
        ))
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(self.clone())
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}
