use lifegrid::Rule;
use proptest::prelude::*;

use crate::common::command::Folder;
use crate::common::{Random, reference, to_rule};
use crate::property_cases;

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn from_file(contents: impl AsRef<[u8]>) -> lifegrid::Result<Rule> {
    Rule::open(Folder::new().with("rule.txt", contents).path("rule.txt"))
}

fn life_rows() -> Vec<String> {
    reference::life()
        .chunks(64)
        .map(|row| row.iter().map(|&alive| if alive { '1' } else { '0' }).collect())
        .collect()
}

#[test]
fn every_notation_gives_gollys_table() {
    let rows: Vec<_> = include_str!("../fixtures/golly-tables.tsv")
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .collect();
    assert_eq!(rows.len(), 72);
    for (text, hex) in rows {
        let entry = |index: u16| {
            char::from(hex.as_bytes()[usize::from(index / 4)]).to_digit(16).unwrap()
                >> (3 - index % 4)
                & 1
                == 1
        };
        assert_eq!(rule(text), Rule::from_fn(entry), "{text}");
        let printed = rule(text).to_string();
        assert!(
            rule(&printed) == rule(text) && (printed.len() <= text.len() + 2),
            "{text} prints as {printed}"
        );
    }
}

#[test]
fn life_has_many_spellings() {
    for text in [
        "life",
        "Life",
        "Conway's Life",
        "LifeHistory",
        "B3/S23",
        "b3s23",
        "s23b3",
        "S23/B3",
        "23/3",
        " B3 / S32 ",
        "B3_S23",
        "23/3/2",
        "B3/S23:T0,0",
        "LifeSuper",
        "Conway's Game of Life",
        "B3/S2,3",
        "B3, S2, 3",
        "B3/S2-3",
        "B3/S2..3",
        "B 3 / S 2 3",
        "B3/S23 (Life)",
        "Life (B3/S23)",
        "Standard (23/3)",
        "B3/S23 (the usual one)",
        "R1,C0,M0,S2..3,B3..3,NM",
        "R1,C2,M1,S3..4,B3..3,NC",
        "r1,c2,s2,3,b3",
    ] {
        assert_eq!(rule(text), to_rule(&reference::life()), "{text}");
    }
}

#[test]
fn other_notations_and_names_give_the_same_tables() {
    for (text, same) in [
        ("B3,6/S2,3", "B36/S23"),
        ("B3/S1-5", "B3/S12345"),
        ("B0-2,5/S1-3,7-8", "B0125/S12378"),
        ("B2-a3-5/S", "B2-a345/S"),
        ("R1,C2,S2-3,B3,6", "B36/S23"),
        ("R1,C2,S,B2", "B2/S"),
        ("R1,C0,M1,S1..9,B5..9,NM", "B5678/S012345678"),
        ("R1,C0,M1,S1..1,B1..1,NN", "B1/S0V"),
        ("R1,C2,S3-4,B2,NH", "B2/S34H"),
        ("B2omp/S3-p4H", "B2/S3om4H"),
        ("B36/S23Super", "B36/S23"),
        ("Mazectric", "B3/S1234"),
        ("AMOEBA", "B357/S1358"),
        ("3-4 Life", "B34/S34"),
        ("Walled_Cities", "B45678/S2345"),
        ("LongLife", "B345/S5"),
    ] {
        assert_eq!(rule(text), rule(same), "{text}");
    }
}

#[test]
fn each_hexagonal_letter_is_one_shape_in_all_its_turns() {
    let ring = [256, 128, 8, 1, 2, 32];
    for (letter, shapes) in [
        ("2o", &["110000"][..]),
        ("2m", &["101000"]),
        ("2p", &["100100"]),
        ("3o", &["111000"]),
        ("3m", &["110100", "110010"]),
        ("3p", &["101010"]),
        ("4o", &["001111"]),
        ("4m", &["010111"]),
        ("4p", &["011011"]),
    ] {
        let expected = Rule::from_fn(|index| {
            let around = ring.map(|cell| if index & cell == 0 { "0" } else { "1" }).concat();
            index & 16 == 0 && shapes.iter().any(|shape| around.repeat(2).contains(shape))
        });
        assert_eq!(rule(&format!("B{letter}/SH")), expected, "{letter}");
    }
}

