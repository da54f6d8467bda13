//! Layouts beyond the samples, and how files become subjects.

use tlcd::exam::{Answers, Attempt, Blanks, Choices, Corrections, File, LeftOut, Paper, Role, Roster};

use crate::common::*;

fn read(text: &str) -> String {
    sketch(&paper(&files(&[("marks.csv", text)])))
}

#[test]
fn headings_in_an_unknown_language_are_read_by_their_shape() {
    let finnish = "Sukunimi;Etunimi;Tunnistenumero;Tila;Aloitettu;Arvosana/10,00;K. 1 /2,50;K. 2 /2,50;K. 3 /5,00\n\
        Aho;Aino;00101;Palautettu;2.3.2026 9:00;10,00;2,50;2,50;5,00\n\
        Berg;Bo;00102;Palautettu;2.3.2026 9:01;3,75;0,00;1,25;2,50\n\
        Cox;Cai;00103;Palautettu;2.3.2026 9:02;2,50;2,50;-;0,00\n\
        Dahl;Dan;00104;Palautettu;2.3.2026 9:03;7,50;0,00;2,50;5,00\n\
        Eno;Eve;00105;Palautettu;2.3.2026 9:04;Ei vielä arvioitu;2,50;0,00;Vaatii arviointia\n\
        Berg;Bo;00102;Palautettu;3.3.2026 9:01;10,00;2,50;2,50;5,00\n\
        Kaikkien keskiarvo;;;;;6,75;1,67;1,46;3,50\n";
    assert_eq!(
        read(finnish),
        "K. 1/2.5 K. 2/2.5 K. 3/5 | 00101: 2.5 2.5 5 | 00102: 0 1.25 2.5 | 00103: 2.5 - 0 | 00104: 0 2.5 5 | 00105: 2.5 0 ?"
    );
    let form = "Aikaleima,Pisteet yhteensä,Nimi,Nimi [Pisteet],Nimi [Palaute],Laske 6/8,Laske 6/8 [Pisteet],Laske 6/8 [Palaute]\n\
        2026/03/02 9:31,2.00 / 2,Aino Aho,-- / 0,,3/4,2.00 / 2,\n2026/03/02 9:32,0.00 / 2,Bo Berg,-- / 0,,1,0.00 / 2,\n";
    assert_eq!(read(form), "Laske 6/8/2 | Aino Aho: 2 | Bo Berg: 0");
    assert_eq!(
        read("oppilas,tehtävä,pisteet\na,t1,1\na,t2,0\nb,t1,0\nb,t2,0\nc,t1,1\nc,t2,1\n"),
        "t1/1 t2/1 | a: 1 0 | b: 0 0 | c: 1 1"
    );
}

#[test]
fn totals_subtotals_and_ranks_are_not_questions() {
    let text = "Name,Age,1a,1b,Osa,2,Yhteensä,Sija\nAda,15,1,2,3,4,7,1\nBen,16,0,2,2,3,5,2\nCy,15,1,0,1,2,3,3\nDee,16,1,1,2,0,2,4\nEli,15,0,1,1,0,1,5\n";
    assert!(read(text).starts_with("1a/1 1b/2 2/4 | Ada: 1 2 4 |"), "{}", read(text));
}

#[test]
fn the_papers_own_layout_has_tags_in_the_log() {
    let paper = paper(&files(&[(
        "log.csv",
        "User id,Item id,Score,Knowledge code\n7,10,1,\"[3, 4]\"\n007,10,0,\"[3, 4]\"\n7,2,0,[3]\n",
    )]));
    assert_eq!(sketch(&paper), "2/1 10/1 | 007: 0 | 7: 0 1");
    assert_eq!(paper.questions[1].concepts, ["3", "4"]);
}

#[test]
fn students_may_run_across_the_top() {
    assert_eq!(
        read("Question,Max,Ada,Ben,Cy,Dee\nQ1,2,2,1,0,2\nQ2,3,3,0,1,1\n"),
        "Q1/2 Q2/3 | Ada: 2 3 | Ben: 1 0 | Cy: 0 1 | Dee: 2 1"
    );
}

