use lifegrid::{Edges, Pattern, Rule};

use crate::common::reference::Board;
use crate::common::size;
use crate::{board_of, gzipped, on_cpu, open};

const GLIDER: &str = ".O./..O/OOO";
const GLIDERS: [&str; 16] = [
    "x = 4, y = 3, rule = LifeSuper\n.AB$DBEB$3C!",
    "[code]x = 3, y = 3, rule = B3/S23History\n.A$2BC$3A![/code]",
    "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
    "```\n.O\n..O\nOOO\n```\n",
    "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "bo$2bo$3o",
    "#N glider\n#C a comment\nx=2,y=2\nbo$2\nbo$\n#C another\n3o! found in 1970\n",
    "Code: Select all\nx = 3, y = 3\n.A$2.A$3A!\n",
    "x = 3, y = 3, rule = LifeHistory\nBAB$2DC$AEA!\n",
    "x = 3, y = 3\nbx$2by$oxy!\n",
    "!Name: glider\n.O\n..O\nOOO\n",
    ". * .\n. . *\n* * *\n",
    "#Life 1.05\n#N\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "#Life 1.06\n1 1\n0 -1\n-1 1\n1 0\n0 1\n",
    "[M2] (golly 3.3)\n#R B3/S23\n.*$..*$***$\n4 0 0 0 1\n",
    "[M2]\n#R LifeHistory\n1 2 1 0 0\n1 0 0 3 0\n1 1 5 0 0\n1 1 4 0 0\n2 1 2 3 4\n",
];

const BOARD: &str = "100/001/111/101";
const BOARDS: [&str; 17] = [
    "1 0 0; 0 0 1; 1 1 1; 1 0 1",
    "array([[1, 0, 0], [0, 0, 1], [1, 1, 1], [1, 0, 1]], dtype=uint8)",
    "1 0 0\n0 0 1\n1 1 1\n1 0 1\n",
    "100\n001\n111\n101",
    "My starting board:\n\n1 0 0 \n0 0 1 \n1 1 1 \n1 0 1 \n\n",
    "1;0;0\n0;0;1\n1;1;1\n1;0;1\n;;\n",
    "a,b,c\n1,0,0,\n0,0,1,\n1,1,1,\n1,0,1,\n",
    "1\t0\t0\n0\t0\t1\n1\t1\t1\n1\t0\t1\n",
    "\"1\",\"0\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"\n\"1\",\"0\",\"1\"\n",
    "[[1,0,0],[0,0,1],[1,1,1],[1,0,1]]",
    "board = [\n [1, 0,\n  0],\n [0, 0, 1], # a comment\n [1, 1, 1],\n [1, 0, 1],\n]\n",
    "array([[1., 0., 0.],\n [0., 0., 1.],\n [1., 1., 1.],\n [1., 0., 1.]])",
    "int[][] grid = {{1,0,0},{0,0,1},{1,1,1},{1,0,1}};",
    "[1 0 0; 0 0 1; 1 1 1; 1 0 1]",
    "1.000000000000000000e+00 0.0 0\n0 0 1\n1 1 1\n1 0 1\n",
    "True,False,False\nFalse,False,True\nTrue,True,True\nTrue,False,True\n",
    "P1\n# black is alive\n3 4\n1 0 0\n0 0 1\n111101\n",
];

/// The ways in which one text reaches us.
pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let utf_16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let indented = format!("\n\n  {}", text.replace('\n', "\n  "));
    let mut forms: Vec<Vec<u8>> = [
        text,
        &marked,
        &text.replace('\n', "\r"),
        &indented,
        &text.to_lowercase(),
        &text.to_uppercase(),
    ]
    .map(Vec::from)
    .into();
    forms.extend([utf_16(&marked, u16::to_le_bytes), utf_16(&marked, u16::to_be_bytes)]);
    forms.extend([gzipped(text.as_bytes()), gzipped(&utf_16(&marked, u16::to_le_bytes))]);
    forms
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Board {
    board_of(
        &mut open(&bytes)
            .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(bytes.as_ref()))),
    )
}

