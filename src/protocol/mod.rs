//! The stages of the work as typed requests, and the order in which they run.
//!
//! A [`Runner`] takes one stage at a time and keeps no state, so the page can run stages in Web
//! Workers and the command on threads, and either can stop a run by dropping it.

pub mod compare;
mod failure;
pub mod plan;
mod project;
mod stages;
#[cfg(feature = "browser")]
pub mod wire;

pub use failure::Failure;
pub use project::Project;
use serde::{Deserialize, Serialize};
pub use stages::*;

/// Names the library's source. A page and a worker must agree on it.
pub const BUILD: &str = env!("TLCD_BUILD");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
    pub loss: Option<f32>,
}

#[allow(async_fn_in_trait, reason = "runs are driven from one thread")]
pub trait Runner {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure>;

    async fn run<S: Stage>(&self, stage: S) -> Result<S::Output, Failure> {
        S::output(self.dispatch(stage.into()).await?).ok_or(Failure::OtherBuild)
    }
}
