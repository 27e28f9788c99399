//! Rectangles of any world, as a screen shows them: on a torus they may cross the seams.

use std::num::NonZeroUsize;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::grid::{Grid, Piece, Point, Rect, Rectangle, Region, Size, Soup, Space, Topology, bits};
use crate::plane::Plane;
use crate::quadtree::{PlaneCells, Tree};
use crate::rule::Rule;
use crate::simulation::{Contents, Processor, Scene, Simulation, SimulationBuilder, World};
use crate::sys::memory::Budget;

/// No larger area is held cell by cell, searched at once or saved as RLE unasked.
pub const MODEST_CELLS: u64 = 1 << 28;
/// A torus of up to this many cells is searched for a pattern that lies across its seams.
const LARGEST_UNWRAPPED: u64 = 1 << 24;
/// Such a pattern is taken to end where this many lines are empty.
const GAP: usize = 4;
/// Cells with fewer empty lines between them have a neighbour in common.
const INFLUENCE: usize = 2;

pub fn empty(space: Space) -> Contents {
    match space.grid() {
        Some(_) => Contents::Soup(Soup::EMPTY),
        None => Contents::Plane(PlaneCells::default()),
    }
}

/// As [`find_pattern`], but a grid that is too large to search at once has none.
pub fn glance_at_pattern(world: &mut dyn World) -> Result<Option<Rectangle>> {
    let is_vast = world.space().grid().is_some_and(|grid| grid.size.cells() > MODEST_CELLS);
    if is_vast { Ok(None) } else { find_pattern(world) }
}

pub fn has_live_background(world: &mut dyn World) -> bool {
    matches!(world.scene(), Scene::Plane(cells) if cells.live_background)
}

/// Under B0, Golly's files imply a background, which need not be the one that the plane has.
pub fn suits_golly(world: &mut dyn World) -> bool {
    let implied = world.rule().golly_inverts(world.generation());
    world.space().grid().is_some() || has_live_background(world) == implied
}

/// A builder for small worlds that are used for a moment.
fn scratch() -> SimulationBuilder {
    Simulation::builder().processor(Processor::Cpu).threads(NonZeroUsize::MIN)
}

pub fn soup_cells(soup: Soup, size: Size) -> Result<Grid> {
    scratch().soup(soup).size(size).build()?.cells()
}

/// A plane of its own for some cells.
pub fn plane_of(cells: PlaneCells, rule: Rule, generation: u64) -> Result<Plane> {
    let mut plane = Plane::builder().rule(rule).threads(NonZeroUsize::MIN).build()?;
    plane.go_to(&Contents::Plane(cells), generation)?;
    Ok(plane)
}

/// The size of an area that is to be held cell by cell.
pub fn modest_size(area: Rectangle) -> Result<Size> {
    area.size().ok().filter(|size| size.cells() <= MODEST_CELLS).ok_or_else(|| {
        Error::argument(format!(
            "{} is too large an area for that; the limit is 2^28 cells",
            area.sides()
        ))
    })
}

/// Fails unless cells can be put in the whole of an area.
pub fn check_room(space: Space, area: Rectangle) -> Result<()> {
    if let Some(grid) = space.grid().map(|grid| grid.size)
        && (area.width() > u128::from(grid.width()) || area.height() > u128::from(grid.height()))
    {
        return Err(Error::pattern(format!(
            "the pattern is {}, which does not fit the {grid} grid",
            area.sides()
        )));
    }
    if space.shown_part(area) != Some(area) {
        return Err(Error::pattern("the pattern would cross the edge of the grid there"));
    }
    Ok(())
}

/// Each part of the grid that an area shows, and where it is within the area.
fn pieces(grid: Topology, area: Rectangle) -> Result<impl Iterator<Item = (Region, Point<u32>)>> {
    let too_far = || Error::argument("the area is too far from the grid");
    let bounds: Rect<i64> = area.narrowed().ok_or_else(too_far)?;
    let within = move |Piece { corner, region }: Piece| {
        let offset = corner - bounds.start;
        (region, Point { x: offset.x as u32, y: offset.y as u32 })
    };
    Ok(grid.as_shown().pieces(bounds).map(within))
}

