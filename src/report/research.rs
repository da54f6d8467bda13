//! The views for researchers: held-out metrics, the comparison of models, and its case study.

use maud::{Markup, html};

use super::{
    Language,
    charts::{Plot, Series},
    tr, wide, words,
};
use crate::diagnosis::{
    Metrics, Model, Results, Scored, Transfer,
    comparison::{Comparison, Entrant, Gain, Row},
    retag::Suggestion,
};

pub fn model(model: Model, language: Language) -> &'static str {
    match model {
        Model::Linked => language.pick("Linked", "联结模型"),
        Model::NeuralCd => "NeuralCD",
        Model::KaNcd => "KaNCD",
    }
}

pub fn transfer(transfer: Transfer, language: Language) -> &'static str {
    match transfer {
        Transfer::None => language.pick("alone", "不迁移"),
        Transfer::Layers => language.pick("with layers", "迁移网络层"),
        Transfer::Students => language.pick("with students", "迁移学生"),
        Transfer::RandomLayer => language.pick("with a random layer (control)", "随机冻结层（对照）"),
    }
}

pub fn entrant(entrant: Entrant, language: Language) -> String {
    match entrant {
        Entrant::QuestionMean => tr!(language, "Question’s mean (control)", "试题平均分（对照）"),
        Entrant::PercentByTopic => tr!(language, "Percent by topic (control)", "知识点得分率（对照）"),
        Entrant::Trained(which, how) => format!("{} {}", model(which, language), transfer(how, language)),
    }
}

fn figure(value: Option<f32>) -> Markup {
    html! { td.number { (value.map_or("–".into(), |value| format!("{value:.3}"))) } }
}

fn metric_headings(language: Language) -> Markup {
    html! { @for heading in ["AUC", language.pick("Accuracy", "准确率"), "RMSE", "MAE", language.pick("Log loss", "对数损失")] { th.number scope="col" { (heading) } } }
}

fn metric_cells(metrics: Option<Metrics>) -> Markup {
    let values = metrics.map_or([None; 5], |m| [m.auc, Some(m.accuracy), Some(m.rmse), Some(m.mae), Some(m.log_loss)]);
    html! { @for value in values { (figure(value)) } }
}

/// How well the last run predicted answers that it had not seen.
pub fn held_out(results: &Results, language: Language) -> Markup {
    let network = results.settings.is_network();
    let table = html! {
        table.plain.metrics {
            thead { tr {
                th scope="col" { (language.pick("Subject", "学科")) }
                (metric_headings(language))
                @if network { th scope="col" { (language.pick("Source", "源学科")) } th.number scope="col" { (language.pick("Answers a second", "每秒作答数")) } }
            } }
            tbody { @for subject in &results.subjects { tr {
                th scope="row" { (subject.paper.subject) }
                (metric_cells(subject.diagnosis.metrics))
                @if let Some(training) = &subject.diagnosis.fit.training {
                    td { (training.source.as_deref().unwrap_or("–")) }
                    td.number.rate { (training.answers_per_second.round()) }
                }
            } } }
        }
    };
    html! {
        (wide(language.pick("Held-out metrics", "留出指标"), table))
        p.muted.small { @if network {
            (language.pick("Measured on a tenth of the answers that served neither to train nor to stop. The mastery shown comes from a second fit on every answer.", "在既未用于训练也未用于早停的十分之一作答上测得。所示掌握度来自使用全部作答的第二次拟合。"))
        } @else {
            (language.pick("Each answer is predicted from the student’s other answers. The questions’ curves did see it, which flatters a small class; Compare models holds answers out of everything.", "每个作答由该生的其他作答预测。试题参数使用过该作答，人数少时结果会偏好；“模型比较”则完全留出作答。"))
        } }
    }
}

fn points(gain: Gain) -> String {
    format!("{:+.1} ({:+.1}, {:+.1})", gain.auc * 100.0, gain.low * 100.0, gain.high * 100.0)
}

