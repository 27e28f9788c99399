//! Numbered things that are joined into sets.

pub struct UnionFind {
    /// Each leads to the lowest number of its set.
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    pub fn join(&mut self, first: usize, second: usize) {
        let first = self.root(first as u32);
        let second = self.root(second as u32);
        self.parents[first.max(second) as usize] = first.min(second);
    }

    /// Each thing's set, numbered from 0 in order of their first members, and how many sets there are.
    pub fn into_labels(mut self) -> (Vec<u32>, usize) {
        let mut count: u32 = 0;
        for item in 0..self.parents.len() {
            let parent = self.parents[item] as usize;
            // Those before it have been given their labels.
            self.parents[item] = if parent == item { count } else { self.parents[parent] };
            count += u32::from(parent == item);
        }
        (self.parents, count as usize)
    }
}
