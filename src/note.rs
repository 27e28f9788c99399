//! What a user is told, with any advice kept apart so that each front end can word it.

use std::fmt::{self, Display};

/// Something that a user can do about a note or an error. It displays in the library's terms, where
/// a front end may name its own options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Give the pattern a grid, by giving a size.
    GiveSize,
    /// Give a size, or use the plane.
    GiveSizeOrUsePlane,
    /// Give a size, or step the plane on the CPU.
    GiveSizeOrUseCpu,
    /// Run it on the grid that it names, or say that it is to be unbounded.
    Unbound,
    /// Raise the limit on memory.
    MoreMemory,
    /// Use the GPU's table kernel.
    TableKernel,
    /// Give the file as a rule, or say that it is a board.
    RuleOrBoard,
    /// Say which of a drawing's marks are alive.
    NameLiveMarks,
    /// Say which format a list of pairs has.
    NamePairs,
    /// Give a picture a scale or a region.
    FramePicture,
    /// Spread the work over several machines.
    Shard,
    /// Start Slurm's tasks so that MPI can join them.
    JoinTasks,
}

impl Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::GiveSize => "a size gives it a grid",
            Self::GiveSizeOrUsePlane => "give it a size, or run it on a Plane",
            Self::GiveSizeOrUseCpu => {
                "give it a size, or use one machine's CPU, which needs no grid"
            }
            Self::Unbound => "open it as a Simulation, or ask for it unbounded",
            Self::MoreMemory => "a higher limit may be set",
            Self::TableKernel => "use the table kernel",
            Self::RuleOrBoard => "give it as the rule, or name its format as board",
            Self::NameLiveMarks => "say which marks are alive",
            Self::NamePairs => {
                "say which the format is: xy, row-column, sized-xy or sized-row-column"
            }
            Self::FramePicture => "a scale or a region changes that",
            Self::Shard => "shards spread it over machines",
            Self::JoinTasks => "start them with PMIx",
        })
    }
}

/// A fact, and perhaps what to do about it. It displays as a whole sentence, whose wording may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// What happened.
    pub fact: String,
    /// What can be done about it.
    pub remedy: Option<Remedy>,
}

impl Note {
    pub(crate) fn with_remedy(fact: String, remedy: Remedy) -> Self {
        Self { fact, remedy: Some(remedy) }
    }
}

impl Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.fact)?;
        self.remedy.map_or(Ok(()), |remedy| write!(formatter, "; {remedy}"))
    }
}

impl From<String> for Note {
    fn from(fact: String) -> Self {
        Self { fact, remedy: None }
    }
}

impl From<&str> for Note {
    fn from(fact: &str) -> Self {
        fact.to_owned().into()
    }
}

/// Notes in the order that they arose, each once.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    notes: Vec<Note>,
    /// Each of `notes` in plain words, since the API lends them out as strings.
    sentences: Vec<String>,
}

impl Notes {
    pub fn push(&mut self, note: impl Into<Note>) {
        let note: Note = note.into();
        let sentence = note.to_string();
        if !self.sentences.contains(&sentence) {
            self.sentences.push(sentence);
            self.notes.push(note);
        }
    }

    pub fn all(&self) -> &[Note] {
        &self.notes
    }

    pub fn sentences(&self) -> &[String] {
        &self.sentences
    }
}
