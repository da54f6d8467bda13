//! Builds a paper or a list of tags from a table whose columns have roles.

mod attempts;
mod cells;
pub mod long;
mod people;
mod rows;
pub mod tags;
pub mod wide;
