//! Rules, which cross as 512 bytes of 0 or 1, and sets of them.

use lifegrid::Rule;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::items;
use crate::calls::{CallLength, call};
use crate::failure::NativeResult;

const ENTRIES: usize = 512;

pub fn to_rule(table: &[u8]) -> Rule {
    Rule::from_fn(|index| table.get(usize::from(index)) == Some(&1))
}

pub fn to_table(rule: Rule) -> Vec<u8> {
    (0..ENTRIES as u16).map(|index| rule.entry(index).into()).collect()
}

#[pyfunction]
pub fn resolve_rule(argument: &str) -> NativeResult<Vec<u8>> {
    Ok(to_table(Rule::resolve(argument)?))
}

#[pyfunction]
pub fn rule_notation(table: &[u8]) -> String {
    to_rule(table).notation()
}

#[pyfunction]
pub fn rule_name(table: &[u8]) -> Option<&'static str> {
    to_rule(table).name()
}

#[pyclass(frozen, name = "RuleSet", module = "lifegrid._native")]
pub struct PyRuleSet(pub lifegrid::RuleSet);

#[pymethods]
impl PyRuleSet {
    #[staticmethod]
    fn parse(text: &str) -> NativeResult<Self> {
        Ok(Self(text.parse()?))
    }

    #[staticmethod]
    fn from_tables(tables: PyReadonlyArray2<'_, u8>) -> NativeResult<Self> {
        Ok(Self(items(&tables)?.chunks(ENTRIES).map(to_rule).collect()))
    }

    #[staticmethod]
    fn chain(sets: Vec<PyRef<'_, Self>>) -> Self {
        Self(
            sets.iter()
                .map(|set| set.0.clone())
                .fold(lifegrid::RuleSet::default(), lifegrid::RuleSet::chain),
        )
    }

    fn count(&self) -> u64 {
        self.0.count()
    }

    fn notations(&self, py: Python<'_>) -> NativeResult<Vec<String>> {
        call(py, CallLength::Long, |token| {
            let rules = self.0.iter().take_while(|_| !token.is_cancelled());
            Ok(rules.map(|rule| rule.notation()).collect())
        })
    }
}
