//! The transfer head: a regression of the level in one subject on the frozen levels in others.

use foldhash::HashMap;

use crate::diagnosis::{Contribution, Evidence, Head, Priors, Source, stats::Moments};

/// A slope is shrunk by this over its squared t statistic, so one that chance explains is zero.
const SCEPTICISM: f64 = 4.0;
/// Other subjects never account for more than this share of the differences in level.
const MOST_EXPLAINED: f32 = 0.9;

/// A straight line through noisy levels.
struct Line {
    mean_x: f64,
    mean_level: f64,
    variance_x: f64,
    slope: f64,
    slope_variance: f64,
    /// The variance of the true levels about the line.
    residual: f64,
}

/// Regresses the level on `x`, trusting each student as far as their own paper allows.
fn regress(evidence: &Evidence, x: impl Fn(usize) -> Option<f32>) -> Line {
    let point = |student| Some([x(student)?, evidence.pull[student], evidence.precision[student]].map(f64::from));
    let points: Vec<_> = (0..evidence.pull.len()).filter_map(point).collect();
    let mut line =
        Line { mean_x: 0.0, mean_level: 0.0, variance_x: 0.0, slope: 0.0, slope_variance: 1.0, residual: 0.7 };
    for _ in 0..3 {
        let [mut weight, mut wx, mut wy, mut wxx, mut wxy] = [1e-6, 0.0, 0.0, 0.0, 0.0];
        for &[x, pull, precision] in &points {
            let scale = 1.0 / (1.0 + precision * line.residual);
            let (w, y) = (precision * scale, pull * scale);
            [weight, wx, wy, wxx, wxy] = [weight + w, wx + w * x, wy + y, wxx + w * x * x, wxy + x * y];
        }
        let (mean_x, mean_level) = (wx / weight, wy / weight);
        let scatter = (wxx - wx * mean_x).max(0.0);
        let slope = (wxy - wy * mean_x) / (scatter + 1.0);
        // As if a few students had shown a residual variance of 0.7.
        let (mut excess, mut trust) = (4.0 * 0.7, 4.0);
        for &[x, pull, precision] in &points {
            let scale = (1.0 + precision * line.residual).powi(-2);
            excess += ((pull - precision * (mean_level + slope * (x - mean_x))).powi(2) - precision) * scale;
            trust += precision * precision * scale;
        }
        let residual = f64::max(excess / trust, 0.05);
        line = Line {
            mean_x,
            mean_level,
            variance_x: scatter / weight,
            slope,
            slope_variance: 1.0 / (scatter + 1.0),
            residual,
        };
    }
    line
}

pub fn fit(target: &Evidence, sources: &[Source]) -> Head {
    let students = 0..target.pull.len();
    let mut head = Head { gain: 1.0, target_variance: 1.0, ..Head::default() };
    let mut deviations = Vec::new();
    for source in sources {
        let line = regress(target, |student| source.level(student));
        let kept = if line.slope > 0.0 {
            f64::max(1.0 - SCEPTICISM * line.slope_variance / line.slope.powi(2), 0.0)
        } else {
            0.0
        };
        let shared = source.seats[students.clone()].iter().flatten().count() as u32;
        head.sources.push(Contribution { subject: source.subject.clone(), shared, explains: 0.0 });
        head.centres.push((line.mean_x - if kept > 0.0 { line.mean_level / line.slope } else { 0.0 }) as f32);
        head.with_target.push((kept * line.slope * line.variance_x) as f32);
        deviations.push(line.variance_x.sqrt().max(0.05));
    }
    head.among = vec![vec![0.0; sources.len()]; sources.len()];
    for (a, b) in (0..sources.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let mut both = Moments::default();
        students.clone().filter_map(|s| sources[a].level(s).zip(sources[b].level(s))).for_each(|(x, y)| both.add(x, y));
        // A pair with few students in common is taken to be as alike as subjects usually are.
        let correlation = (both.correlation().unwrap_or(0.0).max(0.0) * both.count + 0.6 * 10.0) / (both.count + 10.0);
        let covariance = if a == b { 1.02 } else { correlation } * deviations[a] * deviations[b];
        (head.among[a][b], head.among[b][a]) = (covariance as f32, covariance as f32);
    }

    if head.with_target.iter().any(|&covariance| covariance > 0.0) {
        let first = priors(&head, sources, students.len());
        let line = regress(target, |student| (first.explained[student] > 0.0).then_some(first.mean[student]));
        head.gain = line.slope.clamp(0.3, 1.0) as f32;
        head.target_variance = (line.residual + line.slope.powi(2) * line.variance_x).max(0.5) as f32;
        let (weights, explained) = solve(&head, &vec![true; sources.len()]);
        let parts: Vec<f32> = weights.iter().zip(&head.with_target).map(|(weight, with)| weight * with).collect();
        for (source, part) in head.sources.iter_mut().zip(&parts) {
            source.explains = explained * part / parts.iter().sum::<f32>();
        }
    }
    head
}

/// Non-negative weights for the sources that are present, and the share of variance they explain.
fn solve(head: &Head, present: &[bool]) -> (Vec<f32>, f32) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut weights = vec![0.0; present.len()];
    for source in (0..60).flat_map(|_| 0..present.len()).filter(|&source| present[source]) {
        let unexplained = head.with_target[source] - dot(&head.among[source], &weights);
        weights[source] = f32::max(weights[source] + unexplained / head.among[source][source], 0.0);
    }
    let explained = head.gain * head.gain * dot(&weights, &head.with_target) / head.target_variance;
    (weights.into_iter().map(|weight| weight * head.gain).collect(), explained.min(MOST_EXPLAINED))
}

/// What the head expects of each person, from whichever of its sources they sat.
pub fn priors(head: &Head, sources: &[Source], people: usize) -> Priors {
    let sources: Vec<_> = head.sources.iter().map(|own| sources.iter().find(|s| s.subject == own.subject)).collect();
    let mut priors = Priors::standard(people);
    let mut solved = HashMap::default();
    for person in 0..people {
        let levels = sources.iter().map(|source| source.and_then(|source| source.level(person)));
        let present: Vec<bool> = levels.clone().map(|level| level.is_some()).collect();
        let (weights, explained) = solved.entry(present).or_insert_with_key(|present| solve(head, present));
        let terms = levels.zip(&head.centres).zip(weights.iter());
        priors.mean[person] = terms.filter_map(|((level, centre), weight)| Some(weight * (level? - centre))).sum();
        (priors.variance[person], priors.explained[person]) = (1.0 - *explained, *explained);
    }
    priors
}