#[test]
fn every_listed_name_is_a_rule_and_a_file_of_a_new_name_still_comes_first() {
    let folder = Folder::new().with("amoeba", "B1/S");
    let list = folder.lifegrid("rule").succeeded().stdout;
    let names = list.split("\nalso").nth(1).unwrap().split("\n\n").next().unwrap();
    assert!(names.split(',').map(rule).count() > 40);
    assert_eq!(folder.lifegrid("rule amoeba --json").json()["rule"], "B1/S");
}

#[test]
fn a_rule_file_is_read_by_its_grammar() {
    let highlife = rule("B36/S23");
    let map = highlife.map_string();
    let table: String =
        (0..512).map(|index| if highlife.entry(index) { '1' } else { '0' }).collect();
    let (top, bottom) = table.split_at(256);
    for contents in [
        format!("Variant of \"Life\"\n{table}"),
        format!("Life\n====\n{table}"),
        format!("static final String T = // \"Life\"\n  \"{top}\"\n  + \"{bottom}\";"),
        format!("t = (\n'{top}'\n'{bottom}'\n)"),
        format!("t = \"\"\"\n{top}\n{bottom}\n\"\"\""),
        format!("t += \"{top}\"\nt += \"{bottom}\""),
        format!("text.append(\"{top}\\n\");\ntext.append(\"{bottom}\");"),
        format!("t = np.array([{}])", table.replace('0', "0, ").replace('1', "1, ")),
        format!("```\n{table}\n```"),
        format!("{}\n{}==", &map[..40], &map[40..]),
        format!("rule = \"{}\" +\n\"{}==\";", &map[..40], &map[40..]),
        format!("rule={map}=="),
        "Like \"Life\", but with a replicator\nB36/S23".into(),
        "const char *rule = \"B36/S23\"; // not \"Life\"".into(),
        "Rule: B36/S23 (HighLife)".into(),
        "# 2024\n“HighLife”".into(),
        "B36\nS23".into(),
        format!("r1 = r\"{table}\"// \"Life\"\nprint(r1)"),
        format!("Rule r = new Rule(\"{table}\"); /* mine */"),
        format!("W1 homework\n{table}"),
        "/* \"Life\" */\nbs <- \"B36/S23\"".into(),
        "//mine\nB36/S23// it is".into(),
    ] {
        assert_eq!(
            from_file(&contents).map_err(|error| error.to_string()),
            Ok(highlife),
            "{contents}"
        );
    }
    for (contents, cause) in [
        ("B36/S23\n2024".into(), "line 2: `2024` follows the rule on line 1"),
        ("B36/S23\nB3/S23".into(), "line 2: `B3/S23` follows"),
        ("\"B36/S23\"\n\"4\"".into(), "line 2: `4` follows"),
        (format!("B3/S23\n{table}"), "line 2: `0000"),
        (format!("{table}\nfrom \"Life\""), "line 2: a table's digits are 0 and 1, not `f`"),
        (format!("{map}\n2024"), "line 2: `2024` follows"),
        ("Variant of \"Life\"".into(), "line 1: cannot use the rule"),
        ("Birth 36\nS23".into(), "line 2: only one list"),
        ("A variant of\nLife".into(), "line 2: a name has to be alone"),
        ("@RULE Ember\nNothing like \"Life\".\n@TABLE".into(), "Golly's @RULE"),
        ("# A table\nn_states:3\n1,1,0".to_owned(), "line 2: Golly's"),
    ] {
        let message = from_file(&contents).expect_err(&contents).to_string();
        assert!(message.contains(cause), "{contents}: {message}");
    }
}

