//! Reads other libraries' tables through Arrow's C stream interface.
//!
//! A lazy producer's own threads may need the GIL, for example to read a Python file object. So
//! every call into the producer, its release included, is made without the GIL.
//!
//! Values are read without trusting their offsets, keys or bytes. arrow-rs's own accessors assume
//! valid data, and its validation covers whole buffers, which the batches of a sliced table share.
//! Checking only what is read takes linear time, and names the bad row.

use std::ffi::{CStr, c_char, c_int};
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::temporal_conversions::{
    date32_to_datetime, timestamp_ms_to_datetime, timestamp_ns_to_datetime,
    timestamp_s_to_datetime, timestamp_us_to_datetime,
};
use arrow_buffer::ArrowNativeType;
use arrow_buffer::bit_util::get_bit_raw;
use arrow_data::{ArrayData, ByteView, MAX_INLINE_VIEW_LEN, layout};
use arrow_schema::{DataType, FieldRef, Fields, TimeUnit};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyStopIteration, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::errors::{at, invalid};
use crate::keywords::Value;

pub struct Stream {
    producer: Py<PyAny>,
    raw: FFI_ArrowArrayStream,
    schema: FFI_ArrowSchema,
}

impl Stream {
    pub fn open(producer: &Value<'_>) -> PyResult<Self> {
        let capsule = producer.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: By Arrow's protocol, a capsule of this name holds an `ArrowArrayStream`, which
        // lives as long as `capsule`. It is moved out and marked as released, as the protocol asks.
        let raw = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
        let (py, producer) = (producer.py(), producer.clone().unbind());
        let mut stream = Self { producer, raw, schema: FFI_ArrowSchema::empty() };
        stream.schema = stream.ask(py, stream.raw.get_schema(), FFI_ArrowSchema::empty())?;
        Ok(stream)
    }

    /// Gives `None` for the stream of a lone column, such as a Series.
    pub fn column_names(&self) -> Option<Vec<String>> {
        let name = |column| name_of(column).to_string_lossy().into_owned();
        (self.schema.format() == "+s").then(|| self.schema.children().map(name).collect())
    }

    /// The next rows of the columns at these positions. Other columns are not looked at.
    pub fn next_batch(&mut self, py: Python<'_>, positions: &[usize]) -> PyResult<Option<Batch>> {
        py.check_signals()?;
        let array = if self.producer.bind(py).get_type().hasattr("read_next_batch")? {
            self.next_of_pyarrow_reader(py)?
        } else {
            self.next_array(py)?
        };
        (!array.is_released())
            .then(|| Batch::import(py, array, &self.schema, positions))
            .transpose()
    }

    fn next_array(&mut self, py: Python<'_>) -> PyResult<FFI_ArrowArray> {
        self.ask(py, self.raw.get_next(), FFI_ArrowArray::empty())
    }

    /// pyarrow's readers pass on whatever batches a Python generator yields, and the C interface
    /// gives a batch no schema of its own. Read under the wrong one, 32-bit offsets would be taken
    /// for 64-bit ones. So each batch is taken in Python, where its schema can be compared.
    fn next_of_pyarrow_reader(&self, py: Python<'_>) -> PyResult<FFI_ArrowArray> {
        let producer = self.producer.bind(py);
        let batch = match producer.call_method0("read_next_batch") {
            Err(error) if error.is_instance_of::<PyStopIteration>(py) => {
                return Ok(FFI_ArrowArray::empty());
            }
            batch => batch?,
        };
        let (own, declared) = (batch.getattr("schema")?, producer.getattr("schema")?);
        // Schemas that differ only in which columns may be null are read alike.
        let parts: &[&str] = if own.eq(&declared)? { &[] } else { &["names", "types"] };
        for part in parts {
            let (own, declared) = (own.getattr(part)?, declared.getattr(part)?);
            if own.ne(&declared)? {
                return Err(invalid(format_args!("{MISFIT}: it has {own}, and not {declared}")));
            }
        }
        Self::open(&batch)?.next_array(py)
    }

