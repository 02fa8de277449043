//! Words and rows, from Python's objects, from Arrow streams and from files.

mod frames;
mod items;
mod reading;
mod rows;

pub use items::spelt;
pub use reading::{Reading, collect, each_word};
pub use rows::{Extra, RowReader, RowSource, Rows};