#[test]
fn a_student_called_max_is_a_student() {
    assert_eq!(read("Name,Q1,Q2\nAda,1,2\nMax,0,1\nMin,1,0\n"), "Q1/1 Q2/2 | Ada: 1 2 | Max: 0 1 | Min: 1 0");
    assert_eq!(read("Name,Q1,Q2\nMax,2,4\nAda,1,2\nBen,0,3\n"), "Q1/2 Q2/4 | Ada: 1 2 | Ben: 0 3");
}

#[test]
fn the_key_row_is_found_wherever_its_label_stands() {
    assert_eq!(read("Q1,Q2,Student,Notes\nB,D,KEY,form A\nB,A,a,late\nb,d,b,none\n"), "Q1/1 Q2/1 | a: 1 0 | b: 1 1");
}

#[test]
fn rows_and_columns_around_the_marks_never_change_them() {
    let students = ["Ada,1,2,4", "Ben,0,2,3", "Cy,1,0,1", "Dee,1,1,0", "Eli,0,0,2", "Fay,1,2,2"];
    let sheet = |heading: &str, extra: &dyn Fn(&[u32]) -> String, inserted: &[(usize, &str)]| {
        let marks = |row: &str| row.split(',').skip(1).map(|mark| mark.parse().unwrap()).collect::<Vec<u32>>();
        let mut rows: Vec<String> = students.iter().map(|row| format!("{row}{}", extra(&marks(row)))).collect();
        inserted.iter().rev().for_each(|(at, row)| rows.insert(*at, (*row).to_owned()));
        read(&format!("{heading}\n{}\n", rows.join("\n")))
    };
    let (plain, none) = ("Name,Q1,Q2,Q3", &|_: &[u32]| String::new());
    let expected = sheet(plain, none, &[]);
    for inserted in [
        &[(6, "Success rate,67%,58%,50%")][..],
        &[(3, "10A average,0.67,1.33,2.67"), (6, "10B average,0.67,1,1.33")],
        &[(3, "Keskiarvo,0.67,1.33,2.67")],
        &[(6, "Moyenne,0.67,1.17,2"), (6, "Note la plus haute,1,2,4"), (6, "Note la plus basse,0,0,0")],
        &[(0, "Max. Punktzahl,1,2,4")],
        &[(0, "Total marks,1,2,4"), (0, "Kazanım,Kesirler,Açılar,Alan")],
    ] {
        assert_eq!(sheet(plain, none, inserted), expected, "{inserted:?}");
    }
    let sums = |m: &[u32]| format!(",{},{}", m[0] + m[1] + m[2], (m[0] + m[2]) % 3 + 1);
    assert_eq!(
        sheet("Name,A1,B2,C3,Summe,Platz", &sums, &[]).split_once('|').unwrap().1,
        expected.split_once('|').unwrap().1
    );
}

#[test]
fn the_average_of_a_single_student_is_no_student_in_any_language() {
    let found = read(
        "Soyadı;Ad;ID numarası;E-posta adresi;Durum;Not/10,00;S. 1 /2,00;S. 2 /3,00;S. 3 /5,00\n\
         Aho;Aino;00101;a@example.org;Bitti;4,50;2,00;0,00;2,50\n\
         Genel ortalama;;;;;4,50;2,00;0,00;2,50\n",
    );
    assert_eq!(found.split_once('|').unwrap().1, " 00101: 2 0 2.5");
}

#[test]
fn a_forms_name_field_is_no_question_in_any_language_but_a_question_that_all_failed_is() {
    let form = |fields: [(&str, [&str; 3], [&str; 3]); 3]| {
        let headings = fields.map(|(name, ..)| format!("{name};Puan - {name};Geri Bildirim - {name}"));
        let row = |at: usize| fields.map(|(_, answers, scores)| format!("{};{};", answers[at], scores[at])).join(";");
        read(&format!("Kimlik;{}\n1;{}\n2;{}\n3;{}\n", headings.join(";"), row(0), row(1), row(2)))
    };
    let name = ("Adınız", ["Ada Aho", "Bo Berg", "Cai Cox"], ["0"; 3]);
    let (easy, hard) =
        (("Bir", ["evet", "evet", "yok"], ["1", "1", "0"]), ("İki", ["elma", "armut", "kiraz"], ["0"; 3]));
    assert_eq!(form([name, easy, hard]), "Bir/1 İki/1 | Ada Aho: 1 0 | Bo Berg: 1 0 | Cai Cox: 0 0");
}

