//! The one list of formats. A new format is a file, and a row here.

use std::io::Write;
use std::str::FromStr;

use super::document::Document;
use super::png;
use super::reader::Reader;
use super::{apgcode, board, life10, macrocell, pbm, plaintext, rle, snapshot};
use crate::error::{Error, Result};
use crate::sys::text;

type Writer = fn(&mut Document<'_>, &mut dyn Write) -> Result<()>;

/// What lifegrid can do with one format.
pub struct Codec {
    /// The extensions that choose it for writing.
    pub extensions: &'static [&'static str],
    /// None if another row's reader takes these files.
    pub reader: Option<Reader>,
    pub write: Option<Writer>,
}

/// Declares [`Format`] and each variant's [`Codec`] from the same rows.
macro_rules! formats {
    ($($(#[$about:meta])* $name:ident: $extensions:expr, $reader:expr, $write:expr;)*) => {
        /// A format of pattern file. Reading recognises it by content, and writing has to be told.
        ///
        /// It parses from an extension, such as `rle`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$about])* $name),*
        }

        impl Format {
            pub(super) const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn codec(self) -> Codec {
                match self {
                    $(Self::$name => Codec { extensions: &$extensions, reader: $reader, write: $write }),*
                }
            }
        }
    };
}

// Of two readers that are equally sure of a file, the earlier takes it.
formats! {
    /// Run-length encoding, `.rle`, with Golly's position and generation.
    Rle: ["rle"], Some(rle::READER), Some(rle::write);
    /// Rows of `.` and `O`, `.cells`.
    Plaintext: ["cells"], Some(plaintext::READER), Some(plaintext::write);
    /// Life 1.06, `.lif` or `.life`: a pair of coordinates on each line.
    Life106: ["lif", "life"], Some(life10::READER), Some(life10::write);
    /// Golly's macrocell format, `.mc`.
    Macrocell: ["mc"], Some(macrocell::READER), Some(macrocell::write);
    /// The whole grid as 0 and 1 with spaces between, `.txt`.
    Board: ["txt"], Some(board::READER), Some(board::write::<b' '>);
    /// The whole grid as 0 and 1 with commas between, `.csv`.
    Csv: ["csv"], None, Some(board::write::<b','>);
    /// The whole grid as 0 and 1 with tabs between, `.tsv`.
    Tsv: ["tsv"], None, Some(board::write::<b'\t'>);
    /// A portable bitmap, `.pbm`, in which black is alive.
    Pbm: ["pbm"], Some(pbm::READER), Some(pbm::write);
    /// A PNG picture, `.png`, in which dark is alive. A very large grid is shaded to fit.
    Png: ["png"], Some(png::READER), Some(png::write);
    /// A whole simulation, `.lgrid`, compressed and checksummed.
    Snapshot: ["lgrid"], Some(snapshot::READER), Some(snapshot::write);
    /// One of Catagolue's codes, such as `xq4_153`. It can be read, but not written.
    Apgcode: [], Some(apgcode::READER), None;
}

impl Format {
    /// Every extension, for a message.
    pub(super) fn extensions() -> String {
        let all = Self::ALL.iter().flat_map(|format| format.codec().extensions);
        all.map(|extension| format!(".{extension}")).collect::<Vec<String>>().join(" ")
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(extension: &str) -> Result<Self> {
        let wanted = extension.strip_prefix('.').unwrap_or(extension).to_ascii_lowercase();
        let found = Self::ALL.iter().find(|format| format.codec().extensions.contains(&&*wanted));
        found.copied().ok_or_else(|| {
            let extension = text::quoted(extension);
            Error::argument(format!(
                "{extension} is not a format; use one of {}",
                Self::extensions()
            ))
        })
    }
}
