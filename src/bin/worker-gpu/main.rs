//! The Web Worker that trains on WebGPU. The page fetches it only when it will be used.

unsafe extern "C" {
    fn __wasm_call_ctors();
}

fn main() {
    // SAFETY: this runs the static constructors, once and before anything relies on them. Without
    // an explicit call the linker runs them all again on every entry from JavaScript, which makes
    // each WebGPU call about a hundred times slower.
    unsafe { __wasm_call_ctors() };
    tlcd::pipeline::serve::serve(tlcd::pipeline::gpu::checked_device(), tlcd::pipeline::execute_training);
}
