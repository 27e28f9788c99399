//! Telling what pasted text is.

use crate::editor::Clipping;
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::rule::{ENTRIES, Rule, RuleSpec, looks_like_notation};

pub enum Pasted {
    Rule(Rule),
    /// Cells, and the rule that they name.
    Cells(Clipping, Option<Rule>),
}

impl Pasted {
    pub fn read(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err(Error::argument("there is no text on the clipboard"));
        }
        let pattern = ReadOptions::new().read_labelled(text.as_bytes(), "the clipboard");
        let is_one_line = text.trim().lines().count() == 1;
        let as_rule = || {
            let as_file = RuleSpec::parse_file(text);
            if is_one_line { as_file.or_else(|_| RuleSpec::parse(text)) } else { as_file }
        };
        let is_notation =
            is_one_line && looks_like_notation(text.trim()) && !text.contains(['!', '$']);
        match pattern {
            _ if is_notation || is_like_a_table(text) => {
                as_rule().map(|spec| Self::Rule(spec.rule))
            }
            _ if is_one_line && let Ok(spec) = RuleSpec::parse(text) => Ok(Self::Rule(spec.rule)),
            Ok(pattern) => Ok(Self::Cells(Clipping::of_pattern(&pattern)?, pattern.rule()?)),
            Err(error) => as_rule().map(|spec| Self::Rule(spec.rule)).map_err(|_| error),
        }
    }
}

/// Whether it is laid out as tables are and boards seldom are: about 512 digits in a few long rows,
/// or a few rows of exactly 64.
fn is_like_a_table(text: &str) -> bool {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/']));
    let digits = |line: &str| line.bytes().filter(|byte| matches!(byte, b'0' | b'1')).count();
    let rows: Vec<usize> = lines.map(digits).filter(|&count| count >= 32).collect();
    let total: usize = rows.iter().sum();
    let has_whole_rows = !rows.is_empty() && rows.iter().all(|&count| count == 64);
    rows.len() <= 9
        && (has_whole_rows || total.abs_diff(ENTRIES.into()) <= 64)
        && !text.contains('!')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_patterns_and_their_mistakes_are_told_apart() {
        let table = Rule::life().digit_rows();
        for text in
            ["B3/S23", " life\n", "23/3", &table.join("\n"), &table.concat(), "# Mine\nB3/S23"]
        {
            assert!(
                matches!(Pasted::read(text), Ok(Pasted::Rule(rule)) if rule == Rule::life()),
                "{text}"
            );
        }
        for text in ["bo$2bo$3o!", "b2o!", "xq4_153", ".O.\n..O\nOOO", "0 1 0\n1 1 1", "111"] {
            assert!(matches!(Pasted::read(text), Ok(Pasted::Cells(_, None))), "{text}");
        }
        let highlife = Pasted::read("x = 3, y = 1, rule = B36/S23\n3o!");
        assert!(
            matches!(highlife, Ok(Pasted::Cells(_, Some(rule))) if rule.name() == Some("highlife"))
        );

        let error = |text: &str| Pasted::read(text).err().expect(text).to_string();
        for text in ["B9/S23", "B3/S2x", "B2/S/C3", "MAPabc"] {
            assert_eq!(error(text), RuleSpec::resolve(text).unwrap_err().to_string());
        }
        let short: Vec<&str> = table.iter().map(|row| &row[..63]).collect();
        assert!(error(&short.join("\n")).contains("one digit short of 64"));
        assert!(error(&table.concat()[1..]).contains("511"));
        assert!(error(&table[..6].join("\n")).contains("384"));
        assert!(error("x = 1, y = 1, rule = WireWorld\no!").contains("WireWorld"));
    }
}
