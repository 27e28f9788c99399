//! A pattern's name, author and comments, kept as plain lines that are safe to print or write.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::sys::text;

/// Counting one byte for each line's end.
const MAX_BYTES: usize = 16 << 20;
/// Golly reads the rest of a very long comment as cells, so longer ones are split.
const LONGEST_LINE: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Credits {
    pub name: Option<String>,
    pub author: Option<String>,
    /// Each line ends in a line feed. Every moment that can be gone back to shares them.
    comments: Arc<String>,
    /// How much has been added.
    bytes: usize,
}

impl Credits {
    /// Adds a comment. The first `Name: …` and `Author: …` fill those fields.
    pub fn add(&mut self, comment: &str) -> Result<()> {
        self.bytes += comment.len() + 1;
        if self.bytes > MAX_BYTES {
            return Err(Error::pattern("the comments are longer than the limit of 16 MiB"));
        }
        let comment = text::printable(comment.trim_end());
        let mut rest: &str = &comment;
        if let Some((label, value)) = rest.split_once(':').filter(|_| rest.len() <= LONGEST_LINE) {
            for (wanted, field) in [("name", &mut self.name), ("author", &mut self.author)] {
                if label.eq_ignore_ascii_case(wanted) && field.is_none() && !value.trim().is_empty()
                {
                    *field = Some(value.trim().to_owned());
                    return Ok(());
                }
            }
        }
        loop {
            let line;
            (line, rest) = rest.split_at(rest.floor_char_boundary(LONGEST_LINE));
            Arc::make_mut(&mut self.comments).extend([line, "\n"]);
            if rest.is_empty() {
                return Ok(());
            }
        }
    }

    /// Adds a line that follows a `#`, whose first letter may say what it is.
    pub fn add_tagged(&mut self, line: &str) -> Result<()> {
        let (tag, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match tag {
            "N" | "n" if self.name.is_none() && !rest.trim().is_empty() => {
                self.add(&format!("Name: {rest}"))
            }
            "O" | "o" => self.add(&format!("Author: {rest}")),
            "" | "C" | "c" | "D" | "d" | "N" | "n" => self.add(rest),
            _ => self.add(
                line.strip_prefix(['C', 'D'])
                    .filter(|rest| !rest.starts_with(char::is_lowercase))
                    .unwrap_or(line),
            ),
        }
    }

    pub fn comments(&self) -> &str {
        &self.comments
    }

    /// Every line, each after the prefix for its kind.
    pub fn lines(&self, name: &str, author: &str, comment: &str) -> String {
        let labelled = [(name, &self.name), (author, &self.author)];
        let labelled =
            labelled.into_iter().filter_map(|(prefix, text)| Some((prefix, text.as_deref()?)));
        let all = labelled.chain(self.comments.lines().map(|text| (comment, text)));
        all.map(|(prefix, text)| format!("{prefix}{text}").trim_end().to_owned() + "\n").collect()
    }

    /// Every line after one prefix, as [`Self::add`] reads them back.
    pub fn labelled_lines(&self, prefix: &str) -> String {
        self.lines(&format!("{prefix}Name: "), &format!("{prefix}Author: "), prefix)
    }
}