#[test]
fn a_student_added_by_hand_at_the_foot_is_kept() {
    let found = read("Student ID,Name,Class,Q1,Q2\n101,Ada,A,1,2\n102,Ben,A,0,2\n103,Cy,A,1,0\n,New Boy,,1,1\n");
    assert!(found.ends_with("| New Boy: 1 1"), "{found}");
}

#[test]
fn a_plain_concept_is_never_split() {
    let paper = paper(&files(&[
        ("m.responses.csv", "student,item,score\na,q1,1\na,q2,0\n"),
        ("m.concepts.csv", "item,concept\nq1,Area; volume / mass\nq2,Area\n"),
    ]));
    assert_eq!(paper.concepts(), ["Area; volume / mass", "Area"]);
}

#[test]
fn the_five_states_of_a_mark_stay_apart() {
    let paper = paper(&files(&[(
        "m.csv",
        "Student,Q1 /5,Q2 /5,Q3 /5,Q4 /5\na,3,,Requires grading,NA\nb,abs,,,\nc,0,0,0,0\nd,1,1,1,1\n",
    )]));
    assert_eq!(sketch(&paper), "Q1/5 Q2/5 Q3/5 Q4/5 | a: 3 - ? | c: 0 0 0 0 | d: 1 1 1 1");
    assert_eq!(paper.absent[0].id, "b");
    let shares = |paper: &Paper| Answers::new(paper).of(0).iter().map(|answer| answer.share).collect::<Vec<_>>();
    assert_eq!(shares(&paper), [0.6, 0.0]);
    assert_eq!(shares(&Corrections { blanks: Blanks::NotAsked, ..Corrections::default() }.apply(&paper)), [0.6]);
}

#[test]
fn blanks_of_options_are_not_zeros_but_those_of_slow_students_are() {
    let sheet = |last: fn(usize) -> &'static str| {
        let rows: String = (0..20).map(|n| format!("s{n},1,0,1,1,0,1,{}\n", last(n))).collect();
        let paper = paper(&files(&[("m.csv", &format!("Student,Q1,Q2,Q3,Q4,Q5,Q6,Q7,Q8\n{rows}"))]));
        Answers::new(&paper).all.len()
    };
    assert_eq!(sheet(|n| if n % 2 == 0 { "1," } else { ",0" }), 20 * 7);
    assert_eq!(sheet(|n| ["1,1", "1,", ",", "0,1"][n % 4]), 20 * 8);
}

#[test]
fn the_chosen_attempt_counts() {
    let text = "Student ID,Attempt,Q1,Q2\na,3,0,1\na,1,1,0\na,2,1,1\nb,1,0,0\n";
    for (attempt, expected) in [(None, "1 0"), (Some(Attempt::Last), "0 1"), (Some(Attempt::Best), "1 1")] {
        let assembly = assemble_with(&files(&[("m.csv", text)]), Choices { attempt, ..Choices::default() });
        assert_eq!(sketch(&assembly.subjects[0].paper), format!("Q1/1 Q2/1 | a: {expected} | b: 0 0"));
    }
}

#[test]
fn the_user_can_change_any_columns_role() {
    let choices = Choices {
        roles: [(0, Role::Class), (1, Role::Student), (3, Role::Ignored(LeftOut::ByUser))].into(),
        ..Choices::default()
    };
    let assembly = assemble_with(&files(&[("m.csv", "Name,Code,Q1,Q2\nRed,x,1,0\nRed,y,0,1\n")]), choices);
    assert_eq!(sketch(&assembly.subjects[0].paper), "Q1/1 | x: 1 | y: 0");
    assert_eq!(assembly.subjects[0].paper.students[0].class, "Red");
}

#[test]
fn class_files_merge_but_subjects_with_the_same_labels_do_not() {
    let (first, second) = ("Student,Q1,Q2\na,1,0\nb,1,1\n", "Student,Q1,Q2\nc,0,0\nd,0,1\n");
    let merged = paper(&files(&[("Maths 10A.csv", first), ("Maths 10B.csv", second)]));
    assert_eq!(
        (&*merged.subject, merged.students.iter().map(|s| &*s.class).collect::<Vec<_>>()),
        ("Maths", vec!["10A", "10A", "10B", "10B"])
    );
    assert_eq!(assemble(&files(&[("Physics.csv", first), ("History.csv", second)])).subjects.len(), 2);
    assert_eq!(assemble(&files(&[("Test 1.csv", first), ("Test 2.csv", first)])).subjects.len(), 2);
}