#[test]
fn a_glider_is_a_glider_in_every_format_however_it_was_saved() {
    for bytes in GLIDERS.into_iter().chain(["xq4_456"]).flat_map(as_people_save) {
        assert_eq!(
            read(&bytes).shape(),
            Board::parse(GLIDER),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_board_is_its_own_grid_however_it_was_saved() {
    for bytes in
        BOARDS.into_iter().flat_map(as_people_save).chain([b"P4\n3 4\n\x80\x3f\xe0\xa0".to_vec()])
    {
        assert_eq!(read(&bytes), Board::parse(BOARD), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn every_odd_state_of_a_super_rule_is_alive() {
    let cells = read("x = 9, y = 1, rule = LifeSuper\nGHO2pAXW!");
    assert_eq!(cells.shape(), Board::parse("O.OOO.O"));
}

#[test]
fn comments_are_limited_by_their_real_length() {
    let with_comments = |lines: usize, line: &str| open(line.repeat(lines) + "x = 1, y = 1\no!");
    assert!(with_comments(700_000, "#\n").is_ok());
    let line = format!("#C {}\n", "c".repeat(1020));
    assert!(with_comments(16_300, &line).is_ok());
    assert!(with_comments(16_500, &line).unwrap_err().to_string().contains("16 MiB"));
}

#[test]
fn gaps_are_kept() {
    for (text, shape) in [
        ("x = 2, y = 5\n2o4$2o!", "OO/../../../OO"),
        ("x = 12, y = 1\n1\n2o!", "OOOOOOOOOOOO"),
        ("OO\n\n.O\n", "OO/../.O"),
        ("xs3_1w1y01z1", "O..O....O/........./........./........./........./O........"),
    ] {
        assert_eq!(read(text).shape(), Board::parse(shape), "{text}");
    }
}

#[test]
fn dark_pixels_are_alive_over_a_white_background() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0, 0, 0, 255, 0, 0, 0, 0, 255, 255, 0, 255, 0, 0, 255, 255])
        .unwrap();
    assert_eq!(read(bytes), Board::parse("O..O"));
}

#[test]
fn an_interlaced_picture_has_its_cells_in_place() {
    let bytes: &[u8] = include_bytes!("../fixtures/interlaced.png");
    assert!(png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().info().interlaced);
    assert_eq!(read(bytes), Board::from_fn(37, 11, |x, y| (x * x + 3 * y) % 7 < 3));
}

#[test]
fn utf_16_without_a_mark_is_refused_by_name() {
    for text in GLIDERS.into_iter().chain(BOARDS) {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let file: Vec<u8> = text.encode_utf16().flat_map(bytes).collect();
            let error = open(&file).expect_err(text).to_string();
            assert!(error.contains("UTF-16 without a byte-order mark"), "{text}: {error}");
        }
    }
}

#[test]
fn placement_follows_golly() {
    for (text, (width, height), board, moved) in [
        ("x = 3, y = 3\nbo$2bo$3o!", (6, 5), "....../...O../....O./..OOO./......", false),
        (
            "#CXRLE Pos=-2,1 Gen=9\nx = 2, y = 1\n2o!",
            (5, 5),
            "...../...../...../OO.../.....",
            false,
        ),
        ("#Life 1.06\n1 1\n-2 -2\n", (5, 5), "O..../...../...../...O./.....", false),
        ("[M2]\n*$\n4 0 0 0 1\n", (3, 3), ".../.../.O.", false),
        ("#CXRLE Pos=100,0\nx = 1, y = 1\no!", (3, 3), ".../.O./...", true),
    ] {
        let mut simulation = on_cpu()
            .pattern(Pattern::from_bytes(text).unwrap())
            .size(size(width, height))
            .build()
            .unwrap();
        assert_eq!(board_of(&mut simulation), Board::parse(board), "{text}");
        assert_eq!(simulation.notes().iter().any(|note| note.contains("centred")), moved, "{text}");
    }
}

#[test]
fn a_pattern_gets_room_for_its_run() {
    let build = |text: &str, room| {
        on_cpu().pattern(Pattern::from_bytes(text).unwrap()).room_for(room).build().unwrap()
    };
    assert_eq!(build("3o!", 10).size(), size(25, 23));
    assert_eq!(build("x = 2000000000, y = 2000000000\n3o!", 10).size(), size(25, 23));
    assert_eq!(build("o!", 5000).size(), size(8193, 8193));
    assert_eq!(build("#Life 1.06\n1000000000000 0\n", 0).size(), size(3, 3));
}

#[test]
fn a_file_gives_rule_grid_generation_and_name() {
    let pattern = Pattern::from_bytes(
        b"#CXRLE Pos=0,0 Gen=41\n#N caf\xe9\nx = 1, y = 1, rule = HighLife:P7,9\no!",
    )
    .unwrap();
    assert_eq!(pattern.name(), Some("caf\u{fffd}"));
    let simulation = on_cpu().pattern(pattern).build().unwrap();
    assert_eq!((simulation.rule(), simulation.size()), ("B36/S23".parse().unwrap(), size(7, 9)));
    assert_eq!((simulation.edges(), simulation.generation()), (Edges::Dead, 41));
}

#[test]
fn a_pasted_rule_is_not_lost_in_a_title() {
    for text in [
        "`x = 1, y = 1, rule = B36/S23`\no!",
        "\u{200b}x=1,y=1,rule=B36/S23\no!",
        "Rule: B36/S23\n1 0\n",
    ] {
        assert_eq!(open(text).unwrap().rule().to_string(), "B36/S23", "{text}");
    }
}

#[test]
fn what_follows_an_rle_pattern_is_comment() {
    assert!(open("o!\nx = 1, y = 1\no!").unwrap().notes()[0].contains("second pattern"));
}

#[test]
fn a_built_in_pattern_keeps_its_cells_under_b0() {
    let builder =
        on_cpu().pattern(Pattern::named("glider").unwrap()).rule("B0/S8".parse().unwrap());
    assert_eq!(builder.build().unwrap().population().unwrap(), 5);
}

#[test]
fn a_given_rule_overrides_one_that_cannot_be_used() {
    let pattern = Pattern::from_bytes("x = 1, y = 1, rule = B3/S23:K9*,9*\no!").unwrap();
    assert!(on_cpu().pattern(pattern.clone()).build().unwrap_err().to_string().contains("line 1"));
    assert_eq!(
        on_cpu().pattern(pattern).rule(Rule::life()).build().unwrap().population().unwrap(),
        1
    );
}

#[test]
fn cells_in_any_order_reach_every_window_of_a_large_grid() {
    let mut simulation = open("#Life 1.06\n0 0\n20000 20000\n-20000 -20000\n5 19999\n").unwrap();
    assert_eq!((simulation.size(), simulation.population().unwrap()), (size(40_004, 40_004), 4));
}

#[test]
fn what_is_broken_or_ambiguous_names_its_line_and_cause() {
    for (text, message) in [
        ("1 0 0\n0 0\n1 1 1\n", "line 2: the row has 2 cells, and the first row has 3"),
        ("1 0 2\n0 0 1\n", "line 1: `2` is not a cell"),
        ("1 0 O\n0 0 1\n", "line 1: `O` is not a cell"),
        ("1,0,1\r\n1,,1\r\n", "line 2: a field is empty"),
        ("1\t0\t1\n1\t\t1\n", "line 2: a field is empty"),
        ("NaN;0\n0;1\n", "line 1: `NaN` is not a cell"),
        ("n/a 0 0 0\n0 1 0 0\n", "line 1: `n/a` is not a cell"),
        ("#DIV/0!,0\n0,1\n", "line 1: `#DIV/0!` is not a cell"),
        ("1,0;0,0\n", "line 1: the row mixes"),
        ("10 01\n", "line 1: the row has both"),
        ("[[1,0],[0,1]", "never closed"),
        ("x = 1, y = 1\n99999999999999999999o!", "line 2: the counts go past"),
        ("x = 2, y = 1, rule = /2/3\nAB!", "line 2: a cell is in state 2"),
        ("x = 2, y = 1\nBA!", "line 2: a cell is in state 2"),
        ("x = 1, y = 1\npA!", "state 25"),
        ("x = 1, y = 1, rule = LifeHistory\nF!", "state 6"),
        ("x = 3, y = 1\n\n2o?o!", "line 3: `?` is not RLE"),
        ("x = 3, y = 1\n2o3", "middle of a run"),
        ("x = three, y = 1\no!", "line 1: `x = three"),
        ("..Q.O\n.O\n", "line 1: `Q` is not a cell"),
        ("#Life 1.06\n1 2 3\n", "line 2: `1 2 3`"),
        ("[M2]\n4 0 0 0 1\n", "line 2: node 1 is used before"),
        ("[M2]\n*$\n5 1 0 0 0\n", "line 3: node 1 is the wrong size"),
        ("[M2]\n.........*$\n", "line 2: a leaf is larger"),
        ("P1\n2 2\n1 0 1\n", "after 3 of its 4 pixels"),
        ("[M2]\n*$\n.*$\n4 1 2 0 0\n**$\n", "cut short"),
        ("[M2]\n#R B3/S23\n#C Fires a glider", "line 3: the file ends in the middle"),
        ("x = 1, y = 1, rule = LifeSuper\npB!", "state 26"),
        ("x = 1, y = 1, rule = LifeSuper\nF!", "state 6"),
        ("xs4_3y", "needs a digit"),
        ("#MCell 4.00\n#GAME Margolus\n#L A\n", "MCell"),
        ("Dear diary\n", "line 1: `Dear diary`"),
        ("# nothing\n", "no pattern"),
    ] {
        let error = open(text).err().unwrap_or_else(|| panic!("{text} was read")).to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn every_built_in_pattern_does_what_its_name_says() {
    let periods = [
        ("glider", 4),
        ("lwss", 4),
        ("block", 1),
        ("beehive", 1),
        ("blinker", 2),
        ("toad", 2),
        ("beacon", 2),
        ("pulsar", 3),
        ("pentadecathlon", 15),
    ];
    let start =
        |name: &str| on_cpu().pattern(Pattern::named(name).unwrap()).room_for(60).build().unwrap();
    for (name, period) in periods {
        let mut simulation = start(name);
        let first = board_of(&mut simulation).shape();
        let returns = (1..=15)
            .find(|_| simulation.advance(1).is_ok() && board_of(&mut simulation).shape() == first);
        assert_eq!(returns, Some(period), "{name}");
    }
    let mut gun = start("Gosper Glider Gun");
    gun.advance(60).unwrap();
    assert_eq!(gun.population().unwrap(), 36 + 2 * 5);
}