#[test]
fn the_shortest_notation_is_printed() {
    for (text, printed) in [
        ("tlife", "B3/S2-i34q"),
        ("b2cekin/s21", "B2-a/S12"),
        ("34/2h", "B2/S34H"),
        ("b31/s012v", "B13/S012V"),
        ("w110", "W110"),
        ("/2", "B2/S"),
        ("B234", "B234/S"),
        ("MAPbb4XIg==", "MAPbb4XIg"),
        ("MAPefEw1g/PBL2T9QrmldqMZQ", "MAPefEw1g/PBL2T9QrmldqMZQ"),
    ] {
        assert_eq!(rule(text).to_string(), printed);
    }
}

#[test]
fn what_is_not_a_two_state_rule_is_refused_by_name() {
    for (text, cause) in [
        ("B39/S23", "cannot count 9"),
        ("B5/S2V", "4 neighbours"),
        ("B2z/S", "`z` is not one of Hensel's letters for 2"),
        ("B3/B2", "twice"),
        ("23", "birth list and a survival list"),
        ("/2/3", "Generations"),
        ("B2/S/C3", "Generations"),
        ("g3b2s", "Generations"),
        ("MAPbb4XIg/3", "Generations"),
        ("R2,C0,M1,S2..3,B3..3,NM", "Larger than Life"),
        ("WireWorld", "more states"),
        ("W31", "even"),
        ("MAPabc", "not 3"),
        ("B3/S23:K10*,10*", "only one pair"),
        ("B3/S23:K10+1,10*", "only one pair"),
        ("B3/S23:T10*,10", "only a Klein bottle"),
        ("B3/S23:C10+1,10", "has a shift"),
        ("B3/S23:S10,12", "square"),
        ("B3/S23:T64+1,0", "unbounded side"),
        ("B3/S23:K0,20", "unbounded side"),
        ("B3/S23:Q10", "is written as in"),
        ("", "empty"),
        ("Conway--", "neither"),
        ("-life", "neither"),
        ("B36/S23 2024", "a space divides"),
        ("B36/S23 (Life)", "two different rules"),
        ("Life (B3/S23/3)", "Generations"),
        ("Variant (Life)", "neither"),
        ("B3/S10-12", "10 is not one count"),
        ("B3/S23 (hex)", "another rule"),
        ("Life (3 states)", "another rule"),
        ("B3/S5-1", "does not rise"),
        ("B3/S2,13", "13 is not one count"),
        ("B2a/S2H", "hexagonal letters"),
        ("B2a/SV", "V has none"),
        ("R1,C3,S2-3,B3", "more than two states"),
        ("R1,C2,S2-9,B3", "cannot be 9"),
        ("R1,C2,S2-3", "is written as in"),
        ("R1,C2,S2,B3,N@90", "neighbourhoods"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(text), "{message}");
    }
}

#[test]
fn rule_files_open_as_people_write_them() {
    let rows = life_rows();
    let literal = format!("String table =\n    \"{}\";\n", rows.join("\" +\n    \""));
    let list = format!(
        "table = [{}]",
        rows.concat().chars().map(String::from).collect::<Vec<_>>().join(", ")
    );
    let utf_16: Vec<u8> =
        "\u{feff}# Life\r\nB3/S23\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        rows.join("\n"),
        rows.join("\r"),
        format!("My rule's table\n{}", rows.concat()),
        literal,
        list,
        "# it's Life\nrule = b3/s23 # yes\n".into(),
    ];
    for contents in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        assert_eq!(
            from_file(&contents).unwrap(),
            Rule::life(),
            "{}",
            String::from_utf8_lossy(&contents)
        );
    }
}

#[test]
fn a_rule_file_in_utf_16_without_a_mark_is_refused_by_name() {
    for text in ["B3/S23", "# Life\nB3/S23\n"] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let error =
                from_file(text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()).unwrap_err();
            assert!(error.to_string().contains("UTF-16 without a byte-order mark"), "{error}");
        }
    }
}

#[test]
fn a_damaged_table_is_refused_with_its_count() {
    let message = |contents: String| from_file(contents).unwrap_err().to_string();
    let short_rows =
        message(life_rows().iter().map(|row| format!("\"{}\" +\n", &row[..63])).collect());
    assert!(
        ["504", "one digit short", "`life`"].iter().all(|part| short_rows.contains(part)),
        "{short_rows}"
    );
    assert!(message(life_rows().concat() + "0").contains("has 513"));
    assert!(
        message(life_rows().join("\n").replacen("\n0", "\n2", 1))
            .contains("line 2: a table's digits are 0 and 1, not `2`")
    );
}

