//! The Diagnose step: progress, and the advanced settings.

use leptos::prelude::*;
use tlcd::{
    diagnosis::{Mix, Model, Processor, Settings, SourceRule, Transfer},
    protocol::plan,
    report::{charts, research},
    tr,
};

use super::parts::{button, diagnose_button, empty, field, link, live, markup, nothing, phrase, pick};
use crate::{
    route::View,
    state::{App, Lane},
};

pub fn page(app: App) -> AnyView {
    let ready = Memo::new(move |_| !app.sound().is_empty());
    let count = Memo::new(move |_| app.lanes.read().len());
    let summary = move || {
        let names = app.lang().list(app.sound().iter().map(|paper| paper.subject.clone()), 8);
        tr!(app.lang(), "Ready: {names}. The work is done on this device.", "已就绪：{names}。全部计算都在本机完成。")
    };
    let body = move || {
        if !ready.get() {
            return empty(app, app.say("There is no subject to diagnose yet.", "还没有可诊断的学科。"));
        }
        view! {
            <section class="card">
                <div class="row spread">
                    <p>{phrase(summary)}</p>
                    <div class="row">
                        {live(move || if app.shown.read().is_some() && app.job.read().is_none() { link(View::Overview, &[], app.say("See the results", "查看结果")) } else { nothing() })}
                        {cancel(app)}
                        {diagnose_button(app)}
                    </div>
                </div>
                <ul class="lanes">{live(move || (0..count.get()).map(|at| untrack(|| lane(app, at))).collect_view().into_any())}</ul>
            </section>
            {untrack(|| advanced(app))}
        }
        .into_any()
    };
    view! { <h1>{app.say("Diagnose", "诊断")}</h1>{live(body)} }.into_any()
}

pub fn cancel(app: App) -> AnyView {
    view! { <button type="button" class="large" hidden=move || app.job.read().is_none() on:click=move |_| app.cancel()>{app.say("Cancel", "取消")}</button> }.into_any()
}

fn lane(app: App, at: usize) -> AnyView {
    let lane = Memo::new(move |_| app.lanes.read().get(at).cloned().unwrap_or_default());
    let status = move || {
        let Lane { done, on_gpu: Some(on_gpu), .. } = *lane.read() else {
            return app.say("waiting", "等待中").to_owned();
        };
        let processor = if on_gpu { "WebGPU" } else { "CPU" };
        match done {
            1.0.. => tr!(app.lang(), "done on {processor}", "已完成（{processor}）"),
            0.5.. => tr!(app.lang(), "fine-tuning on {processor}", "微调中（{processor}）"),
            _ => tr!(app.lang(), "training on {processor}", "训练中（{processor}）"),
        }
    };
    let curve =
        move || charts::sparkline(&lane.read().losses, app.say("Loss during training", "训练损失")).into_string();
    view! {
        <li>
            <strong>{phrase(move || lane.read().subject.clone())}</strong>
            <progress aria-label=move || lane.read().subject.clone() value=move || lane.read().done></progress>
            <span class="muted">{phrase(status)}</span>
            <span inner_html=curve></span>
        </li>
    }
    .into_any()
}

fn change(app: App, change: impl FnOnce(&mut Settings)) {
    app.settings.update(|settings| {
        change(settings);
        if !settings.is_possible() {
            settings.transfer = Transfer::Students;
        }
    });
    app.revise();
}

