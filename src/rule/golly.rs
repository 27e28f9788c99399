//! Golly's `.rule`, `.table` and `.tree` files. With two states, each is one of our tables.

use std::collections::HashMap;

use super::table::{CENTRE, ENTRIES, Rule};
use crate::error::{Error, Result};
use crate::sys::text;

// Each cell's bit in an entry's index.
const NW: u16 = 256;
const N: u16 = 128;
const NE: u16 = 64;
const W: u16 = 32;
const E: u16 = 8;
const SW: u16 = 4;
const S: u16 = 2;
const SE: u16 = 1;

/// A line without its comment, and its number.
type NumberedLine<'a> = (usize, &'a str);

/// Whether a line shows that a file is one of these.
pub fn is_sign(line: &str) -> bool {
    let line = line.trim_start().to_ascii_lowercase();
    ["@rule", "@table", "@tree", "n_states", "num_states"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// As in Golly, the first table or tree counts.
pub fn parse(contents: &str) -> Result<Rule> {
    let contents = contents.replace("\r\n", "\n");
    let lines =
        contents.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default().trim());
    let mut lines: Vec<NumberedLine<'_>> =
        (1..).zip(lines).filter(|(_, line)| !line.is_empty()).collect();
    if lines.iter().any(|(_, line)| line.starts_with('@')) {
        let start =
            lines.iter().position(|&(_, line)| matches!(&*line.to_lowercase(), "@table" | "@tree"));
        let start =
            start.ok_or_else(|| Error::rule("Golly's @RULE file has no @TABLE or @TREE"))?;
        lines = lines[start + 1..]
            .iter()
            .copied()
            .take_while(|(_, line)| !line.starts_with('@'))
            .collect();
    }
    let states = setting(&lines, "n_states").or(setting(&lines, "num_states"));
    match states {
        Some((_, "2")) if setting(&lines, "num_states").is_some() => parse_tree(&lines),
        Some((_, "2")) => parse_table(&lines),
        Some((number, states)) => Err(error_on(
            number,
            format!("Golly's rule has {} states, and lifegrid runs two", text::quoted(states)),
        )),
        None => Err(Error::rule("Golly's @RULE file does not say how many states it has")),
    }
}

/// The value after `name:` or `name=`.
fn setting<'a>(lines: &[NumberedLine<'a>], name: &str) -> Option<NumberedLine<'a>> {
    lines.iter().find_map(|&(number, line)| {
        Some((number, line.strip_prefix(name)?.trim_start().strip_prefix([':', '='])?.trim()))
    })
}

fn error_on(number: usize, cause: impl Into<String>) -> Error {
    Error::rule(cause).at(format_args!("line {number}"))
}