#[test]
fn a_resit_joins_no_group_that_has_its_students_however_many_classes_there_are() {
    let class =
        |number: usize| (0..8).fold("Student,Q1,Q2\n".to_owned(), |text, n| text + &format!("c{number}s{n},1,0\n"));
    let mut all: Vec<_> = (0..40).map(|number| File::new(format!("Maths {number}.csv"), class(number))).collect();
    all.push(File::new("Maths 99.csv", class(17)));
    let sizes: Vec<_> = assemble(&all).subjects.iter().map(|subject| subject.paper.students.len()).collect();
    assert_eq!(sizes, [320, 8]);
}

#[test]
fn the_quick_assembly_is_the_full_one_or_declines() {
    let (first, second) = ("Student,Q1,Q2\na,1,0\nb,1,1\n", "Student,Q1,Q2\nc,0,0\nd,0,1\n");
    let names = ["Maths 10A", "Maths 10B", "Art", "train", "test", "test 2", "m.responses", "x/m.responses"];
    let mut quick = 0;
    for (a, b) in names.iter().flat_map(|a| names.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
        let both = files(&[(&format!("{a}.csv"), first), (&format!("{b}.csv"), second)]);
        let sheets: Vec<_> = both.iter().flat_map(|file| tlcd::import::read(file, &Default::default())).collect();
        if let Some(found) = tlcd::exam::assemble_quickly(&[], &sheets.iter().collect::<Vec<_>>()) {
            assert_eq!(found, assemble(&both), "{a} and {b}");
            quick += 1;
        }
    }
    assert_eq!(quick, 56 - 8);
}

#[test]
fn seat_numbers_in_two_classes_are_different_students() {
    let merged = paper(&files(&[
        ("数学1班.csv", "学号,姓名,1,2\n1,甲,1,0\n2,乙,1,1\n"),
        ("数学2班.csv", "学号,姓名,1,2\n1,丙,0,0\n2,丁,0,1\n"),
    ]));
    assert_eq!(merged.students.iter().map(|student| &*student.name).collect::<String>(), "甲乙丙丁");
}

fn join(first: &str, second: &str) -> (usize, Vec<Option<String>>) {
    let assembly = assemble(&files(&[("maths.csv", first), ("art.csv", second)]));
    let papers: Vec<_> = assembly.subjects.iter().map(|subject| subject.paper.clone()).collect();
    let roster = Roster::new(&papers);
    (
        roster.people.len(),
        roster.unmatched(&papers, 1).into_iter().map(|entry| entry.near.map(|near| near.student.id)).collect(),
    )
}

#[test]
fn near_matches_are_suggested_and_never_merged() {
    let found = join("Student,Q1\n007,1\nAB12,0\nx,1\n", "Student,Q1\n7,1\nab12,0\nx,0\ny,1\n");
    assert_eq!(found, (6, vec![Some("007".into()), Some("AB12".into()), None]));
}

#[test]
fn row_numbers_and_ids_with_other_names_never_join() {
    let counted = "ID,Q1 /2,Q2 /2\n1,1,0\n2,0,2\n3,1,1\n";
    assert_eq!(join(counted, counted).0, 6);
    assert_eq!(
        join(
            "Student ID,Name,Q1\n41,Ada Sample,1\n42,Ben Demo,0\n",
            "Student ID,Name,Q1\n41,\"SAMPLE, Ada\",1\n42,Cy Mock,0\n"
        )
        .0,
        3
    );
}

#[test]
fn workbooks_of_every_kind_give_the_same_exam() {
    for name in ["marks.xls", "marks.ods"] {
        let file = File::new(name, std::fs::read(fixture(name)).unwrap());
        assert_eq!(sketch(&paper(&[file])), "Q1/2 Q2/3 | 007: 1.5 3 | 008: 0 - | 009: 2 1", "{name}");
    }
}
