//! The sample school. Every name and mark in it is made up.

use super::{Dice, Exam};
use crate::exam::{File, Student};

const CLASSES: usize = 8;
const CLASS_SIZE: usize = 30;

/// The subject, class and concept of the topic that a class was never taught.
pub const MISSED_TOPIC: [&str; 3] = ["Physics", "10C", "Circuits"];
/// The subject and label of the question whose key is wrong.
pub const MISKEYED: [&str; 2] = ["English", "Q14"];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A mark sheet with topic and maximum rows.
    Sheet,
    /// Answer letters under a key.
    Letters,
    /// `NAME.responses.csv` and `NAME.concepts.csv`.
    Plain,
}

/// Names in English and Chinese, questions, the classes that take it, and how it is saved.
/// The first name is the subject's, and the rest are its concepts'.
type Course = ([&'static str; 2], usize, std::ops::Range<usize>, Form);

const COURSES: [Course; 8] = [
    (
        [
            "Mathematics|Fractions|Equations|Functions|Geometry|Probability|Sequences",
            "数学|分式|方程|函数|几何|概率|数列",
        ],
        24,
        0..8,
        Form::Sheet,
    ),
    (["Physics|Motion|Forces|Energy|Circuits|Waves", "物理|运动|力|能量|电路|波"], 15, 0..6, Form::Sheet),
    (
        [
            "Chemistry|Atomic structure|Bonding|Moles|Acids and bases|Redox",
            "化学|原子结构|化学键|物质的量|酸与碱|氧化还原",
        ],
        20,
        0..5,
        Form::Sheet,
    ),
    (["Biology|Cells|Enzymes|Genetics|Evolution|Ecosystems", "生物|细胞|酶|遗传|进化|生态系统"], 20, 1..6, Form::Sheet),
    (
        ["English|Vocabulary|Grammar|Main idea|Inference|Listening", "英语|词汇|语法|主旨大意|推理判断|听力"],
        40,
        0..8,
        Form::Letters,
    ),
    (
        ["History|Chronology|Causes|Using sources|Industrial age", "历史|时序|因果分析|史料实证|工业时代"],
        16,
        5..8,
        Form::Plain,
    ),
    (
        ["Politics|Government|Rights and law|Markets|Global affairs", "政治|政府|权利与法律|市场经济|国际社会"],
        16,
        5..8,
        Form::Sheet,
    ),
    (
        ["Geography|Map skills|Climate|Rivers and coasts|Population|Cities", "地理|地图|气候|河流与海岸|人口|城市"],
        20,
        4..8,
        Form::Sheet,
    ),
];

const GIVEN: [&str; 2] = [
    "Ada Ben Chloe Dev Elif Femi Grace Hugo Isla Jun Kofi Lena Mateo Nadia Omar Priya Quinn Rosa Sam Tara Umar Vera Wei \
     Ximena Yusuf Zoe Arlo Bea Cal Dina",
    "安 波 晨 丹 芳 刚 华 慧 佳 杰 静 军 乐 丽 琳 明 娜 宁 平 强 然 涛 婷 伟 欣 雪 阳 颖 宇 悦",
];
const FAMILY: [&str; 2] = ["Alder Birch Cedar Elm Hazel Maple Rowan Willow", "赵 钱 孙 李 周 吴 郑 王"];

fn student(number: usize, language: usize) -> Student {
    let (class, seat) = (number / CLASS_SIZE, number % CLASS_SIZE);
    let word = |words: &'static str, at: usize| words.split_whitespace().nth(at).unwrap_or_default();
    let (given, family) = (word(GIVEN[language], seat), word(FAMILY[language], (class + seat) % CLASSES));
    Student {
        id: format!("0{}{:02}", class + 1, seat + 1),
        name: [format!("{given} {family}"), format!("{family}{given}")][language].clone(),
        class: [format!("10{}", char::from(b'A' + class as u8)), format!("高一({})班", class + 1)][language].clone(),
    }
}

/// The school's files, in English or Chinese.
pub fn sample_school(chinese: bool) -> Vec<File> {
    let mut dice = Dice::new(2025);
    let general = dice.levels(CLASSES * CLASS_SIZE);
    COURSES.iter().flat_map(|course| files(course, &general, usize::from(chinese), &mut dice)).collect()
}

fn files((names, questions, classes, form): &Course, general: &[f32], language: usize, dice: &mut Dice) -> Vec<File> {
    let [english, own] = [names[0], names[language]].map(|names| names.split('|').collect::<Vec<_>>());
    let numbers = classes.start * CLASS_SIZE..classes.end * CLASS_SIZE;
    let mut exam = Exam::new(*questions, own.len() - 1, 0.12, dice);
    let hardness = dice.levels(exam.concepts);
    for (number, item) in exam.items.iter_mut().enumerate() {
        item.difficulty = 0.5 * item.difficulty + 0.5 * hardness[item.concepts[0]] - 0.6;
        match form {
            Form::Letters => (item.guess, item.slope) = (0.2, item.slope + 0.4),
            _ if number * 2 >= *questions => item.marks = 2 + dice.below(4) as u8,
            _ => {}
        }
    }
    let levels: Vec<f32> = numbers.clone().map(|number| 0.82 * general[number] + 0.57 * dice.normal()).collect();
    let missed = |seat: usize, concept: usize| {
        [english[0], &student(numbers.start + seat, 0).class, english[concept + 1]] == MISSED_TOPIC
    };
    let sitting = exam.sit(&levels, |seat, concept| if missed(seat, concept) { -1.6 } else { 0.0 }, dice);

    let labels: Vec<String> = (1..=*questions).map(|number| format!("Q{number}")).collect();
    let keys: Vec<usize> = labels.iter().map(|_| dice.below(4)).collect();
    let letter = |option: usize| char::from(b'A' + (option % 4) as u8).to_string();
    let mut scripts = Vec::new();
    for (number, points) in numbers.clone().zip(&sitting.points) {
        let absent = dice.chance(0.015);
        let cell = |(&points, &key): (&u8, &usize)| match form {
            _ if absent => ["absent", "缺考"][language].to_owned(),
            Form::Letters => letter(if points > 0 { key } else { key + 1 + dice.below(3) }),
            _ => points.to_string(),
        };
        scripts.push((student(number, language), points.iter().zip(&keys).map(cell).collect::<Vec<_>>()));
    }

    let tags = exam.items.iter().map(|item| item.concepts.iter().map(|&concept| own[concept + 1]).collect::<Vec<_>>());
    let maxima: Vec<String> = exam.items.iter().map(|item| item.marks.to_string()).collect();
    let save = |kind: &str, lines: Vec<String>| {
        File::new(format!("{}{kind}.csv", own[0]), format!("\u{feff}{}\r\n", lines.join("\r\n")))
    };
    if *form == Form::Plain {
        let mut responses = vec!["student,item,score,max,class".to_owned()];
        for (Student { id, class, .. }, cells) in &scripts {
            responses.extend(
                labels
                    .iter()
                    .zip(cells)
                    .zip(&maxima)
                    .map(|((label, cell), max)| format!("{id},{label},{cell},{max},{class}")),
            );
        }
        let rows =
            labels.iter().zip(tags).flat_map(|(label, tags)| tags.into_iter().map(move |tag| format!("{label},{tag}")));
        return vec![
            save(".responses", responses),
            save(".concepts", ["item,concept".to_owned()].into_iter().chain(rows).collect()),
        ];
    }
    let [who, topic, max, key] =
        [["Student ID,Name,Class", "Topic", "Max marks", "Key"], ["学号,姓名,班级", "知识点", "满分", "答案"]]
            [language];
    let printed =
        labels.iter().zip(&keys).map(|(label, &key)| letter(key + usize::from([english[0], label] == MISKEYED)));
    let mut lines = vec![
        format!("{who},{}", labels.join(",")),
        format!("{topic},,,{}", tags.map(|tags| tags.join("; ")).collect::<Vec<_>>().join(",")),
        if *form == Form::Letters {
            format!("{key},,,{}", printed.collect::<Vec<_>>().join(","))
        } else {
            format!("{max},,,{}", maxima.join(","))
        },
    ];
    lines.extend(
        scripts.iter().map(|(Student { id, name, class }, cells)| format!("{id},{name},{class},{}", cells.join(","))),
    );
    vec![save("", lines)]
}
