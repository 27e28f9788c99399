//! Golly's bounded-grid suffixes, such as `:T64,48`.

use crate::grid::{Edges, Size, Topology};

/// Parses what follows the colon. A grid of 0 by 0 is the unbounded plane.
pub fn parse(suffix: &str) -> Result<Option<Topology>, String> {
    let unsupported = |grid: &str| {
        Err(format!("{grid} is not supported; lifegrid has the torus (:T) and dead edges (:P)"))
    };
    let malformed = || "a grid is written as in :T64,48 or :P64,48".to_owned();
    let edges = match suffix.chars().next().map(|letter| letter.to_ascii_uppercase()) {
        Some('T') if suffix.contains(['+', '-']) => return unsupported("a shifted torus"),
        Some('T') => Edges::Torus,
        Some('P') => Edges::Dead,
        Some('K') => return unsupported("the Klein bottle (:K)"),
        Some('C') => return unsupported("the cross-surface (:C)"),
        Some('S') => return unsupported("the sphere (:S)"),
        _ => return Err(malformed()),
    };
    let sides = &suffix[1..];
    let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
    match (width.parse::<u64>(), height.parse::<u64>()) {
        (Ok(0), Ok(0)) => Ok(None),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => unsupported("a half-unbounded grid (a side of 0)"),
        (Ok(width), Ok(height)) => Size::checked(width, height)
            .map(|size| Some(Topology { size, edges }))
            .map_err(|error| error.to_string()),
        _ => Err(malformed()),
    }
}

pub fn print(Topology { size, edges }: Topology) -> String {
    let letter = match edges {
        Edges::Torus => 'T',
        Edges::Dead => 'P',
    };
    format!(":{letter}{},{}", size.width(), size.height())
}
