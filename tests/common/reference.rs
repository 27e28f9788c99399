//! The reference: a `bool` a cell and plain loops. It shares no code with `src/`.

pub type Table = [bool; 512];

/// The table of a rule given by its birth and survival counts.
pub fn counting(birth: &[u32], survival: &[u32]) -> Table {
    std::array::from_fn(|index| {
        let neighbours = (index & !16).count_ones();
        if index & 16 == 0 { birth.contains(&neighbours) } else { survival.contains(&neighbours) }
    })
}

pub fn life() -> Table {
    counting(&[3], &[2, 3])
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Board {
    pub width: usize,
    pub height: usize,
    cells: Vec<bool>,
}

impl std::fmt::Debug for Board {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let picture = |row: &[bool]| {
            row.iter().map(|&alive| if alive { 'O' } else { '.' }).collect::<String>()
        };
        self.cells
            .chunks(self.width.max(1))
            .try_for_each(|row| write!(formatter, "\n{}", picture(row)))
    }
}

impl Board {
    pub fn from_fn(
        width: usize,
        height: usize,
        mut alive: impl FnMut(usize, usize) -> bool,
    ) -> Self {
        Self {
            width,
            height,
            cells: (0..width * height).map(|cell| alive(cell % width, cell / width)).collect(),
        }
    }

    /// Rows joined by `/`, with `1` or `O` for a live cell.
    pub fn parse(picture: &str) -> Self {
        let rows: Vec<&[u8]> = picture.split('/').map(str::as_bytes).collect();
        Self::from_fn(rows[0].len(), rows.len(), |x, y| matches!(rows[y][x], b'1' | b'O'))
    }

    pub fn get(&self, x: usize, y: usize) -> bool {
        self.cells[y * self.width + x]
    }

    pub fn population(&self) -> u64 {
        self.cells.iter().filter(|&&alive| alive).count() as u64
    }

    /// The bounding box of the live cells.
    pub fn shape(&self) -> Self {
        let columns: Vec<usize> =
            (0..self.width).filter(|&x| (0..self.height).any(|y| self.get(x, y))).collect();
        let rows: Vec<usize> =
            (0..self.height).filter(|&y| (0..self.width).any(|x| self.get(x, y))).collect();
        let span = |used: &[usize]| used.last().map_or(0, |last| last + 1 - used[0]);
        Self::from_fn(span(&columns), span(&rows), |x, y| self.get(columns[0] + x, rows[0] + y))
    }

    pub fn step(&self, table: &Table, wraps: bool) -> Self {
        let width = self.width as isize;
        let height = self.height as isize;
        self.step_with(table, |x, y| {
            wraps && self.get(x.rem_euclid(width) as usize, y.rem_euclid(height) as usize)
        })
    }

    /// `outside` gives the cells just beyond the border.
    pub fn step_with(&self, table: &Table, outside: impl Fn(isize, isize) -> bool) -> Self {
        let width = self.width as isize;
        let height = self.height as isize;
        Self::from_fn(self.width, self.height, |x, y| {
            let mut index = 0;
            for dy in -1..2 {
                for dx in -1..2 {
                    let x = x as isize + dx;
                    let y = y as isize + dy;
                    let alive = if x >= 0 && x < width && y >= 0 && y < height {
                        self.get(x as usize, y as usize)
                    } else {
                        outside(x, y)
                    };
                    index = index * 2 + usize::from(alive);
                }
            }
            table[index]
        })
    }

    /// With dead columns and rows on each side.
    pub fn padded(&self, columns: usize, rows: usize) -> Self {
        Self::from_fn(self.width + 2 * columns, self.height + 2 * rows, |x, y| {
            (columns..columns + self.width).contains(&x)
                && (rows..rows + self.height).contains(&y)
                && self.get(x - columns, y - rows)
        })
    }

    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.cells[y * self.width + x] = alive;
    }

    pub fn after(&self, generations: u64, table: &Table, wraps: bool) -> Self {
        (0..generations).fold(self.clone(), |board, _| board.step(table, wraps))
    }

    /// The soup that docs/reproducibility.md defines, one cell at a time.
    pub fn soup(width: usize, height: usize, seed: u64, density: f64) -> Self {
        Self::from_fn(width, height, |x, y| {
            let mut number = 0u64;
            for draw in 0..16 {
                for word in threefry(
                    [seed as u32, (seed >> 32) as u32],
                    [(x / 32) as u32 + (draw << 28), y as u32],
                ) {
                    number = number * 2 + u64::from(word >> (x % 32) & 1);
                }
            }
            (number as f64) < (density * 4_294_967_296.0).round()
        })
    }

    /// The digest that docs/reproducibility.md defines.
    pub fn digest(&self) -> String {
        let mut sums = [0u32; 2];
        for (y, row) in self.cells.chunks(self.width).enumerate() {
            for (column, cells) in
                row.chunks(32).enumerate().filter(|(_, cells)| cells.contains(&true))
            {
                let word = cells.iter().rev().fold(0, |word, &alive| word * 2 + u32::from(alive));
                let hash = threefry([word, 0], [column as u32, y as u32]);
                sums = [sums[0].wrapping_add(hash[0]), sums[1].wrapping_add(hash[1])];
            }
        }
        format!("{:08x}{:08x}", sums[0], sums[1])
    }
}

fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    let schedule = [key[0], key[1], key[0] ^ key[1] ^ 0x1bd1_1bda];
    let mut x = [counter[0].wrapping_add(key[0]), counter[1].wrapping_add(key[1])];
    for round in 0..20 {
        x[0] = x[0].wrapping_add(x[1]);
        x[1] = x[1].rotate_left([13, 15, 26, 6, 17, 29, 16, 24][round % 8]) ^ x[0];
        if round % 4 == 3 {
            let n = round / 4 + 1;
            x = [
                x[0].wrapping_add(schedule[n % 3]),
                x[1].wrapping_add(schedule[(n + 1) % 3]).wrapping_add(n as u32),
            ];
        }
    }
    x
}
