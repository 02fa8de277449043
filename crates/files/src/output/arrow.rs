//! Rows as Arrow batches.

use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Int64Builder, LargeListBuilder, LargeStringBuilder, UInt64Builder,
};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, Fields, Schema, SchemaRef};

use super::columns::{Field, Kind};

/// The key of the record of how rows were made, in the metadata of a schema or a file.
pub const RECORD_KEY: &str = "rungs";

/// A schema that carries such a record.
pub fn recorded(fields: Fields, record: &str) -> SchemaRef {
    Arc::new(Schema::new(fields).with_metadata([(RECORD_KEY, record)]))
}

/// Makes one batch. It gives arrays and not bytes, and takes each row whole.
pub struct ArrowEncoder {
    schema: SchemaRef,
    builders: Vec<Builder>,
}

/// The schema of columns with these names and kinds.
pub fn schema(columns: &[(String, Kind)]) -> SchemaRef {
    let field = |(name, kind): &(String, Kind)| {
        arrow_schema::Field::new(name, Builder::new(*kind, 0).finish().data_type().clone(), true)
    };
    Arc::new(Schema::new(Vec::from_iter(columns.iter().map(field))))
}

impl ArrowEncoder {
    /// An empty batch, with room for this many rows.
    pub fn new(columns: &[(String, Kind)], rows: usize) -> Self {
        let builders = columns.iter().map(|&(_, kind)| Builder::new(kind, rows)).collect();
        Self { schema: schema(columns), builders }
    }

    /// Takes a field for each column.
    #[inline]
    pub fn row(&mut self, fields: &[Field<'_>]) -> Result<(), ArrowError> {
        let mut pairs = self.builders.iter_mut().zip(fields);
        let Some(column) = pairs.position(|(to, &field)| to.append(field).is_none()) else {
            return Ok(());
        };
        let name = self.schema.field(column).name();
        Err(ArrowError::SchemaError(format!("a value does not fit the type of {name:?}")))
    }

    /// The batch of all the rows so far.
    pub fn finish(self) -> Result<RecordBatch, ArrowError> {
        RecordBatch::try_new(self.schema, self.builders.into_iter().map(Builder::finish).collect())
    }
}

type WordsBuilder = LargeListBuilder<LargeStringBuilder>;

/// Offsets have 64 bits, since one row's ladders may pass 2 GiB.
enum Builder {
    Text(LargeStringBuilder),
    /// Signed, so that the difference of two cannot wrap.
    Number(Int64Builder),
    LargeCount(UInt64Builder),
    Flag(BooleanBuilder),
    Words(WordsBuilder),
    WordLists(LargeListBuilder<WordsBuilder>),
}

impl Builder {
    fn new(kind: Kind, rows: usize) -> Self {
        match kind {
            Kind::Text => Self::Text(LargeStringBuilder::with_capacity(rows, 8 * rows)),
            Kind::Number => Self::Number(Int64Builder::with_capacity(rows)),
            Kind::LargeCount => Self::LargeCount(Default::default()),
            Kind::Flag => Self::Flag(Default::default()),
            Kind::Words => Self::Words(Default::default()),
            Kind::WordLists => Self::WordLists(Default::default()),
        }
    }

    /// Gives `None` if the field does not fit the column.
    #[inline(always)]
    fn append(&mut self, field: Field<'_>) -> Option<()> {
        let append_words =
            |to: &mut WordsBuilder, words: &[String]| to.append_value(words.iter().map(Some));
        let append_spaced = |to: &mut WordsBuilder, words: &str| {
            to.append_value(words.split_terminator(' ').map(Some))
        };
        match (self, field) {
            (Self::Text(to), Field::Text(text)) => to.append_value(text),
            (Self::Number(to), Field::Number(number)) => to.append_value(number.try_into().ok()?),
            (Self::LargeCount(to), Field::Number(number)) => to.append_value(number),
            (Self::Flag(to), Field::Flag(flag)) => to.append_value(flag),
            (Self::Words(to), Field::Words(words) | Field::Clues(words)) => append_words(to, words),
            (Self::Words(to), Field::SpacedWords(words)) => append_spaced(to, words),
            (Self::WordLists(to), Field::Levels(lines) | Field::Ladders { lines, .. }) => {
                lines.lines().for_each(|words| append_spaced(to.values(), words));
                to.append(true);
            }
            (Self::Text(to), Field::Missing) => to.append_null(),
            (Self::Number(to), Field::Missing) => to.append_null(),
            (Self::LargeCount(to), Field::Missing) => to.append_null(),
            (Self::Flag(to), Field::Missing) => to.append_null(),
            (Self::Words(to), Field::Missing) => to.append_null(),
            (Self::WordLists(to), Field::Missing) => to.append_null(),
            _ => return None,
        }
        Some(())
    }

    fn finish(self) -> ArrayRef {
        let mut array: ArrayRef = match self {
            Self::Text(mut all) => Arc::new(all.finish()),
            Self::Number(mut all) => Arc::new(all.finish()),
            Self::LargeCount(mut all) => Arc::new(all.finish()),
            Self::Flag(mut all) => Arc::new(all.finish()),
            Self::Words(mut all) => Arc::new(all.finish()),
            Self::WordLists(mut all) => Arc::new(all.finish()),
        };
        // A builder grows by doubling, and a table may keep its batches for long.
        array.shrink_to_fit();
        array
    }
}