/// One plain sentence on whether transfer helped the default model.
pub fn conclusion(subject: &Comparison, language: Language) -> Option<String> {
    let name = &subject.split.visible.subject;
    let Some(gain) = subject.row(Entrant::Trained(Model::Linked, Transfer::Students)).and_then(|row| row.gain) else {
        let moved_on = subject.rows.iter().any(|row| matches!(row.entrant, Entrant::Trained(Model::NeuralCd, _)));
        return moved_on.then(|| {
            tr!(language, "{name} had no source, so transfer was not tried.", "{name}没有源学科，未尝试迁移。")
        });
    };
    let [by, low, high] = [gain.auc, gain.low, gain.high].map(|value| value * 100.0);
    Some(match (gain.low > 0.0, gain.high < 0.0) {
        (true, _) => tr!(
            language,
            "Transfer helped {name}: AUC rose by {by:.2} points ({low:.2} to {high:.2}).",
            "迁移对{name}有帮助：AUC 提高 {by:.2} 个点（{low:.2} 至 {high:.2}）。"
        ),
        (_, true) => tr!(
            language,
            "Transfer hurt {name}: AUC changed by {by:.2} points ({low:.2} to {high:.2}).",
            "迁移对{name}不利：AUC 变化 {by:.2} 个点（{low:.2} 至 {high:.2}）。"
        ),
        _ => tr!(
            language,
            "Transfer made no clear difference to {name}: {by:+.2} AUC points ({low:.2} to {high:.2}).",
            "迁移对{name}没有明显影响：AUC 变化 {by:+.2} 个点（{low:.2} 至 {high:.2}）。"
        ),
    })
}

fn is_headline(row: &&std::sync::Arc<Row>) -> bool {
    !matches!(row.entrant, Entrant::QuestionMean | Entrant::Trained(_, Transfer::Layers | Transfer::RandomLayer))
}

/// One subject's table and pictures.
pub fn comparison(subject: &Comparison, language: Language) -> Markup {
    let best = subject.rows.iter().filter_map(|row| row.metrics.auc).fold(0.0, f32::max);
    let table = html! {
        table.plain.comparison {
            thead { tr {
                th scope="col" { (language.pick("Model", "模型")) } (metric_headings(language)) th.number scope="col" { "DOA" }
                th.number scope="col" { (language.pick("AUC points gained (95% interval)", "AUC 提升点数（95% 区间）")) }
            } }
            tbody { @for row in &subject.rows { tr.best[row.metrics.auc == Some(best)] {
                th scope="row" { (entrant(row.entrant, language)) } (metric_cells(Some(row.metrics))) (figure(row.agreement))
                td.number { (row.gain.map_or("–".into(), points)) }
            } } }
        }
    };
    let series = |row: &Row, points| Series { name: entrant(row.entrant, language), points };
    let calibration: Vec<_> =
        subject.rows.iter().filter(is_headline).map(|row| series(row, row.calibration.clone())).collect();
    let trained = subject.rows.iter().filter(|row| !row.losses.is_empty());
    let learning: Vec<_> = trained
        .map(|row| series(row, row.losses.iter().zip(1_u16..).map(|(&loss, epoch)| [epoch.into(), loss]).collect()))
        .collect();
    html! {
        (wide(language.pick("Comparison of models", "模型比较"), table))
        p.muted.small { (tr!(
            language,
            "{} answers are held out. A transfer’s gain is over the same model alone; any other is over the question’s mean.",
            "共留出 {} 个作答。迁移的提升相对于同一模型不迁移时；其余相对于试题平均分。",
            subject.split.hidden.len()
        )) }
        div.cards {
            (Plot { title: language.pick("Calibration: mean score", "校准：实际平均得分"), x_label: language.pick("predicted", "预测值"), series: &calibration, guide: Some([[0.0; 2], [1.0; 2]]) }.draw())
            @if !learning.is_empty() {
                (Plot { title: language.pick("Learning curves: loss on the stopping answers", "学习曲线：验证损失"), x_label: language.pick("epoch", "轮次"), series: &learning, guide: None }.draw())
            }
        }
    }
}

