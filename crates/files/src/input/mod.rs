//! From bytes to rows of cells, whatever the file is for.
//!
//! A [`Source`] is unpacked and decoded into [`Text`]. That is cut into [`Lines`] or, if it is one
//! JSON document, into its [`Part`]s. A line or a part is then split into [`Cells`].

mod cells;
mod document;
mod json;
mod letters;
mod lines;
mod not_text;
mod numbers;
mod source;
mod text;
mod workbook;

pub use cells::{Cell, Cells, DELIMITERS, NO_DELIMITER, delimiter_named, needs_formula_guard};
pub use document::{Part, read_document};
pub use json::{json_at, json_elements, json_text, json_word, split_array, split_object};
pub use letters::is_letters;
pub use lines::{EARLY_ROWS, Line, Lines, Step, content_lines, has_content};
pub use numbers::{Decimal, Notation, is_number};
pub use source::{Source, encoding_named};
pub use text::Text;
