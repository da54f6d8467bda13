//! The Web Worker that reads files, trains on the CPU and builds exports.

fn main() {
    tlcd::pipeline::serve::serve(async { Ok(burn::tensor::Device::flex()) }, tlcd::pipeline::execute);
}
