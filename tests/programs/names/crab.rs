// Built as a library with each of Rust's manglings.
#![no_std]

pub mod grid {
    pub fn relax(count: u64) -> u64 {
        count.wrapping_mul(count) ^ 7
    }
}