/// A node is its level and two children. Those of level 1 are states, and the last node is the root.
fn parse_tree(lines: &[NumberedLine<'_>]) -> Result<Rule> {
    let order: &[u16] = match setting(lines, "num_neighbors") {
        Some((_, "8")) => &[NW, NE, SW, SE, N, W, E, S, CENTRE],
        Some((_, "4")) => &[N, W, E, S, CENTRE],
        _ => return Err(Error::rule("a tree's num_neighbors is 4 or 8")),
    };
    let mut nodes: Vec<[usize; 3]> = Vec::new();
    for &(number, line) in lines.iter().filter(|(_, line)| !line.starts_with("num_")) {
        let numbers: Option<Vec<usize>> =
            line.split_whitespace().map(|word| word.parse().ok()).collect();
        let is_child = |level: usize, child: usize| match level {
            1 => child < 2,
            _ => nodes.get(child).is_some_and(|node| node[0] + 1 == level),
        };
        match numbers.as_deref() {
            Some(&[level, dead, alive]) if is_child(level, dead) && is_child(level, alive) => {
                nodes.push([level, dead, alive])
            }
            _ => {
                return Err(error_on(
                    number,
                    "a node is its level, and two nodes of the level below",
                ));
            }
        }
    }
    let declared = setting(lines, "num_nodes").and_then(|(_, count)| count.parse().ok());
    if declared != Some(nodes.len()) || nodes.last().is_none_or(|root| root[0] != order.len()) {
        return Err(Error::rule(
            "the tree does not have its num_nodes and its root: it may be cut short",
        ));
    }
    let descend = |index: u16| {
        order
            .iter()
            .fold(nodes.len() - 1, |node, cell| nodes[node][1 + usize::from(index & cell != 0)])
    };
    Ok(Rule::from_fn(|index| descend(index) == 1))
}

/// The first transition that matches a neighbourhood decides it. A cell with none stays as it is.
fn parse_table(lines: &[NumberedLine<'_>]) -> Result<Rule> {
    let neighbourhood = setting(lines, "neighborhood").map(|(_, name)| name.to_lowercase());
    let ring: &[u16] = match neighbourhood.as_deref() {
        Some("moore") => &[N, NE, E, SE, S, SW, W, NW],
        Some("vonneumann") => &[N, E, S, W],
        Some("hexagonal") => &[N, E, SE, S, W, NW],
        Some("onedimensional") => &[W, E],
        _ => {
            return Err(Error::rule(
                "a table's neighborhood is Moore, vonNeumann, hexagonal or oneDimensional",
            ));
        }
    };
    let (number, symmetries) = setting(lines, "symmetries")
        .ok_or_else(|| Error::rule("the table does not give its symmetries"))?;
    let class_of = classes(ring, symmetries).ok_or_else(|| {
        error_on(
            number,
            format!("{} is not a symmetry of this neighbourhood", text::quoted(symmetries)),
        )
    })?;
    let cells = [&[CENTRE], ring].concat();
    let mut variables: HashMap<&str, [bool; 2]> =
        HashMap::from([("0", [true, false]), ("1", [false, true])]);
    // By class.
    let mut results: Vec<Option<bool>> = vec![None; ENTRIES.into()];
    for &(number, line) in lines.iter().filter(|(_, line)| !line.contains(':')) {
        let states = |variables: &HashMap<&str, [bool; 2]>, name: &str| {
            let unknown =
                || error_on(number, format!("{} is not 0, 1 or a variable", text::quoted(name)));
            variables.get(name).copied().ok_or_else(unknown)
        };
        let mut terms: Vec<&str> =
            line.split([' ', '\t', ',', '=', '{', '}']).filter(|term| !term.is_empty()).collect();
        if let ["var", name, ref members @ ..] = terms[..] {
            let mut allowed = [false; 2];
            for member in members {
                let [dead, alive] = states(&variables, member)?;
                allowed = [allowed[0] | dead, allowed[1] | alive];
            }
            variables.insert(name, allowed);
            continue;
        }
        if terms.len() == 1 {
            terms = line.split("").filter(|digit| !digit.is_empty()).collect();
        }
        if terms.len() != cells.len() + 1 {
            return Err(error_on(
                number,
                format!("a transition has {} terms here", cells.len() + 1),
            ));
        }
        let allowed: Vec<[bool; 2]> =
            terms.iter().map(|term| states(&variables, term)).collect::<Result<_>>()?;
        // A variable has one value throughout a transition: that of the first cell at which it stands.
        let first: Vec<usize> = terms
            .iter()
            .map(|term| terms.iter().position(|other| other == term).unwrap_or(0))
            .collect();
        let (output, is_constant) =
            (cells.len(), allowed[cells.len()][0] != allowed[cells.len()][1]);
        if first[output] == output && !is_constant {
            return Err(error_on(number, "the result is a variable that no cell binds"));
        }
        let mut own: HashMap<usize, bool> = HashMap::new();
        for index in 0..ENTRIES {
            let state = |at: usize| index & cells[at] != 0;
            if (0..cells.len())
                .all(|at| allowed[at][usize::from(state(at))] && state(at) == state(first[at]))
            {
                let result = if is_constant { allowed[output][1] } else { state(first[output]) };
                let class = class_of[usize::from(index)];
                if results[class].is_none() && *own.entry(class).or_insert(result) != result {
                    return Err(error_on(
                        number,
                        "under the symmetries, it gives one neighbourhood both results",
                    ));
                }
            }
        }
        own.into_iter().for_each(|(class, result)| results[class] = Some(result));
    }
    Ok(Rule::from_fn(|index| results[class_of[usize::from(index)]].unwrap_or(index & CENTRE != 0)))
}

/// For each entry, a number that it shares with just those that `symmetries` make the same.
fn classes(ring: &[u16], symmetries: &str) -> Option<Vec<usize>> {
    let count = ring.len();
    let (turns, reflects): (usize, bool) = match symmetries {
        "none" | "permute" => (1, false),
        // The two ends of a line change places in a half turn.
        "reflect" if count == 2 => (2, false),
        "reflect_horizontal" => (1, true),
        _ => {
            let turns = symmetries.strip_prefix("rotate")?;
            (turns.trim_end_matches("reflect").parse().ok()?, turns.ends_with("reflect"))
        }
    };
    let step = count.checked_div(turns).filter(|step| step * turns == count)?;
    let class = |index: u16| {
        let is_alive = |at: usize| usize::from(index & ring[at % count] != 0);
        let image = |(turn, mirrored): (usize, bool)| {
            let source = |at: usize| turn * step + if mirrored { count - at } else { at };
            (0..count).fold(0, |bits, at| bits << 1 | is_alive(source(at)))
        };
        let images = (0..turns).flat_map(|turn| [(turn, false), (turn, reflects)]).map(image);
        let around = if symmetries == "permute" {
            (0..count).map(is_alive).sum()
        } else {
            images.min().unwrap_or(0)
        };
        2 * around + usize::from(index & CENTRE != 0)
    };
    Some((0..ENTRIES).map(class).collect())
}
