//! Feeds bytes to every parser. A corpus of one format steers the fuzzer into that format's.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifegrid::hooks::parse_everything(bytes));
