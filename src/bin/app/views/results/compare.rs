//! Compare models: the TLCD paper's experiments on the user's own files.

use std::sync::Arc;

use leptos::prelude::*;
use tlcd::{
    diagnosis::{Model, Transfer, comparison::Entrant},
    exam::{Paper, Roster},
    protocol::{ExportComparison, compare::LINKED_WITH_TRANSFER, plan},
    report::research,
};

use super::people;
use crate::{
    route::View,
    state::App,
    views::{
        diagnose::cancel,
        parts::{button, empty, live, markup, nothing, pick, search, subject_tabs, tick},
    },
};

pub fn page(app: App) -> AnyView {
    let names: Vec<String> = app.sound().iter().map(|paper| paper.subject.clone()).collect();
    if names.is_empty() {
        return empty(app, app.say("There is no subject to compare models on yet.", "还没有可用于比较模型的学科。"));
    }
    let as_in_paper = RwSignal::new(false);
    let pairing = (!plan::papers_pairing(&names).is_empty()).then(|| {
        let label = app.say(
            "Pair subjects as the paper does: maths to the sciences, English to the humanities",
            "按论文配对：数学迁移到理科，英语迁移到文科",
        );
        tick(label, move || as_in_paper.get(), move |on| as_in_paper.set(on))
    });
    let started = Memo::new(move |_| !app.comparison.read().is_empty());
    let running = move || app.job.read().is_some();
    let export = move || {
        app.download(ExportComparison {
            subjects: app.comparison.get_untracked(),
            settings: app.compared_with.get_value(),
        })
    };
    view! {
        <section class="card">
            <p>{app.say(
                "A fifth of the answers is hidden, and every model predicts them from the rest. It takes up to a few minutes, and results appear as they finish.",
                "隐去五分之一的作答，由各模型根据其余作答进行预测。最多需要几分钟，结果会陆续显示。",
            )}</p>
            <div class="row">
                <button type="button" class="primary large" disabled=running on:click=move |_| app.compare(as_in_paper.get_untracked())>{app.say("Compare", "开始比较")}</button>
                {cancel(app)}
                <progress aria-label=app.say("Comparing", "比较中") hidden=move || !running()></progress>
                <span hidden=move || !started.get() || running()>{button(app.say("Comparison CSV", "比较结果 CSV"), "", export)}</span>
                {pairing}
            </div>
        </section>
        {live(move || if started.get() { untrack(|| results(app)) } else { nothing() })}
    }
    .into_any()
}

fn results(app: App) -> AnyView {
    let (language, all) = (app.lang(), app.comparison);
    let papers: Vec<Arc<Paper>> = all.read().iter().map(|subject| subject.split.visible.clone()).collect();
    let count = papers.len();
    let current = Memo::new(move |_| app.route.get().subject.filter(|&at| at < count).unwrap_or(0));
    let conclusions = move || {
        all.read()
            .iter()
            .filter_map(|subject| research::conclusion(subject, language))
            .map(|line| view! { <li>{line}</li> })
            .collect_view()
            .into_any()
    };
    view! {
        <section class="card">
            <h2>{app.say("Does transfer help?", "迁移有帮助吗？")}</h2>
            <ul class="conclusions">{live(conclusions)}</ul>
            {(count > 1).then(|| live(move || markup(research::transfer_gains(&all.read(), language))))}
        </section>
        {subject_tabs(app, View::Compare, papers.iter().map(|paper| paper.subject.clone()).collect(), current)}
        <section class="card">{live(move || all.read().get(current.get()).map(|subject| markup(research::comparison(subject, language))).into_any())}</section>
        {case_study(app, papers)}
    }
    .into_any()
}

fn case_study(app: App, papers: Vec<Arc<Paper>>) -> AnyView {
    let (text, entrant) = (RwSignal::new(String::new()), RwSignal::new(LINKED_WITH_TRANSFER));
    let roster = Roster::new(&papers);
    let trained = Model::ALL.iter().flat_map(|&model| {
        [Transfer::None, Transfer::Layers, Transfer::Students].map(|transfer| Entrant::Trained(model, transfer))
    });
    let options = trained
        .filter(|&entrant| entrant != Entrant::Trained(Model::Linked, Transfer::Layers))
        .map(|entrant| (entrant, research::entrant(entrant, app.lang())));
    let study = move || {
        let papers: Vec<&Paper> = papers.iter().map(Arc::as_ref).collect();
        let Some(found) = people::find(&papers, &roster, &text.get(), 1).pop() else {
            return view! { <p>{app.say("Nobody who sat a paper matches that.", "没有符合条件的考生。")}</p> }
                .into_any();
        };
        let answers =
            research::case_study(&app.comparison.read(), &roster.people[found.person].seats, entrant.get(), app.lang());
        view! { <p><strong>{found.student.called().to_owned()}</strong></p>{markup(answers)} }.into_any()
    };
    view! {
        <section class="case-study">
            <h2>{app.say("One student’s hidden answers", "个案：一名学生被隐去的作答")}</h2>
            <div class="row">
                {search(app.say("Search by name, id or class", "按姓名、学号或班级查找"), text)}
                {pick(app.say("Model", "模型"), options, move || entrant.get(), move |chosen| entrant.set(chosen))}
            </div>
            {live(study)}
        </section>
    }
    .into_any()
}