    /// Has one of the stream's callbacks fill in `out`.
    fn ask<T: Send>(
        &mut self,
        py: Python<'_>,
        callback: Option<unsafe extern "C" fn(*mut FFI_ArrowArrayStream, *mut T) -> c_int>,
        mut out: T,
    ) -> PyResult<T> {
        let callback = callback.filter(|_| self.raw.release().is_some());
        let callback = callback.ok_or_else(|| invalid("its Arrow stream has been used up"))?;
        let raw = &mut self.raw;
        // SAFETY: The callback is this stream's own, the stream is not released, and `out` is an
        // empty structure of the type that the callback writes.
        let code = py.detach(|| unsafe { callback(raw, &mut out) });
        if code == 0 {
            return Ok(out);
        }
        // SAFETY: The last call failed, so the protocol allows this one. It gives null, or a C
        // string that is valid until the next call.
        let cause = self.raw.get_last_error().and_then(|last_error| unsafe {
            let text = last_error(&mut self.raw);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        });
        let cause = cause.unwrap_or_else(|| format!("error {code}"));
        Err(invalid(format_args!("its Arrow stream cannot be read: {cause}")))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let raw = mem::replace(&mut self.raw, FFI_ArrowArrayStream::empty());
        Python::try_attach(|py| py.detach(|| drop(raw)));
    }
}

const MISFIT: &str = "a batch does not fit its stream's schema";

pub struct Batch {
    /// These point into the memory of `whole`, so they are never handed out.
    columns: Vec<ArrayData>,
    whole: FFI_ArrowArray,
}

impl Batch {
    /// Imports the columns at `positions`. [`Element`] checks each of their values as it is read.
    fn import(
        py: Python<'_>,
        whole: FFI_ArrowArray,
        schema: &FFI_ArrowSchema,
        positions: &[usize],
    ) -> PyResult<Self> {
        let (found, declared) = (whole.num_children(), schema.children().count());
        if found != declared {
            return Err(invalid(format_args!(
                "{MISFIT}: its columns number {found}, not {declared}"
            )));
        }
        let import = |column: &FFI_ArrowArray, schema: &FFI_ArrowSchema| {
            if !has_text_for_field_names(schema) {
                return Err(invalid("the name of one of its fields is not valid UTF-8"));
            }
            let data_type = fitting_type(column, &DataType::try_from(schema).map_err(invalid)?)?;
            // SAFETY: The copy has no release callback, so only `whole` frees the column, and the
            // batch keeps `whole` as long as the imported data. The column has the buffers and
            // children that its type needs. The interface does not state the buffers' sizes, so
            // for those every consumer must trust the producer.
            unsafe {
                let mut borrowed = std::ptr::read(column);
                borrowed.set_release(None);
                from_ffi_and_data_type(borrowed, data_type).map_err(invalid)
            }
        };
        let columns = positions.iter().map(|&position| {
            let schema = schema.child(position);
            import(whole.child(position), schema)
                .map_err(|error| at(py, name_of(schema).to_string_lossy(), error))
        });
        Ok(Self { columns: columns.collect::<PyResult<_>>()?, whole })
    }

    pub fn len(&self) -> usize {
        self.whole.len()
    }

    /// Whether a whole row is null, as one of a struct column may be. Its columns still have values.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        let whole = &self.whole;
        if whole.null_count_opt() == Some(0) || whole.num_buffers() == 0 {
            return false;
        }
        let (validity, bit) = (whole.buffer(0), whole.offset() + row);
        // SAFETY: A struct's first buffer is null, or has a bit for each row after its offset.
        row < self.len() && !validity.is_null() && !unsafe { get_bit_raw(validity, bit) }
    }

    /// A value, if it is a string of a to z.
    #[inline]
    pub fn plain_word(&self, column: usize, row: usize) -> Option<&str> {
        self.element(column, row).plain_word()
    }

    /// `column` counts among the imported columns.
    #[inline]
    pub fn element(&self, column: usize, row: usize) -> Element<'_> {
        Element::new(&self.columns[column], self.whole.offset() + row)
    }
}

/// arrow-rs panics on a name that is not UTF-8, as pyarrow gives for a CSV header in Latin-1.
fn name_of(schema: &FFI_ArrowSchema) -> &CStr {
    // SAFETY: `FFI_ArrowSchema` has the layout of C's `ArrowSchema`, which starts with the pointers
    // `format` and `name`. The name is null, or a C string that lives as long as the schema.
    unsafe {
        let name = *std::ptr::from_ref(schema).cast::<*const c_char>().add(1);
        if name.is_null() { c"" } else { CStr::from_ptr(name) }
    }
}

fn has_text_for_field_names(schema: &FFI_ArrowSchema) -> bool {
    let mut parts = schema.children().chain(schema.dictionary());
    parts.all(|part| name_of(part).to_str().is_ok() && has_text_for_field_names(part))
}

