//! What file and worksheet names say about subjects and classes.

use crate::exam::{Sheet, fold};

/// The file's name without its folder or extension.
pub fn stem(sheet: &Sheet) -> &str {
    let name = sheet.file.rsplit(['/', '\\']).next().unwrap_or_default();
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

pub fn folder(sheet: &Sheet) -> &str {
    sheet.file.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder)
}

/// The subject that the user, the table or a plain-form file name gives outright.
pub fn stated(sheet: &Sheet) -> Option<&str> {
    let plain = stem(sheet).rsplit_once('.').filter(|(_, kind)| matches!(&*fold(kind), "responses" | "concepts"));
    sheet.subject.as_deref().or(plain.map(|(name, _)| name))
}

/// Whether this is one of the files that a research log is split into.
pub fn is_log_part(sheet: &Sheet) -> bool {
    matches!(&*fold(stem(sheet)), "train" | "valid" | "val" | "validation" | "test")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '_', '-', '.']).filter(|word| !word.is_empty())
}

/// The name without whatever could be a class, so that `Maths 10A` and `Maths 10B` agree.
pub fn family(sheet: &Sheet) -> String {
    let name = format!("{} {}", stem(sheet), sheet.tab);
    let pieces = words(&name).flat_map(|word| word.split(|c: char| c.is_numeric() || !c.is_alphabetic()));
    let pieces = pieces.filter(|piece| piece.len() > 1).map(fold);
    pieces.map(|piece| piece.replace(['一', '二', '三', '四', '五', '六', '七', '八', '九', '十'], "")).collect()
}

/// A group's subject name, and the class that each sheet's name stands for.
pub fn of_group(group: &[&Sheet], all: &[&Sheet]) -> (String, Vec<String>) {
    let first = group[0];
    if is_log_part(first) && stated(first).is_none() {
        return (stem(first).to_owned(), vec![String::new(); group.len()]);
    }
    let several_tabs = |sheet: &Sheet| all.iter().filter(|s| s.file == sheet.file && s.paper.is_some()).count() > 1;
    let names: Vec<String> = (group.iter())
        .map(|sheet| match (several_tabs(sheet), group.len()) {
            (false, _) => stem(sheet).to_owned(),
            (true, 1) => sheet.tab.clone(),
            (true, _) => format!("{} {}", stem(sheet), sheet.tab),
        })
        .collect();
    let in_all = |word: &&str| names.iter().all(|name| words(name).any(|other| other == *word));
    let common: Vec<_> = words(&names[0]).filter(in_all).collect();
    let class = |name: &String| words(name).filter(|word| !common.contains(word)).collect::<Vec<_>>().join(" ");
    let (classes, common) = (names.iter().map(class).collect(), common.join(" "));
    let name = if group.len() == 1 || common.is_empty() { &names[0] } else { &common };
    (stated(first).unwrap_or(name).to_owned(), classes)
}

/// The name, with a number added if it is taken.
pub fn unused(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut candidate = name.to_owned();
    for number in 2.. {
        if !taken(&candidate) {
            break;
        }
        candidate = format!("{name} ({number})");
    }
    candidate
}