/// What the default model gains from each source, and on shorter papers.
pub fn transfer_gains(subjects: &[Comparison], language: Language) -> Markup {
    let name = |subject: &Comparison| subject.split.visible.subject.clone();
    let line = |subject: &Comparison| Series {
        name: name(subject),
        points: subject.by_length.iter().map(|(length, gain)| [*length, gain.auc * 100.0]).collect(),
    };
    let lines: Vec<_> = subjects.iter().filter(|subject| !subject.by_length.is_empty()).map(line).collect();
    let longest = lines.iter().flat_map(|line| &line.points).map(|point| point[0]).fold(1.0, f32::max);
    let title = language.pick(
        "AUC points that each target (row) gains from each source (column)",
        "各目标学科（行）从各源学科（列）获得的 AUC 提升点数",
    );
    let table = html! {
        table.map.by-class {
            thead { tr { td {} @for source in subjects { th scope="col" { (words::short(&name(source), 18)) } } } }
            tbody { @for target in subjects { tr {
                th scope="row" { (name(target)) }
                @for source in subjects {
                    @match target.by_source.iter().find(|(from, _)| *from == name(source)) {
                        Some(&(_, gain)) => {
                            @let (style, sign) = if gain.low > 0.0 { ("secure", "●") } else if gain.high < 0.0 { ("needs", "▼") } else { ("unclear", "○") };
                            td.(style) title=(points(gain)) { (sign) (format!(" {:+.1}", gain.auc * 100.0)) }
                        }
                        None => td.unasked { "–" },
                    }
                }
            } } }
        }
    };
    html! {
        div.cards {
            figure.plot { figcaption { (title) } (wide(title, table)) p.muted.small { (language.pick("● and ▼: the 95% interval excludes zero.", "● 和 ▼：95% 区间不含零。")) } }
            @if !lines.is_empty() { (Plot {
                title: language.pick("AUC points gained from transfer", "迁移带来的 AUC 提升点数"),
                x_label: language.pick("questions answered in the target", "目标学科的作答题数"),
                series: &lines,
                guide: Some([[0.0, 0.0], [longest, 0.0]]),
            }.draw()) }
        }
    }
}

/// One student's hidden answers beside an entrant's predictions, in each subject that they sat.
pub fn case_study(subjects: &[Comparison], seats: &[Option<u32>], which: Entrant, language: Language) -> Markup {
    let card = |(subject, seat): (&Comparison, &Option<u32>)| {
        let (row, paper) = (subject.row(which).or_else(|| subject.row(which.baseline()?))?, &subject.split.visible);
        let own: Vec<_> = subject
            .split
            .hidden
            .iter()
            .zip(&row.predicted)
            .filter(|(answer, _)| Some(answer.student) == *seat)
            .map(|(answer, &predicted)| {
                (answer.question, Scored { student: answer.student, share: answer.share, predicted })
            })
            .collect();
        let (hits, count) = (own.iter().filter(|(_, scored)| scored.is_hit()).count(), own.len());
        (count > 0).then(|| html! {
            section.card {
                h3 { (paper.subject) " " span.muted { (tr!(language, "{hits} of {count} hit ({}%)", "命中 {hits}/{count}（{}%）", (hits * 100 + count / 2) / count)) } }
                table.plain {
                    thead { tr {
                        th scope="col" { (language.pick("Question", "试题")) }
                        @for heading in [language.pick("Predicted", "预测"), language.pick("Actual", "实际"), language.pick("Hit", "命中")] { th.number scope="col" { (heading) } }
                    } }
                    tbody { @for (question, scored) in own.into_iter().take(200) { tr {
                        th scope="row" { (words::short(&paper.questions[question as usize].label, 30)) }
                        td.number { (format!("{:.2}", scored.predicted)) } td.number { (words::number(scored.share)) }
                        td.number { (if scored.is_hit() { "✓" } else { "✗" }) }
                    } } }
                }
            }
        })
    };
    html! { div.cards { @for card in subjects.iter().zip(seats).filter_map(card) { (card) } } }
}

/// A suggested change of tags, with its evidence.
pub fn suggestion(suggestion: &Suggestion, label: &str, language: Language) -> String {
    let change = match (&suggestion.add, &suggestion.remove) {
        (Some(add), Some(remove)) => tr!(language, "tag it “{add}” in place of “{remove}”", "将“{remove}”改为“{add}”"),
        (Some(add), None) => tr!(language, "add “{add}”", "增加“{add}”"),
        (None, remove) => tr!(language, "remove “{}”", "去掉“{}”", remove.as_deref().unwrap_or_default()),
    };
    let (students, digits) =
        (language.students(suggestion.answers as usize), (suggestion.gain / std::f32::consts::LN_10) as usize);
    let odds = format!("1{}", "0".repeat(digits.min(6)));
    tr!(
        language,
        "{label}: {change}. The answers of {students} are over {odds} times as likely that way.",
        "{label}：{change}。这样一来，{students}的作答出现的可能性是原来的 {odds} 倍以上。"
    )
}
