//! Whole documents: the standalone report, and pages to print.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Context, classes, map, overview, questions, student, tr, words};
use crate::{diagnosis::classes::Group, exam::natural_key};

const STYLE: &str = include_str!("../../static/report.css");

/// A report for more students than this leaves their pages to the reports for each class.
const MOST_STUDENTS: usize = 300;
const MOST_QUESTIONS: usize = 200;
/// Class columns that fit across a page.
const CLASSES_ACROSS: usize = 12;

fn title(context: &Context<'_>) -> String {
    let title = context.say("Mastery report", "掌握度报告");
    context.class.filter(|class| !class.is_empty()).map_or(title.to_owned(), |class| format!("{title} · {class}"))
}

/// One file that opens offline, runs no script and fetches nothing.
pub fn standalone(context: &Context<'_>) -> Markup {
    let few = context.subjects().iter().all(|subject| subject.paper.students.len() <= MOST_STUDENTS);
    html! {
        (DOCTYPE)
        html lang=(context.language.tag()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
                title { (title(context)) }
                style { (PreEscaped(STYLE)) }
            }
            body { main.document {
                h1 { (title(context)) }
                nav { ul.legend {
                    @for (at, subject) in context.subjects().iter().enumerate() { li { a href={ "#subject-" (at) } { (subject.paper.subject) } } }
                    @if few { li { a href="#students" { (context.say("Students", "学生")) } } }
                } }
                (overview::view(context))
                @for at in 0..context.subjects().len() { (chapter(context, at, few)) }
                @if few { div #students { (student_pages(context)) } } @else {
                    p.caution { (tr!(
                        context.language,
                        "With more than {MOST_STUDENTS} students, each student’s page is in the report for their class, and every figure is in mastery.csv.",
                        "学生超过 {MOST_STUDENTS} 人时，个人页面见各班报告，全部数据见 mastery.csv。"
                    )) }
                }
                p.made-with { (context.made_with()) }
            } }
        }
    }
}

/// A subject's classes, or its whole year if it has none.
fn groups<'a>(context: &Context<'a>, at: usize) -> &'a [Group] {
    let diagnosis = &context.subjects()[at].diagnosis;
    if diagnosis.classes.is_empty() { std::slice::from_ref(&diagnosis.year) } else { &diagnosis.classes }
}

fn chapter(context: &Context<'_>, at: usize, with_students: bool) -> Markup {
    let subject = &context.subjects()[at];
    let count = subject.diagnosis.classes.len();
    html! {
        section.chapter id={ "subject-" (at) } {
            h2 { (subject.paper.subject) }
            @for first in (0..count.max(1)).step_by(CLASSES_ACROSS) { (classes::map(context, at, first..count.min(first + CLASSES_ACROSS))) }
            @for group in groups(context, at) {
                section.card { h3 { (context.say("Reteach", "重讲建议")) " " (group.name) } (classes::reteach(context, at, group)) }
            }
            @if with_students {
                h3 { (context.say("Students", "学生")) }
                (map::view(context, at, &(0..subject.paper.students.len()).collect::<Vec<_>>()))
            }
            h3 { (context.say("Questions", "试题")) }
            (questions::summary(context, at))
            (questions::table(context, at, 0, MOST_QUESTIONS))
            @if subject.diagnosis.questions.len() > MOST_QUESTIONS {
                p.muted { (tr!(context.language, "The first {MOST_QUESTIONS} are shown; questions.csv has them all.", "仅列前 {MOST_QUESTIONS} 题，全部见 questions.csv。")) }
            }
        }
    }
}

/// A page for each student, class by class, with nobody else's data on it.
pub fn student_pages(context: &Context<'_>) -> Markup {
    let mut people = context.results.roster().people;
    people.sort_by_cached_key(|person| {
        let student = student::who(context, person);
        [&student.class, &student.id].map(|text| natural_key(text))
    });
    html! { @for person in &people { (student::view(context, person, true)) } }
}

/// For each class, what to teach again in each subject.
pub fn class_pages(context: &Context<'_>) -> Markup {
    let mut names = context.results.classes(false);
    if context.subjects().iter().any(|subject| subject.diagnosis.classes.is_empty()) {
        names.push(String::new());
    }
    html! {
        @for name in &names {
            article.sheet.class-summary {
                h2 { (context.say("Class summary", "班级小结")) " " (name) }
                @for (at, subject) in context.subjects().iter().enumerate() {
                    @if let Some(group) = groups(context, at).iter().find(|group| group.name == *name) {
                        @let absent = subject.paper.absent.iter().filter(|student| name.is_empty() || student.class == *name);
                        section.card {
                            h3 { (subject.paper.subject) " " span.muted {
                                (context.language.students(group.size as usize)) " · " (tr!(context.language, "average {}%", "平均得分率 {}%", group.overall.marks.percent()))
                                @if absent.clone().next().is_some() { " · " (tr!(context.language, "absent: {}", "缺考：{}", context.language.list(absent.map(|s| s.called()), 12))) }
                            } }
                            (classes::reteach(context, at, group))
                        }
                    }
                }
                p.made-with { (context.made_with()) }
            }
        }
    }
}

/// One page for the head, which names no student.
pub fn head_page(context: &Context<'_>) -> Markup {
    let language = context.language;
    let named = (24 / context.subjects().len().max(1)).clamp(1, 3);
    html! {
        article.sheet.head-summary {
            h2 { (title(context)) }
            (overview::first_things(context, 6))
            table.plain {
                thead { tr {
                    th scope="col" { (context.say("Subject", "学科")) }
                    @for heading in [context.say("Sat", "实考"), context.say("Absent", "缺考"), context.say("Average", "平均得分率"), context.say("Reliability", "信度")] {
                        th.number scope="col" { (heading) }
                    }
                    th scope="col" { (context.say("Weakest concepts", "最薄弱的知识点")) }
                } }
                tbody { @for subject in context.subjects() {
                    @let in_doubt = words::in_doubt(subject);
                    tr {
                        th scope="row" { (words::short(&subject.paper.subject, 30)) }
                        td.number { (subject.paper.students.len()) }
                        td.number { (subject.paper.absent.len()) }
                        td.number { (overview::group(context, subject).overall.marks.percent()) "%" }
                        td.number { (subject.diagnosis.quality.reliability.map_or("–".into(), |value| format!("{value:.2}"))) }
                        td { @for (concept, estimate) in overview::weakest(context, subject, named) { div {
                            (words::short(words::concept(subject, concept, language), 44)) " " (estimate.mastery.percent()) "%"
                            @if words::questions_on(subject, concept).count() == 1 { (words::one_question(context)) }
                            @if in_doubt[concept] { (words::doubt_mark(context)) }
                        } } }
                    }
                } }
            }
            p.muted.small { (words::mastery_means(language)) }
            p.made-with { (context.made_with()) }
        }
    }
}
