//! The sample exports, as they are and as people save them again.

use std::{collections::BTreeSet, fs, path::Path};

use tlcd::exam::{File, Paper};

use crate::common::*;

pub fn samples() -> Vec<(String, Vec<File>)> {
    let mut samples = Vec::new();
    for folder in
        fs::read_dir(fixture("exports")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
    {
        let meta: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("meta.json")).unwrap()).unwrap();
        let names = meta["inputs"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let files = names.map(|name| File::new(name, fs::read(folder.join(name)).unwrap())).collect();
        samples.push((folder.file_name().unwrap().to_str().unwrap().to_owned(), files));
    }
    samples.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(samples.len(), 19);
    samples
}

fn assert_expected(folder: &Path, paper: &Paper, what: &str) {
    let (found, expected) = (shares(paper), records(&fs::read(folder.join("expected.csv")).unwrap()));
    assert_eq!(found.len(), expected.len(), "{what}: {}", sketch(paper));
    for row in expected {
        let share = row["points"].parse::<f32>().unwrap() / row["max"].parse::<f32>().unwrap();
        let own = found.get(&(row["student"].clone(), row["item"].parse().unwrap()));
        assert!(own.is_some_and(|own| (own - share).abs() < 0.005), "{what}: {row:?} is {own:?} in {}", sketch(paper));
    }
    if let Ok(tags) = fs::read(folder.join("expected_q.csv")) {
        let own = paper
            .questions
            .iter()
            .zip(1..)
            .flat_map(|(q, at)| q.concepts.iter().map(move |name| (format!("{at}"), name.clone())));
        let expected: BTreeSet<_> =
            records(&tags).into_iter().map(|row| (row["item"].clone(), row["concept"].clone())).collect();
        assert_eq!(own.collect::<BTreeSet<_>>(), expected, "{what}");
    }
}

#[test]
fn every_sample_gives_the_expected_exam() {
    for (name, files) in samples() {
        let (folder, assembly) = (fixture("exports").join(&name), assemble(&files));
        assert_expected(&folder, &paper(&files), &name);
        let meta: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("meta.json")).unwrap()).unwrap();
        let absent: Vec<_> = assembly.subjects[0].paper.absent.iter().map(|student| student.id.clone()).collect();
        assert_eq!(serde_json::json!(absent), meta["absent_listed_in_file"], "{name}");
        assert!(!said(&assembly).contains("add up to"), "{name}: {}", said(&assembly));
    }
}

type Rows = Vec<Vec<String>>;

/// A text sample's rows, or none for a workbook.
fn rows(file: &File) -> Option<Rows> {
    let encoding = match file.name.as_str() {
        name if name.ends_with(".xlsx") => return None,
        "qla.csv" => encoding_rs::WINDOWS_1252,
        name if !name.is_ascii() => encoding_rs::GBK,
        _ => encoding_rs::UTF_8,
    };
    let text = encoding.decode(&file.bytes).0;
    let separator = if text.contains('\t') { b'\t' } else { b',' };
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    Some(reader.records().map(|record| record.unwrap().iter().map(String::from).collect()).collect())
}

fn save(rows: &Rows, separator: u8, end: csv::Terminator) -> String {
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).terminator(end).flexible(true).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn plain(rows: &Rows) -> Vec<u8> {
    save(rows, b',', csv::Terminator::CRLF).into()
}

fn each_cell(rows: &Rows, change: impl Fn(usize, &str) -> String) -> Rows {
    rows.iter().enumerate().map(|(at, row)| row.iter().map(|cell| change(at, cell)).collect()).collect()
}

fn workbook(rows: &Rows) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell.parse::<f64>() {
                Ok(number) if !cell.starts_with('0') || number < 1.0 => sheet.write(row, column, number),
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn saving_a_sample_another_way_gives_the_same_exam() {
    type Way = (&'static str, fn(&Rows) -> Vec<u8>);
    let ways: [Way; 13] = [
        ("semicolons", |rows| save(rows, b';', csv::Terminator::CRLF).into()),
        ("tabs", |rows| save(rows, b'\t', csv::Terminator::Any(b'\n')).into()),
        ("old Mac line ends", |rows| save(rows, b',', csv::Terminator::Any(b'\r')).into()),
        ("a sep line", |rows| format!("sep=;\r\n{}", save(rows, b';', csv::Terminator::CRLF)).into()),
        ("decimal commas", |rows| {
            let comma = |_, cell: &str| {
                if cell.split(" / ").all(|part| part.parse::<f32>().is_ok()) {
                    cell.replace('.', ",")
                } else {
                    cell.into()
                }
            };
            save(&each_cell(rows, comma), b';', csv::Terminator::CRLF).into()
        }),
        ("UTF-16", |rows| {
            format!("\u{feff}{}", save(rows, b'\t', csv::Terminator::CRLF))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        }),
        ("padded cells", |rows| plain(&each_cell(rows, |_, cell| format!(" {cell}\u{a0}")))),
        ("capital headings", |rows| {
            let concepts = ["Fractions", "Equations", "Geometry"];
            plain(&each_cell(rows, |at, cell| {
                if at == 0 && !concepts.contains(&cell) { cell.to_uppercase() } else { cell.into() }
            }))
        }),
        ("empty rows", |rows| {
            plain(&rows.iter().flat_map(|row| [vec![String::new(); row.len()], row.clone()]).collect())
        }),
        ("a title", |rows| {
            plain(&[vec![vec!["Spring exam, form B".to_owned()], vec![String::new()]], rows.clone()].concat())
        }),
        ("empty columns after", |rows| {
            plain(&rows.iter().map(|row| [row.clone(), vec![String::new(); 3]].concat()).collect())
        }),
        ("an empty column before", |rows| {
            plain(&rows.iter().map(|row| [vec![String::new()], row.clone()].concat()).collect())
        }),
        ("a workbook", workbook),
    ];
    let mut failures = Vec::new();
    for ((name, files), (way, save)) in samples().iter().flat_map(|sample| ways.iter().map(move |way| (sample, way))) {
        let saved: Vec<_> = files
            .iter()
            .map(|file| rows(file).map_or(file.clone(), |rows| File::new(&file.name, save(&rows))))
            .collect();
        let check = || assert_expected(&fixture("exports").join(name), &paper(&saved), &format!("{name} with {way}"));
        failures.extend(std::panic::catch_unwind(check).err().map(|_| format!("{name} with {way}")));
    }
    assert_eq!(failures, [""; 0]);
}
