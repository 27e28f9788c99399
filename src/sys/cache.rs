//! A small cache of results that are slow to make.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// The last few values that were made, for any thread to use again.
pub struct Cache<K, V> {
    /// Oldest first, and never more than `capacity`.
    entries: Mutex<VecDeque<(K, V)>>,
    capacity: usize,
}

impl<K: PartialEq + Clone, V: Clone> Cache<K, V> {
    pub const fn new(capacity: usize) -> Self {
        Self { entries: Mutex::new(VecDeque::new()), capacity }
    }

    /// The value for `key`. No lock is held during `make`, so two threads may both make it.
    pub fn get_or_make<E>(&self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let entries = || self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = entries().iter().find(|(known, _)| known == key) {
            return Ok(value.clone());
        }
        let value = make()?;
        let mut entries = entries();
        entries.push_back((key.clone(), value.clone()));
        if entries.len() > self.capacity {
            entries.pop_front();
        }
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_kept_until_there_are_too_many_and_failures_are_not() {
        let cache: Cache<u8, u8> = Cache::new(2);
        assert_eq!(cache.get_or_make(&1, || Err("failed")), Err("failed"));
        let get = |key, fresh| cache.get_or_make(&key, || Ok::<_, ()>(fresh)).unwrap();
        assert_eq!(
            [get(1, 10), get(2, 20), get(1, 11), get(3, 30), get(1, 12)],
            [10, 20, 10, 30, 12]
        );
    }
}
