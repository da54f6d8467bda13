//! Reads the files that schools have: bytes, to a grid of cells, to column roles, to an exam.
//!
//! ```
//! use tlcd::{exam::File, import};
//!
//! let file = File::new("quiz.csv", "Name;Q1 /2;Q2 /1\nAda;1,5;1\nBen;2;0\n");
//! let sheets = import::read(&file, &Default::default());
//! assert_eq!(sheets[0].paper.as_ref().unwrap().questions[0].max(), 2.0);
//! ```

mod bytes;
mod exam;
mod grid;
mod layout;
mod roles;
mod value;
mod words;

use std::collections::BTreeMap;

pub(crate) use bytes::unzip;
use grid::Grid;
use layout::Layout;
use roles::{Kind, Table};

use crate::exam::{Cause, Cell, Choices, File, LeftOut, Note, Role, Sheet};

/// Why a table cannot be read, before its file is known.
#[derive(Debug)]
struct Fault {
    cell: Option<Cell>,
    cause: Cause,
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { cell: None, cause }
    }
}

impl Fault {
    fn in_file(self, file: &str) -> Note {
        Note { file: file.to_owned(), cell: self.cell, cause: self.cause }
    }
}

/// Every table in a file. One that cannot be read is a sheet whose notes say why.
/// `choices` are filed under [`Sheet::title`], or under the empty name for any table.
pub fn read(file: &File, choices: &BTreeMap<String, Choices>) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    bytes::each_grid(&file.name, &file.bytes, &mut |file, tab, grid| {
        let sheet = Sheet { file: file.to_owned(), tab: tab.to_owned(), ..Sheet::default() };
        match grid {
            Ok(grid) => {
                let choices = choices.get(&sheet.title()).or(choices.get("")).cloned().unwrap_or_default();
                sheets.extend(read_grid(sheet, grid, &choices));
            }
            Err(fault) => sheets.push(Sheet { notes: vec![fault.in_file(&sheet.title())], ..sheet }),
        }
    });
    // A workbook's cover page or summary is no fault when its marks are on another worksheet.
    let useful: Vec<String> =
        sheets.iter().filter(|sheet| sheet.paper.is_some()).map(|sheet| sheet.file.clone()).collect();
    for sheet in sheets.iter_mut().filter(|sheet| useful.contains(&sheet.file)) {
        if sheet.error().is_some_and(|note| matches!(note.cause, Cause::NoQuestions | Cause::NoStudents | Cause::Empty))
        {
            sheet.notes = vec![Note::new(&sheet.title(), Cause::SkippedTable)];
        }
    }
    sheets
}

fn read_grid(mut sheet: Sheet, mut grid: Grid, choices: &Choices) -> Vec<Sheet> {
    let title = sheet.title();
    if grid.height() == 0 {
        sheet.notes.push(Note::new(&title, Cause::Empty));
        return vec![sheet];
    }
    if roles::has_students_across(&grid, &Layout::find(&grid)) {
        grid = grid.transposed();
    }
    let table = Table::new(&grid, &title, choices);
    sheet.columns = table.preview();
    let read = match table.kind {
        Kind::Wide => exam::wide::read(&table, choices, sheet.clone()).map(|sheet| vec![sheet]),
        Kind::Long => exam::long::read(&table, choices, &sheet),
        Kind::Tags => exam::tags::read(&table).map(|tags| vec![Sheet { tags: Some(tags), ..sheet.clone() }]),
    };
    let left_out = table.columns.iter().zip(0..).filter_map(|(column, at)| match column.role {
        Role::Ignored(why) if why != LeftOut::Empty => {
            let cell = table.layout.header.map(|row| grid.cell(row, at));
            Some(Fault { cell, cause: Cause::ColumnLeftOut { heading: column.heading.clone(), why } })
        }
        _ => None,
    });
    let titles = table.layout.titles.iter().map(|&row| table.left_out(row, LeftOut::Title));
    let notes: Vec<_> = titles.chain(left_out).map(|fault| fault.in_file(&title)).collect();
    match read {
        Ok(mut sheets) => {
            sheets.iter_mut().take(1).for_each(|sheet| sheet.notes.extend(notes.iter().cloned()));
            sheets
        }
        Err(fault) => vec![Sheet { notes: vec![fault.in_file(&title)], ..sheet }],
    }
}
