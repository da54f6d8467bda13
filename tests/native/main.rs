//! Tests of the library and the command. They are one program, so that burn is linked once.

mod command;
mod common;
mod comparison;
mod exports;
mod import_faults;
mod import_layouts;
mod import_samples;
mod linked;
mod properties;
mod school;
mod stored;
