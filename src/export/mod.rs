//! Files to take away: CSV, XLSX, zip, the standalone report, calibrations and projects.

mod archive;
pub mod calibration;
mod parameters;
pub mod project;
mod table;
mod tables;
mod workbook;

pub use archive::safe_name;
pub use table::{Cell, Csv, Sink};
pub use tables::{comparison, imported, tags};

use crate::{
    diagnosis::{Results, calibration::Calibration},
    exam::File,
    protocol::{Export, Failure, Format},
    report::{Audience, Context, Language, documents},
    simulate::sample_school,
};

fn failed(error: impl std::fmt::Display) -> Failure {
    Failure::Export(error.to_string())
}

pub async fn build(export: &Export) -> Result<File, Failure> {
    let Export { results, format, pass, language, audience } = export;
    let shown = audience.view(results);
    let context = Context::new(&shown, *pass, *language).for_class(audience.class.as_deref());
    let name =
        |name: &str| audience.class.as_ref().map_or(name.to_owned(), |class| format!("{}-{name}", safe_name(class)));
    let csv = |file: &str, write: fn(&Context<'_>, &mut Csv)| {
        let mut csv = Csv::for_excel(context.made_with());
        write(&context, &mut csv);
        File::new(name(file), csv.finish())
    };
    Ok(match format {
        Format::Mastery => csv("mastery.csv", tables::mastery),
        Format::Classes => csv("classes.csv", tables::classes),
        Format::Questions => csv("questions.csv", tables::questions),
        Format::Report => File::new(name("report.html"), documents::standalone(&context).into_string()),
        Format::Workbook => File::new(name("mastery.xlsx"), workbook::build(&context).map_err(failed)?),
        Format::ByClass => File::new("classes.zip", by_class(export, &shown).await?),
        // Parameters are for the whole fit, under real ids, so they would give away what the audience hides.
        Format::Parameters if *audience != Audience::default() => return Err(Failure::ParametersNameStudents),
        Format::Parameters => File::new("parameters.zip", parameters::build(results, &context.made_with()).await?),
        Format::Calibration => calibration::save(&Calibration::new(results).ok_or(Failure::TooFewToCalibrate)?)?,
        Format::Key => File::new(name("pseudonym-key.csv"), tables::key(&audience.key(results), context.made_with())),
        Format::StudentPages => File::new("print.html", documents::student_pages(&context).into_string()),
        Format::ClassPages => File::new("print.html", documents::class_pages(&context).into_string()),
        Format::HeadPage => File::new("print.html", documents::head_page(&context).into_string()),
    })
}

/// `shown` already has any pseudonyms, so that they are the same in every class's folder.
async fn by_class(export: &Export, shown: &Results) -> Result<Vec<u8>, Failure> {
    let mut archive = archive::Archive::default();
    for class in shown.classes(true) {
        let folder = archive.unused_folder(if class.is_empty() {
            export.language.pick("No class", "未分班")
        } else {
            &class
        });
        let audience = Audience { class: Some(class), pseudonyms: None };
        let results = audience.view(shown).into_owned();
        for (name, format) in
            [("report.html", Format::Report), ("mastery.xlsx", Format::Workbook), ("mastery.csv", Format::Mastery)]
        {
            let own = Export { results: results.clone(), format, audience: audience.clone(), ..*export };
            archive.add(&format!("{folder}/{name}"), &Box::pin(build(&own)).await?.bytes)?;
        }
    }
    archive.finish()
}

pub fn sample(language: Language) -> Result<File, Failure> {
    let mut archive = archive::Archive::default();
    for file in sample_school(language == Language::Chinese) {
        archive.add(&file.name, &file.bytes)?;
    }
    Ok(File::new(language.pick("simulated-school.zip", "模拟学校.zip"), archive.finish()?))
}
