//! What a user is told, with any advice kept apart so that each front end can word it.

/// Something that a user can do about a note or an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    LargerGrid,
    MoreMemory,
    TableKernel,
    NameLiveMarks,
    NamePairs,
    #[cfg(feature = "mpi")]
    JoinTasks,
}

impl Remedy {
    /// The advice in the library's terms. The command line names its flags instead.
    pub fn in_plain_words(self) -> &'static str {
        match self {
            Self::LargerGrid => "a larger size gives more room",
            Self::MoreMemory => "a higher limit may be set",
            Self::TableKernel => "use the table kernel",
            #[cfg(feature = "mpi")]
            Self::JoinTasks => "start them with PMIx",
            Self::NameLiveMarks => "say which marks are alive",
            Self::NamePairs => {
                "say which the format is: xy, row-column, sized-xy or sized-row-column"
            }
        }
    }
}

/// A fact, and perhaps what to do about it.
#[derive(Clone, Debug)]
pub struct Note {
    pub fact: String,
    pub remedy: Option<Remedy>,
}

impl Note {
    /// The whole sentence, with the remedy in the caller's words.
    pub fn worded(&self, words: fn(Remedy) -> &'static str) -> String {
        match self.remedy {
            Some(remedy) => format!("{}; {}", self.fact, words(remedy)),
            None => self.fact.clone(),
        }
    }
}

impl<T: Into<String>> From<T> for Note {
    fn from(fact: T) -> Self {
        Self { fact: fact.into(), remedy: None }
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
        let sentence = note.worded(Remedy::in_plain_words);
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
