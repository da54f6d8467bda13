//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::{Visitor, damaged};
use crate::{
    exam::{Cause, Limit, limits},
    import::{Fault, Grid},
};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn each_grid(name: &str, bytes: &[u8], visit: Visitor<'_>) -> Result<(), Cause> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let shown = workbook
        .sheets_metadata()
        .iter()
        .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible);
    let tabs: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    if tabs.len() as u64 > limits::TABLES {
        return Err(Cause::TooLarge(Limit::Tables));
    }
    let mut grids: Vec<_> = tabs.iter().map(|tab| (tab, grid(&mut workbook, tab))).collect();
    grids.retain(|(_, grid)| !grid.as_ref().is_ok_and(|grid| grid.height() == 0));
    let several = grids.len() > 1;
    if grids.is_empty() {
        return Err(Cause::Empty);
    }
    for (tab, grid) in grids {
        visit(name, if several { tab } else { "" }, grid);
    }
    Ok(())
}

fn grid(workbook: &mut Workbook<'_>, tab: &str) -> Result<Grid, Fault> {
    let mut rows = Rows::default();
    if let Sheets::Xlsx(workbook) = workbook {
        // Cell by cell, so that a stray cell in a far corner costs nothing.
        let mut cells = workbook.worksheet_cells_reader(tab).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            rows.put(cell.get_position(), &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(tab).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            rows.put((top + row as u32, left + column as u32), value)?;
        }
    }
    rows.grid.push(rows.number, rows.cells)?;
    Ok(rows.grid)
}

#[derive(Default)]
struct Rows {
    grid: Grid,
    number: u32,
    cells: Vec<String>,
}

impl Rows {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> Result<(), Fault> {
        let text = match value {
            Data::Empty => return Ok(()),
            // Spreadsheets show 15 digits, and so hide the error in a sum such as 0.1 + 0.2.
            Data::Float(number) if number.fract() != 0.0 => ((number * 1e9).round() / 1e9).to_string(),
            Data::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
            other => other.to_string(),
        };
        if u64::from(column) >= limits::COLUMNS {
            return Err(Cause::TooLarge(Limit::Columns).into());
        }
        if row != self.number {
            self.grid.push(std::mem::replace(&mut self.number, row), self.cells.drain(..))?;
        }
        self.cells.resize(self.cells.len().max(column as usize + 1), String::new());
        self.cells[column as usize] = text;
        Ok(())
    }
}
