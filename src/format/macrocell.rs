//! Golly's macrocell format: a quadtree with shared nodes, whose leaves are 8x8.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use super::document::{Document, Excerpt};
use super::header::Header;
use super::reader::{Confidence, Glance, Hints, Reader};
use super::scanner::Scanner;
use super::sink::Sink;
use super::source::Source;
use crate::error::{Error, Result};
use crate::grid::{Bounds, Point, bits};
use crate::sys::text;

const LEAF_LEVEL: u32 = 3;
const DEEPEST: u32 = 60;
const MOST_NODES: usize = 1 << 26;
/// A real file shares its nodes. One that only repeats them for this long is a compressed bomb.
const REPETITION_SAMPLE: usize = 1 << 18;
/// The writer forgets its nodes after this many. It may then repeat one, which is harmless.
const NODES_REMEMBERED: usize = 1 << 20;

/// A square whose side is 2 to the power of its level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// Up to 8x8: cell (x, y) is bit `8y + x`.
    Leaf(u64),
    /// The numbers of the NW, NE, SW and SE quarters. 0 is empty.
    Branch([u32; 4]),
}

/// A node as a line of a file defines it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Defined {
    level: u8,
    node: Node,
}

/// The nodes of a file.
struct Tree {
    /// Each refers only to those before it. Number 0 stands for an empty square of any level.
    nodes: Vec<Defined>,
    /// The highest level so far, and how many nodes have it.
    top_level: u32,
    nodes_at_top: usize,
}

pub const READER: Reader = Reader { claims, read };

fn claims(glance: Glance<'_>) -> Option<Confidence> {
    matches!(glance, Glance::Line { text, .. } if text.starts_with("[m2]"))
        .then_some(Confidence::Signature)
}

fn read(source: &Source, hints: Hints<'_>, header: &mut Header, sink: &mut Sink<'_>) -> Result<()> {
    let scanner = &mut Scanner::new(source)?;
    header.follows_golly = true;
    hints.read_preamble(scanner, header, |scanner, header, line| {
        header.add_tagged_comment(scanner, &line[1..])
    })?;
    scanner.next_line()?;
    let mut tree = Tree {
        nodes: vec![Defined { level: 0, node: Node::Leaf(0) }],
        top_level: 0,
        nodes_at_top: 1,
    };
    let mut ends_with_line_end = scanner.peek()?.is_some();
    while let Some(line) = scanner.next_line()? {
        ends_with_line_end = scanner.peek()?.is_some();
        match line.as_bytes() {
            [b'#', b'R' | b'r', b' ' | b'\t', ..] => header.set_rule(scanner, &line[3..])?,
            [b'#', b'G' | b'g', b' ' | b'\t', ..] => header.set_generation(scanner, &line[3..])?,
            _ if line.starts_with("#FRAME") => {
                return Err(scanner
                    .error("this is a Golly timeline of many frames; save one frame instead"));
            }
            [b'#', ..] => header.add_tagged_comment(scanner, &line[1..])?,
            _ => tree.add(&line, header).map_err(|cause| scanner.error(cause))?,
        }
    }
    let root = tree.nodes.len() - 1;
    if root == 0 && !ends_with_line_end {
        return Err(scanner
            .error("the file ends in the middle of a line, before any cells: it is cut short"));
    } else if root == 0 {
        header.notes.push("there are no cells in it, so it is empty or cut short".into());
    }
    let level = u32::from(tree.nodes[root].level);
    if tree.top_level != level || tree.nodes_at_top > 1 {
        return Err(scanner.error(
            "the last node is not the one largest, as a root is: the file may be cut short",
        ));
    }
    let half = (1_i64 << level) / 2;
    header.position = Some(Point { x: -half, y: 1 - half });
    if !sink.only_measures() {
        return tree.emit(level, 0, &[(0, root as u32)], sink);
    }
    // A few lines can describe more cells than any memory holds, so measuring must not expand them.
    if let Some(Bounds { x, y }) = tree.bounds() {
        sink.run(x.start, y.start, 1)?;
        sink.run(x.end - 1, y.end - 1, 1)?;
    }
    Ok(())
}

impl Tree {
    fn add(&mut self, line: &str, header: &Header) -> Result<(), String> {
        if self.nodes.len() > MOST_NODES {
            return Err(format!(
                "there are more nodes than the limit of {}",
                text::grouped(MOST_NODES as u64)
            ));
        }
        if self.nodes.len().is_multiple_of(REPETITION_SAMPLE) {
            let latest: HashSet<&Defined> =
                self.nodes[self.nodes.len() - REPETITION_SAMPLE..].iter().collect();
            if latest.len() < REPETITION_SAMPLE / 16 {
                return Err("the same few nodes are repeated without end".into());
            }
        }
        let (level, node) = if line.starts_with(['.', '*', '$']) {
            (LEAF_LEVEL, parse_leaf(line)?)
        } else {
            self.parse_branch(line, header)?
        };
        if level > self.top_level {
            self.top_level = level;
            self.nodes_at_top = 0;
        }
        self.nodes_at_top += usize::from(level == self.top_level);
        let node = if node == Node::Branch([0; 4]) { Node::Leaf(0) } else { node };
        self.nodes.push(Defined { level: level as u8, node });
        Ok(())
    }

