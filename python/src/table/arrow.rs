//! Rows as an Arrow stream, a batch at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Int64Builder, LargeListBuilder, LargeStringBuilder, UInt64Builder,
};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, Schema, SchemaRef};
use rungs_files::output::columns::{Field, Kind};

use super::rows::Rows;

/// Bounds the copy that a reader needs beside the results themselves.
const BATCH_ROWS: usize = 1 << 16;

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
        match self {
            Self::Text(mut all) => Arc::new(all.finish()),
            Self::Number(mut all) => Arc::new(all.finish()),
            Self::LargeCount(mut all) => Arc::new(all.finish()),
            Self::Flag(mut all) => Arc::new(all.finish()),
            Self::Words(mut all) => Arc::new(all.finish()),
            Self::WordLists(mut all) => Arc::new(all.finish()),
        }
    }
}

/// Holds no Python object, so a reader may use it on any thread.
pub fn stream(rows: Arc<Rows>) -> FFI_ArrowArrayStream {
    let field = |(name, &kind): (&String, &Kind)| {
        arrow_schema::Field::new(name, Builder::new(kind, 0).finish().data_type().clone(), true)
    };
    let schema =
        Arc::new(Schema::new(rows.names.iter().zip(&rows.kinds).map(field).collect::<Vec<_>>()));
    let batches = (0..rows.len).step_by(BATCH_ROWS).map({
        let schema = schema.clone();
        move |first| batch(&rows, first..rows.len.min(first + BATCH_ROWS), schema.clone())
    });
    FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)))
}

fn batch(rows: &Rows, range: Range<usize>, schema: SchemaRef) -> Result<RecordBatch, ArrowError> {
    let mut builders: Vec<_> =
        rows.kinds.iter().map(|&kind| Builder::new(kind, range.len())).collect();
    for row in range {
        let misfit = rows.read(row, |fields| {
            builders.iter_mut().zip(fields).position(|(to, &field)| to.append(field).is_none())
        });
        if let Some(column) = misfit {
            let cause = format!("row {row} does not fit the type of {:?}", rows.names[column]);
            return Err(ArrowError::SchemaError(cause));
        }
    }
    RecordBatch::try_new(schema, builders.into_iter().map(Builder::finish).collect())
}
