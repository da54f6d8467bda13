//! The choices that shape a diagnosis.

use serde::{Deserialize, Serialize};

/// An enum whose variants have the names that the command and the page's forms use.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { $($(#[$each])* $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }

            pub fn named(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == text)
            }
        }
    };
}

named!(Model {
    #[default]
    Linked = "linked",
    NeuralCd = "neuralcd",
    KaNcd = "kancd",
});

named!(Transfer {
    None = "none",
    /// The source network's second layer, frozen under a new head.
    Layers = "layers",
    /// What the sources learned about each student, and for a network its layer too.
    #[default]
    Students = "students",
    /// As `Layers`, with an untrained layer: the control for it.
    RandomLayer = "random-layer",
});

named!(
    /// How KaNCD combines a student's or question's vector with a concept's.
    Mix {
        Mf = "mf",
        #[default]
        Gmf = "gmf",
        Ncf1 = "ncf1",
        Ncf2 = "ncf2",
    }
);

named!(Processor {
    #[default]
    Auto = "auto",
    WebGpu = "webgpu",
    Cpu = "cpu",
});

/// `source` lends to `target`, or to every other subject if there is no target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceRule {
    pub target: Option<String>,
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub model: Model,
    pub transfer: Transfer,
    /// With no rule, sources are chosen from the data.
    pub sources: Vec<SourceRule>,
    pub seed: u32,
    pub mix: Mix,
    /// The sizes of a network's two hidden layers.
    pub widths: [u32; 2],
    /// Answers in one training step. Unset, it grows with the data.
    pub batch: Option<u32>,
    /// The most steps that one training run may take.
    pub steps: Option<u32>,
    pub processor: Processor,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: Model::default(),
            transfer: Transfer::default(),
            sources: Vec::new(),
            seed: 1,
            mix: Mix::default(),
            widths: [64, 32],
            batch: None,
            steps: None,
            processor: Processor::default(),
        }
    }
}

impl Settings {
    pub const MAX_WIDTH: u32 = 2048;

    /// The widths that EduCDM, the networks' reference implementation, gives a model.
    pub fn educdm_widths(model: Model) -> [u32; 2] {
        if model == Model::NeuralCd { [512, 256] } else { [256, 128] }
    }

    pub fn is_network(&self) -> bool {
        self.model != Model::Linked
    }

    /// Whether the model has what the transfer would move: `linked` has no layers.
    pub fn is_possible(&self) -> bool {
        self.is_network() || matches!(self.transfer, Transfer::None | Transfer::Students)
    }

    /// Only the settings that pre-training depends on.
    pub fn for_pretraining(&self) -> Self {
        let own = if self.is_network() { self.clone() } else { Self { processor: self.processor, ..Self::default() } };
        Self { transfer: Transfer::None, sources: Vec::new(), ..own }
    }

    /// As [`Self::describe`], for a comparison, which runs every model and transfer.
    pub fn describe_comparison(&self) -> String {
        let one = Self { model: Model::KaNcd, transfer: Transfer::None, ..self.clone() };
        one.describe().replace("model kancd; transfer none", "all models")
    }

    /// The version and settings in one line, for the foot of every export.
    pub fn describe(&self) -> String {
        let mut parts = vec![
            format!("tlcd {}", env!("CARGO_PKG_VERSION")),
            format!("model {}", self.model.name()),
            format!("transfer {}", self.transfer.name()),
        ];
        let rule = |rule: &SourceRule| match &rule.target {
            Some(target) => format!("source {target}={}", rule.source),
            None => format!("source {}", rule.source),
        };
        parts.extend(self.sources.iter().map(rule));
        if self.is_network() {
            parts.extend((self.model == Model::KaNcd).then(|| format!("mix {}", self.mix.name())));
            parts.push(format!("widths {}/{}", self.widths[0], self.widths[1]));
            parts.extend(self.batch.map(|batch| format!("batch {batch}")));
            parts.extend(self.steps.map(|steps| format!("steps {steps}")));
        }
        parts.push(format!("seed {}", self.seed));
        parts.join("; ")
    }
}
