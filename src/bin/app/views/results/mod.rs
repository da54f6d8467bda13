//! The Results step. The views' contents come from the library's `report` module.

mod compare;
mod export;
mod people;
mod subject;

use std::sync::Arc;

use leptos::prelude::*;
use tlcd::{
    diagnosis::Share,
    protocol::Format,
    report::{Audience, Context, overview},
};

use super::parts::{button, empty, live, markup, nothing, phrase};
use crate::{
    route::View,
    state::{App, Shown},
};

/// One run's results, for the views that show them.
#[derive(Clone, Copy)]
struct Scene {
    app: App,
    shown: StoredValue<Arc<Shown>>,
}

impl Scene {
    /// Looks at the results, and tracks the pass level.
    fn with<T>(self, look: impl FnOnce(&Context<'_>) -> T) -> T {
        let shown = self.shown.get_value();
        look(&Context { live: true, ..Context::new(&shown.results, self.app.pass.get(), self.app.lang()) })
    }

    fn draw(self, draw: impl Fn(&Context<'_>) -> maud::Markup + Send + Sync + 'static) -> AnyView {
        live(move || markup(self.with(&draw)))
    }
}

pub fn page(app: App, view: View) -> AnyView {
    let tabs = [
        (View::Overview, app.say("Overview", "总览")),
        (View::Classes, app.say("Classes", "班级")),
        (View::Map, app.say("Mastery map", "掌握度图")),
        (View::Students, app.say("Students", "学生")),
        (View::Questions, app.say("Questions", "试题")),
        (View::Export, app.say("Print and export", "打印与导出")),
        (View::Compare, app.say("Compare models", "模型比较")),
    ];
    let title = tabs.iter().find(|tab| tab.0 == view).map_or("", |tab| tab.1);
    let tab = move |(own, name): (View, &'static str)| {
        let by_subject = matches!(own, View::Classes | View::Map | View::Questions);
        let href = move || own.href(app.route.get().subject.filter(|_| by_subject).as_slice());
        view! { <a href=href aria-current=(own == view).then_some("page")>{name}</a> }
    };
    let body = move || {
        if view == View::Compare {
            return untrack(|| compare::page(app));
        }
        let Some(shown) = app.shown.get() else {
            return empty(app, app.say("There are no results yet.", "还没有诊断结果。"));
        };
        let scene = Scene { app, shown: StoredValue::new(shown) };
        untrack(|| match view {
            View::Overview => scene.draw(overview::view),
            View::Students => people::page(scene),
            View::Export => export::page(scene),
            _ => subject::page(scene, view),
        })
    };
    view! {
        <nav class="tabs" aria-label=app.say("Results", "结果")>{tabs.map(tab)}</nav>
        <div class="row spread heading">
            <h1>{title}</h1>
            <div class="row" hidden=move || view == View::Compare || app.shown.read().is_none()>
                {pass_level(app)}
                {(view != View::Export).then(|| button(app.say("Mastery CSV", "掌握度 CSV"), "", move || app.export(Format::Mastery, Audience::default())))}
            </div>
        </div>
        {live(move || staleness(app))}
        {live(body)}
    }
    .into_any()
}

fn pass_level(app: App) -> AnyView {
    let set = move |event| {
        app.pass.set(Share::new(f32::from(event_target_value(&event).parse::<u8>().unwrap_or(60)) / 100.0));
        app.touch();
    };
    view! {
        <label class="field inline">
            <span>{app.say("Pass level", "达标线")}</span>
            <input type="range" min="20" max="95" step="5" prop:value=move || app.pass.get().percent().to_string() on:input=set/>
            <strong>{phrase(move || format!("{}%", app.pass.get().percent()))}</strong>
        </label>
    }
    .into_any()
}

fn staleness(app: App) -> AnyView {
    if app.job.read().as_ref().is_some_and(|job| !job.is_comparison) {
        return view! { <p class="caution" role="status">{app.say("Diagnosing again… ", "正在重新诊断……")}{button(app.say("Cancel", "取消"), "", move || app.cancel())}</p> }.into_any();
    }
    if app.shown.get().is_none_or(|shown| shown.revision == app.revision.get()) {
        return nothing();
    }
    let text = app.say("These results are from before your last change. ", "这些结果早于您最近的修改。");
    view! { <p class="caution">{text}{button(app.say("Diagnose again", "重新诊断"), "primary", move || app.diagnose())}</p> }.into_any()
}
