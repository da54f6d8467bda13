//! Ways to order and compare labels, which are always text.

/// A sort key that puts `q2` before `q10`. Different labels get different keys.
pub fn natural_key(label: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * label.len() + 4);
    for run in label.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(u8::to_ascii_lowercase));
        }
    }
    key.push(0);
    key.extend(label.as_bytes());
    key
}

/// Unicode's compatibility decomposition. A browser has the tables, so the page need not fetch them.
fn decomposed(text: &str) -> String {
    #[cfg(feature = "browser")]
    return js_sys::JsString::from(text).normalize("NFKD").into();
    #[cfg(not(feature = "browser"))]
    unicode_normalization::UnicodeNormalization::nfkd(text).collect()
}

fn plain_letters(text: &str) -> String {
    let text = if text.is_ascii() { text.to_owned() } else { decomposed(text) };
    text.chars().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).flat_map(char::to_lowercase).collect()
}

/// The text without case, accents, spaces or punctuation.
///
/// ```
/// assert_eq!(tlcd::exam::fold(" Prénom / ＩＤ"), "prenomid");
/// ```
pub fn fold(text: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || matches!(c, '%' | '#');
    if text.is_ascii() {
        text.chars().filter(kept).map(|c| c.to_ascii_lowercase()).collect()
    } else {
        plain_letters(text).chars().filter(kept).collect()
    }
}

/// What is left of a question's label without its decoration, so that `Q. 5 (a)` matches `5a`
/// while `1.1` stays apart from `11` and `1.10`.
pub fn question_key(label: &str) -> String {
    const PREFIXES: [&str; 9] = ["question", "item", "qu", "q", "no", "frage", "aufgabe", "题", "第"];
    let label = plain_letters(label);
    let label = label.split(": ").next().unwrap_or_default();
    let numbered =
        |rest: &&str| rest.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit());
    let label = PREFIXES.iter().find_map(|p| label.strip_prefix(p).filter(numbered)).unwrap_or(label);
    let mut key = String::new();
    for word in label.split(|c: char| !c.is_alphanumeric() || c == '题').filter(|w| !w.is_empty()) {
        let word = match word.trim_start_matches('0') {
            rest if key.is_empty() && !rest.is_empty() => rest,
            _ => word,
        };
        if key.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit()) {
            key.push('.');
        }
        key.push_str(word);
    }
    key
}

/// A 64-bit FNV-1a hash that is the same on every platform and in every release.
pub fn fingerprint<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> u64 {
    parts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| {
        let bytes = part.as_ref().iter().chain(&[0xff]);
        bytes.fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_and_stay_distinct() {
        let mut labels = ["q10", "Q2", "7", "q1b", "007", "q1a"];
        labels.sort_by_key(|label| natural_key(label));
        assert_eq!(labels, ["007", "7", "q1a", "q1b", "Q2", "q10"]);
    }

    #[test]
    fn question_keys_drop_decoration_only() {
        for (label, key) in [
            ("Q. 5 (a)", "5a"),
            ("第5题", "5"),
            ("5（1）", "5.1"),
            ("Item01", "1"),
            ("1.10: Part (j)", "1.10"),
            ("quadratics", "quadratics"),
        ] {
            assert_eq!(question_key(label), key);
        }
    }
}
