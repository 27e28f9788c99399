//! A table written out as 512 digits, entry 0 first.

use super::table::{ENTRIES, Rule};

impl Rule {
    /// The table as 512 digits.
    pub fn digits(&self) -> String {
        (0..ENTRIES).map(|index| if self.entry(index) { '1' } else { '0' }).collect()
    }

    /// The table as 8 rows of 64 digits.
    pub fn digit_rows(&self) -> Vec<String> {
        let digits = self.digits();
        (0..8).map(|row| digits[row * 64..][..64].to_owned()).collect()
    }
}

/// The rule with these 0s and 1s, which were laid out in rows of `row_lengths`.
pub fn table_from_digits(digits: &str, row_lengths: &[usize]) -> Result<Rule, String> {
    if digits.len() == usize::from(ENTRIES) {
        return Ok(Rule::from_fn(|index| digits.as_bytes()[usize::from(index)] == b'1'));
    }
    let mut message = format!("a table has 512 digits, and this one has {}", digits.len());
    if row_lengths == [63; 8] {
        message += ": each of its 8 rows is one digit short of 64, and padding the end would give another rule";
        let life = Rule::life().digit_rows();
        if life.iter().map(|row| &row[..63]).collect::<String>() == digits {
            message += ". It is a damaged copy of Conway's Life";
        }
        message += "; for Life, use the built-in rule `life`";
    }
    Err(message)
}
