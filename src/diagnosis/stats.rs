//! Small statistical functions that several results share.

/// The half-width of a 90% normal interval, in standard deviations.
pub const Z90: f32 = 1.645;

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

pub fn logit(p: f32) -> f32 {
    let p = p.clamp(1e-4, 1.0 - 1e-4);
    (p / (1.0 - p)).ln()
}

/// The chance that a standard normal value falls below `z`.
pub fn normal_below(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

/// Running sums for the means, variances and correlation of two values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: f64,
    x: f64,
    y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Moments {
    pub fn add(&mut self, x: f32, y: f32) {
        let (x, y) = (f64::from(x), f64::from(y));
        self.count += 1.0;
        (self.x, self.y) = (self.x + x, self.y + y);
        (self.xx, self.yy, self.xy) = (self.xx + x * x, self.yy + y * y, self.xy + x * y);
    }

    pub fn means(&self) -> (f64, f64) {
        (self.x / self.count.max(1.0), self.y / self.count.max(1.0))
    }

    pub fn variances(&self) -> (f64, f64) {
        let ((x, y), count) = (self.means(), self.count.max(1.0));
        ((self.xx / count - x * x).max(0.0), (self.yy / count - y * y).max(0.0))
    }

    /// None when either value never varies.
    pub fn correlation(&self) -> Option<f64> {
        let ((x, y), (var_x, var_y)) = (self.means(), self.variances());
        (var_x > 1e-9 && var_y > 1e-9).then(|| (self.xy / self.count - x * y) / (var_x * var_y).sqrt())
    }
}
