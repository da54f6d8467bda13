//! Printing and downloads, for everyone or one class, with names or codes.

use leptos::prelude::*;
use tlcd::{protocol::Format, report::Audience};

use super::Scene;
use crate::views::parts::{phrase, pick, tick};

/// More students' pages than this at once would stall the browser's print preview.
const MOST_PRINTED: usize = 400;

pub fn page(scene: Scene) -> AnyView {
    let (app, shown) = (scene.app, scene.shown.get_value());
    let (class, coded) = (RwSignal::new(None::<String>), RwSignal::new(false));
    let audience = move || Audience { class: class.get(), pseudonyms: coded.get().then_some(app.secret) };
    let has_classes = shown.results.subjects.iter().any(|subject| !subject.diagnosis.classes.is_empty());
    let names = shown.results.classes(true).into_iter().map(|name| {
        (Some(name.clone()), if name.is_empty() { app.say("No class", "未分班").to_owned() } else { name })
    });
    let classes = [(None, app.say("Everyone", "全体").to_owned())].into_iter().chain(names.filter(|_| has_classes));

    let too_many = Memo::new(move |_| {
        let (shown, class) = (scene.shown.get_value(), class.get());
        let size = |subject: &tlcd::diagnosis::Diagnosed| {
            subject.paper.students.iter().filter(|s| class.as_ref().is_none_or(|class| s.class == *class)).count()
        };
        shown.results.subjects.iter().map(size).max().unwrap_or(0) > MOST_PRINTED
    });
    let item = move |format: Format, name: &'static str, text: &'static str| {
        let obstacle = move || match format {
            Format::StudentPages if too_many.get() => {
                Some(app.say("Choose a class to print its students’ pages.", "请先选择一个班级再打印。"))
            }
            Format::Parameters if audience() != Audience::default() => {
                Some(app.say("Only for everyone, with names.", "仅适用于全体且使用真名。"))
            }
            Format::ByClass if !has_classes => Some(app.say("The files name no classes.", "文件中没有班级信息。")),
            _ => None,
        };
        view! {
            <li>
                <button type="button" disabled=move || obstacle().is_some() on:click=move |_| app.export(format, untrack(audience))>{name}</button>
                <span class="muted">{phrase(move || obstacle().unwrap_or(text))}</span>
            </li>
        }
        .into_any()
    };
    let group = |title: &'static str, items: Vec<AnyView>| view! { <section class="card"><h2>{title}</h2><ul class="exports">{items}</ul></section> };
    view! {
        <section class="card">
            <div class="row">
                {pick(app.say("For", "范围"), classes, move || class.get(), move |chosen| class.set(chosen))}
                {tick(app.say("Replace names and ids with random codes", "用随机代号代替姓名和学号"), move || coded.get(), move |on| coded.set(on))}
            </div>
            <ul class="exports" hidden=move || !coded.get()>
                {item(Format::Key, app.say("Key file", "代号对照表"), app.say("Who each code stands for. Save it now and keep it apart: the codes change when the tab is closed.", "记录代号与学生的对应关系。请立即保存并单独保管，关闭标签页后代号会改变。"))}
            </ul>
        </section>
        <div class="cards">
            {group(app.say("Print or save as PDF", "打印或另存为 PDF"), vec![
                item(Format::StudentPages, app.say("Student pages", "学生报告"), app.say("One page each, with nobody else on it.", "每人一页，不含其他学生的信息。")),
                item(Format::ClassPages, app.say("Class summary", "班级小结"), app.say("What to teach again, and to whom.", "重讲什么、讲给谁。")),
                item(Format::HeadPage, app.say("Summary for the head", "校级摘要"), app.say("One page that names no student.", "一页纸，不涉及学生姓名。")),
            ])}
            {group(app.say("Reports", "报告"), vec![
                item(Format::Report, app.say("HTML report", "HTML 报告"), app.say("One file that opens offline.", "单个文件，可离线打开。")),
                item(Format::Workbook, app.say("Excel workbook", "Excel 工作簿"), app.say("Coloured maps, classes and questions.", "彩色掌握度图、班级和试题分析。")),
                item(Format::ByClass, app.say("Zip by class", "按班级打包"), app.say("A folder for each class’s teacher.", "每个班级一个文件夹。")),
            ])}
            {group(app.say("Data", "数据"), vec![
                item(Format::Mastery, app.say("Mastery CSV", "掌握度 CSV"), app.say("A row for each student and concept.", "每个学生的每个知识点一行。")),
                item(Format::Classes, app.say("Classes CSV", "班级 CSV"), app.say("A row for each class and concept.", "每个班级的每个知识点一行。")),
                item(Format::Questions, app.say("Questions CSV", "试题 CSV"), app.say("A row for each question.", "每道题一行。")),
            ])}
            {group(app.say("For research and reuse", "研究与复用"), vec![
                item(Format::Calibration, app.say("Calibration", "标定文件"), app.say("The trained papers with no student in them, to diagnose another class against.", "训练好的试卷参数，不含学生数据，可用于诊断其他班级。")),
                item(Format::Parameters, app.say("Parameters", "模型参数"), app.say("Everything that was fitted.", "全部拟合参数。")),
            ])}
        </div>
    }
    .into_any()
}
