//! Between NumPy's arrays and grids.

use lifegrid::{Edges, Grid, Size};
use numpy::ndarray::Dimension;
use numpy::{
    Element, PyReadonlyArray, PyReadonlyArray2, PyReadonlyArray3, PyReadwriteArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::calls::{CallLength, call, call_for_bytes};
use crate::failure::NativeResult;

/// Rows, and then columns.
pub type ArrayShape = (usize, usize);

pub fn size_of((rows, columns): ArrayShape) -> NativeResult<Size> {
    let [height, width] = [rows, columns].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    // The library's own message would put the width first.
    Size::new(width, height).map_err(|_| {
        let cause = if rows.min(columns) == 0 { "has no cells" } else { "is too large" };
        PyValueError::new_err(format!("a grid of shape ({rows}, {columns}) {cause}")).into()
    })
}

pub fn edges_named(name: &str) -> NativeResult<Edges> {
    match name.parse()? {
        Edges::ShiftedTorus => Err(PyValueError::new_err(
            "a shifted torus comes from a pattern whose rule has the shift, such as B3/S23:T20+3,10",
        ).into()),
        edges => Ok(edges),
    }
}

/// The size of each grid in an array, which its last two axes give.
pub fn grid_size<D: Dimension>(array: &PyReadonlyArray<'_, u8, D>) -> NativeResult<Size> {
    let axes = array.shape();
    size_of((axes[axes.len() - 2], axes[axes.len() - 1]))
}

pub fn items<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<'_, T, D>,
) -> NativeResult<&'a [T]> {
    Ok(array.as_slice().map_err(PyErr::from)?)
}

pub fn items_mut<'a, T: Element, D: Dimension>(
    array: &'a mut PyReadwriteArray<'_, T, D>,
) -> NativeResult<&'a mut [T]> {
    Ok(array.as_slice_mut().map_err(PyErr::from)?)
}

pub fn to_grid(cells: &PyReadonlyArray2<'_, u8>) -> NativeResult<Grid> {
    let size = grid_size(cells)?;
    let bytes = items(cells)?;
    call(cells.py(), CallLength::Brief, |_| Grid::from_cell_bytes(size, bytes))
}

/// A GIF of the frames, which fits a square of `side` pixels.
#[pyfunction]
pub fn animate(
    frames: PyReadonlyArray3<'_, u8>,
    side: usize,
    frame_rate: f64,
) -> NativeResult<Py<PyBytes>> {
    let size = grid_size(&frames)?;
    let pixels = size_of((side, side))?;
    let bytes = items(&frames)?;
    call_for_bytes(frames.py(), CallLength::Long, |out| {
        let grids =
            bytes.chunks(size.cells() as usize).map(|frame| Grid::from_cell_bytes(size, frame));
        let grids: Vec<Grid> = grids.collect::<lifegrid::Result<_>>()?;
        lifegrid::write_gif(&grids, pixels, frame_rate, out)
    })
}
