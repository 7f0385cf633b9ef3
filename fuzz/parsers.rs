//! The fuzzer's entry point. src/fuzzing.rs has the rest, which needs private items.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| orogen::fuzz(bytes));