/// Cells beyond a border are dead.
pub fn read(world: &mut dyn World, area: Rectangle) -> Result<Grid> {
    match world.scene() {
        Scene::Plane(cells) => cells.read(area),
        Scene::Grid(simulation) => {
            let mut cells = Grid::new(area.size()?)?;
            for (region, offset) in pieces(simulation.topology(), area)? {
                simulation.cells_in(region)?.paste_into(&mut cells, offset)?;
            }
            Ok(cells)
        }
    }
}

/// Replaces an area that is within the borders.
pub(super) fn write(world: &mut dyn World, corner: Point, mut cells: &Grid) -> Result<()> {
    let area = Rectangle::at(corner, cells.size());
    match world.scene() {
        Scene::Grid(simulation) => {
            pieces(simulation.topology(), area)?.try_for_each(|(region, offset)| {
                let part =
                    Grid::cut_from(&mut cells, Region::new(offset.x, offset.y, region.size()))?;
                simulation.set_region(region.x(), region.y(), &part)
            })
        }
        Scene::Plane(plane) => {
            let mut marks = cells.clone();
            if plane.live_background {
                marks.invert();
            }
            let marks = PlaneCells::of_grid(&mut marks, corner, &Budget::new(None))?;
            let cleared = plane.combined(&Tree::filling(area), |cells, area| cells & !area);
            put(world, &Contents::Plane(cleared.combined(&marks.tree, |old, new| old | new)))
        }
    }
}

/// Replaces all the cells, as an edit.
pub(super) fn put(world: &mut dyn World, cells: &Contents) -> Result<()> {
    world.go_to(cells, world.generation())?;
    world.provenance_mut().mark_edited();
    Ok(())
}

/// An area's cells alone on the plane, where they are.
pub fn isolated(world: &mut dyn World, area: Rectangle) -> Result<PlaneCells> {
    if let Scene::Plane(plane) = world.scene() {
        return Ok(plane.combined(&Tree::filling(area), |cells, area| cells & area));
    }
    modest_size(area)?;
    PlaneCells::of_grid(&mut read(world, area)?, area.start, &Budget::new(None))
}

/// A world that has only an area's cells, under the same rule and at the same generation.
pub fn excerpt(world: &mut dyn World, area: Rectangle) -> Result<Box<dyn World>> {
    if world.space().grid().is_none() && suits_golly(world) {
        return Ok(Box::new(plane_of(isolated(world, area)?, world.rule(), world.generation())?));
    }
    let mut copy =
        scratch().soup(Soup::EMPTY).size(modest_size(area)?).rule(world.rule()).build()?;
    copy.restore(&read(world, area)?, world.generation())?;
    Ok(Box::new(copy))
}

/// The smallest area that holds the pattern, if there is one.
pub fn find_pattern(world: &mut dyn World) -> Result<Option<Rectangle>> {
    let Some(size) = world.space().period().filter(|size| size.cells() <= LARGEST_UNWRAPPED) else {
        return world.live_area();
    };
    let cells = world.read(size.whole())?;
    let mut columns: Vec<u32> = vec![0; size.row_words()];
    let mut rows: Vec<bool> = Vec::new();
    for row in cells.as_packed().chunks_exact(size.row_words()) {
        columns.iter_mut().zip(row).for_each(|(any, word)| *any |= word);
        rows.push(row.iter().any(|&word| word != 0));
    }
    let columns: Vec<bool> = (0..size.width()).map(|x| bits::get(&columns, x)).collect();
    Ok(shortest_arc(&columns).zip(shortest_arc(&rows)).map(|(x, y)| Rectangle {
        start: Point { x: x.start as i128, y: y.start as i128 },
        end: Point { x: x.end as i128, y: y.end as i128 },
    }))
}

/// The lines of a ring that hold all the occupied ones. It may run on past the last.
fn shortest_arc(is_occupied: &[bool]) -> Option<Range<usize>> {
    let occupied: Vec<usize> = (0..is_occupied.len()).filter(|&line| is_occupied[line]).collect();
    let plain = *occupied.first()?..occupied.last()? + 1;
    let gaps = occupied.windows(2).filter(|pair| pair[1] - pair[0] > GAP);
    let wrapped = gaps.map(|pair| pair[1]..pair[0] + 1 + is_occupied.len());
    // Things that are far apart on the board stay as they appear, unless that is much longer, or cuts one.
    let cuts = is_occupied.len() - plain.len() < INFLUENCE;
    wrapped.min_by_key(Range::len).filter(|arc| cuts || 2 * arc.len() < plain.len()).or(Some(plain))
}
