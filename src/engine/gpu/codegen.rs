//! Writes a circuit out as the unrolled WGSL that `shaders/circuit.wgsl` calls.

use std::collections::BTreeSet;

use super::shape::{KernelShape, Packing};
use crate::circuit::graph::Formula;
use crate::circuit::{Circuit, Gate, Node};
use crate::grid::{PlainEdges, Size};

pub fn generate(circuit: &Circuit, shape: KernelShape, edges: PlainEdges) -> String {
    let mut parts = vec![
        gate_functions(circuit),
        stage(circuit, shape),
        advance(shape, edges),
        row_groups(shape),
    ];
    if shape.packing == Packing::Plain {
        parts.push(plain_rows(shape));
    }
    parts.concat()
}

/// Gates and shifts for every 32 cell updates that are kept, counting each as one instruction.
/// That includes halos, and the four for each word that fill and clear an interleaved block's margins.
pub fn instructions_per_word(circuit: &Circuit, shape: KernelShape, size: Size) -> f64 {
    let stage = stage(circuit, shape);
    let per_stage: usize = ["gate_", "west_of(", "east_of(", "<<", ">>"]
        .iter()
        .map(|call| stage.matches(call).count())
        .sum();
    let for_margins = match shape.packing {
        Packing::Plain => 0,
        Packing::Interleaved { .. } => 4 * shape.words * shape.batch,
    };
    let per_trip = per_stage as f64 * f64::from(shape.depth) + f64::from(for_margins);
    per_trip / shape.words_per_trip(size)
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
fn stage(circuit: &Circuit, shape: KernelShape) -> String {
    let ring = shape.registers_across();
    let is_plain = shape.packing == Packing::Plain;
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
                Node::Centre => input(0),
                Node::West if is_plain => format!("west_of({}, {})", input(ring - 1), input(0)),
                Node::East if is_plain => format!("east_of({}, {})", input(0), input(1)),
                Node::West if word == 0 => format!("{} << 1u", input(ring - 1)),
                Node::East if word == ring - 1 => format!("{} >> 1u", input(1)),
                Node::West => input(ring - 1),
                Node::East => input(1),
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

fn row_group(shape: KernelShape, row: impl Fn(u32) -> String) -> String {
    list("RowGroup", shape.batch, row)
}

/// All the stages, one after another. `y` is the first row that enters the first.
fn advance(shape: KernelShape, edges: PlainEdges) -> String {
    let clipped_row = list("Row", shape.registers_across(), |word| {
        format!("row[{word}] & (mask[{word}] & row_mask(y))")
    });
    let clipped = match edges {
        PlainEdges::Torus => "rows".to_owned(),
        PlainEdges::Dead => {
            row_group(shape, |row| format!("clip_row(rows[{row}], inside(column), y + {row}u)"))
        }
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
        "{memories}fn clip_row(row: Row, mask: Row, y: u32) -> Row {{ return {clipped_row}; }}\n\
         fn clip(rows: RowGroup, column: Column, y: u32) -> RowGroup {{ return {clipped}; }}\n\
         fn advance(rows_0: RowGroup, column: Column, y: u32) -> RowGroup {{\n{calls}    return rows_{};\n}}\n",
        shape.depth
    )
}

fn row_groups(shape: KernelShape) -> String {
    let rows = row_group(shape, |_| "load_row(take_row(y), column)".to_owned());
    let stores: String = (0..shape.batch)
        .map(|row| format!("    keep(rows[{row}], strip, step + {row}u);\n"))
        .collect();
    format!(
        "fn load_rows(column: Column, y: ptr<function, u32>) -> RowGroup {{ return {rows}; }}\n\
         fn store_rows(rows: RowGroup, strip: Strip, step: u32) {{\n{stores}}}\n"
    )
}

/// What `shaders/circuit_plain.wgsl` needs spelled out for each word of a strip.
fn plain_rows(shape: KernelShape) -> String {
    let row = |word: fn(u32) -> String, halo: &str| {
        list("Row", shape.words + 1, |index| {
            if index < shape.words { word(index) } else { halo.to_owned() }
        })
    };
    let loaded =
        row(|word| format!("load_word(start, column + {word}u)"), "load_halo(start, column)");
    let inside = row(|word| format!("cells_mask(column + {word}u)"), "halo_mask(column)");
    let stores: String = (0..shape.words)
        .map(|word| format!("    store_word(start, column + {word}u, row[{word}]);\n"))
        .collect();
    format!(
        "fn load_row(start: u32, column: Column) -> Row {{ return {loaded}; }}\n\
         fn inside(column: Column) -> Row {{ return {inside}; }}\n\
         fn store_row(start: u32, column: Column, row: Row) {{\n{stores}}}\n"
    )
}
