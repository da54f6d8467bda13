//! One student's mastery of one concept, and the verdict on it.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::stats::{Z90, logit, sigmoid};

/// A number from 0 to 1 in steps of 0.0001, so that the screen and every export agree exactly.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
pub struct Share(u16);

impl Share {
    pub const DEFAULT_PASS: Self = Self(6000);

    pub fn new(value: f32) -> Self {
        Self((value.clamp(0.0, 1.0) * 1e4 + 0.5) as u16)
    }

    pub fn value(self) -> f32 {
        f32::from(self.0) / 1e4
    }

    pub fn exact(self) -> f64 {
        f64::from(self.0) / 1e4
    }

    pub fn percent(self) -> u16 {
        (self.0 + 50) / 100
    }

    /// The digits of `0.1234`.
    pub fn digits(self) -> [u8; 6] {
        let digit = |place: u16| b'0' + (self.0 / place % 10) as u8;
        [digit(10_000), b'.', digit(1000), digit(100), digit(10), digit(1)]
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.digits()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Secure,
    NeedsWork,
    Unclear,
    NotAssessed,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Secure, Self::NeedsWork, Self::Unclear, Self::NotAssessed];

    /// The word that data files use, in any language.
    pub fn name(self) -> &'static str {
        match self {
            Self::Secure => "secure",
            Self::NeedsWork => "needs work",
            Self::Unclear => "unclear",
            Self::NotAssessed => "not assessed",
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Estimate {
    /// The marks that the student earned on the concept, and the marks on offer.
    pub earned: f32,
    pub possible: f32,
    /// The share of the concept's marks that the student would be expected to earn.
    pub mastery: Share,
    /// `low` and `high` bound a 90% interval.
    pub low: Share,
    pub high: Share,
    /// Mastery is 80% likely to be at least `floor`, and as likely to be below `ceiling`.
    floor: Share,
    ceiling: Share,
    /// The concept's questions that were put to the student.
    pub questions: u16,
    /// 1 or -1 if the concept is probably above or below the student's own overall level.
    pub lean: i16,
    padding: u16,
}

/// The 80th percentile of the standard normal distribution.
const Z80: f32 = 0.8416;

impl Estimate {
    /// Sets mastery and its interval, which is widened if need be to hold it.
    pub fn locate(&mut self, mastery: f32, low: f32, high: f32) {
        let (low, high) = (low.min(mastery), high.max(mastery));
        let (from, to) = (logit(low), logit(high));
        let (middle, reach) = ((from + to) / 2.0, (to - from) / 2.0 * Z80 / Z90);
        [self.mastery, self.low, self.high] = [mastery, low, high].map(Share::new);
        self.floor = Share::new(sigmoid(middle - reach)).min(self.mastery);
        self.ceiling = Share::new(sigmoid(middle + reach)).max(self.mastery);
    }

    /// The verdict at a pass level. It never contradicts a script with full marks or none.
    pub fn verdict(&self, pass: Share) -> Verdict {
        if self.questions == 0 {
            Verdict::NotAssessed
        } else if self.floor >= pass && self.earned > 0.0 {
            Verdict::Secure
        } else if self.ceiling < pass && self.earned < self.possible {
            Verdict::NeedsWork
        } else {
            Verdict::Unclear
        }
    }

    /// The standard deviation that the interval implies.
    pub fn spread(&self) -> f32 {
        (self.high.value() - self.low.value()) / (2.0 * Z90)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(earned: f32, questions: u16, [mastery, low, high]: [f32; 3]) -> Verdict {
        let mut estimate = Estimate { earned, possible: f32::from(questions), questions, ..Estimate::default() };
        estimate.locate(mastery, low, high);
        estimate.verdict(Share::DEFAULT_PASS)
    }

    #[test]
    fn a_verdict_needs_four_chances_in_five() {
        assert_eq!(verdict(2.0, 3, [0.75, 0.52, 0.9]), Verdict::Secure);
        assert_eq!(verdict(2.0, 3, [0.66, 0.4, 0.87]), Verdict::Unclear);
        assert_eq!(verdict(1.0, 3, [0.4, 0.2, 0.65]), Verdict::NeedsWork);
    }

    #[test]
    fn a_verdict_never_contradicts_the_script() {
        assert_eq!(verdict(0.0, 3, [0.9, 0.8, 0.95]), Verdict::Unclear);
        assert_eq!(verdict(3.0, 3, [0.2, 0.1, 0.3]), Verdict::Unclear);
        assert_eq!(verdict(0.0, 0, [0.9, 0.8, 0.95]), Verdict::NotAssessed);
    }

    #[test]
    fn shares_print_with_four_places() {
        assert_eq!([0.0, 0.05678, 1.0].map(|x| Share::new(x).to_string()), ["0.0000", "0.0568", "1.0000"]);
    }
}
