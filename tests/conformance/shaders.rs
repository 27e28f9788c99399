//! The shaders as text. These tests need no GPU.

use lifegrid::{Edges, Rule, hooks};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::common::{Random, size, to_rule};

pub fn translate_for_every_back_end() {
    let cases = [
        (Rule::life(), size(6144, 6144), Edges::Torus),
        (to_rule(&Random(1).table()), size(77, 5), Edges::Dead),
        (Rule::life(), size(1, 1), Edges::Torus),
    ];
    for (label, source) in cases
        .iter()
        .flat_map(|(rule, size, edges)| hooks::shader_sources(rule, *size, *edges).unwrap())
    {
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{label}: {}", error.emit_to_string(&source)));
        // No optional capability is allowed, so any device will do.
        let info = Validator::new(ValidationFlags::all(), Capabilities::default())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{label}: {error:?}"));

        assert!(
            spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().len() > 100,
            "{label}"
        );
        let (_, metal) = msl::write_string(
            &module,
            &info,
            &msl::Options::default(),
            &msl::PipelineOptions::default(),
        )
        .unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{label}");
        let options = hlsl::Options::default();
        let pipeline = hlsl::PipelineOptions::default();
        let mut text = String::new();
        let direct_x =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(direct_x.entry_point_names.iter().all(Result::is_ok), "{label}");
    }
}

pub fn life_costs_at_most_15_instructions_a_word() {
    let [discrete, _, software] = hooks::candidate_shapes(&Rule::life(), size(6144, 6144)).unwrap();
    for (shape, instructions) in [discrete[0], software[0]] {
        // Eight gates and two shifts for each word of the strip and its halo, on each of its rows.
        let by_hand =
            10.0 * f64::from(
                (shape.words + 1) * (shape.rows + 2 * shape.depth).next_multiple_of(shape.batch),
            ) / f64::from(shape.words * shape.rows);
        assert!(
            (instructions - by_hand).abs() < 1e-9 && instructions <= 15.0,
            "{shape}: {instructions}"
        );
    }
}