/// The type as which to import an array. arrow-rs panics on an array of the wrong shape.
fn fitting_type(array: &FFI_ArrowArray, declared: &DataType) -> PyResult<DataType> {
    let misfit = || invalid(format_args!("{MISFIT}: this column is not {declared}"));
    let children = match declared {
        // Polars gives the null type a buffer, which arrow-rs refuses. A struct of no fields has
        // that shape, and `Element` reads it as null.
        DataType::Null if array.num_buffers() == 1 => {
            return fitting_type(array, &DataType::Struct(Fields::empty()));
        }
        DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..) => 1,
        DataType::Struct(fields) => fields.len(),
        DataType::Dictionary(..) => 0,
        other if other.is_nested() || matches!(other, DataType::RunEndEncoded(..)) => {
            return Err(not_strings(other));
        }
        _ => 0,
    };
    let layout = layout(declared);
    let buffers = layout.buffers.len() + usize::from(layout.can_contain_null_mask);
    let has_buffers = if layout.variadic {
        array.num_buffers() > buffers
    } else {
        array.num_buffers() == buffers
    };
    if !has_buffers || array.num_children() != children {
        return Err(misfit());
    }
    let child = |at: usize, field: &FieldRef| {
        let data_type = fitting_type(array.child(at), field.data_type())?;
        PyResult::Ok(Arc::new(field.as_ref().clone().with_data_type(data_type)))
    };
    Ok(match declared {
        DataType::List(item) => DataType::List(child(0, item)?),
        DataType::LargeList(item) => DataType::LargeList(child(0, item)?),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(child(0, item)?, *size),
        DataType::Struct(fields) => DataType::Struct(
            fields
                .iter()
                .enumerate()
                .map(|(at, field)| child(at, field))
                .collect::<PyResult<_>>()?,
        ),
        DataType::Dictionary(key, values) => {
            let values = fitting_type(array.dictionary().ok_or_else(misfit)?, values)?;
            DataType::Dictionary(key.clone(), values.into())
        }
        other => other.clone(),
    })
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    column: &'a ArrayData,
    row: usize,
}

impl<'a> Element<'a> {
    fn new(column: &'a ArrayData, row: usize) -> Self {
        Self { column, row }
    }

