//! Which part of the grid the screen shows. It counts in whole pixels, so cells are always crisp.

use std::array;
use std::ops::Range;

use crate::format::Scale;
use crate::grid::{Edges, Point, Region, Size, Topology};

/// Pixels a cell when zoomed in, and cells a pixel when zoomed out.
const STEPS: [u32; 20] =
    [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024];
const CLOSEST: u32 = 128;
/// Counting a larger square would run into lavapipe's limit on loop iterations.
const FURTHEST: u32 = 1024;
/// Zooming out stops when the grid is about this many pixels across.
const SMALLEST_GRID: u32 = 128;

/// A texel is what gets one colour: a cell when zoomed in, and a square of cells when zoomed out.
/// Pairs are `[x, y]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Camera {
    pub grid: Size,
    pub edges: Edges,
    /// The screen's size in physical pixels.
    pub viewport: [u32; 2],
    pub scale: Scale,
    /// The screen's top left corner, in pixels from the grid's.
    pub offset: [i64; 2],
}

/// The texels that a camera sees, each once. On a torus they wrap around.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    pub origin: [u32; 2],
    pub extent: [u32; 2],
}

impl Camera {
    /// A camera that shows the whole grid.
    pub fn new(Topology { size: grid, edges }: Topology, viewport: [u32; 2]) -> Self {
        let mut camera = Self {
            grid,
            edges,
            viewport: viewport.map(|side| side.max(1)),
            scale: Scale::ONE,
            offset: [0; 2],
        };
        camera.fit(grid.whole(), CLOSEST);
        camera
    }

    pub fn topology(&self) -> Topology {
        Topology { size: self.grid, edges: self.edges }
    }

    fn cells(&self) -> [u32; 2] {
        [self.grid.width(), self.grid.height()]
    }

    /// The grid's size in texels.
    pub fn texels(&self) -> [u32; 2] {
        self.cells().map(|cells| cells.div_ceil(self.scale.cells))
    }

    /// Pixels for each cell.
    pub fn zoom(&self) -> f64 {
        f64::from(self.scale.pixels) / f64::from(self.scale.cells)
    }

    /// Centres a region, as large as fits but with at most `most_pixels` a cell.
    pub fn fit(&mut self, region: Region, most_pixels: u32) {
        let corner = [region.x, region.y];
        let sides = [region.size.width(), region.size.height()];
        let pixels = (self.viewport[0] / sides[0]).min(self.viewport[1] / sides[1]);
        let cells = sides[0].div_ceil(self.viewport[0]).max(sides[1].div_ceil(self.viewport[1]));
        self.scale =
            Scale { pixels: pixels.clamp(1, most_pixels.min(CLOSEST)), cells: cells.min(FURTHEST) };
        let centre = array::from_fn(|axis| f64::from(corner[axis]) + f64::from(sides[axis]) / 2.0);
        self.put(centre, self.middle());
    }

    pub fn middle(&self) -> [f64; 2] {
        self.viewport.map(|side| f64::from(side) / 2.0)
    }

    /// Keeps the middle of the view where it is.
    pub fn resize(&mut self, viewport: [u32; 2]) {
        let centre = self.position_at(self.middle());
        self.viewport = viewport.map(|side| side.max(1));
        self.put(centre, self.middle());
    }

    /// Moves the view, so that the cells move the other way.
    pub fn pan(&mut self, pixels: [i64; 2]) {
        for (axis, texels) in self.texels().into_iter().enumerate() {
            let length = i64::from(texels) * i64::from(self.scale.pixels);
            let screen = i64::from(self.viewport[axis]);
            let moved = self.offset[axis] + pixels[axis];
            self.offset[axis] = match self.edges {
                Edges::Torus => moved.rem_euclid(length),
                // A bounded grid cannot be lost off the side of the screen.
                Edges::Dead => {
                    moved.clamp(-screen + length.min(screen / 4), length - length.min(screen / 4))
                }
            };
        }
    }

    /// One step in or out, keeping the cell under `pointer` there.
    pub fn zoom_at(&mut self, pointer: [f64; 2], inwards: bool) {
        let position = self.position_at(pointer);
        let above = |now: u32, limit: u32| {
            STEPS.into_iter().find(|&step| step > now && step <= limit).unwrap_or(now)
        };
        let below = |now: u32| STEPS.into_iter().rfind(|&step| step < now).unwrap_or(1);
        let Scale { pixels, cells } = &mut self.scale;
        match inwards {
            true if *cells > 1 => *cells = below(*cells),
            true => *pixels = above(*pixels, CLOSEST),
            false if *pixels > 1 => *pixels = below(*pixels),
            false => {
                *cells = above(
                    *cells,
                    (self.grid.width().max(self.grid.height()) / SMALLEST_GRID).min(FURTHEST),
                )
            }
        }
        self.put(position, pointer);
    }

