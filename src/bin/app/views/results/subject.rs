//! The views of one subject: classes, the mastery map and questions.

use leptos::prelude::*;
use tlcd::{
    report::{classes, map, questions},
    tr,
};

use super::Scene;
use crate::{
    route::View,
    views::parts::{Pages, choice, live, markup, phrase, subject_tabs},
};

/// The cells on one page of a map. The browser lays them all out in one task.
const MOST_CELLS: usize = 1000;

pub fn page(scene: Scene, view: View) -> AnyView {
    let (app, names) = (
        scene.app,
        scene.with(|context| context.subjects().iter().map(|s| s.paper.subject.clone()).collect::<Vec<_>>()),
    );
    let count = names.len();
    let current = Memo::new(move |_| app.route.get().subject.filter(|&at| at < count).unwrap_or(0));
    let body = move || {
        let at = current.get();
        untrack(|| match view {
            View::Classes => by_class(scene, at),
            View::Map => by_student(scene, at),
            _ => by_question(scene, at),
        })
    };
    view! { {subject_tabs(app, view, names, current)}{live(body)} }.into_any()
}

fn class_names(scene: Scene, at: usize) -> Vec<String> {
    scene.with(|context| context.subjects()[at].diagnosis.classes.iter().map(|class| class.name.clone()).collect())
}

fn by_class(scene: Scene, at: usize) -> AnyView {
    let (app, names) = (scene.app, class_names(scene, at));
    let (count, concepts) = (names.len(), scene.with(|context| context.subjects()[at].diagnosis.concepts.len()));
    let pages = Pages::new((MOST_CELLS / concepts).clamp(2, 30), move || count);
    // Without a choice, the class that is behind on something comes first.
    let first = scene.with(|context| {
        context.subjects()[at].diagnosis.classes.iter().position(|class| class.concepts.iter().any(|c| c.behind))
    });
    let chosen = Memo::new(move |_| app.route.get().item.filter(|&class| class < count).or(first).unwrap_or(0));
    let picker = (count > 0).then(|| {
        choice(
            app.say("Class", "班级"),
            names.clone(),
            move || chosen.get(),
            move |class| View::Classes.open(&[at, class]),
        )
    });
    let title = move || match names.get(chosen.get()) {
        Some(name) => tr!(app.lang(), "What to teach {name} again", "{name} 的重讲建议"),
        None => app.say("What to teach again", "重讲建议").to_owned(),
    };
    let reteach = scene.draw(move |context| {
        let diagnosis = &context.subjects()[at].diagnosis;
        classes::reteach(context, at, diagnosis.classes.get(chosen.get()).unwrap_or(&diagnosis.year))
    });
    let no_classes = app.say(
        "The files name no classes, so everyone is shown as one group.",
        "文件中没有班级信息，因此全体学生作为一组显示。",
    );
    view! {
        <section class="card">
            {(count == 0).then(|| view! { <p class="muted">{no_classes}</p> })}
            {scene.draw(move |context| classes::map(context, at, pages.range()))}
            {pages.controls(app)}
        </section>
        <section class="card reteach"><div class="row spread"><h2>{phrase(title)}</h2>{picker}</div>{reteach}</section>
    }
    .into_any()
}

fn by_student(scene: Scene, at: usize) -> AnyView {
    let (app, names, class) = (scene.app, class_names(scene, at), RwSignal::new(0_usize));
    let subject = scene.with(|context| context.subjects()[at].clone());
    let options = [app.say("Everyone", "全体").to_owned()].into_iter().chain(names.clone()).collect();
    let picker = (!names.is_empty())
        .then(|| choice(app.say("Class", "班级"), options, move || class.get(), move |chosen| class.set(chosen)));
    let size = (MOST_CELLS / subject.diagnosis.concepts.len()).clamp(5, 50);
    let seats = Memo::new(move |_| {
        let (students, name) = (&subject.paper.students, class.get().checked_sub(1).map(|class| &names[class]));
        (0..students.len()).filter(|&seat| name.is_none_or(|name| students[seat].class == *name)).collect::<Vec<_>>()
    });
    let pages = Pages::new(size, move || seats.read().len());
    view! {
        <section class="card">
            <div class="row spread">{picker}{pages.controls(app)}</div>
            {scene.draw(move |context| map::view(context, at, &seats.read()[pages.range()]))}
        </section>
    }
    .into_any()
}

fn by_question(scene: Scene, at: usize) -> AnyView {
    let (app, subject) = (scene.app, scene.with(|context| context.subjects()[at].clone()));
    let (count, paper) = (subject.diagnosis.questions.len(), StoredValue::new(subject.paper));
    let pages = Pages::new(50, move || count);
    // The report's buttons say which question they are for, and a key if they set one.
    let correct = move |control: web_sys::Element, key: Option<String>| {
        let Some(place) = control.get_attribute("data-place").and_then(|place| place.parse::<usize>().ok()) else {
            return;
        };
        let paper = paper.get_value();
        let Some(own) = app.checked.get_untracked().iter().position(|checked| checked.paper.subject == paper.subject)
        else {
            return;
        };
        app.edit(own, |corrections, _| {
            let edit = corrections.question(&paper.questions[place].label);
            if key.is_some() { edit.key = key } else { edit.dropped = true }
        });
        app.diagnose();
    };
    let clicked = move |event: web_sys::MouseEvent| {
        let control: web_sys::Element = event_target(&event);
        if control.tag_name() == "BUTTON" {
            correct(control.clone(), control.get_attribute("data-key"));
        }
    };
    let rekeyed = move |event: web_sys::Event| {
        Some(event_target_value(&event))
            .filter(|key| !key.is_empty())
            .into_iter()
            .for_each(|key| correct(event_target(&event), Some(key)));
    };
    let dropped: Vec<_> = paper
        .read_value()
        .questions
        .iter()
        .filter(|question| question.dropped)
        .map(|question| question.label.clone())
        .collect();
    let dropped = (!dropped.is_empty()).then(|| {
        tr!(
            app.lang(),
            "Dropped: {}. You can bring a question back under Check.",
            "已剔除：{}。可在“核对”中恢复。",
            app.lang().list(dropped, 12)
        )
    });
    view! {
        <section class="card">
            {markup(scene.with(|context| questions::summary(context, at)))}
            <p class="muted">{dropped}</p>
            <div on:click=clicked on:change=rekeyed>{scene.draw(move |context| questions::table(context, at, pages.range().start, pages.range().len()))}</div>
            {pages.controls(app)}
        </section>
    }
    .into_any()
}