    fn parse_branch(&self, line: &str, header: &Header) -> Result<(u32, Node), String> {
        let numbers: Result<Vec<u32>, _> = line.split_whitespace().map(str::parse).collect();
        let Ok(&[level, nw, ne, sw, se]) = numbers.as_deref() else {
            return Err(format!(
                "{} is neither a leaf nor `level nw ne sw se`",
                text::quoted(line)
            ));
        };
        if !(1..=DEEPEST).contains(&level) {
            return Err(format!("a node's level is from 1 to the limit of {DEEPEST}, not {level}"));
        }
        let mut quarters: [u32; 4] = [nw, ne, sw, se];
        let mut cells: u64 = 0;
        let half: u64 = 1 << (level - 1);
        for (quarter, number) in (0..).zip(&mut quarters) {
            // Level 1 occurs in files with more states, and holds states instead of node numbers.
            let child = match self.nodes.get(*number as usize) {
                _ if level == 1 => Node::Leaf(header.is_alive(*number)?.into()),
                Some(&Defined { level: below, node: child })
                    if *number == 0 || u32::from(below) == level - 1 =>
                {
                    child
                }
                Some(_) => {
                    return Err(format!(
                        "node {number} is the wrong size for a quarter of level {level}"
                    ));
                }
                None => return Err(format!("node {number} is used before it is defined")),
            };
            match child {
                Node::Leaf(0) => *number = 0,
                Node::Leaf(part) if level <= LEAF_LEVEL => {
                    cells |= part << (quarter % 2 * half + quarter / 2 * half * 8)
                }
                _ => {}
            }
        }
        Ok((level, if level <= LEAF_LEVEL { Node::Leaf(cells) } else { Node::Branch(quarters) }))
    }

    /// The bounds of the last node's live cells.
    fn bounds(&self) -> Option<Bounds> {
        let mut all: Vec<Option<Bounds>> = Vec::with_capacity(self.nodes.len());
        for &Defined { level, node } in &self.nodes {
            let half = (1_i64 << level) / 2;
            let bounds = match node {
                Node::Leaf(0) => None,
                Node::Leaf(cells) => {
                    let columns = cells.to_le_bytes().into_iter().fold(0, |any, row| any | row);
                    let x = columns.trailing_zeros().into()..(8 - columns.leading_zeros()).into();
                    Some(Bounds {
                        x,
                        y: (cells.trailing_zeros() / 8).into()
                            ..(8 - cells.leading_zeros() / 8).into(),
                    })
                }
                Node::Branch(quarters) => (0..)
                    .zip(quarters)
                    .filter_map(|(quarter, child)| {
                        Some(
                            all[child as usize]
                                .as_ref()?
                                .shifted(Point { x: quarter % 2 * half, y: quarter / 2 * half }),
                        )
                    })
                    .reduce(|a, b| a.union(&b)),
            };
            all.push(bounds);
        }
        all.pop().flatten()
    }

    /// Sends the cells of a row of nodes, given with their x coordinates, from the top down.
    fn emit(&self, level: u32, top: i64, strip: &[(i64, u32)], sink: &mut Sink<'_>) -> Result<()> {
        let nodes = || strip.iter().map(|&(x, number)| (x, self.nodes[number as usize].node));
        if level <= LEAF_LEVEL {
            for (y, (x, node)) in (0..8).flat_map(|y| nodes().map(move |node| (y, node))) {
                if let Node::Leaf(cells) = node {
                    let row = [(cells >> (8 * y)) as u32 & 0xff];
                    bits::runs(&row).try_for_each(|run| {
                        sink.run(x + i64::from(run.start), top + y, run.len() as u64)
                    })?;
                }
            }
            return Ok(());
        }
        let half = 1_i64 << (level - 1);
        for lower in [0, 1] {
            let halves = nodes().flat_map(|(x, node)| match node {
                Node::Branch(quarters) => {
                    [(x, quarters[2 * lower]), (x + half, quarters[2 * lower + 1])]
                }
                Node::Leaf(_) => [(x, 0); 2],
            });
            let children: Vec<(i64, u32)> = halves.filter(|&(_, number)| number != 0).collect();
            if !children.is_empty() {
                self.emit(level - 1, top + lower as i64 * half, &children, sink)?;
            }
        }
        Ok(())
    }
}

fn parse_leaf(line: &str) -> Result<Node, String> {
    let mut cells: u64 = 0;
    let mut x: u32 = 0;
    let mut y: u32 = 0;
    for byte in line.bytes() {
        match byte {
            b'$' => {
                x = 0;
                y += 1;
            }
            b'.' | b'*' if x >= 8 || y >= 8 => return Err("a leaf is larger than 8x8".into()),
            b'.' | b'*' => {
                cells |= u64::from(byte == b'*') << (8 * y + x);
                x += 1;
            }
            _ => return Err(format!("{} cannot occur in a leaf", text::quoted_byte(byte))),
        }
    }
    Ok(Node::Leaf(cells))
}

