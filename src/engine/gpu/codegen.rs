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
    let per_row: usize =
        ["gate_", "west_of(", "east_of("].iter().map(|call| stage.matches(call).count()).sum();
    per_row as f64 * f64::from(shape.rows + 2 * shape.depth) / f64::from(shape.rows * shape.words)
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

/// One generation: takes a row, and returns the next state of the row before it.
fn stage(circuit: &Circuit, shape: Shape) -> String {
    let ring = shape.words + 1;
    // A struct may not be empty, and a rule may need no memory.
    let (mut fields, mut body, mut updates) =
        (String::from("unused: u32, "), String::new(), String::new());
    for word in 0..ring {
        let name = |node: usize| format!("w{word}_n{node}");
        for (number, node) in circuit.nodes().iter().enumerate() {
            let value = match *node {
                Node::West => format!("west_of(row[{}], row[{word}])", (word + ring - 1) % ring),
                Node::Centre => format!("row[{word}]"),
                Node::East => format!("east_of(row[{word}], row[{}])", (word + 1) % ring),
                Node::Gate(gate, operands) => {
                    format!("gate_{:02x}({})", gate.0, operands.map(name).join(", "))
                }
                Node::Delay(source) => {
                    fields += &format!("{}: u32, ", name(number));
                    updates += &format!("    (*memory).{} = {};\n", name(number), name(source));
                    format!("(*memory).{}", name(number))
                }
            };
            body += &format!("    let {} = {value};\n", name(number));
        }
    }
    let output = row(shape, |word| format!("w{word}_n{}", circuit.nodes().len() - 1), None);
    format!(
        "struct Memory {{ {fields}}}\n\
         fn stage(memory: ptr<private, Memory>, row: Row) -> Row {{\n{body}{updates}    return {output};\n}}\n"
    )
}

/// A `Row` built from each of its words. The halo is the last, and may have its own expression.
fn row(shape: Shape, word: impl Fn(u32) -> String, halo: Option<&str>) -> String {
    let halo = halo.map_or_else(|| word(shape.words), str::to_owned);
    format!("Row({}, {halo})", (0..shape.words).map(word).collect::<Vec<String>>().join(", "))
}

/// All the stages, one after another. `y` is the row that enters the first.
fn advance(shape: Shape, edges: Edges) -> String {
    let clipped = match edges {
        Edges::Torus => "row".to_owned(),
        Edges::Dead => row(
            shape,
            |word| format!("row[{word}] & cells_mask(column + {word}u) & row_mask(y)"),
            Some("row[STRIP_WORDS] & halo_mask(column) & row_mask(y)"),
        ),
    };
    let memories: String =
        (0..shape.depth).map(|stage| format!("var<private> memory_{stage}: Memory;\n")).collect();
    let call = |stage: u32| {
        format!(
            "    let row_{} = stage(&memory_{stage}, clip(row_{stage}, column, y - {stage}u));\n",
            stage + 1
        )
    };
    let calls: String = (0..shape.depth).map(call).collect();
    format!(
        "{memories}fn clip(row: Row, column: u32, y: u32) -> Row {{ return {clipped}; }}\n\
         fn advance(row_0: Row, column: u32, y: u32) -> Row {{\n{calls}    return row_{};\n}}\n",
        shape.depth
    )
}

fn load_and_store(shape: Shape) -> String {
    let loads = row(
        shape,
        |word| format!("load_word(start, column + {word}u)"),
        Some("load_halo(start, column)"),
    );
    let stores: String = (0..shape.words)
        .map(|word| format!("    store_word(start, column + {word}u, row[{word}]);\n"))
        .collect();
    format!(
        "fn load_row(start: u32, column: u32) -> Row {{ return {loads}; }}\n\
         fn store_row(start: u32, column: u32, row: Row) {{\n{stores}}}\n"
    )
}
