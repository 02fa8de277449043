//! From bytes to rows of cells, whatever the file is for.
//!
//! A [`Source`] is unpacked and decoded into [`Text`]. That is cut into [`Lines`] or, if it is one
//! JSON document, into its [`Part`]s. A line or a part is then split into [`Cells`].

mod cells;
mod heading;
mod json;
mod lines;
mod parquet;
mod source;
mod workbook;

pub use cells::{
    Cell, Cells, DELIMITERS, Decimal, NO_DELIMITER, Notation, delimiter_named, is_letters,
    is_number, lines_with_closed_quotes, needs_formula_guard, on_one_line,
};
pub use heading::{CLUE_HEADINGS, WORD_HEADINGS, find_heading, heading_name};
pub use json::{
    JSON_BELOW_COMMENT, Part, is_spelt_out, json_at, json_elements, json_text, json_too_large,
    json_word, read_document, split_array, split_object, word_of_letters,
};
pub use lines::{
    EARLY_ROWS, Line, LineBlock, Lines, OPEN_QUOTE, Step, TOO_LONG, check_entry_count,
    content_lines, has_content,
};
pub use source::{MAX_ROW_BYTES, SOURCE_CODE, Source, Text, encoding_named};
