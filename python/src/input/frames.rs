//! Rows of anything that has `__arrow_c_stream__`.

use std::collections::BTreeSet;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::types::{
    Date32Type, Date64Type, TimestampMicrosecondType, TimestampMillisecondType,
    TimestampNanosecondType, TimestampSecondType,
};
use arrow_array::{Array, ArrayRef, RecordBatchReader, downcast_dictionary_array};
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::items::push_item;
use super::layout::{Layout, Third};
use super::reading::for_each;
use super::rows::{Cell, Rows};
use crate::errors::{at, invalid};
use crate::interrupt::look_now_and_then;
use crate::keywords::Value;

/// A lone column, such as a Series, has a stream too, but no columns.
pub fn is_frame(value: &Value<'_>) -> PyResult<bool> {
    Ok(value.hasattr("__arrow_c_stream__")?
        && !value.hasattr("dtype")?
        && !value.hasattr("type")?)
}

pub fn push_frame(rows: &mut Rows, layout: &Layout, frame: &Value<'_>) -> PyResult<()> {
    let (py, reader) = (frame.py(), open(frame)?);
    let schema = reader.schema();
    let names = layout.columns(|name| schema.column_with_name(name).is_some())?;
    // Polars gives the null type a buffer, for which arrow-rs refuses the whole batch.
    if schema.fields().iter().any(|field| has_null_type(field)) && frame.hasattr("to_dicts")? {
        let wanted = [names.begin, names.end, names.third].into_iter().flatten();
        let wanted = Vec::from_iter(BTreeSet::from_iter(wanted));
        let dicts = frame.call_method1("select", (wanted,))?.call_method0("to_dicts")?;
        return for_each("rows", &dicts, |row| push_item(rows, layout, row));
    }
    let mut number = 0;
    for batch in reader {
        let batch = batch.map_err(unreadable)?;
        let [begin, end, third] = [names.begin, names.end, names.third]
            .map(|name| name.and_then(|name| Some((name, batch.column_by_name(name)?))));
        for row in 0..batch.num_rows() {
            look_now_and_then(py, number)?;
            let mut push = || {
                let ends = [read(py, begin, row, text)?, read(py, end, row, text)?];
                let third = read(py, third, row, |column, row| cell(layout.third, column, row))?;
                rows.push(layout, ends, third.flatten())
            };
            push().map_err(|error| at(py, format_args!("row {number}"), error))?;
            number += 1;
        }
    }
    Ok(())
}

fn has_null_type(field: &Field) -> bool {
    match field.data_type() {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            has_null_type(item)
        }
        DataType::Struct(parts) => parts.iter().any(|part| has_null_type(part)),
        other => other.is_null(),
    }
}

fn open(frame: &Value<'_>) -> PyResult<RecordBatchStreamReader> {
    let capsule = frame.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: By Arrow's protocol, a capsule of this name holds an `ArrowArrayStream`, which stays
    // alive with `capsule`. It is moved out and marked as released, as the protocol asks.
    unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(unreadable)
}

fn unreadable(cause: ArrowError) -> PyErr {
    invalid(format_args!("its Arrow stream cannot be read: {cause}"))
}

fn read<'a, T>(
    py: Python<'_>,
    column: Option<(&str, &'a ArrayRef)>,
    row: usize,
    read: impl Fn(&'a dyn Array, usize) -> PyResult<T>,
) -> PyResult<Option<T>> {
    column
        .map(|(name, column)| read(column.as_ref(), row).map_err(|error| at(py, name, error)))
        .transpose()
}

fn is_null(column: &dyn Array, row: usize) -> bool {
    column.is_null(row) || column.data_type().is_null()
}

fn text(column: &dyn Array, row: usize) -> PyResult<&str> {
    if is_null(column, row) {
        return Err(invalid("it is null; some CSV readers take the words null and nan for that"));
    }
    downcast_dictionary_array! {
        column => match column.key(row).filter(|&key| key < column.values().len()) {
            Some(key) => text(column.values().as_ref(), key),
            None => Err(invalid("its key is not in the column's dictionary")),
        },
        DataType::Utf8 => Ok(column.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => Ok(column.as_string::<i64>().value(row)),
        DataType::Utf8View => Ok(column.as_string_view().value(row)),
        other => Err(PyTypeError::new_err(format!("give strings, not {other}"))),
    }
}

fn cell(third: Third, column: &dyn Array, row: usize) -> PyResult<Option<Cell>> {
    if is_null(column, row) {
        return if third == Third::WordList { Ok(None) } else { Err(invalid("it is null")) };
    }
    if third == Third::Date
        && let Some(date) = date(column, row)
    {
        return Ok(Some(Cell::Text(date)));
    }
    let list = match column.data_type() {
        DataType::List(_) => column.as_list::<i32>().value(row),
        DataType::LargeList(_) => column.as_list::<i64>().value(row),
        DataType::FixedSizeList(..) => column.as_fixed_size_list().value(row),
        _ => return Ok(Some(Cell::Text(text(column, row)?.to_owned()))),
    };
    let words = (0..list.len()).map(|at| text(list.as_ref(), at).map(str::to_owned));
    Ok(Some(Cell::Words(words.collect::<PyResult<_>>()?)))
}

/// Readers of CSV turn a schedule's dates into these types. A time with a zone is no one date.
fn date(column: &dyn Array, row: usize) -> Option<String> {
    let date = match column.data_type() {
        DataType::Date32 => column.as_primitive::<Date32Type>().value_as_date(row),
        DataType::Date64 => column.as_primitive::<Date64Type>().value_as_date(row),
        DataType::Timestamp(unit, None) => match unit {
            TimeUnit::Second => column.as_primitive::<TimestampSecondType>().value_as_date(row),
            TimeUnit::Millisecond => {
                column.as_primitive::<TimestampMillisecondType>().value_as_date(row)
            }
            TimeUnit::Microsecond => {
                column.as_primitive::<TimestampMicrosecondType>().value_as_date(row)
            }
            TimeUnit::Nanosecond => {
                column.as_primitive::<TimestampNanosecondType>().value_as_date(row)
            }
        },
        _ => None,
    };
    Some(date?.to_string())
}