proptest! {
    #![proptest_config(property_cases(200))]

    /// Tables that ignore some cells, or depend only on symmetric features, reach every notation.
    #[test]
    fn printing_and_parsing_round_trip(seed: u64, family in 0..6usize) {
        let table = Random(seed).table();
        let count = |index: u16, cells: u16| (index & cells).count_ones() as u16;
        let rule = Rule::from_fn(|index| table[usize::from(match family {
            0 => index,
            1 => index & 0b010_111_010,
            2 => index & 0b110_111_011,
            3 => count(index, 0b111_101_111) + (index & 16),
            4 => count(index, 0b110_101_011) + (index & 16),
            _ => count(index, 0b010_101_010) * 32 + count(index, 0b101_000_101) + (index & 16),
        })]);
        prop_assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        prop_assert!(family < 3 || !rule.to_string().starts_with("MAP"));
    }

    #[test]
    fn any_text_is_a_rule_or_an_error_that_quotes_it(text in "[BSbsMAPWVH0-9/:TP,aceikné=+-]{1,14}") {
        if let Err(error) = text.parse::<Rule>() {
            prop_assert!(error.to_string().contains(&text) || error.to_string().contains("suffix"));
        }
    }
}

#[test]
fn gollys_two_state_tables_and_trees_are_rules() {
    let open = |text: &str| {
        let folder = crate::common::command::Folder::new().with("a.rule", text);
        lifegrid::Rule::open(folder.path("a.rule")).map_err(|error| error.to_string())
    };
    let table = |neighbourhood: &str, symmetries: &str, transitions: &str| {
        open(&format!(
            "@RULE A\nProse.\n@TABLE\nn_states:2\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n\
             var a={{0,1}}\nvar b={{a}}\n{transitions}\n@COLORS\n1 2 3 4\n"
        ))
    };
    for (neighbourhood, symmetries, transitions, rule) in [
        ("Moore", "permute", "0111000001 # born\n1,1,0,0,0,0,0,0,0,0", "B3/S02345678"),
        ("Moore", "rotate4reflect", "0,1,1,0,0,0,0,0,0,1", "B2a/S012345678"),
        ("Moore", "rotate8", "0,1,0,1,0,0,0,0,0,1", "B2ce/S012345678"),
        ("vonNeumann", "rotate4", "1,0,0,0,0,1\n1,a,a,a,a,0\n0,1,b,0,0,b", "B/S0123V"),
        ("hexagonal", "rotate6", "0,1,1,0,0,0,0,1", "B2o/S0123456H"),
    ] {
        let mut wanted: lifegrid::Rule = rule.parse().unwrap();
        if neighbourhood == "vonNeumann" {
            // And a birth beside two neighbours at a right angle.
            let is_corner = |index: u16| [136, 10, 34, 160].contains(&(index & 0b010_111_010));
            wanted = lifegrid::Rule::from_fn(|index| wanted.entry(index) || is_corner(index));
        }
        assert_eq!(table(neighbourhood, symmetries, transitions), Ok(wanted), "{transitions}");
    }
    let by_case = table("vonNeumann", "none", "var A={0,1}\n0,a,A,0,0,1").unwrap();
    assert!(by_case.entry(128) && by_case.entry(8));
    assert!(table("vonNeumann", "permute", "1,1,a,0,b,a").unwrap_err().contains("both results"));
    assert!(table("Moore", "rotate3", "").unwrap_err().contains("line 6"));
    assert!(table("Moore", "none", "0,c,0,0,0,0,0,0,0,1").unwrap_err().contains("line 9: `c`"));

    // Each cell becomes its northern neighbour.
    let tree = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n\
        1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7\n";
    assert_eq!(open(tree), Ok(lifegrid::Rule::from_fn(|index| index & 128 != 0)));
    assert!(open(tree.trim_end_matches("5 6 7\n")).unwrap_err().contains("cut short"));
}