fn advanced(app: App) -> AnyView {
    let (language, settings) = (app.lang(), app.settings);
    let model = Memo::new(move |_| settings.read().model);
    let models = Model::ALL.iter().map(|&model| (model, research::model(model, language)));
    let transfer = move || {
        let possible = Transfer::ALL
            .iter()
            .filter(|&&transfer| Settings { model: model.get(), transfer, ..Settings::default() }.is_possible());
        let options = possible.map(|&transfer| (transfer, research::transfer(transfer, language)));
        pick(
            app.say("Transfer", "迁移方式"),
            options,
            move || settings.read().transfer,
            move |transfer| change(app, |own| own.transfer = transfer),
        )
    };
    let source = move || {
        let names: Vec<String> = app.sound().iter().map(|paper| paper.subject.clone()).collect();
        let pairing =
            Some((plan::papers_pairing(&names), app.say("as in the TLCD paper", "按 TLCD 论文配对").to_owned()))
                .filter(|(rules, _)| !rules.is_empty());
        let each = names.into_iter().map(|name| (vec![SourceRule { target: None, source: name.clone() }], name));
        let options = [(Vec::new(), app.say("automatic", "自动").to_owned())].into_iter().chain(pairing).chain(each);
        pick(
            app.say("Source subject", "源学科"),
            options,
            move || settings.read().sources.clone(),
            move |sources| change(app, |own| own.sources = sources),
        )
    };
    let processors =
        [(Processor::Auto, app.say("Auto", "自动")), (Processor::WebGpu, "WebGPU"), (Processor::Cpu, "CPU")];
    let set_seed = move |text: String| change(app, |own| own.seed = text.parse().unwrap_or(own.seed));
    let metrics = move || {
        let Some(shown) = app.shown.get() else { return nothing() };
        view! { <h2>{app.say("How well the last run predicts", "上次运行的预测效果")}</h2>{markup(research::held_out(&shown.results, language))} }.into_any()
    };
    view! {
        <details class="card advanced">
            <summary>{app.say("Advanced", "高级")}</summary>
            <p class="caution" hidden=move || app.calibration.read().is_none()>{app.say("A calibration is open, and its own model and transfer are used.", "已载入标定文件，将使用其自带的模型和迁移方式。")}</p>
            <div class="row">
                {pick(app.say("Model", "模型"), models, move || model.get(), move |model| change(app, |own| own.model = model))}
                {live(transfer)}
                {live(source)}
                {field(app.say("Seed", "随机种子"), "number", move || settings.read().seed.to_string(), set_seed)}
                {pick(app.say("Processor", "处理器"), processors, move || settings.read().processor, move |processor| change(app, |own| own.processor = processor))}
            </div>
            {live(move || if model.get() == Model::Linked { nothing() } else { network(app, model.get()) })}
            {live(metrics)}
            <p>{link(View::Compare, &[], app.say("Compare models on your files", "用您的数据比较各模型"))}</p>
        </details>
    }
    .into_any()
}

fn network(app: App, model: Model) -> AnyView {
    let settings = app.settings;
    let positive = |text: &str| text.parse().ok().filter(|&number: &u32| number > 0);
    let width = move |layer: usize| {
        let set = move |text: String| {
            change(app, |own| {
                own.widths[layer] = positive(&text).map_or(own.widths[layer], |width| width.min(Settings::MAX_WIDTH))
            })
        };
        field(
            tr!(app.lang(), "Layer {} width", "第 {} 层宽度", layer + 1),
            "number",
            move || settings.read().widths[layer].to_string(),
            set,
        )
    };
    let shown = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    let mixes = Mix::ALL.iter().map(|&mix| (mix, mix.name()));
    view! {
        <div class="row">
            {(model == Model::KaNcd).then(|| pick(app.say("KaNCD type", "KaNCD 类型"), mixes, move || settings.read().mix, move |mix| change(app, |own| own.mix = mix)))}
            {width(0)}
            {width(1)}
            {field(app.say("Batch (optional)", "批大小（可选）"), "number", move || shown(settings.read().batch), move |text| change(app, |own| own.batch = positive(&text)))}
            {field(app.say("Most steps (optional)", "最多步数（可选）"), "number", move || shown(settings.read().steps), move |text| change(app, |own| own.steps = positive(&text)))}
            {button(app.say("Use EduCDM’s widths", "使用 EduCDM 的宽度"), "", move || change(app, |own| own.widths = Settings::educdm_widths(model)))}
        </div>
    }
    .into_any()
}
