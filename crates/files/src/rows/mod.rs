//! Queries and attempts: which cells are the ends and the ladder.

mod arguments;
mod columns;
mod document;
mod header;
mod header_search;
mod headings;
mod json_row;
mod ladder;
mod layout;
mod line;
mod named_columns;
mod notes;
mod options;
mod own_ladder;
mod row;
mod stream;

pub use arguments::read_arguments;
pub use columns::{Columns, find_columns};
pub use ladder::ladder_words;
pub use options::{Kind, RowOptions};
pub use own_ladder::{NO_OWN_LADDER, clues_in_one_cell};
pub use row::{Event, OtherCell, Row};
pub use stream::{names_its_pairs, read_rows, read_text};
