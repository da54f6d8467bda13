//! The wording of what is said about files.

use super::{
    Language, tr,
    words::{number, short},
};
use crate::exam::{Cause, LeftOut, Limit, Note, Role, limits};

/// The file, the cell and the cause, in one sentence.
pub fn sentence(note: &Note, language: Language) -> String {
    let (file, cause) = (&note.file, cause(&note.cause, language));
    match note.cell {
        Some(cell) => tr!(language, "{file}, cell {cell}: {cause}", "{file}，单元格 {cell}：{cause}"),
        None => tr!(language, "{file}: {cause}", "{file}：{cause}"),
    }
}

pub fn role(role: Role, language: Language) -> &'static str {
    let (english, chinese) = match role {
        Role::Student => ("student id", "学号"),
        Role::Name => ("name", "姓名"),
        Role::Class => ("class", "班级"),
        Role::Score => ("marks", "得分"),
        Role::ManualScore => ("marker’s marks", "人工评分"),
        Role::Answer => ("answer given", "作答"),
        Role::Key => ("key", "答案"),
        Role::Max => ("maximum", "满分"),
        Role::Question => ("question label", "题号"),
        Role::Concept => ("concept", "知识点"),
        Role::Total => ("total", "总分"),
        Role::Status => ("status", "状态"),
        Role::Attempt => ("attempt or time", "作答次数或时间"),
        Role::Version => ("paper version", "卷别"),
        Role::Subject => ("subject", "学科"),
        Role::Ignored(_) => ("left out", "不使用"),
    };
    language.pick(english, chinese)
}

pub fn reason(why: LeftOut, language: Language) -> &'static str {
    let (english, chinese) = match why {
        LeftOut::Title => ("a title or remark", "标题或说明"),
        LeftOut::Summary => ("a summary or footer", "汇总或表尾"),
        LeftOut::RepeatedHeading => ("the headings again", "重复的表头"),
        LeftOut::NoStudent => ("marks with no student", "有分数但没有学生"),
        LeftOut::OtherAttempt => ("another attempt counts", "采用了另一次作答"),
        LeftOut::Empty => ("empty", "空白"),
        LeftOut::Counter => ("it only counts rows", "仅为序号"),
        LeftOut::Derived => ("worked out from the marks", "由分数算出"),
        LeftOut::NotMarks => ("not marks", "不是分数"),
        LeftOut::UnlikeQuestions => ("numbers, but not headed like the questions", "是数字，但表头与各题不同"),
        LeftOut::NotNeeded => ("not needed", "用不到"),
        LeftOut::ByUser => ("your choice", "您的选择"),
    };
    language.pick(english, chinese)
}

fn too_large(limit: Limit, language: Language) -> String {
    let millions = |count: u64| count / 1_000_000;
    match limit {
        Limit::FileBytes => {
            tr!(language, "it is larger than the limit of {} MB", "超过 {} MB 的上限", millions(limits::FILE_BYTES))
        }
        Limit::UnpackedBytes => tr!(
            language,
            "it unpacks to more than the limit of {} MB",
            "解压后超过 {} MB 的上限",
            millions(limits::UNPACKED_BYTES)
        ),
        Limit::Cells => {
            tr!(language, "it has more than the limit of {} cells", "单元格超过 {} 个的上限", limits::CELLS)
        }
        Limit::Columns => {
            tr!(language, "it has more than the limit of {} columns", "列数超过 {} 的上限", limits::COLUMNS)
        }
        Limit::Tables => tr!(
            language,
            "it holds more than the limit of {} files or worksheets",
            "文件或工作表超过 {} 个的上限",
            limits::TABLES
        ),
        Limit::Results => tr!(
            language,
            "students times concepts is past the limit of {}",
            "学生数乘知识点数超过 {} 的上限",
            limits::RESULTS
        ),
    }
}

