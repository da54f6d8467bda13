//! Delimited text: CSV, TSV, and cells pasted from a spreadsheet.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use foldhash::HashMap;

use crate::{
    exam::{Cause, Cell},
    import::{Fault, Grid},
};

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

/// The outer error is for a file that is no table at all.
pub fn grid(bytes: &[u8]) -> Result<Result<Grid, Fault>, Cause> {
    let text = decode(bytes);
    let start = &text[..text.floor_char_boundary(4096)];
    let kind = infer::get(bytes).map(|kind| kind.extension());
    let binary = start.chars().any(|c| c < '\t');
    if binary
        || matches!(kind, Some("pdf" | "html" | "xml" | "rtf" | "ps"))
        || start.trim_start().starts_with(['{', '<'])
    {
        return Err(Cause::NotATable { kind: kind.unwrap_or_default().to_owned() });
    }
    Ok(parse(&text))
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The separator that splits the most of the first rows, and most alike. Commas lose ties,
/// because they also occur in names and decimals.
fn separator(text: &str) -> Option<u8> {
    let start = &text[..text.floor_char_boundary(1 << 20)];
    let merit = |&separator: &u8| {
        let mut widths = HashMap::<usize, usize>::default();
        let mut rows = 0;
        for record in reader(start, separator).into_byte_records().flatten().take(60) {
            rows += 1;
            if record.len() > 1 {
                *widths.entry(record.len()).or_default() += 1;
            }
        }
        let (split, alike) = (widths.values().sum::<usize>(), widths.values().max().copied().unwrap_or(0));
        if split * 3 > rows { (2 * split + alike) * 1000 / rows } else { 0 }
    };
    [b',', b'|', b';', b'\t'].into_iter().max_by_key(merit).filter(|best| merit(best) > 0)
}

fn parse(text: &str) -> Result<Grid, Fault> {
    let mut grid = Grid::default();
    let Some(separator) = separator(text) else {
        for (line, number) in text.lines().zip(0..) {
            grid.push(number, line.split_whitespace().map(|cell| cell.trim_matches('"')))?;
        }
        return Ok(grid);
    };
    let (mut reader, mut record, mut number) = (reader(text, separator), csv::StringRecord::new(), 0);
    let mut from = 0;
    while reader.read_record(&mut record).map_err(super::damaged)? {
        // The reader passes over empty lines, which a spreadsheet counts as rows. It also stops
        // between a carriage return and its line feed.
        let raw = &text.as_bytes()[from..reader.position().byte() as usize];
        let breaks = &raw[..raw.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()];
        let pending = from > 0 && text.as_bytes()[from - 1] == b'\r' && breaks.first() == Some(&b'\n');
        number += breaks.iter().filter(|&&byte| byte == b'\n').count() as u32 - u32::from(pending);
        from += raw.len();
        let last = record.len() - 1;
        if from == text.len()
            && record[last].contains(['\n', '\r'])
            && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1
        {
            return Err(Fault { cell: Some(Cell { row: number, column: last as u32 }), cause: Cause::UnclosedQuote });
        }
        if !(number == 0 && record[0].starts_with("sep=")) {
            grid.push(number, &record)?;
        }
        number += 1;
    }
    Ok(grid)
}