    fn put(&mut self, position: [f64; 2], pixel: [f64; 2]) {
        self.offset =
            array::from_fn(|axis| (position[axis] * self.zoom() - pixel[axis]).round() as i64);
        self.pan([0; 2]);
    }

    /// The place under a pixel, in cells. On a torus it goes on past the grid, into the next copy.
    fn position_at(&self, pixel: [f64; 2]) -> [f64; 2] {
        array::from_fn(|axis| {
            let texel = (self.offset[axis] as f64 + pixel[axis]) / f64::from(self.scale.pixels);
            // The last texel of each copy may be short.
            let period = f64::from(self.texels()[axis]);
            let copy = match self.edges {
                Edges::Torus => (texel / period).floor(),
                Edges::Dead => 0.0,
            };
            copy * f64::from(self.cells()[axis])
                + (texel - copy * period) * f64::from(self.scale.cells)
        })
    }

    /// The cell under a pixel, which may be off the grid.
    pub fn cell_at(&self, pixel: [f64; 2]) -> Point {
        let [x, y] = self.position_at(pixel).map(|position| position.floor() as i64);
        Point { x, y }
    }

    /// The top left corner of the texel under a pixel.
    pub fn snap(&self, pixel: [f64; 2]) -> [f64; 2] {
        array::from_fn(|axis| {
            pixel[axis]
                - (self.offset[axis] as f64 + pixel[axis]).rem_euclid(self.scale.pixels.into())
        })
    }

    /// The texel at the screen's top left corner, which may be off the grid.
    pub fn first_texel(&self) -> [i64; 2] {
        self.offset.map(|offset| offset.div_euclid(self.scale.pixels.into()))
    }

    pub fn footprint(&self) -> Footprint {
        let spans: [Range<u32>; 2] = array::from_fn(|axis| {
            let first = self.first_texel()[axis];
            let texels = i64::from(self.texels()[axis]);
            let end = (self.offset[axis] + i64::from(self.viewport[axis]) - 1)
                .div_euclid(self.scale.pixels.into())
                + 1;
            let seen = match self.edges {
                Edges::Torus => first..end.min(first + texels),
                Edges::Dead => first.clamp(0, texels - 1)..end.clamp(1, texels),
            };
            let origin = seen.start.rem_euclid(texels) as u32;
            origin..origin + (seen.end - seen.start).max(1) as u32
        });
        Footprint {
            origin: spans.clone().map(|span| span.start),
            extent: spans.map(|span| span.len() as u32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera(width: u32, height: u32, edges: Edges) -> Camera {
        Camera::new(Topology { size: Size::new(width, height).unwrap(), edges }, [1920, 1080])
    }

    #[test]
    fn fitting_shows_the_whole_grid_as_large_as_whole_pixels_allow() {
        for (width, height, scale) in [
            (640, 360, "3"),
            (100, 100, "10"),
            (1921, 5, "1/2"),
            (32_768, 32_768, "1/31"),
            (1, 1, "128"),
        ] {
            let camera = camera(width, height, Edges::Dead);
            assert_eq!(camera.scale.to_string(), scale);
            assert_eq!(camera.footprint(), Footprint { origin: [0, 0], extent: camera.texels() });
        }
    }

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer() {
        for edges in [Edges::Torus, Edges::Dead] {
            let mut camera = camera(5000, 3001, edges);
            let pointer = [700.5, 400.5];
            for inwards in [true; 20].into_iter().chain([false; 16]) {
                let before = camera.cell_at(pointer);
                let slack = i64::from(camera.scale.cells);
                camera.zoom_at(pointer, inwards);
                let shift = camera.cell_at(pointer) - before;
                for (shift, length) in [(shift.x, 5000), (shift.y, 3001)] {
                    let moved = shift.rem_euclid(length);
                    assert!(
                        moved.min(length - moved) <= slack + i64::from(camera.scale.cells),
                        "{camera:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_torus_pans_for_ever_and_a_bounded_grid_stays_in_sight() {
        let mut torus = camera(640, 360, Edges::Torus);
        torus.pan([-3, 1080 * 1000]);
        assert_eq!(torus.footprint(), Footprint { origin: [639, 0], extent: [640, 360] });
        let mut bounded = camera(640, 360, Edges::Dead);
        bounded.pan([1 << 40, -(1 << 40)]);
        assert_eq!(bounded.footprint(), Footprint { origin: [480, 0], extent: [160, 90] });
    }

    #[test]
    fn a_window_of_no_size_is_survived() {
        let mut camera = camera(640, 360, Edges::Dead);
        camera.resize([0, 0]);
        camera.resize([1920, 1080]);
        assert_eq!(camera.footprint().extent, [640, 360]);
    }
}
