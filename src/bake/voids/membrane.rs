//! Stretches a membrane over the unknown cells of a grid, from coarse to fine.

/// A grid whose NaN cells are unknown.
pub struct Membrane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Membrane {
    pub fn get(&self, column: usize, row: usize) -> f32 {
        self.values[row * self.width + column]
    }

    /// Interpolates at a sample of a grid that is `factor` times finer.
    pub fn magnified(&self, column: usize, row: usize, factor: usize) -> f32 {
        let locate = |fine: usize, cells: usize| {
            let position = ((fine as f32 + 0.5) / factor as f32 - 0.5).max(0.0);
            let cell = (position as usize).min(cells - 1);
            (cell, (cell + 1).min(cells - 1), position - cell as f32)
        };
        let (west, east, across) = locate(column, self.width);
        let (north, south, down) = locate(row, self.height);
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let along = |row| mix(self.get(west, row), self.get(east, row), across);
        mix(along(north), along(south), down)
    }

    /// Gives every cell a value, with this many sweeps of smoothing at each level of halving, the
    /// finest first. What is still unknown at the last level starts from zero.
    pub fn fill(&mut self, sweeps: &[u32]) {
        let unknown = self.unknown();
        if unknown.is_empty() {
            return;
        }
        if unknown.len() == self.values.len() {
            return self.values.fill(0.0);
        }
        let coarser = (sweeps.len() > 1).then(|| {
            let mut coarser = self.halved();
            coarser.fill(&sweeps[1..]);
            coarser
        });
        for &(column, row) in &unknown {
            let start = coarser.as_ref().map_or(0.0, |grid| grid.magnified(column, row, 2));
            self.values[row * self.width + column] = start;
        }
        self.smooth(&unknown, sweeps[0]);
    }

    /// The column and row of each unknown cell.
    pub fn unknown(&self) -> Vec<(usize, usize)> {
        let cells =
            (0..self.height).flat_map(|row| (0..self.width).map(move |column| (column, row)));
        cells.filter(|&(column, row)| self.get(column, row).is_nan()).collect()
    }

    /// Moves each of `cells` towards the mean of its neighbours.
    pub fn smooth(&mut self, cells: &[(usize, usize)], sweeps: u32) {
        // Red and black cells take turns, so the result has no preferred direction.
        let (red, black): (Vec<_>, Vec<_>) = cells.iter().partition(|(x, y)| (x + y) % 2 == 0);
        for _ in 0..sweeps {
            red.iter().chain(&black).for_each(|&(column, row)| self.relax(column, row));
        }
    }

    fn relax(&mut self, column: usize, row: usize) {
        let across = self.get(column.saturating_sub(1), row)
            + self.get((column + 1).min(self.width - 1), row);
        let down = self.get(column, row.saturating_sub(1))
            + self.get(column, (row + 1).min(self.height - 1));
        self.values[row * self.width + column] = (across + down) / 4.0;
    }

    /// Means of the known cells in each 2 × 2 square.
    fn halved(&self) -> Self {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mut sums = vec![[0.0_f32; 2]; width * height];
        for (row, values) in self.values.chunks(self.width).enumerate() {
            for (column, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                let [sum, count] = &mut sums[row / 2 * width + column / 2];
                *sum += value;
                *count += 1.0;
            }
        }
        Self { width, height, values: sums.iter().map(|[sum, count]| sum / count).collect() }
    }
}
