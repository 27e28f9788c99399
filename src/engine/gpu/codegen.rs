//! Writes a circuit out as the unrolled WGSL that `shaders/circuit.wgsl` calls.

use std::collections::BTreeSet;

use super::shape::Shape;
use crate::circuit::gate::Formula;
use crate::circuit::{Circuit, Gate, Node};
use crate::grid::Edges;

pub fn generate(circuit: &Circuit, shape: Shape, edges: Edges) -> String {
    [gate_functions(circuit), stage(circuit, shape), advance(shape, edges), load_and_store(shape)]
        .concat()
}

/// Gates and shifts in the generated code for every 32 cell updates that are kept, halos included.
pub fn instructions_per_word(circuit: &Circuit, shape: Shape) -> f64 {
    let stage = stage(circuit, shape);
    let per_group: usize =
        ["gate_", "west_of(", "east_of("].iter().map(|call| stage.matches(call).count()).sum();
    per_group as f64 * f64::from((shape.rows + 2 * shape.depth).div_ceil(shape.batch))
        / f64::from(shape.rows * shape.words)
}

fn expression(gate: Gate) -> String {
    let binary = |left: Gate, operator: &str, right: Gate| {
        format!("({} {operator}{})", expression(left), expression(right))
    };
    match gate.formula() {
        Formula::Zero => "0u".into(),
        Formula::Operand(operand) => ["a", "b", "c"][operand].into(),
        Formula::Not(inner) => format!("~{}", expression(inner)),
        Formula::And(left, right) => binary(left, "& ", right),
        Formula::AndNot(left, right) => binary(left, "& ~", right),
        Formula::Or(left, right) => binary(left, "| ", right),
        Formula::Xor(left, right) => binary(left, "^ ", right),
    }
}

/// One function for each kind of gate. A driver with three-input logic makes it one instruction.
fn gate_functions(circuit: &Circuit) -> String {
    let tables = circuit.nodes().iter().filter_map(|node| match node {
        Node::Gate(gate, _) => Some(gate.0),
        _ => None,
    });
    let function = |table: u8| {
        format!(
            "fn gate_{table:02x}(a: u32, b: u32, c: u32) -> u32 {{ return {}; }}\n",
            expression(Gate(table))
        )
    };
    tables.collect::<BTreeSet<u8>>().into_iter().map(function).collect()
}

/// One generation of a group of rows: each row goes in, and the next state of the row before it comes out.
/// It finishes one word before it starts the next, so that few values are live at once.
fn stage(circuit: &Circuit, shape: Shape) -> String {
    let ring = shape.words + 1;
    let name = |row: u32, word: u32, node: usize| format!("r{row}_w{word}_n{node}");
    // A struct may not be empty, and a rule may need no memory.
    let mut fields = String::from("unused: u32, ");
    let mut body = String::new();
    for word in 0..ring {
        let mut updates = String::new();
        for (row, (number, node)) in (0..shape.batch)
            .flat_map(|row| circuit.nodes().iter().enumerate().map(move |node| (row, node)))
        {
            let input = |offset: u32| format!("rows[{row}][{}]", (word + offset) % ring);
            let value = match *node {
                Node::West => format!("west_of({}, {})", input(ring - 1), input(0)),
                Node::Centre => input(0),
                Node::East => format!("east_of({}, {})", input(0), input(1)),
                Node::Gate(gate, operands) => format!(
                    "gate_{:02x}({})",
                    gate.0,
                    operands.map(|operand| name(row, word, operand)).join(", ")
                ),
                Node::Delay(source) if row > 0 => name(row - 1, word, source),
                Node::Delay(source) => {
                    let field = name(0, word, number);
                    fields += &format!("{field}: u32, ");
                    updates += &format!(
                        "    (*memory).{field} = {};\n",
                        name(shape.batch - 1, word, source)
                    );
                    format!("(*memory).{field}")
                }
            };
            body += &format!("    let {} = {value};\n", name(row, word, number));
        }
        body += &updates;
    }
    let output = row_group(shape, |row| {
        list("Row", ring, |word| name(row, word, circuit.nodes().len() - 1))
    });
    format!(
        "struct Memory {{ {fields}}}\n\
         fn stage(memory: ptr<private, Memory>, rows: RowGroup) -> RowGroup {{\n{body}    return {output};\n}}\n"
    )
}

/// A constructor's call, with an argument for each index.
fn list(constructor: &str, count: u32, item: impl Fn(u32) -> String) -> String {
    format!("{constructor}({})", (0..count).map(item).collect::<Vec<String>>().join(", "))
}

fn row_group(shape: Shape, row: impl Fn(u32) -> String) -> String {
    list("RowGroup", shape.batch, row)
}

/// A `Row`, from an expression for each of the strip's words and one for the halo.
fn strip(shape: Shape, word: impl Fn(u32) -> String, halo: &str) -> String {
    list(
        "Row",
        shape.words + 1,
        |index| if index < shape.words { word(index) } else { halo.to_owned() },
    )
}

/// All the stages, one after another. `y` is the first row that enters the first.
fn advance(shape: Shape, edges: Edges) -> String {
    let clipped_row = strip(
        shape,
        |word| format!("row[{word}] & cells_mask(column + {word}u) & row_mask(y)"),
        "row[STRIP_WORDS] & halo_mask(column) & row_mask(y)",
    );
    let clipped = match edges {
        Edges::Torus => "rows".to_owned(),
        Edges::Dead => row_group(shape, |row| format!("clip_row(rows[{row}], column, y + {row}u)")),
    };
    let memories: String =
        (0..shape.depth).map(|stage| format!("var<private> memory_{stage}: Memory;\n")).collect();
    let call = |stage: u32| {
        format!(
            "    let rows_{} = stage(&memory_{stage}, clip(rows_{stage}, column, y - {stage}u));\n",
            stage + 1
        )
    };
    let calls: String = (0..shape.depth).map(call).collect();
    format!(
        "{memories}fn clip_row(row: Row, column: u32, y: u32) -> Row {{ return {clipped_row}; }}\n\
         fn clip(rows: RowGroup, column: u32, y: u32) -> RowGroup {{ return {clipped}; }}\n\
         fn advance(rows_0: RowGroup, column: u32, y: u32) -> RowGroup {{\n{calls}    return rows_{};\n}}\n",
        shape.depth
    )
}

fn load_and_store(shape: Shape) -> String {
    let words = strip(
        shape,
        |word| format!("load_word(start, column + {word}u)"),
        "load_halo(start, column)",
    );
    let rows = row_group(shape, |_| "load_row(take_row(y), column)".to_owned());
    let word_stores: String = (0..shape.words)
        .map(|word| format!("    store_word(start, column + {word}u, row[{word}]);\n"))
        .collect();
    let row_stores: String = (0..shape.batch)
        .map(|row| format!("    keep(rows[{row}], strip, step + {row}u);\n"))
        .collect();
    format!(
        "fn load_row(start: u32, column: u32) -> Row {{ return {words}; }}\n\
         fn load_rows(column: u32, y: ptr<function, u32>) -> RowGroup {{ return {rows}; }}\n\
         fn store_row(start: u32, column: u32, row: Row) {{\n{word_stores}}}\n\
         fn store_rows(rows: RowGroup, strip: Strip, step: u32) {{\n{row_stores}}}\n"
    )
}
