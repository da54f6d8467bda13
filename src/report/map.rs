//! The student-by-concept mastery map.

use maud::{Markup, html};

use super::{Context, tr, wide, words};
use crate::diagnosis::{Estimate, Verdict};

/// The map for the students in `seats`.
pub fn view(context: &Context<'_>, at: usize, seats: &[usize]) -> Markup {
    let (subject, language) = (&context.subjects()[at], context.language);
    let (concepts, has_classes) = (0..subject.diagnosis.concepts.len(), !subject.diagnosis.classes.is_empty());
    let names = || concepts.clone().map(|concept| words::concept(subject, concept, language));
    let upright = concepts.len() > 8 && names().any(|name| name.chars().count() > 5);
    let cell = |estimate: &Estimate| {
        let verdict = estimate.verdict(context.pass);
        let (name, range, marks) = (words::verdict(verdict, language), words::range(estimate), words::marks(estimate));
        html! {
            @if verdict == Verdict::NotAssessed { td.unasked title=(name) { "–" } } @else {
                td.(words::style(verdict)) title=(tr!(language, "{name}: mastery {range}, marks {marks}", "{name}：掌握度 {range}，得分 {marks}")) {
                    (words::sign(verdict)) " ~" (words::about(estimate)) @if estimate.questions == 1 { "†" } small { (marks) }
                }
            }
        }
    };
    let table = html! {
        table.map.by-student.upright[upright] {
            thead { tr {
                th scope="col" { (context.say("Student", "学生")) }
                @if has_classes { th scope="col" { (context.say("Class", "班级")) } }
                @for name in names() { th.concept scope="col" title=(name) { span { (words::short(name, 34)) } } }
            } }
            tbody { @for &seat in seats {
                @let student = &subject.paper.students[seat];
                tr {
                    th scope="row" {
                        (context.link("students", &[at, seat], words::short(student.called(), 40)))
                        @if student.called() != student.id { small { (words::short(&student.id, 30)) } }
                    }
                    @if has_classes { td.text { (student.class) } }
                    @for estimate in subject.diagnosis.of(seat) { (cell(estimate)) }
                }
            } }
        }
    };
    html! {
        @if let Some(caution) = words::caution(subject, language) { p.caution { (caution) } }
        (wide(context.say("Mastery by student and concept", "各学生各知识点的掌握度"), table))
        (words::legend(context))
        p.muted { (context.say("Each cell has the mastery in percent, with the marks earned under it. ", "每格上方为掌握度（%），下方为实际得分。")) (words::mastery_means(language)) }
    }
}
