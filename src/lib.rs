//! Cognitive diagnosis: from exam marks to each student's mastery of each concept, with what one
//! subject reveals carried over to the others.
//!
//! ```
//! use tlcd::{diagnosis::{Settings, Share}, exam::File};
//!
//! let marks = "Name,Q1,Q2,Q3,Q4\n\
//!              Topic,Ratio,Ratio,Angles,Angles\n\
//!              Ada,1,1,1,0\nBen,1,0,0,0\nCy,1,1,0,1\n";
//! let results = tlcd::diagnose(&[File::new("maths.csv", marks)], &Settings::default())?;
//!
//! let maths = &results.subjects[0];
//! for (seat, student) in maths.paper.students.iter().enumerate() {
//!     for (concept, estimate) in maths.diagnosis.concepts.iter().zip(maths.diagnosis.of(seat)) {
//!         let verdict = estimate.verdict(Share::DEFAULT_PASS);
//!         println!("{} {concept}: {} ({})", student.id, estimate.mastery, verdict.name());
//!     }
//! }
//! assert!(maths.diagnosis.of(0)[0].mastery > maths.diagnosis.of(1)[0].mastery);
//! # Ok::<(), tlcd::Error>(())
//! ```
//!
//! Each module depends only on those before it in this list: [`exam`], [`simulate`],
//! [`diagnosis`], [`report`], [`protocol`], and with the `engine` feature `import`, `model`,
//! `export` and `pipeline`.

mod bulk;
pub mod diagnosis;
pub mod exam;
#[cfg(feature = "engine")]
pub mod export;
#[cfg(feature = "engine")]
pub mod import;
#[cfg(feature = "engine")]
pub mod model;
#[cfg(feature = "engine")]
pub mod pipeline;
pub mod protocol;
pub mod report;
pub mod simulate;

#[cfg(feature = "engine")]
pub use pipeline::{Error, diagnose};
