//! Exports: what they hold, whom they name, and that the user's text stays text.

use calamine::{Data, Reader, Xlsx};
use tlcd::{
    diagnosis::{Results, Settings},
    exam::File,
    protocol::Format,
    report::Audience,
};

use crate::common::*;

const HOSTILE: [&str; 5] =
    ["<img src=x onerror=alert(1)>", "=HYPERLINK(A1)", "../../evil", "\"'><script>alert(1)</script>", "@SUM(1)"];
const PAGES: [Format; 4] = [Format::Report, Format::StudentPages, Format::ClassPages, Format::HeadPage];

/// Every id, name, class, concept, label and subject is hostile.
fn hostile() -> Results {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["subject", "student", "name", "class", "item", "concept", "score"]).unwrap();
    for (student, question) in (0..20).flat_map(|student| (0..10).map(move |question| (student, question))) {
        let (who, what) = (HOSTILE[student % 5], HOSTILE[question % 5]);
        let score = u8::from((student * 7 + question * 3) % 10 < student / 2).to_string();
        writer
            .write_record([
                HOSTILE[question / 5 * 2],
                &format!("{who}{student}"),
                who,
                who,
                &format!("{what}{question}"),
                what,
                &score,
            ])
            .unwrap();
    }
    tlcd::diagnose(&[File::new("<b>.csv", writer.into_inner().unwrap())], &Settings::default()).unwrap()
}

fn sheets(file: &File) -> Xlsx<std::io::Cursor<&[u8]>> {
    Xlsx::new(std::io::Cursor::new(&file.bytes[..])).unwrap()
}

#[test]
fn hostile_names_stay_text_in_every_output() {
    let (results, everyone) = (hostile(), Audience::default());
    for format in PAGES {
        let page = text(&export(&results, format, &everyone));
        assert!(!page.contains("<img") && !page.contains("<script") && page.contains("&lt;img"), "{format:?}");
    }
    let coded = Audience { class: None, pseudonyms: Some([1; 32]) };
    let mut tables: Vec<_> = [Format::Mastery, Format::Classes, Format::Questions]
        .map(|format| export(&results, format, &everyone).bytes.to_vec())
        .into();
    tables.push(export(&results, Format::Key, &coded).bytes.to_vec());
    for (path, bytes) in [Format::ByClass, Format::Parameters]
        .iter()
        .flat_map(|&format| unzip(&export(&results, format, &everyone).bytes))
    {
        assert!(
            path.split('/').count() == 2
                && !path.contains("..")
                && !path.contains(['\\', ':', '<'])
                && !path.starts_with('/'),
            "{path}"
        );
        tables.extend(path.ends_with(".csv").then_some(bytes));
    }
    for cell in tables.iter().flat_map(|table| records(table)).flat_map(|record| record.into_values()) {
        assert!(!cell.starts_with(['=', '+', '@', '-']) || cell.parse::<f32>().is_ok(), "{cell}");
    }
    let file = export(&results, Format::Workbook, &everyone);
    let mut workbook = sheets(&file);
    for name in workbook.sheet_names() {
        assert!(workbook.worksheet_formula(&name).unwrap().is_empty());
    }
    assert!(
        workbook
            .worksheet_range_at(0)
            .unwrap()
            .unwrap()
            .cells()
            .any(|(_, _, cell)| *cell == Data::String(HOSTILE[1].into()))
    );
    let one_class = Audience { class: Some(HOSTILE[2].into()), pseudonyms: None };
    assert_eq!(export(&results, Format::Mastery, &one_class).name, "______evil-mastery.csv");
}

#[test]
fn the_workbook_has_real_numbers_and_ids_as_text_and_agrees_with_the_csv() {
    let (file, csv) = (
        export(school(), Format::Workbook, &Audience::default()),
        export(school(), Format::Mastery, &Audience::default()),
    );
    assert!(csv.bytes.starts_with("\u{feff}".as_bytes()));
    let (map, first) = (sheets(&file).worksheet_range("Mathematics").unwrap(), records(&csv.bytes).remove(0));
    assert_eq!(map[(1, 0)], Data::String(first["student"].clone()));
    assert!(first["student"].starts_with('0'));
    assert_eq!(map[(1, 3)], Data::Float(first["mastery"].parse().unwrap()));
}

#[test]
fn every_export_records_how_it_was_made() {
    let made_with =
        format!("tlcd {}; model linked; transfer students; seed 1; pass level 60%", env!("CARGO_PKG_VERSION"));
    for format in PAGES.into_iter().chain([Format::Mastery, Format::Classes, Format::Questions]) {
        assert!(text(&export(school(), format, &Audience::default())).contains(&made_with), "{format:?}");
    }
    let file = export(school(), Format::Workbook, &Audience::default());
    assert_eq!(sheets(&file).worksheet_range("About").unwrap()[(0, 0)], Data::String(made_with));
}

/// The text of an export, and of everything inside it.
fn everything_in(bytes: &[u8]) -> String {
    if bytes.starts_with(b"PK") {
        unzip(bytes).values().map(|inner| everything_in(inner)).collect()
    } else {
        String::from_utf8_lossy(bytes).into()
    }
}

const NAMING: [Format; 6] =
    [Format::Mastery, Format::Report, Format::Workbook, Format::ByClass, Format::StudentPages, Format::ClassPages];

#[test]
fn one_classs_exports_name_nobody_else() {
    let students = &school().subjects[0].paper.students;
    for format in NAMING {
        let text =
            everything_in(&export(school(), format, &Audience { class: Some("10C".into()), pseudonyms: None }).bytes);
        assert!(students.iter().any(|student| text.contains(&student.name)), "{format:?}");
        assert!(students.iter().all(|student| student.class == "10C" || !text.contains(&student.name)), "{format:?}");
    }
    let pages = text(&export(school(), Format::StudentPages, &Audience::default()));
    for page in pages.split("<article").skip(1) {
        assert!(students.iter().filter(|student| page.contains(&student.name)).count() <= 1);
    }
}

#[test]
fn pseudonyms_hide_everyone_and_the_key_undoes_them() {
    let (coded, paper) = (Audience { class: None, pseudonyms: Some([7; 32]) }, &school().subjects[0].paper);
    for format in NAMING {
        let text = everything_in(&export(school(), format, &coded).bytes);
        assert!(
            paper.students.iter().chain(paper.absent.iter()).all(|student| !text.contains(&student.name)),
            "{format:?}"
        );
    }
    let key: std::collections::BTreeMap<_, _> = records(&export(school(), Format::Key, &coded).bytes)
        .into_iter()
        .map(|row| (row["code"].clone(), row["student"].clone()))
        .collect();
    let rows = |audience: &Audience, id: &dyn Fn(&String) -> String| -> Vec<_> {
        let row = |row: std::collections::BTreeMap<String, String>| {
            (row["subject"].clone(), id(&row["student"]), row["concept"].clone(), row["mastery"].clone())
        };
        records(&export(school(), Format::Mastery, audience).bytes).into_iter().map(row).collect()
    };
    let (mut decoded, mut named) =
        (rows(&coded, &|code| key[code].clone()), rows(&Audience::default(), &String::clone));
    assert_ne!(decoded, named, "the rows are shuffled");
    decoded.sort();
    named.sort();
    assert_eq!(decoded, named);
    assert_eq!(key.len(), 240);
}
