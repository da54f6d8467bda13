//! The page's frame, and the view for each address.

mod check;
mod diagnose;
mod files;
mod parts;
mod privacy;
mod results;

use leptos::{ev, prelude::*};
use parts::{button, link, live};
use tlcd::report::Language;

use crate::{
    platform::{self, store},
    route::View,
    state::App,
};

#[component]
pub fn Shell(app: App) -> impl IntoView {
    // A file dropped anywhere is for us; the browser would otherwise leave the page to show it.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        if let Some(list) = event.data_transfer().and_then(|transfer| transfer.files()).filter(|list| list.length() > 0)
        {
            event.prevent_default();
            files::add_all(app, list);
            View::Files.open(&[]);
        }
    });
    Effect::new(move |before: Option<()>| {
        app.route.track();
        if before.is_some() {
            platform::focus("content");
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    let page = move || {
        let _ = gloo::utils::document_element().set_attribute("lang", app.language.get().tag());
        view! {
            {header(app)}
            <main id="content" tabindex="-1">{notices(app)} {content(app)}</main>
        }
    };
    view! {
        <div id="app">{page}</div>
        <div id="print" inner_html=app.printing></div>
    }
}

fn header(app: App) -> AnyView {
    let step = move |number: usize, view: View, name: &'static str| {
        let here = move || {
            let current = app.route.get().view;
            (current == view || view.is_result() && current.is_result()).then_some("step")
        };
        view! { <li><a href=view.href(&[]) aria-current=here><span class="count" aria-hidden="true">{number}</span>{name}</a></li> }
    };
    let other = app.lang().pick(Language::Chinese, Language::English);
    let switch = move |_| {
        let _ = store::set("language", &other);
        app.notices.write().clear();
        app.language.set(other);
    };
    view! {
        <header class="top">
            <a class="brand" href="#/files"><img src="icon.svg" alt="" width="26" height="26"/>"tlcd"</a>
            <nav aria-label=app.say("Steps", "步骤")>
                <ol class="steps">
                    {step(1, View::Files, app.say("Files", "文件"))}
                    {step(2, View::Check, app.say("Check", "核对"))}
                    {step(3, View::Diagnose, app.say("Diagnose", "诊断"))}
                    {step(4, View::Overview, app.say("Results", "结果"))}
                </ol>
            </nav>
            <div class="tools">
                {link(View::Privacy, &[], app.say("Save and privacy", "保存与隐私"))}
                <button class="quiet" lang=other.tag() on:click=switch>{other.pick("English", "中文")}</button>
            </div>
        </header>
    }
    .into_any()
}

fn notices(app: App) -> AnyView {
    let list = move || {
        let notice = |(at, notice): (usize, crate::state::Notice)| {
            view! {
                <div class="notice" class:problem=notice.is_problem>
                    <p>{notice.text}</p>
                    {button(app.say("Dismiss", "关闭"), "quiet", move || drop(app.notices.write().remove(at)))}
                </div>
            }
        };
        app.notices.get().into_iter().enumerate().map(notice).collect_view()
    };
    let sample = app.say("Sample school: every name and mark is simulated.", "示例学校：所有姓名和成绩均为模拟数据。");
    view! {
        <div class="notices" role="status">
            {live(move || list().into_any())}
            {live(move || (app.exporting.get() > 0).then(|| view! { <div class="notice"><p>{app.say("Preparing your file…", "正在生成文件……")}</p></div> }).into_any())}
        </div>
        {live(move || app.is_sample().then(|| view! { <p class="sample">{sample}</p> }).into_any())}
    }
    .into_any()
}

fn content(app: App) -> impl IntoView {
    let view = Memo::new(move |_| app.route.get().view);
    move || {
        let view = view.get();
        untrack(|| match view {
            View::Files => files::page(app),
            View::Check => check::page(app),
            View::Diagnose => diagnose::page(app),
            View::Privacy => privacy::page(app),
            _ => results::page(app, view),
        })
    }
}
