//! Golly's bounded-grid suffixes, such as `:T64,48`, `:T0,20` and `:K30*+1,20`.

use crate::grid::{Axis, Edges, Seam, Size, Space, Strip, Topology};

const FORMS: &str =
    "a grid is written as in :T64,48, :P64,48, :T0,48, :T64+1,48, :K64*,48, :C64,48 or :S64";

/// A width or a height, with what it says of the borders that have that length.
#[derive(Clone, Copy)]
struct Side {
    /// 0 is unbounded.
    length: u64,
    is_twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        Some(Self {
            length: length.strip_suffix('*').unwrap_or(length).parse().ok()?,
            is_twisted: length.ends_with('*'),
            shift: if shift.is_empty() { 0 } else { shift.parse().ok()? },
        })
    }
}

/// Parses what follows the colon. A grid of 0 by 0 is the unbounded plane.
pub fn parse(suffix: &str) -> Result<Space, String> {
    let letter = suffix.chars().next().filter(char::is_ascii).ok_or(FORMS)?.to_ascii_uppercase();
    let mut sides = suffix[1..].splitn(2, ',').map(Side::parse);
    let width = sides.next().flatten().ok_or(FORMS)?;
    let square = Side { is_twisted: false, shift: 0, ..width };
    let height = sides.next().unwrap_or(Some(square)).ok_or(FORMS)?;
    let is_shifted = width.shift != 0 || height.shift != 0;
    let edges = match letter {
        'K' => Edges::KleinBottle,
        _ if width.is_twisted || height.is_twisted => {
            return Err("only a Klein bottle (:K) has a twist (*)".into());
        }
        'T' if is_shifted => Edges::ShiftedTorus,
        'P' | 'C' | 'S' if is_shifted => {
            return Err("only a torus (:T) or a Klein bottle (:K) has a shift".into());
        }
        'T' => Edges::Torus,
        'P' => Edges::Dead,
        'C' => Edges::CrossSurface,
        'S' => Edges::Sphere,
        _ => return Err(FORMS.into()),
    };
    if width.length == 0 || height.length == 0 {
        return unbounded(edges, width.length, height.length);
    }
    let size = Size::checked(width.length, height.length).map_err(|error| error.to_string())?;
    let seam = seam(edges, width, height)?;
    let topology = Topology { size, edges, seam }.checked().map_err(|error| error.to_string())?;
    Ok(Space::Grid(topology))
}

fn unbounded(edges: Edges, width: u64, height: u64) -> Result<Space, String> {
    let is_tube = match edges {
        Edges::Torus => true,
        Edges::Dead => false,
        Edges::ShiftedTorus | Edges::KleinBottle | Edges::CrossSurface | Edges::Sphere => {
            return Err(format!("a {} cannot have an unbounded side (0)", edges.phrase()));
        }
    };
    if width == height {
        return Ok(Space::Plane);
    }
    let breadth = Size::checked(width.max(height), 1).map_err(|error| error.to_string())?.width();
    let across = if width == 0 { Axis::Y } else { Axis::X };
    Ok(Space::Strip(Strip { across, breadth, is_tube }))
}

fn seam(edges: Edges, width: Side, height: Side) -> Result<Seam, String> {
    let is_klein_bottle = matches!(edges, Edges::KleinBottle);
    // Golly twists the left and right if it is not told which.
    let is_along_y = if is_klein_bottle { !width.is_twisted } else { height.shift != 0 };
    let (along, side, other) =
        if is_along_y { (Axis::Y, height, width) } else { (Axis::X, width, height) };
    if other.is_twisted || other.shift != 0 {
        return Err("only one pair of borders can be twisted or shifted".into());
    }
    let shift = side.shift % side.length as i64;
    // In Golly, any shift of a twisted border is 1, or none if its length is odd.
    let twisted_shift = i64::from(shift != 0 && side.length.is_multiple_of(2));
    Ok(Seam { along, shift: if is_klein_bottle { twisted_shift } else { shift } })
}

/// The suffix with its colon, or nothing for the plane.
pub fn print(space: Space) -> String {
    let Topology { size, edges, seam } = match space {
        Space::Plane => return String::new(),
        Space::Strip(Strip { across, breadth, is_tube }) => {
            let letter = if is_tube { 'T' } else { 'P' };
            return match across {
                Axis::X => format!(":{letter}{breadth},0"),
                Axis::Y => format!(":{letter}0,{breadth}"),
            };
        }
        Space::Grid(topology) => topology,
    };
    let width = size.width();
    let height = size.height();
    let shift = if seam.shift == 0 { String::new() } else { format!("{:+}", seam.shift) };
    let (letter, marks) = match edges {
        Edges::Torus | Edges::ShiftedTorus => ('T', shift),
        Edges::Dead => ('P', shift),
        Edges::KleinBottle => ('K', format!("*{shift}")),
        Edges::CrossSurface => ('C', shift),
        Edges::Sphere => return format!(":S{width}"),
    };
    match seam.along {
        Axis::X => format!(":{letter}{width}{marks},{height}"),
        Axis::Y => format!(":{letter}{width},{height}{marks}"),
    }
}