pub fn write(document: &mut Document<'_>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "[M2] (lifegrid)\n#R {}", document.rule_for_golly())?;
    if document.generation > 0 {
        writeln!(out, "#G {}", document.generation)?;
    }
    out.write_all(document.provenance.credits.labelled_lines("#C ").as_bytes())?;
    let excerpt = Excerpt::as_golly_stores(document)?;
    // The root's south-east quarter starts at (0, 1).
    let x = excerpt.position.x;
    let y = excerpt.position.y - 1;
    let reach = [-x, -y, x + i64::from(excerpt.width), y + i64::from(excerpt.height)]
        .into_iter()
        .fold(8, i64::max);
    let half = (reach as u64).next_power_of_two();
    let west = half.wrapping_add_signed(x);
    let north = half.wrapping_add_signed(y);

    let mut builder = Builder {
        out,
        known: HashMap::new(),
        count: 0,
        waiting: vec![None; half.ilog2() as usize + 1],
    };
    let mut leaves: Vec<u64> = vec![0; (west % 8 + u64::from(excerpt.width)).div_ceil(8) as usize];
    excerpt.for_each_row(document, |row_number, left, row| {
        let y = north + u64::from(row_number);
        for x in bits::runs(row).flatten().map(|x| west % 8 + u64::from(x - left)) {
            leaves[(x / 8) as usize] |= 1 << (y % 8 * 8 + x % 8);
        }
        if y % 8 == 7 || row_number + 1 == excerpt.height {
            let filled = (west / 8..).zip(&mut leaves).filter(|(_, cells)| **cells != 0);
            let strip = filled.map(|(column, cells)| {
                Ok((column, builder.number(LEAF_LEVEL, Node::Leaf(std::mem::take(cells)))?))
            });
            let strip = strip.collect::<Result<Strip>>()?;
            builder.add_strip(LEAF_LEVEL, y / 8, strip)?;
        }
        Ok(())
    })?;
    builder.finish()
}

/// A row of nodes of one level: the column and the number of each that is not empty.
type Strip = Vec<(u64, u32)>;

/// Builds the tree from the top of the grid down, holding one strip for each level.
struct Builder<'a> {
    out: &'a mut dyn Write,
    known: HashMap<Node, u32>,
    count: u32,
    /// For each level below the root, an even-numbered strip that waits for the one below it.
    waiting: Vec<Option<(u64, Strip)>>,
}

impl Builder<'_> {
    fn number(&mut self, level: u32, node: Node) -> Result<u32> {
        if let Some(&number) = self.known.get(&node) {
            return Ok(number);
        }
        if self.count as usize >= MOST_NODES {
            return Err(Error::argument(
                "the grid has too much detail for a macrocell file; write .lgrid or .rle instead",
            ));
        }
        match node {
            Node::Branch([nw, ne, sw, se]) => writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?,
            Node::Leaf(cells) => {
                let rows = &cells.to_le_bytes()[..8 - cells.leading_zeros() as usize / 8];
                let symbols = |&row: &u8| {
                    (0..8 - row.leading_zeros())
                        .map(move |x| if row >> x & 1 == 1 { '*' } else { '.' })
                        .chain(['$'])
                };
                writeln!(self.out, "{}", rows.iter().flat_map(symbols).collect::<String>())?;
            }
        }
        if self.known.len() >= NODES_REMEMBERED {
            self.known.clear();
        }
        self.count += 1;
        self.known.insert(node, self.count);
        Ok(self.count)
    }

    fn add_strip(&mut self, level: u32, row: u64, strip: Strip) -> Result<()> {
        let Some(waiting) = self.waiting.get_mut(level as usize) else { return Ok(()) };
        if row.is_multiple_of(2) {
            *waiting = Some((row, strip));
            return Ok(());
        }
        let upper = waiting.take().unwrap_or_default().1;
        let quarters = [(0, upper), (2, strip)].into_iter();
        let mut quarters: Vec<(u64, u64, u32)> = quarters
            .flat_map(|(first, strip)| {
                strip.into_iter().map(move |(column, node)| (column / 2, first + column % 2, node))
            })
            .collect();
        quarters.sort();
        let mut parents: Strip = Vec::new();
        for family in quarters.chunk_by(|a, b| a.0 == b.0) {
            let mut children = [0; 4];
            family.iter().for_each(|&(_, quarter, node)| children[quarter as usize] = node);
            parents.push((family[0].0, self.number(level + 1, Node::Branch(children))?));
        }
        self.add_strip(level + 1, row / 2, parents)
    }

    fn finish(mut self) -> Result<()> {
        for level in 0..self.waiting.len() {
            if let Some((row, _)) = self.waiting[level] {
                self.add_strip(level as u32, row + 1, Vec::new())?;
            }
        }
        Ok(())
    }
}
