"""An array of frames that a notebook plays."""

import base64
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arguments import as_bits, as_count

# These keep a notebook's file small.
_FRAMES_SHOWN = 200
_PIXELS_SHOWN = 400


class Recording(np.ndarray[Any, np.dtype[np.uint8]]):
    """An array of (time, rows, columns), which a notebook shows as an animation.

    It is a NumPy array in every other way. Slices of it play too, and arithmetic gives plain
    arrays. To play any other array of 0 and 1, use `array.view(Recording)`.
    """

    def save_gif(self, path: str | os.PathLike[str], *, fps: float = 20, pixels: int = 720) -> None:
        """Write every frame to a GIF, as large as fits a square of `pixels`. Black is alive."""
        Path(path).write_bytes(self._gif(fps, as_count(pixels, "pixels", 1)))

    def _gif(self, fps: float, pixels: int) -> bytes:
        if self.ndim != 3:
            raise ValueError(f"frames must have the shape (time, rows, columns), not {self.shape}")
        return _native.animate(as_bits(self, "frames"), pixels, fps)

    def _repr_html_(self) -> str | None:
        if self.ndim != 3:
            return None
        # An odd stride lets blinkers blink.
        stride = math.ceil(len(self) / _FRAMES_SHOWN) | 1
        try:
            gif = self[::stride].view(Recording)._gif(20, _PIXELS_SHOWN)
        except (TypeError, ValueError):
            return None  # It is empty, or no longer holds cells.
        frames, rows, columns = self.shape
        caption = f"{frames:,} frames of {rows:,} rows and {columns:,} columns"
        if stride > 1:
            caption += f"; one in {stride} is shown"
        source = "data:image/gif;base64," + base64.b64encode(gif).decode()
        return f'<img src="{source}" alt="{caption}" style="border:1px solid #888"><br>{caption}'

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def __repr__(self) -> str:
        return repr(np.asarray(self))
