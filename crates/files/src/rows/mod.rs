//! Queries and attempts: which cells are the ends and the ladder.

mod headings;
mod json;
mod line;
mod notes;
mod row;
mod stream;

pub use headings::{ColumnRoles, StepsColumn, find_columns, own_ladder_rank};
pub use line::read_arguments;
pub use notes::{NO_ROWS, Notes};
pub use row::{
    EMPTY_DATES, Event, NO_OWN_LADDER, OtherCell, Row, RowKind, RowOptions, clues_in_one_cell,
    ladder_words, words_in,
};
pub(crate) use row::{steps_in, whole_number};
pub use stream::{
    Arrival, RowBlock, names_its_pairs, read_all_rows, read_blocks, read_rows, read_strictly,
};
