//! Eight numbers at a time, for formulas on the CPU.

use std::ops::Neg;

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x8};

use super::{Real, fused::arithmetic};

pub const WIDTH: usize = 8;

#[derive(Clone, Copy)]
pub struct Lanes(pub f32x8);

impl From<f32> for Lanes {
    /// `splat`, or any longer list of one value, becomes a loop that a build for size runs at every use.
    #[inline(always)]
    fn from(x: f32) -> Self {
        let half = f32x4::from_array([x, x, x, x]);
        Self(cast([half, half]))
    }
}

impl Lanes {
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub fn ln(self) -> Self {
        Self(self.0.ln())
    }
}

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

macro_rules! operate {
    ($left:ident $sign:tt $right:ident) => {
        Lanes($left.0 $sign $right.0)
    };
}

arithmetic!(
    #[inline(always)]
    Lanes,
    operate
);

impl Real for Lanes {
    #[inline(always)]
    fn at_least(self, floor: impl Into<Self>) -> Self {
        Self(self.0.fast_max(floor.into().0))
    }

    #[inline(always)]
    fn at_most(self, ceiling: impl Into<Self>) -> Self {
        Self(self.0.fast_min(ceiling.into().0))
    }

    #[inline(always)]
    fn sign(self) -> Self {
        Self(f32x8::ONE | (self.0 & Self::from(-0.0).0))
    }

    /// Writes `exp(-x)` as `2^n * 2^f`, with `n` whole and `|f| <= 1/2`, and takes `2^f` from its
    /// Padé approximant, whose division is shared with the sigmoid's. The error is below 1e-7.
    #[inline(always)]
    fn sigmoid(self) -> Self {
        // Adding this rounds to a whole number, which is then the sum's lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        const EXPONENT_BIAS: i32x8 = i32x8::splat(127);
        let power = (self * -std::f32::consts::LOG2_E).within(-40.0, 40.0);
        let rounded = power + ROUNDER;
        let scale = Self(cast((cast::<_, i32x8>(rounded.0) + EXPONENT_BIAS) << 23_i32));
        let f = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
        let (even, odd) = (f * f * 0.1 + 1.0, f * (f * f * (1.0 / 120.0) + 0.5));
        (even - odd) / ((even - odd) + scale * (even + odd))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sigmoid_matches_the_exact_one() {
        for step in -5000..5000 {
            let x = step as f32 / 100.0;
            let (found, exact) = (Lanes::from(x).sigmoid().0.to_array()[0], 1.0 / (1.0 + f64::from(-x).exp()));
            assert!((f64::from(found) - exact).abs() < 2e-7, "sigmoid({x}) is {found}");
        }
    }
}
