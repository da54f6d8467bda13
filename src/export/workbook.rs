//! The XLSX workbook: a coloured map for each subject, and the class and question tables.

use rust_xlsxwriter::{Color, Format, FormatAlign, Workbook, Worksheet, XlsxError};

use super::{Cell, Sink, archive::unused, safe_name, table::rounded, tables};
use crate::{
    diagnosis::{Diagnosed, Verdict},
    report::{Context, words},
};

/// Excel refuses a longer cell.
const LONGEST_TEXT: usize = 32_000;

struct Page {
    sheet: Worksheet,
    row: u32,
    bold: Format,
    text: Format,
    percent: Format,
    error: Option<XlsxError>,
}

impl Page {
    fn new(name: &str, taken: &mut Vec<String>) -> Result<Self, XlsxError> {
        let mut sheet = Worksheet::new();
        sheet.set_name(unused(&safe_name(name).chars().take(26).collect::<String>(), taken))?;
        let [text, percent] = ["@", "0%"].map(|code| Format::new().set_num_format(code));
        Ok(Self { sheet, row: 0, bold: Format::new().set_bold().set_text_wrap(), text, percent, error: None })
    }

    fn put(&mut self, column: usize, cell: Cell<'_>, format: Option<&Format>) {
        let (row, column) = (self.row, column.min(usize::from(u16::MAX)) as u16);
        let written = match cell {
            Cell::Empty | Cell::Text("") => return,
            Cell::Text(text) => self.sheet.write_string_with_format(
                row,
                column,
                &text[..text.floor_char_boundary(LONGEST_TEXT)],
                format.unwrap_or(&self.text),
            ),
            Cell::Number(number) => self.sheet.write_number(row, column, rounded(number)),
            Cell::Share(share) => {
                self.sheet.write_number_with_format(row, column, share.exact(), format.unwrap_or(&self.percent))
            }
        };
        self.error = self.error.take().or(written.err());
    }

    fn finish(mut self, frozen: u16, widths: &[u16]) -> Result<Worksheet, XlsxError> {
        self.sheet.set_freeze_panes(1, frozen)?;
        for (&width, column) in widths.iter().zip(0..) {
            self.sheet.set_column_width(column, width)?;
        }
        self.error.map_or(Ok(self.sheet), Err)
    }
}

impl Sink for Page {
    fn headings(&mut self, headings: &[&str]) {
        let bold = self.bold.clone();
        headings.iter().enumerate().for_each(|(column, &heading)| self.put(column, heading.into(), Some(&bold)));
        self.row += 1;
    }

    fn row(&mut self, cells: &[Cell<'_>]) {
        cells.iter().enumerate().for_each(|(column, &cell)| self.put(column, cell, None));
        self.row += 1;
    }
}

/// A verdict's colour, with its sign as part of the number's format.
fn shade(verdict: Verdict) -> Format {
    let colour = match verdict {
        Verdict::Secure => 0xc6_dd_f2,
        Verdict::NeedsWork => 0xfa_cf_a4,
        Verdict::Unclear => 0xf3_f3_f0,
        Verdict::NotAssessed => 0xff_ff_ff,
    };
    let format = Format::new().set_num_format(format!("\"{} \"0%", words::sign(verdict)));
    format.set_background_color(Color::RGB(colour)).set_align(FormatAlign::Center)
}

fn map(
    context: &Context<'_>,
    Diagnosed { paper, diagnosis }: &Diagnosed,
    taken: &mut Vec<String>,
) -> Result<Worksheet, XlsxError> {
    let (mut page, shades) = (Page::new(&paper.subject, taken)?, Verdict::ALL.map(shade));
    let who = [("Student", "学号"), ("Name", "姓名"), ("Class", "班级")]
        .map(|(english, chinese)| context.language.pick(english, chinese));
    page.headings(&who.into_iter().chain(diagnosis.concepts.iter().map(String::as_str)).collect::<Vec<_>>());
    for (seat, student) in paper.students.iter().enumerate() {
        for (at, estimate) in diagnosis.of(seat).iter().enumerate().filter(|(_, estimate)| estimate.questions > 0) {
            page.put(who.len() + at, estimate.mastery.into(), Some(&shades[estimate.verdict(context.pass) as usize]));
        }
        page.row(crate::cells![&student.id, &student.name, &student.class]);
    }
    for student in paper.absent.iter() {
        page.row(crate::cells![&student.id, &student.name, &student.class, context.language.pick("absent", "缺考")]);
    }
    page.finish(2, &[&[14, 22, 10], &vec![14; diagnosis.concepts.len()][..]].concat())
}

pub fn build(context: &Context<'_>) -> Result<Vec<u8>, XlsxError> {
    let (mut workbook, language) = (Workbook::new(), context.language);
    // Excel keeps this name for its own use.
    let mut taken = vec!["history".to_owned()];
    for subject in context.subjects() {
        workbook.push_worksheet(map(context, subject, &mut taken)?);
    }
    let mut classes = Page::new(language.pick("Classes", "班级"), &mut taken)?;
    tables::classes(context, &mut classes);
    workbook.push_worksheet(classes.finish(3, &[16, 10, 30])?);
    let mut questions = Page::new(language.pick("Questions", "试题"), &mut taken)?;
    tables::questions(context, &mut questions);
    workbook.push_worksheet(questions.finish(2, &[16, 12, 30, 8, 10, 10, 14, 8, 22])?);

    let mut about = Page::new(language.pick("About", "说明"), &mut taken)?;
    about.headings(&[&context.made_with()]);
    about.row(crate::cells![words::mastery_means(language)]);
    for verdict in Verdict::ALL {
        about.row(crate::cells![&format!(
            "{} {}",
            words::sign(verdict),
            words::verdict_means(verdict, context.pass, language)
        )]);
    }
    workbook.push_worksheet(about.finish(0, &[120])?);
    workbook.save_to_buffer()
}
