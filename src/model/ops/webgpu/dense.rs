//! Matrix products and sums on a GPU. A long sum is split between threads, and then added up.

use burn::{
    backend::{Cube, TensorMetadata},
    tensor::{Shape, Tensor},
};
use burn_wgpu::CubeTensor;

use super::shader::{LONGEST, Shader, stored};

/// A product with fewer threads than this splits its sums, into parts of at least `SHORTEST` terms.
const BUSY: usize = 1 << 15;
const SHORTEST: usize = 64;

/// Each thread works out four rows by four columns of the result. Either side may be transposed.
pub fn product(a: &Tensor<2>, b: &Tensor<2>) -> Tensor<2> {
    let ([rows, terms], [_, columns]) = (a.dims(), b.dims());
    let [a, b] = [a, b].map(|x| x.clone().try_into_primitive::<Cube>().expect("the tensor is on the GPU"));
    let (across, tiles) = (columns.div_ceil(4), rows.div_ceil(4) * columns.div_ceil(4));
    let length = terms.div_ceil((BUSY / tiles).clamp(1, LONGEST)).max(SHORTEST);
    let parts = terms.div_ceil(length);

    let mut shader = Shader::default();
    let (a_strides, b_strides) = (a.meta.strides(), b.meta.strides());
    for (name, value) in [
        ("rows", rows),
        ("columns", columns),
        ("terms", terms),
        ("across", across),
        ("tiles", tiles),
        ("run", length),
        ("a_row", a_strides[0]),
        ("a_term", a_strides[1]),
        ("b_term", b_strides[0]),
        ("b_column", b_strides[1]),
    ] {
        let value = shader.number(value as u32);
        shader.line(format_args!("let {name} = {value};"));
    }
    let [left, right] = [(&a, "a"), (&b, "b")].map(|(x, name)| {
        let four = ["x", "y", "z", "w"].map(|at| shader.bits(&x.handle, &format!("{name}.{at} + k * {name}_term")));
        format!("bitcast<vec4f>(vec4({}))", four.join(", "))
    });
    shader.line(format_args!(
        "let part = i / tiles;
        let row = vec4u(0, 1, 2, 3) + i % tiles / across * 4;
        let column = vec4u(0, 1, 2, 3) + i % across * 4;
        let a = min(row, vec4(rows - 1)) * a_row;
        let b = min(column, vec4(columns - 1)) * b_column;
        var sums = mat4x4f();
        for (var k = part * run; k < min(part * run + run, terms); k++) {{
            let left = {left};
            let right = {right};
            sums += mat4x4f(left.x * right, left.y * right, left.z * right, left.w * right);
        }}
        for (var r = 0; r < 4 && row[r] < rows; r++) {{
            for (var c = 0; c < 4 && column[c] < columns; c++) {{
                results[(part * rows + row[r]) * columns + column[c]] = sums[r][c];
            }}
        }}"
    ));
    let [partial] = shader.launch_threads(parts * tiles, Shape::new([parts, rows * columns]), &a);
    Tensor::<2>::from_primitive::<Cube>(sum(partial)).reshape([rows, columns])
}

pub fn sum_of_rows(x: &Tensor<2>) -> Tensor<2> {
    Tensor::from_primitive::<Cube>(sum(stored(x)))
}

fn sum(x: CubeTensor) -> CubeTensor {
    let [rows, columns] = x.shape().dims();
    if rows == 1 {
        return x;
    }
    let (mut shader, shape) = (Shader::default(), Shape::new([rows.div_ceil(LONGEST), columns]));
    let [rows, columns] = [rows, columns].map(|size| shader.number(size as u32));
    let value = shader.bits(&x.handle, &format!("row * {columns} + i % {columns}"));
    shader.line(format_args!(
        "let first = i / {columns} * {LONGEST};
        var total = 0.0;
        for (var row = first; row < min(first + {LONGEST}, {rows}); row++) {{
            total += bitcast<f32>({value});
        }}"
    ));
    let [sums] = shader.launch(["total".into()], shape, &x);
    sum(sums)
}
