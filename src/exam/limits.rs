//! The sizes past which input is refused. Each is well above a district's files.

/// Bytes in one file.
pub const FILE_BYTES: u64 = 300_000_000;
/// Bytes that one zip or workbook unpacks to.
pub const UNPACKED_BYTES: u64 = 600_000_000;
/// Cells in one table, empty ones included.
pub const CELLS: u64 = 40_000_000;
/// Columns in one table.
pub const COLUMNS: u64 = 20_000;
/// Tables in one zip or workbook.
pub const TABLES: u64 = 1_000;
/// Students times concepts in one subject: the number of results to keep.
pub const RESULTS: u64 = 20_000_000;
