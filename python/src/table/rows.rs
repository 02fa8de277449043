//! Results that become fields only when they are read.

use rungs_files::output::columns::{Field, Kind};

pub type Visitor<'a> = &'a mut dyn FnMut(&[Field<'_>]);

pub struct Rows {
    pub names: Vec<String>,
    /// The type of each column.
    pub kinds: Vec<Kind>,
    pub len: usize,
    /// Shows a visitor the row with this number: a field for each name, and perhaps more.
    pub visit: Box<dyn Fn(usize, Visitor<'_>) + Send + Sync>,
}

impl Rows {
    #[inline]
    pub fn read<T>(&self, row: usize, mut read: impl FnMut(&[Field<'_>]) -> T) -> T {
        let mut result = None;
        (self.visit)(row, &mut |fields| result = Some(read(fields)));
        result.expect("every row is shown to its visitor")
    }
}
