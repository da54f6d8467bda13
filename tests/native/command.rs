//! The command, run outside the checkout.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use crate::common::records;

fn tlcd(folder: &Path, arguments: &str) -> (Output, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_tlcd"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .env_remove("TLCD_PASSPHRASE")
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr.clone()).unwrap();
    (output, errors)
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("m.responses.csv"),
        "student,item,score,max,class\n007,q10,3,5,A\n007,q2,,1,A\n7,q2,1,1,B\n7,q10,5,5,B\n",
    )
    .unwrap();
    fs::write(folder.path().join("m.concepts.csv"), "item,concept\nq2,分数\nq10,分数\nq10,Ratio\nq99,Spare\n").unwrap();
    folder
}

#[test]
fn import_prints_the_exam_and_notes_apart() {
    let (output, errors) = tlcd(folder().path(), "import m.concepts.csv m.responses.csv");
    let expected = "subject,student,class,position,item,points,max,concepts\n\
        m,007,A,1,q2,,1,分数\nm,007,A,2,q10,3,5,Ratio|分数\nm,7,B,1,q2,1,1,分数\nm,7,B,2,q10,5,5,Ratio|分数\n";
    assert_eq!((output.status.code(), String::from_utf8(output.stdout).unwrap()), (Some(0), expected.into()));
    assert!(errors.contains("note: m.concepts.csv: nobody answered q99"), "{errors}");
}

#[test]
fn diagnose_writes_mastery_a_report_and_predictions() {
    let folder = folder();
    fs::write(folder.path().join("pairs.csv"), "subject,student,item\nm,7,q2\nm,new,q99\n").unwrap();
    let (output, errors) =
        tlcd(folder.path(), "diagnose m.responses.csv m.concepts.csv --out out/deep --predict pairs.csv");
    assert!(output.status.success(), "{errors}");
    let read = |name: &str| fs::read_to_string(folder.path().join("out/deep").join(name)).unwrap();
    assert!(read("mastery.csv").starts_with("\u{feff}subject,student,concept,mastery,low,high,questions,verdict,"));
    let mastery = records(read("mastery.csv").as_bytes());
    assert_eq!(
        (mastery.len(), &*mastery[0]["marks"], &*mastery[0]["out_of"], &*mastery[0]["questions"]),
        (4, "3", "6", "2")
    );
    assert!(read("report.html").contains("分数"));
    let predictions = records(read("predictions.csv").as_bytes());
    assert!(
        predictions.len() == 2
            && predictions.iter().all(|row| (0.05..0.95).contains(&row["p"].parse::<f32>().unwrap()))
    );
}

#[test]
fn a_bad_file_is_one_message_and_stops_no_other_subject() {
    let folder = folder();
    fs::write(folder.path().join("art.csv"), "Name,Q1,Q2\nAda,1,0\nBen,1,oops\nCy,0,1\n").unwrap();
    let (output, errors) = tlcd(folder.path(), "diagnose art.csv m.responses.csv --out out");
    assert_eq!((output.status.code(), errors.lines().count()), (Some(1), 1));
    assert!(errors.starts_with("error: art.csv, cell C3: “oops” is not a mark"), "{errors}");
    assert_eq!(records(&fs::read(folder.path().join("out/mastery.csv")).unwrap())[0]["concept"], "Overall");
}

#[test]
fn impossible_options_are_refused() {
    for (options, expected) in [
        ("--transfer layers", "no layers"),
        ("--source art", "no subject called “art”"),
        ("--class Z", "no class called “Z”"),
    ] {
        let (output, errors) = tlcd(folder().path(), &format!("diagnose m.responses.csv --out out {options}"));
        assert!(!output.status.success() && errors.contains(expected), "{errors}");
    }
}

#[test]
fn a_saved_project_gives_the_same_results_and_can_be_compared() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        "sample --out .",
        "diagnose Physics.csv Chemistry.csv --out first --model kancd --source Physics=Chemistry --seed 3 --pass 70 --save p.tlcd",
        "diagnose p.tlcd --out second",
        "compare p.tlcd --out second --steps 10",
    ] {
        let (output, errors) = tlcd(folder.path(), arguments);
        assert!(output.status.success(), "{arguments}: {errors}");
    }
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    assert_eq!(read("first/mastery.csv"), read("second/mastery.csv"));
    let rows = records(&read("second/comparison.csv"));
    assert_eq!(
        ["Physics", "Chemistry"].map(|subject| rows.iter().filter(|row| row["subject"] == subject).count()),
        [12, 5]
    );
}