pub fn cause(cause: &Cause, language: Language) -> String {
    let some = |labels: &[String]| language.list(labels.iter().map(|label| short(label, 30)), 6);
    match cause {
        Cause::Empty => tr!(language, "there is nothing in it", "文件是空的"),
        Cause::TooLarge(limit) => too_large(*limit, language),
        Cause::NotATable { kind } => {
            let kind = if kind.is_empty() { String::new() } else { format!(" ({})", short(kind, 12).to_uppercase()) };
            tr!(
                language,
                "this is not a table of marks{kind}; save the marks as CSV or Excel",
                "这不是成绩表{kind}，请另存为 CSV 或 Excel 文件"
            )
        }
        Cause::Damaged { detail } => {
            tr!(language, "it is damaged or has a password ({detail})", "文件已损坏或设有密码（{detail}）")
        }
        Cause::UnclosedQuote => tr!(language, "a quotation mark opens here and never closes", "此处的引号没有闭合"),
        Cause::NoQuestions => tr!(
            language,
            "no column has the marks for a single question; totals alone cannot show concepts, so export the marks for each question",
            "没有找到单题得分。仅凭总分无法诊断知识点，请导出小题分"
        ),
        Cause::NoStudents => tr!(language, "no row has a student’s marks", "没有任何学生的成绩"),
        Cause::MissingColumn(which) => tr!(language, "no column holds the {}", "缺少“{}”列", role(*which, language)),
        Cause::EmptyCell(which) => tr!(language, "the {} is missing", "缺少{}", role(*which, language)),
        Cause::ExtraCells => tr!(
            language,
            "this row has more cells than there are headings; a comma in a name or a mark may have split it",
            "此行的单元格多于表头，可能是姓名或分数中的逗号造成了错位"
        ),
        Cause::NotAMark { text } => tr!(
            language,
            "“{text}” is not a mark; expected a number, a blank or “absent”",
            "“{text}”不是分数，应为数字、空白或“缺考”"
        ),
        Cause::MixedUnits { text } => tr!(
            language,
            "“{text}” is unlike the marks above it: points and percentages are mixed",
            "“{text}”与上方的分数不一致：同一题混用了分数和百分比"
        ),
        Cause::NegativeMark { text } => {
            tr!(
                language,
                "{text} is below zero; say whether such marks are penalties or stand for a missing answer",
                "{text} 小于零，请说明负分是倒扣还是表示缺失"
            )
        }
        Cause::BadMaximum { text } => tr!(language, "“{text}” is not a maximum mark", "“{text}”不是有效的满分"),
        Cause::MaximumDiffers { question, first, second } => {
            tr!(
                language,
                "question {} is out of both {} and {}",
                "第 {} 题的满分既是 {} 又是 {}",
                short(question, 30),
                number(*first),
                number(*second)
            )
        }
        Cause::KeyDiffers { question } => tr!(
            language,
            "question {} has two different keys; give each version of the paper its own file",
            "第 {} 题有两个不同的答案，请把每种卷别分别存为一个文件",
            short(question, 30)
        ),
        Cause::AboveMaximum { question, points, max } => {
            tr!(
                language,
                "{} is above question {}’s maximum of {}",
                "{} 超过了第 {} 题的满分 {}",
                number(*points),
                short(question, 30),
                number(*max)
            )
        }
        Cause::DuplicateStudent { id, first_row } => tr!(
            language,
            "“{id}” is also on row {first_row}; give two students different ids, or choose which attempt counts",
            "“{id}”在第 {first_row} 行已出现。若是两名学生请使用不同学号，否则请选择采用哪次作答"
        ),
        Cause::DuplicateAnswer { student, question } => tr!(
            language,
            "“{student}” has two marks for question {}; remove one, or choose which attempt counts",
            "“{student}”的第 {} 题有两个分数，请删除其一或选择采用哪次作答",
            short(question, 30)
        ),
        Cause::NoTagMatches => {
            tr!(language, "none of its questions matches one in the marks file", "其中的题号与成绩表均不相符")
        }
        Cause::NoMarksFile => {
            tr!(language, "it describes questions, but no marks file goes with it", "这是试题说明，但缺少对应的成绩表")
        }
        Cause::WhichSubject => {
            tr!(
                language,
                "it could be for several subjects; put the subject’s name in the file’s name",
                "无法确定它属于哪个学科，请在文件名中写明学科"
            )
        }
        Cause::NoKey { questions } => tr!(
            language,
            "answer letters need a key, and there is none for {}",
            "作答为选项字母，但以下试题缺少答案：{}",
            some(questions)
        ),
        Cause::NothingScored => tr!(language, "every question has been dropped", "所有试题都已被剔除"),
        Cause::GuessedMaximum { questions } => {
            tr!(
                language,
                "no maximum is given for {}, so the highest mark stands in; please confirm it",
                "{} 未注明满分，暂以最高分代替，请确认",
                some(questions)
            )
        }
        Cause::TotalDiffers { students, sum, total } => tr!(
            language,
            "the marks add up to {} but the total says {}; the two differ for {}",
            "各题之和为 {}，而总分为 {}；共有 {}不一致",
            number(*sum),
            number(*total),
            language.students(*students as usize)
        ),
        Cause::Unmarked { count } => tr!(
            language,
            "answers that are not marked yet are left out ({count} in all)",
            "尚未评分的作答未计入（共 {count} 处）"
        ),
        Cause::BlanksNotAsked { questions } => tr!(
            language,
            "the blanks on {} come in blocks, as with options or booklets, so they count as not asked",
            "有 {}的空白成片出现，像是选做题或分卷，因此按未考查处理",
            language.questions(*questions as usize)
        ),
        Cause::MatchedByPosition => {
            tr!(language, "its rows are matched to the questions by position", "各行按顺序与试题对应")
        }
        Cause::UnusedTags { questions } => tr!(language, "nobody answered {}", "以下试题无人作答：{}", some(questions)),
        Cause::Untagged { questions } => {
            tr!(
                language,
                "there is no concept for {}, which will count only towards the overall level",
                "{} 没有知识点，仅计入总体水平",
                some(questions)
            )
        }
        Cause::ReadAsShares => tr!(
            language,
            "no mark is above 1, so marks are read as fractions of each maximum",
            "所有分数都不超过 1，按各题满分的比例处理"
        ),
        Cause::ReadAsTags => {
            tr!(language, "it is read as a table of questions and their concepts", "按试题与知识点的对应表处理")
        }
        Cause::Attempts { students } => {
            tr!(
                language,
                "{} made several attempts, and one counts: the first finished, unless you choose another",
                "{}有多次作答，只计一次：默认为首次完成的作答",
                language.students(*students as usize)
            )
        }
        Cause::RowNumbers => {
            tr!(
                language,
                "students have no ids or names, so they are numbered and not joined to other subjects",
                "学生没有学号或姓名，按行号编号，不与其他学科关联"
            )
        }
        Cause::SameName { name } => {
            tr!(language, "students called “{name}” are told apart by their class", "同名学生“{name}”按班级区分")
        }
        Cause::Merged { files } => tr!(language, "merged from {}", "由以下文件合并：{}", language.list(files, 8)),
        Cause::SkippedTable => {
            tr!(language, "left out, as it has no marks for single questions", "没有单题得分，未使用")
        }
        Cause::RowLeftOut { text, why } => {
            tr!(language, "the row “{text}” is left out ({})", "未使用“{text}”所在行（{}）", reason(*why, language))
        }
        Cause::ColumnLeftOut { heading, why } => {
            tr!(
                language,
                "the column “{}” is left out ({})",
                "未使用“{}”列（{}）",
                short(heading, 40),
                reason(*why, language)
            )
        }
    }
}
