//! Editing a paper's concepts: typed lists, pasted cells, renaming and near-duplicate names.

use foldhash::HashMap;

use super::{Corrections, Paper, fold, question_key};

/// Commas occur inside names, so they do not divide a list.
const DIVIDERS: [char; 5] = [';', '；', '、', '|', '\t'];

/// The concepts in a typed list.
pub fn parse_list(text: &str) -> Vec<String> {
    let names = text.split(DIVIDERS).map(str::trim);
    names.filter(|name| !name.is_empty()).map(String::from).collect()
}

/// The typed list with its last name finished, if a known concept starts that way.
///
/// ```
/// let known = ["Fractions".to_owned(), "Angles".to_owned()];
/// assert_eq!(tlcd::exam::tagging::complete("Angles; fr", &known).unwrap(), "Angles; Fractions");
/// ```
pub fn complete(typed: &str, known: &[String]) -> Option<String> {
    let last = typed.rsplit(DIVIDERS).next()?.trim_start();
    let start = last.to_lowercase();
    let fitting = known.iter().filter(|name| !start.is_empty() && name.to_lowercase().starts_with(&start));
    Some(format!("{}{}", &typed[..typed.len() - last.len()], fitting.min_by_key(|name| name.len())?))
}

/// Applies cells pasted from a spreadsheet. Rows that start with a question's label go to that
/// question; otherwise they fill down from the question at `first`.
pub fn paste(corrections: &mut Corrections, paper: &Paper, first: usize, text: &str) {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(b'\t').has_headers(false).flexible(true);
    // An empty line is an empty cell here, which the reader would skip.
    let padded: String = text.lines().flat_map(|line| [line, "\t\n"]).collect();
    let rows: Vec<_> = reader.from_reader(padded.as_bytes()).into_records().flatten().collect();
    let places: HashMap<_, _> =
        (paper.questions.iter().enumerate()).map(|(at, q)| (question_key(&q.label), at)).collect();
    let named = |row: &csv::StringRecord| places.get(&question_key(&row[0])).copied().filter(|_| row.len() > 2);
    let by_label = rows.iter().filter_map(named).count() * 2 >= rows.len();
    let mut tags = HashMap::<usize, Vec<String>>::default();
    for (offset, row) in rows.iter().enumerate() {
        if let Some(place) = if by_label { named(row) } else { Some(first + offset) } {
            tags.entry(place).or_default().extend(row.iter().skip(usize::from(by_label)).flat_map(parse_list));
        }
    }
    for (place, concepts) in tags {
        if let Some(question) = paper.questions.get(place) {
            corrections.question(&question.label).concepts = Some(concepts);
        }
    }
}

/// Renames a concept on every question. A name in use merges the two; an empty one removes it.
pub fn rename(corrections: &mut Corrections, paper: &Paper, from: &str, to: &str) {
    for question in paper.questions.iter().filter(|question| question.concepts.iter().any(|name| name == from)) {
        let names = question.concepts.iter().map(|name| if name == from { to.trim() } else { name });
        corrections.question(&question.label).concepts =
            Some(names.filter(|n| !n.is_empty()).map(String::from).collect());
    }
}

/// Pairs of names that differ only by case, punctuation, a plural or a slip of the keys.
pub fn near_duplicates(concepts: &[String]) -> Vec<(&String, &String)> {
    let folded: Vec<_> = concepts.iter().take(300).map(|name| fold(name)).collect();
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let alike = |a: &str, b: &str| {
        a == b
            || a.chars().count().min(b.chars().count()) >= 5
                && a.len().abs_diff(b.len()) <= 3
                && digits(a) == digits(b)
                && strsim::osa_distance(a, b) <= 1
    };
    let pairs = (0..folded.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    pairs.filter(|&(a, b)| alike(&folded[a], &folded[b])).map(|(a, b)| (&concepts[a], &concepts[b])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exam::Question;

    fn paper() -> Paper {
        let questions = ["Q. 1", "Q. 2", "Q. 3"].map(|label| Question { label: label.into(), ..Question::default() });
        Paper { questions: questions.into(), ..Paper::default() }
    }

    fn tags(corrections: &Corrections) -> Vec<String> {
        corrections.apply(&paper()).questions.iter().map(|question| question.concepts.join("+")).collect()
    }

    #[test]
    fn a_pasted_column_fills_down_and_keeps_its_gaps() {
        let mut corrections = Corrections::default();
        paste(&mut corrections, &paper(), 0, "Ratio, rates\r\n\r\nAngles; Area\r\n");
        assert_eq!(tags(&corrections), ["Ratio, rates", "", "Angles+Area"]);
    }

    #[test]
    fn pasted_rows_with_labels_go_to_their_questions() {
        let mut corrections = Corrections::default();
        paste(&mut corrections, &paper(), 2, "Question\tTopic\n3\tArea\n1\tRatio\tAngles\n");
        assert_eq!(tags(&corrections), ["Angles+Ratio", "", "Area"]);
    }

    #[test]
    fn renaming_to_a_name_in_use_merges() {
        let mut corrections = Corrections::default();
        paste(&mut corrections, &paper(), 0, "Angle; Angles\nAngle\nArea");
        let tagged = corrections.apply(&paper());
        rename(&mut corrections, &tagged, "Angle", "Angles");
        assert_eq!(tags(&corrections), ["Angles", "Angles", "Area"]);
    }

    #[test]
    fn near_duplicates_are_slips_and_not_numbered_units() {
        let names = ["Fractions", "fraction", "Unit 11", "Unit 12", "Area"].map(String::from);
        assert_eq!(near_duplicates(&names), [(&names[0], &names[1])]);
    }
}
