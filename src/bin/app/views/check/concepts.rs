//! The paper's concepts: renaming, merging, exporting, and suggestions from the answers.

use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    diagnosis::retag::Suggestion,
    exam::tagging,
    protocol::ExportTags,
    report::{research, words},
    tr,
};

use super::Open;
use crate::views::parts::{Pages, button, field, live, phrase};

pub(super) fn panel(open: Open) -> AnyView {
    let Open { app, at } = open;
    let concepts = Memo::new(move |_| open.paper().concepts());
    let rename = move |from: &str, to: &str| app.edit(at, |own, paper| tagging::rename(own, paper, from, to));
    let pages = Pages::new(30, move || concepts.read().len());
    let row = move |name: String| {
        let name = StoredValue::new(name);
        let count =
            move || open.paper().kept().filter(|question| question.concepts.contains(&name.read_value())).count();
        let label = tr!(app.lang(), "Rename {}", "重命名 {}", name.get_value());
        view! { <li class="bare">{field(label, "text", move || name.get_value(), move |to| rename(&name.get_value(), &to))}<span class="muted">{phrase(move || app.lang().questions(count()))}</span></li> }
    };
    let hints = move || {
        let hint = |(first, second): (&String, &String)| {
            let (from, to) = (second.clone(), first.clone());
            let text = tr!(app.lang(), "“{second}” looks like “{first}”. ", "“{second}”与“{first}”很像。");
            view! { <p class="caution">{text}{button(app.say("Merge", "合并"), "", move || rename(&from, &to))}</p> }
        };
        tagging::near_duplicates(&concepts.read()).into_iter().take(5).map(hint).collect_view().into_any()
    };
    let (suggestions, checking) = (RwSignal::new(None::<Vec<Suggestion>>), RwSignal::new(false));
    let check = move |_| {
        checking.set(true);
        let paper = untrack(|| open.paper());
        spawn_local(async move {
            suggestions.try_set(app.check_tags(paper).await);
            checking.try_set(false);
        });
    };
    view! {
        <section class="card">
            <h2>{app.say("Concepts", "知识点")}</h2>
            <p class="muted small">{phrase(move || if concepts.read().is_empty() {
                app.say("None yet. Without them you still get overall levels and question analysis.", "尚无知识点。此时仍可得到总体水平和试题分析。")
            } else {
                app.say("Edit a name to rename it everywhere. Two with one name merge.", "修改名称即可全部重命名，同名的知识点会合并。")
            })}</p>
            {live(hints)}
            <ul class="concepts">
                <For each=move || concepts.get().into_iter().take(pages.range().end).skip(pages.range().start) key=Clone::clone children=row/>
            </ul>
            {pages.controls(app)}
            <div class="row" hidden=move || concepts.read().is_empty()>
                {button(app.say("Export tags", "导出标注"), "", move || app.download(ExportTags { paper: untrack(|| open.paper()) }))}
                <button type="button" disabled=checking on:click=check>{app.say("Check tags against the answers", "用作答数据检查标注")}</button>
            </div>
            <div role="status">{live(move || suggestions.get().map(|list| suggested(open, list, suggestions)).into_any())}</div>
        </section>
    }
    .into_any()
}

fn suggested(open: Open, list: Vec<Suggestion>, all: RwSignal<Option<Vec<Suggestion>>>) -> AnyView {
    let (Open { app, at }, paper) = (open, untrack(|| open.paper()));
    if list.is_empty() {
        return view! { <p>{app.say("The answers give no reason to change a tag.", "作答数据未显示需要修改的标注。")}</p> }.into_any();
    }
    let item = |suggestion: Suggestion| {
        let label = paper.questions.get(suggestion.place as usize)?.label.clone();
        let text = research::suggestion(&suggestion, &words::short(&label, 30), app.lang());
        let accept = move || {
            app.edit(at, |own, paper| {
                let kept = paper
                    .questions
                    .iter()
                    .filter(|question| question.label == label)
                    .flat_map(|question| &question.concepts);
                own.question(&label).concepts = Some(
                    kept.filter(|name| Some(*name) != suggestion.remove.as_ref())
                        .chain(&suggestion.add)
                        .cloned()
                        .collect(),
                );
            });
            all.write().iter_mut().for_each(|list| list.retain(|other| other.place != suggestion.place));
        };
        Some(view! { <p class="caution">{text}" "{button(app.say("Accept", "采纳"), "", accept)}</p> })
    };
    list.into_iter().take(30).filter_map(item).collect_view().into_any()
}
