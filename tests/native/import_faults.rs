//! Bad input gets a message that names the file, the cell and the cause, and never a panic.

use std::io::Write;

use proptest::prelude::*;
use tlcd::exam::{Answers, Choices, File, Negatives};

use crate::{common::*, import_samples::samples};

fn assert_refused(files: &[File], expected: &str) {
    let assembly = assemble(files);
    assert!(
        has_error(&assembly) && said(&assembly).contains(expected),
        "expected “{expected}” in:\n{}",
        said(&assembly)
    );
}

#[test]
fn each_fault_is_named() {
    for (text, expected) in [
        ("", "m.csv: there is nothing in it"),
        ("Name,Q1,Q2\n", "m.csv: no row has a student’s marks"),
        ("Name,Total,Grade\nAda,14,A\nBen,9,C\n", "m.csv: no column has the marks for a single question"),
        ("姓名,语文,数学,总分\n甲,99,120,219\n乙,88,70,158\n", "totals alone"),
        ("Name,Q1 /2,Q2 /2\nAda,1,2\n\nBen,7,0\n", "m.csv, cell B4: 7 is above question Q1’s maximum of 2"),
        ("Name,Q1,Q2\r\nAda,1,0\r\nBen,1,O\r\nCy,1,1\r\nDee,0,1\r\n", "m.csv, cell C3: “O” is not a mark"),
        ("Student,Q1,Q2\na,1,0\nb,1,1\na,0,0\n", "m.csv, cell A4: “a” is also on row 2"),
        ("Name,Q1,Q2\nAda,1,-1\nBen,1,1\n", "m.csv, cell C2: -1 is below zero"),
        ("Name,Q1,Q2\nAda,A,C\nBen,B,C\n", "need a key, and there is none for Q1, Q2"),
        ("Name,Q1,Q2\nAda,1,0\n\"Ben,1,1\nCy,0,0\n", "m.csv, cell A3: a quotation mark opens here"),
        ("Name,Q1,Q2\nAda,1,0\nBen,0,5,1\nCy,0,0\nDee,1,1\n", "m.csv, cell D3: this row has more cells"),
        ("student,item,score\na,q1,1\na,q2,0\na,q1,0\n", "m.csv, cell B4: “a” has two marks for question q1"),
        ("student,item,score\na,q1,0,5\na,q2,1\n", "m.csv, cell D2: this row has more cells"),
        ("student,item,score\na,q1,1\n,q2,1\n", "m.csv, cell A3: the student id is missing"),
        ("student,item,score,max\na,q1,1,2\nb,q1,1,3\n", "m.csv, cell C3: question q1 is out of both 2 and 3"),
        ("Name,Class,Q1,Q2\nAda,A,1,2\nBen,A,50%,1\n", "cell C3: “50%” is unlike the marks above it"),
        ("item,concept\nq1,Ratio\n", "no marks file goes with it"),
        ("%PDF-1.7\n1 0 obj", "m.csv: this is not a table of marks (PDF)"),
    ] {
        assert_refused(&files(&[("m.csv", text)]), expected);
    }
    assert_refused(
        &[File::new("scan.png", *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")],
        "scan.png: this is not a table of marks (PNG)",
    );
    assert_refused(&[File::new("cut.xlsx", *b"PK\x03\x04 and no more")], "cut.xlsx: it is damaged");
    assert_refused(
        &files(&[("m.csv", "Name,Q1,Q2\nAda,1,0\n"), ("t.csv", "item,concept\nZ9,Ratio\n")]),
        "t.csv: none of its questions matches",
    );
}

#[test]
fn a_total_that_disagrees_is_pointed_out_unless_all_are_rescaled() {
    let said = |text| said(&assemble(&files(&[("m.csv", text)])));
    assert!(
        said("Name,Q1,Q2,Total\nAda,1,1,2\nBen,1,0,2\nCy,0,1,1\n")
            .contains("cell D3: the marks add up to 1 but the total says 2")
    );
    assert!(!said("Name,Q1,Q2,Total\nAda,1,1,10\nBen,1,0,5\nCy,0,1,5\n").contains("add up"));
}

#[test]
fn negative_marks_mean_what_the_user_says() {
    for (negatives, expected) in [(Negatives::Zero, "Ada: 1 0"), (Negatives::Missing, "Ada: 1")] {
        let assembly = assemble_with(
            &files(&[("m.csv", "Name,Q1,Q2\nAda,1,-0.25\n")]),
            Choices { negatives: Some(negatives), ..Choices::default() },
        );
        assert!(sketch(&assembly.subjects[0].paper).ends_with(expected));
    }
}

#[test]
fn one_bad_file_leaves_the_others_and_lends_them_no_tags() {
    let assembly = assemble(&files(&[
        ("art.responses.csv", "student,item,score\na,q1,oops\n"),
        ("art.concepts.csv", "item,concept\nq1,Colour\n"),
        ("maths.responses.csv", "student,item,score\na,q1,1\n"),
    ]));
    assert_eq!((assembly.problems.len(), assembly.subjects.len()), (1, 1));
    assert!(assembly.subjects[0].paper.concepts().is_empty());
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(&[File::new("wide.csv", "1,".repeat(30_000))], "more than the limit of 20000 columns");
    assert_refused(
        &[File::new("ragged.csv", "1,".repeat(19_000) + &"\n1,1".repeat(3000))],
        "more than the limit of 40000000 cells",
    );

    // A zip whose directory promises two gigabytes.
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    writer.start_file("a.csv", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(b"1,1\n").unwrap();
    let mut bytes = writer.finish().unwrap().into_inner();
    let directory = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
    assert_refused(&[File::new("bomb.zip", bytes)], "unpacks to more than the limit of 600 MB");
}

/// Whatever is read must be a paper that the models can take.
fn assert_sound(files: &[File]) {
    let assembly = assemble(files);
    assert!(!said(&assembly).is_empty() || !assembly.subjects.is_empty());
    for paper in assembly.subjects.iter().map(|subject| &subject.paper) {
        assert!(paper.marks.fits(paper.students.len(), paper.questions.len()));
        if !paper.check().iter().any(|note| note.is_error()) {
            assert!(
                Answers::new(paper).all.iter().all(|answer| (0.0..=1.0).contains(&answer.share)),
                "{}",
                sketch(paper)
            );
        }
    }
}

const CELLS: [&str; 36] = [
    "",
    "",
    "0",
    "1",
    "1",
    "2",
    "-",
    "-1",
    "2,5",
    "3 / 5",
    "-- / 0",
    "1e39",
    "A",
    "abs",
    "NA",
    "Name",
    "Student",
    "ID",
    "item",
    "score",
    "Q1",
    "Q2 /2",
    "Max",
    "Key",
    "Topic",
    "Total",
    "Class",
    "得分",
    "作答",
    "Points1",
    "Stu1",
    "Points2",
    "Stu2",
    "9: x",
    "Q1 [Score]",
    "[1, 2]",
];

/// `TLCD_FUZZ` sets the number of cases, for a longer run.
fn cases() -> u32 {
    std::env::var("TLCD_FUZZ").map_or(1500, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn any_tables_of_likely_cells_are_read_or_refused(
        tables in prop::collection::vec(prop::collection::vec(prop::collection::vec(prop::sample::select(&CELLS[..]), 0..7), 0..9), 1..3),
    ) {
        let text = |rows: &Vec<Vec<&str>>| rows.iter().map(|row| row.join("\t") + "\n").collect::<String>();
        assert_sound(&tables.iter().zip(["a 1.csv", "a 2.csv"]).map(|(rows, name)| File::new(name, text(rows))).collect::<Vec<_>>());
    }

    #[test]
    fn any_damage_to_a_sample_is_read_or_refused(
        sample in 0..19_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40_usize, prop::collection::vec(any::<u8>(), 0..3), prop::sample::select(&CELLS[..])), 1..5),
    ) {
        static SAMPLES: std::sync::LazyLock<Vec<(String, Vec<File>)>> = std::sync::LazyLock::new(samples);
        let mut files = SAMPLES[sample].1.clone();
        for (at, cut, noise, word) in edits {
            let which = cut % files.len();
            let mut bytes = files[which].bytes.to_vec();
            let start = at.index(bytes.len() + 1);
            let patch = if cut % 3 == 0 { noise } else { format!(",{word}").into() };
            bytes.splice(start..bytes.len().min(start + cut), patch);
            files[which] = File::new(&files[which].name, bytes);
        }
        assert_sound(&files);
    }
}
