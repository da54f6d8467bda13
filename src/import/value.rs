//! What one cell says as a mark, and what a heading says about its maximum.

use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::words::{self, State};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Blank,
    Number(f32),
    /// `3 / 5`, or `60%` as 60 out of 100.
    OutOf(f32, f32),
    /// `-- / 0`: a form's field that carries no marks.
    NotGraded,
    State(State),
    Text,
}

/// A decimal with a point or a comma. No mark reaches a thousand, so a comma never groups digits.
fn decimal(text: &str) -> Option<f32> {
    let text = text.trim();
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b".,+-eE".contains(&byte)) {
        return None;
    }
    let number: f32 = text.parse().or_else(|_| text.replace(',', ".").parse()).ok()?;
    number.is_finite().then_some(number + 0.0)
}

impl Value {
    pub fn of(text: &str) -> Self {
        match text.as_bytes() {
            [] => Self::Blank,
            [digit @ b'0'..=b'9'] => Self::Number(f32::from(digit - b'0')),
            _ => decimal(text).map_or_else(|| Self::spelled(text), Self::Number),
        }
    }

    fn spelled(text: &str) -> Self {
        if text.len() > 48 {
            return Self::Text;
        }
        let plain: String = text.nfkc().map(|c| if matches!(c, '−' | '–' | '—') { '-' } else { c }).collect();
        let plain = plain.trim_start_matches('\'').trim();
        let unitless = ["分", "pts", "pt", "points", "marks"].iter().find_map(|unit| plain.strip_suffix(unit));
        if let Some(number) = decimal(unitless.unwrap_or(plain)) {
            return Self::Number(number);
        }
        if let Some(percent) = plain.strip_suffix('%').and_then(decimal) {
            return Self::OutOf(percent, 100.0);
        }
        if let Some((points, Some(max))) =
            plain.split_once(['/', '⁄']).map(|(points, max)| (points.trim(), decimal(max)))
        {
            return match decimal(points) {
                _ if max == 0.0 => Self::NotGraded,
                Some(points) if plain.contains('⁄') => Self::Number(points / max),
                Some(points) => Self::OutOf(points, max),
                None if points.bytes().all(|byte| byte == b'-') => Self::State(State::Unmarked),
                None => Self::Text,
            };
        }
        match plain {
            "✓" | "✔" | "√" | "☑" => Self::Number(1.0),
            "✗" | "✘" | "×" | "✖" => Self::Number(0.0),
            "." => Self::State(State::NotAsked),
            "?" => Self::State(State::Unmarked),
            _ if plain.bytes().all(|byte| matches!(byte, b'-' | b'/' | b'_')) => Self::State(State::Unanswered),
            _ if plain.starts_with('#') => Self::Text,
            _ => match words::state(plain) {
                Some(State::Right) => Self::Number(1.0),
                Some(State::Wrong) => Self::Number(0.0),
                state => state.map_or(Self::Text, Self::State),
            },
        }
    }

    pub fn points(self) -> Option<f32> {
        match self {
            Self::Number(points) | Self::OutOf(points, _) => Some(points),
            _ => None,
        }
    }
}

/// Whether the text is one or a few option letters, as in `b` or `A,C`.
pub fn is_choice(text: &str) -> bool {
    let letters = || text.nfkc().filter(|c| !matches!(c, ',' | ';' | ' ' | '、' | '/')).map(|c| c.to_ascii_uppercase());
    text.len() <= 15
        && match letters().count() {
            1 => letters().all(|c| c.is_ascii_uppercase()),
            count => count > 0 && letters().all(|c| ('A'..='G').contains(&c)),
        }
}

/// A heading taken apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading<'a> {
    pub label: &'a str,
    pub max: Option<f32>,
    /// Whether a word says that the number is a maximum. `/4` and `(4)` may be part of a label.
    pub certain: bool,
}

impl<'a> Heading<'a> {
    pub fn of(text: &'a str) -> Self {
        static PATTERNS: LazyLock<[(Regex, bool); 4]> = LazyLock::new(|| {
            let number = r"(\d+(?:[.,]\d+)?)";
            let unit = r"(?:分|点|pts?\.?|points?|marks?|mks?|p\.?|pkt\.?|punkte?|be|puntos?|pontos?|punti|punten)";
            let lead = r"(?:/|max\.?:?|out of|满分)";
            [
                (format!(r"(?i)[(\[（【]\s*{lead}?\s*{number}\s*{unit}\s*[)\]）】]$"), true),
                (format!(r"(?i)[(\[（【]\s*{lead}\s*{number}\s*[)\]）】]$"), true),
                (format!(r"(?i)(?:/|\bout of)\s*{number}$"), false),
                (format!(r"(?:\s\(|\[){number}[)\]]$"), false),
            ]
            .map(|(pattern, certain)| (Regex::new(&pattern).expect("the patterns are valid"), certain))
        });
        let split = |(pattern, certain): &(Regex, bool)| {
            let found = pattern.captures(text)?;
            Some(Self { label: text[..found.get(0)?.start()].trim_end(), max: decimal(&found[1]), certain: *certain })
        };
        let possible = text.ends_with(|c: char| c.is_ascii_digit() || ")]）】".contains(c));
        PATTERNS.iter().filter(|_| possible).find_map(split).unwrap_or(Self { label: text, max: None, certain: false })
    }
}

pub fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_read_however_they_are_spelled() {
        for (text, value) in [
            ("2,5", Value::Number(2.5)),
            ("２．５", Value::Number(2.5)),
            ("3分", Value::Number(3.0)),
            ("½", Value::Number(0.5)),
            ("2,50 / 4", Value::OutOf(2.5, 4.0)),
            ("-- / 0", Value::NotGraded),
            ("-- / 4", Value::State(State::Unmarked)),
            ("—", Value::State(State::Unanswered)),
            ("缺考", Value::State(State::Absent)),
            ("inf", Value::Text),
            ("#N/A", Value::Text),
            ("3/2/26", Value::Text),
        ] {
            assert_eq!(Value::of(text), value, "{text}");
        }
    }

    #[test]
    fn a_part_number_is_not_a_maximum() {
        let parts = |text| (Heading::of(text).label, Heading::of(text).max);
        assert_eq!(parts("5(1)"), ("5(1)", None));
        assert_eq!(parts("5(1)（4分）"), ("5(1)", Some(4.0)));
        assert_eq!(parts("F 1 /1,50"), ("F 1", Some(1.5)));
        assert_eq!(parts("1.10: Part (j) (2.0 pts)"), ("1.10: Part (j)", Some(2.0)));
    }
}