    /// Gives `None` for a null or a list, which [`Self::to_object`] can read.
    #[inline]
    pub fn text(self) -> PyResult<Option<&'a str>> {
        let element = self.present()?.filter(|element| !element.column.data_type().is_nested());
        element.map(Self::present_text).transpose()
    }

    /// The value, if it is a string of a to z in a column that is no dictionary. It makes no error
    /// for anything else, which [`Self::text`] may yet read.
    #[inline]
    pub fn plain_word(self) -> Option<&'a str> {
        let is_present = self.row < self.column.len() && !self.column.is_null(self.row);
        let bytes = is_present.then(|| self.bytes())??;
        let is_plain = !bytes.is_empty() && bytes.iter().all(u8::is_ascii_lowercase);
        is_plain.then(|| str::from_utf8(bytes).ok())?
    }

    /// As `None`, a `str`, a number, a list or a dict. A date becomes text.
    pub fn to_object<'py>(self, py: Python<'py>) -> PyResult<Value<'py>> {
        let Some(element) = self.present()? else { return Ok(py.None().into_bound(py)) };
        let Self { column, row } = element;
        let items = match *column.data_type() {
            DataType::List(_) => element.span::<i32>().ok_or_else(damaged)?,
            DataType::LargeList(_) => element.span::<i64>().ok_or_else(damaged)?,
            DataType::FixedSizeList(_, size) => {
                let size = usize::try_from(size).map_err(|_| damaged())?;
                let first = (column.offset() + row) * size;
                first..first + size
            }
            DataType::Struct(ref fields) => {
                let record = PyDict::new(py);
                for (field, values) in fields.iter().zip(column.child_data()) {
                    match Self::new(values, column.offset() + row).to_object(py) {
                        // A field of any other type, such as a message's flags, fails only if read.
                        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                            record.set_item(field.name(), py.Ellipsis())?;
                        }
                        value => record.set_item(field.name(), value?)?,
                    }
                }
                return Ok(record.into_any());
            }
            DataType::Float32 => return element.number::<f32>().into_bound_py_any(py),
            DataType::Float64 => return element.number::<f64>().into_bound_py_any(py),
            ref other if other.is_integer() => return element.integer(other).into_bound_py_any(py),
            _ => {
                return match element.date() {
                    Some(date) => date.into_bound_py_any(py),
                    None => element.present_text()?.into_bound_py_any(py),
                };
            }
        };
        let items = items.map(|item| Self::new(&column.child_data()[0], item).to_object(py));
        items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
    }

    /// The element itself, or the value that its dictionary key stands for. `None` means null.
    #[inline]
    fn present(self) -> PyResult<Option<Self>> {
        if self.row >= self.column.len() {
            return Err(damaged());
        }
        match self.column.data_type() {
            _ if self.column.is_null(self.row) => Ok(None),
            DataType::Null => Ok(None),
            DataType::Struct(fields) if fields.is_empty() => Ok(None),
            DataType::Dictionary(key, _) => {
                let key = self.integer(key).and_then(i64::to_usize).ok_or_else(damaged)?;
                Self::new(&self.column.child_data()[0], key).present()
            }
            _ => Ok(Some(self)),
        }
    }

    fn integer(self, data_type: &DataType) -> Option<i64> {
        match data_type {
            DataType::Int8 => self.number::<i8>()?.to_i64(),
            DataType::Int16 => self.number::<i16>()?.to_i64(),
            DataType::Int32 => self.number::<i32>()?.to_i64(),
            DataType::Int64 => self.number::<i64>(),
            DataType::UInt8 => self.number::<u8>()?.to_i64(),
            DataType::UInt16 => self.number::<u16>()?.to_i64(),
            DataType::UInt32 => self.number::<u32>()?.to_i64(),
            DataType::UInt64 => self.number::<u64>()?.to_i64(),
            _ => None,
        }
    }

    #[inline]
    fn present_text(self) -> PyResult<&'a str> {
        match self.column.data_type() {
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => {
                str::from_utf8(self.bytes().ok_or_else(damaged)?)
                    .map_err(|_| invalid("it is not valid UTF-8"))
            }
            other => Err(not_strings(other)),
        }
    }

    /// Gives `None` if the column is damaged, or is not of strings.
    #[inline]
    fn bytes(self) -> Option<&'a [u8]> {
        let buffers = self.column.buffers();
        match self.column.data_type() {
            DataType::Utf8 => buffers[1].get(self.span::<i32>()?),
            DataType::LargeUtf8 => buffers[1].get(self.span::<i64>()?),
            DataType::Utf8View => {
                let view = ByteView::from(self.number::<u128>()?);
                // Short text is in the view itself, after its length.
                let (buffer, start) = if view.length <= MAX_INLINE_VIEW_LEN {
                    (0, (self.column.offset() + self.row) * size_of::<u128>() + size_of::<u32>())
                } else {
                    (1 + view.buffer_index as usize, view.offset as usize)
                };
                buffers.get(buffer)?.get(start..start + view.length as usize)
            }
            _ => None,
        }
    }

    /// Readers of CSV turn a schedule's dates into these types. A time with a zone has no one date.
    fn date(self) -> Option<String> {
        let time = match self.column.data_type() {
            DataType::Date32 => date32_to_datetime(self.number()?),
            DataType::Timestamp(TimeUnit::Second, None) => timestamp_s_to_datetime(self.number()?),
            DataType::Date64 | DataType::Timestamp(TimeUnit::Millisecond, None) => {
                timestamp_ms_to_datetime(self.number()?)
            }
            DataType::Timestamp(TimeUnit::Microsecond, None) => {
                timestamp_us_to_datetime(self.number()?)
            }
            DataType::Timestamp(TimeUnit::Nanosecond, None) => {
                timestamp_ns_to_datetime(self.number()?)
            }
            _ => None,
        };
        Some(time?.date().to_string())
    }

    /// From this row's offset to the next row's.
    #[inline]
    fn span<T: ArrowNativeType>(self) -> Option<Range<usize>> {
        let &[start, end] = self.column.buffer::<T>(0).get(self.row..)?.first_chunk()?;
        Some(start.to_usize()?..end.to_usize()?).filter(|span| span.start <= span.end)
    }

    /// An entry of the column's first buffer, which holds its offsets, keys, views or numbers.
    #[inline]
    fn number<T: ArrowNativeType>(self) -> Option<T> {
        self.column.buffer::<T>(0).get(self.row).copied()
    }
}

fn not_strings(found: &DataType) -> PyErr {
    PyTypeError::new_err(format!("give strings, not {found}"))
}

fn damaged() -> PyErr {
    invalid("its Arrow data is damaged: an offset or a key points outside the column")
}
