//! Damaged and malicious files.

use lifegrid::Pattern;

use crate::common::{Random, size};
use crate::{EXTENSIONS, gzipped, on_cpu, open, saved};

#[test]
fn no_mutation_of_a_valid_file_panics() {
    let mut original = on_cpu().pattern(Pattern::named("gosper-gun").unwrap()).build().unwrap();
    let mut files: Vec<Vec<u8>> =
        EXTENSIONS.iter().map(|extension| saved(&mut original, extension)).collect();
    files.extend(
        [
            "#Life 1.05\n#R 23/3\n#P 1 -2\n.*\n*\n",
            "xp2_7w1y3z4",
            "A glider\n3 3\n.#.\n..#\n###\n",
            " █\n  █\n███\n",
            ",0,1\n0,1,\n1,,1\n",
            "P1\n2 2\n1001",
            "b = [[1.0, 0],\n[0, 1]]",
        ]
        .map(Vec::from),
    );
    let mut random = Random(1);
    let mut opened = 0;
    let mut refused = 0;
    for file in files.iter().cycle().take(files.len() * 250) {
        let mut bytes = file.clone();
        for _ in 0..=random.below(3) {
            let at = random.below(bytes.len().max(1));
            let insertions: [&[u8]; 8] =
                [b"9999999999", b"-", b"\n", b"$", b"#", b"\xc3\xa9", b"0", b" "];
            match random.below(4) {
                0 if at < bytes.len() => bytes[at] = random.next() as u8,
                1 => drop(bytes.drain(at..bytes.len().min(at + random.below(9)))),
                2 => drop(bytes.splice(at..at, insertions[random.below(8)].iter().copied())),
                _ => bytes.truncate(at),
            }
        }
        match Pattern::from_bytes(&bytes)
            .and_then(|pattern| on_cpu().pattern(pattern).size(size(200, 200)).build())
        {
            Ok(_) => opened += 1,
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                refused += 1;
            }
        }
    }
    assert!(opened > 200 && refused > 200, "{opened} opened, {refused} refused");
}

#[test]
fn any_cut_or_flipped_byte_of_a_snapshot_is_refused() {
    let whole: &[u8] = include_bytes!("../fixtures/version-1.lgrid");
    for at in 0..whole.len() {
        assert!(open(&whole[..at]).is_err(), "cut at {at}");
        for flip in [0x01, 0x20, 0x80, 0xff] {
            let mut bytes = whole.to_vec();
            bytes[at] ^= flip;
            assert!(open(bytes).is_err(), "byte {at} flipped by {flip:#x}");
        }
    }
    assert!(open([whole, b"\0"].concat()).is_err());
}

#[test]
fn files_that_expand_without_end_are_refused() {
    let tower = |top: u32| {
        (4..=top)
            .fold("[M2]\n*$\n".to_owned(), |file, level| {
                file + &format!("{level} {0} {0} {0} {0}\n", level - 3)
            })
            .into_bytes()
    };
    let mut picture = Vec::new();
    drop(png::Encoder::new(&mut picture, 2_000_000, 2_000_000).write_header());
    let bomb = |start: &str, filler: u8| {
        [gzipped(start.as_bytes()), gzipped(&vec![filler; 1 << 20]).repeat(2000)].concat()
    };
    for (bytes, cause) in [
        (tower(50), "fits no grid"),
        (tower(130), "limit of 122"),
        (tower(30), "of memory"),
        (picture, "2^38 pixels"),
        (b"P4\n2000000 2000000\n".to_vec(), "2^38 pixels"),
        (b"x = 1, y = 1\n2000000000o2000000000o!".to_vec(), "fits no grid"),
        (b"x = 1, y = 1\n999999999999999999999o!".to_vec(), "limit"),
        (gzipped(&bomb("x = 1, y = 1\n", b' ')), "expands past"),
        (gzipped(format!("[M2]\n{}", "*$\n".repeat(300_000)).as_bytes()), "repeated without end"),
        (bomb("#C ", b'c'), "1 MiB"),
        (gzipped(&gzipped(&gzipped(b"o!"))), "times over"),
    ] {
        let error = open(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "wanted {cause}: {error}");
    }
}

#[test]
fn a_damaged_gzip_file_is_refused_even_after_the_last_cell() {
    let mut bytes = gzipped(b"x = 1, y = 1\no!\n");
    let checksum = bytes.len() - 6;
    bytes[checksum] ^= 1;
    assert!(open(bytes).unwrap_err().to_string().contains("gzip"));
}

#[test]
fn an_array_with_deeply_nested_brackets_is_refused() {
    for bracket in ["(", "[", "{"] {
        let header = format!("{{'descr': {}\n", bracket.repeat(120));
        let file = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
        let error = lifegrid::Pattern::from_bytes(file).unwrap_err().to_string();
        assert!(error.contains("header is damaged"), "{error}");
    }
}
