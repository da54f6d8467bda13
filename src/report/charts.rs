//! Small SVG charts. They carry classes and no styles, so the stylesheet themes and prints them.

use maud::{Markup, html};

use crate::diagnosis::{Share, questions::Band};

/// A range from 0 to 100% with a dot at the estimate and a tick at the pass level.
/// The figures always stand beside it as text.
pub fn interval([low, middle, high]: [Share; 3], pass: Share, style: &str) -> Markup {
    let x = |share: Share| format!("{:.1}%", 3.0 + 94.0 * share.value());
    html! {
        svg.interval.(style) aria-hidden="true" {
            line.track x1="3%" x2="97%" y1="50%" y2="50%" {}
            line.range x1=(x(low)) x2=(x(high)) y1="50%" y2="50%" {}
            line.pass x1=(x(pass)) x2=(x(pass)) y1="0" y2="100%" {}
            circle cx=(x(middle)) cy="50%" r="4" {}
        }
    }
}

/// The marks that the weakest to the strongest fifth earned (dots), and the model's curve (line).
pub fn question_curve(bands: &[Band], label: &str) -> Markup {
    let points = bands.iter().zip(0..).filter(|(band, _)| band.answers > 0).map(|(band, at)| (8 + 21 * at, band));
    let y = |share: Share| format!("{:.1}", 46.0 - 42.0 * share.value());
    let fitted: Vec<String> = points.clone().map(|(x, band)| format!("{x},{}", y(band.fitted))).collect();
    html! {
        svg.curve viewBox="0 0 100 50" role="img" aria-label=(label) {
            rect.frame x="0.5" y="0.5" width="99" height="49" rx="3" {}
            polyline points=(fitted.join(" ")) {}
            @for (x, band) in points { circle cx=(x) cy=(y(band.observed)) r="2.6" {} }
        }
    }
}

/// A line with no axes, scaled to its own range.
pub fn sparkline(values: &[f32], label: &str) -> Markup {
    let (least, most) = values.iter().fold((f32::MAX, f32::MIN), |(least, most), &v| (least.min(v), most.max(v)));
    let point = |(at, value): (usize, &f32)| {
        format!(
            "{:.1},{:.1} ",
            100.0 * at as f32 / values.len() as f32,
            23.0 - 22.0 * (value - least) / (most - least).max(1e-6)
        )
    };
    html! {
        svg.sparkline.series.s0 viewBox="0 0 100 24" role="img" aria-label=(label) {
            polyline points=(values.iter().enumerate().map(point).collect::<String>()) {}
        }
    }
}

pub struct Series {
    pub name: String,
    pub points: Vec<[f32; 2]>,
}

pub struct Plot<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    pub series: &'a [Series],
    /// A dotted line for reference, such as the diagonal or zero.
    pub guide: Option<[[f32; 2]; 2]>,
}

impl Plot<'_> {
    /// Lines that differ in colour and in dashes.
    pub fn draw(&self) -> Markup {
        let all = || self.series.iter().flat_map(|series| &series.points).chain(self.guide.iter().flatten());
        let [(left, right), (bottom, top)] = [0, 1].map(|axis| {
            let (least, most) = all()
                .fold((f32::MAX, f32::MIN), |(least, most), point| (least.min(point[axis]), most.max(point[axis])));
            if least < most { (least, most) } else { (least.min(0.0), most.max(0.0) + 1.0) }
        });
        let place = |[x, y]: [f32; 2]| {
            [46.0 + 264.0 * (x - left) / (right - left), 150.0 - 140.0 * (y - bottom) / (top - bottom)]
        };
        let path = |points: &[[f32; 2]]| {
            points.iter().map(|&point| place(point)).map(|[x, y]| format!("{x:.1},{y:.1} ")).collect::<String>()
        };
        let tick = |value: f32, span: f32| {
            format!(
                "{value:.*}",
                if span >= 2.0 {
                    0
                } else if span >= 0.1 {
                    2
                } else {
                    3
                }
            )
        };
        html! {
            figure.plot {
                figcaption { (self.title) }
                svg viewBox="0 0 320 186" role="img" aria-label=(self.title) {
                    polyline.axis points="46,10 46,150 310,150" {}
                    @for (y, value) in [(14, top), (152, bottom)] { text x="41" y=(y) text-anchor="end" { (tick(value, top - bottom)) } }
                    text x="46" y="165" { (tick(left, right - left)) }
                    text x="310" y="165" text-anchor="end" { (tick(right, right - left)) }
                    text x="178" y="180" text-anchor="middle" { (self.x_label) }
                    @if let Some(guide) = &self.guide { polyline.guide points=(path(guide)) {} }
                    @for (series, at) in self.series.iter().zip(0..) {
                        g class={ "series s" (at % 8) } {
                            polyline points=(path(&series.points)) {}
                            @for [x, y] in series.points.iter().filter(|_| series.points.len() <= 12).map(|&point| place(point)) {
                                circle cx=(format!("{x:.1}")) cy=(format!("{y:.1}")) r="2" {}
                            }
                        }
                    }
                }
                ul.legend {
                    @for (series, at) in self.series.iter().zip(0..) {
                        li { svg class={ "swatch series s" (at % 8) } viewBox="0 0 26 8" aria-hidden="true" { polyline points="0,4 26,4" {} } " " (series.name) }
                    }
                }
            }
        }
    }
}
