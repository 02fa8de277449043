//! `rungs.Table`: results as rows of named columns, for Python and for Arrow.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::types::{Int64Type, UInt64Type};
use arrow_array::{Array, RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, DataType};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCapsule, PyDict, PyList, PyString};
use rungs::game::Record;
use rungs_core::work::piece_size;
use rungs_files::output::arrow::{ArrowEncoder, recorded, schema};
use rungs_files::output::columns::{self, Column, Field, Kind};

use crate::errors::{invalid, wrong_type};
use crate::interrupt::look_now_and_then;

/// Rows of results, with the columns of the command's `--format jsonl`.
///
/// It has a `len`, and iterates as dicts. `table["steps"]` is a column as a list, and `table[0]`
/// is a row. `pyarrow.table`, `pandas.DataFrame.from_arrow` and `polars.DataFrame` take it whole.
#[pyclass(module = "rungs", frozen)]
pub struct Table(Arc<Results>);

impl Table {
    /// `visit` must show its visitor the row whose number it is given.
    pub fn of(
        columns: &[Column],
        record: Option<Record>,
        len: usize,
        visit: impl Fn(usize, Visitor<'_>) + Send + Sync + 'static,
    ) -> Self {
        let (columns, record) = (declared(columns), record.map(|record| record.to_string()));
        Self(Arc::new(Results { columns, record, len, rows: Storage::Fields(Box::new(visit)) }))
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn row<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Bound<'py, PyDict>> {
        self.0.dict(py, &RowMaker::new(py, &self.0.names())?, row)
    }

    fn column<'py>(&self, py: Python<'py>, column: usize) -> PyResult<Bound<'py, PyList>> {
        let mut values = Vec::with_capacity(self.0.len);
        for row in 0..self.0.len {
            look_now_and_then(py, row)?;
            values.push(self.0.value(py, row, column)?);
        }
        PyList::new(py, values)
    }
}

#[pymethods]
impl Table {
    #[new]
    #[pyo3(signature = (columns, record=None))]
    fn new(columns: &Bound<'_, PyDict>, record: Option<String>) -> PyResult<Self> {
        let (mut declared, mut all) = (Vec::new(), Vec::<Vec<_>>::new());
        for (name, values) in columns.copy()? {
            let name: String = name.extract()?;
            // A column that no call gives, such as the caller's own score, may hold numbers.
            let known = columns::ALL.iter().find(|column| column.name == name);
            let kind = known.map_or(Kind::Number, |column| column.kind);
            all.push(
                values
                    .try_iter()?
                    .map(|value| OwnedField::read(kind, &value?))
                    .collect::<PyResult<_>>()?,
            );
            declared.push((name, kind));
        }
        let len = all.first().map_or(0, Vec::len);
        if all.iter().any(|column| column.len() != len) {
            return Err(invalid("the columns differ in length"));
        }
        let visit = Box::new(move |row: usize, show: Visitor<'_>| {
            show(&all.iter().map(|column| column[row].as_field()).collect::<Vec<_>>());
        });
        Ok(Self(Arc::new(Results { columns: declared, record, len, rows: Storage::Fields(visit) })))
    }

    /// The names of the columns, in order.
    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.0.names()
    }

    /// Every column as a list, by its name. `Table` takes the same.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(py);
        for (column, name) in self.0.names().iter().enumerate() {
            columns.set_item(name, self.column(py, column)?)?;
        }
        Ok(columns)
    }

    /// The rows as an Arrow stream. Its types are always the same, whatever is requested.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer leave any casting to its reader.
        let _ = requested_schema;
        PyCapsule::new_with_value(py, self.0.clone().stream(), c"arrow_array_stream")
    }

    fn __len__(&self) -> usize {
        self.0.len
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, len) = (key.py(), self.0.len);
        if let Ok(name) = key.cast::<PyString>() {
            let names = self.0.names();
            let column = names.iter().position(|&own| name == own).ok_or_else(|| {
                PyKeyError::new_err(format!(
                    "{name} is not among the columns: {}",
                    names.join(", ")
                ))
            })?;
            return Ok(self.column(py, column)?.into_any());
        }
        let index: isize =
            key.extract().map_err(|_| wrong_type("a column's name or a row's number", key))?;
        let row = usize::try_from(index).ok().or_else(|| len.checked_add_signed(index));
        match row.filter(|&row| row < len) {
            Some(row) => Ok(self.row(py, row)?.into_any()),
            None => Err(PyIndexError::new_err(format!("there is no row {index} among {len}"))),
        }
    }

    fn __iter__(&self, py: Python<'_>) -> PyResult<TableIterator> {
        let maker = RowMaker::new(py, &self.0.names())?;
        Ok(TableIterator { rows: self.0.clone(), maker, left: 0..self.0.len })
    }

    fn __repr__(&self) -> String {
        let plural = if self.0.len == 1 { "" } else { "s" };
        format!("<rungs.Table of {} row{plural}: {}>", self.0.len, self.0.names().join(", "))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        (py.get_type::<Self>(), (self.to_dict(py)?, &self.0.record)).into_bound_py_any(py)
    }
}

#[pyclass(module = "rungs")]
struct TableIterator {
    rows: Arc<Results>,
    maker: RowMaker,
    left: Range<usize>,
}

#[pymethods]
impl TableIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let Some(row) = self.left.next() else { return Ok(None) };
        look_now_and_then(py, row)?;
        self.rows.dict(py, &self.maker, row).map(Some)
    }
}

/// The rows of each Arrow batch but the last. It bounds the memory that encoding one takes.
fn batch_rows() -> usize {
    piece_size(1 << 16)
}

fn declared(columns: &[Column]) -> Vec<(String, Kind)> {
    columns.iter().map(|column| (column.name.to_owned(), column.kind)).collect()
}

/// Makes a table that holds Arrow batches, which its readers then share with no copy.
pub struct TableWriter {
    columns: Vec<(String, Kind)>,
    /// The most rows that will come.
    most: usize,
    len: usize,
    full: Vec<RecordBatch>,
    open: Option<ArrowEncoder>,
}

impl TableWriter {
    pub fn new(columns: &[Column], most: usize) -> Self {
        Self { columns: declared(columns), most, len: 0, full: Vec::new(), open: None }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn write(&mut self, fields: &[Field<'_>]) -> PyResult<()> {
        let start = || ArrowEncoder::new(&self.columns, batch_rows().min(self.most - self.len));
        self.open.get_or_insert_with(start).row(fields).map_err(invalid)?;
        self.len += 1;
        if self.len.is_multiple_of(batch_rows()) { self.end_batch() } else { Ok(()) }
    }

    fn end_batch(&mut self) -> PyResult<()> {
        self.full.extend(self.open.take().map(ArrowEncoder::finish).transpose().map_err(invalid)?);
        Ok(())
    }

    pub fn finish(mut self, record: &Record) -> PyResult<Table> {
        self.end_batch()?;
        let Self { columns, len, full, .. } = self;
        let record = Some(record.to_string());
        Ok(Table(Arc::new(Results { columns, record, len, rows: Storage::Arrow(full) })))
    }
}

type Visitor<'a> = &'a mut dyn FnMut(&[Field<'_>]);
type Visit = dyn Fn(usize, Visitor<'_>) + Send + Sync;

/// A table's content. It holds no Python object, so a reader of Arrow may use it on any thread.
struct Results {
    /// The name and the type of each.
    columns: Vec<(String, Kind)>,
    /// How they were made, as JSON.
    record: Option<String>,
    len: usize,
    rows: Storage,
}

enum Storage {
    /// Shows a visitor the row with this number: a field for each column, and perhaps more. It
    /// suits answers, which are smaller than their Arrow and cost less to find than to encode.
    Fields(Box<Visit>),
    Arrow(Vec<RecordBatch>),
}

#[inline]
fn read<T>(visit: &Visit, row: usize, mut read: impl FnMut(&[Field<'_>]) -> T) -> T {
    let mut result = None;
    visit(row, &mut |fields| result = Some(read(fields)));
    result.expect("every row is shown to its visitor")
}

impl Results {
    #[inline]
    fn value<'py>(
        &self,
        py: Python<'py>,
        row: usize,
        column: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        match &self.rows {
            Storage::Fields(visit) => read(visit, row, |fields| object(py, fields[column])),
            Storage::Arrow(batches) => {
                let size = batches[0].num_rows();
                arrow_object(py, batches[row / size].column(column).as_ref(), row % size)
            }
        }
    }

    fn dict<'py>(
        &self,
        py: Python<'py>,
        maker: &RowMaker,
        row: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        match &self.rows {
            Storage::Fields(visit) => read(visit, row, |fields| maker.dict(py, fields)),
            Storage::Arrow(_) => {
                maker.dict_of(py, (0..self.columns.len()).map(|at| self.value(py, row, at)))
            }
        }
    }

    fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|(name, _)| &name[..]).collect()
    }

    fn batch(&self, number: usize) -> Result<RecordBatch, ArrowError> {
        let visit = match &self.rows {
            Storage::Fields(visit) => visit,
            Storage::Arrow(batches) => return Ok(batches[number].clone()),
        };
        let mut rows = number * batch_rows()..self.len.min((number + 1) * batch_rows());
        let mut batch = ArrowEncoder::new(&self.columns, rows.len());
        rows.try_for_each(|row| read(visit, row, |fields| batch.row(fields)))?;
        batch.finish()
    }

    fn stream(self: Arc<Self>) -> FFI_ArrowArrayStream {
        let plain = schema(&self.columns);
        let schema = self
            .record
            .iter()
            .fold(plain, |plain, record| recorded(plain.fields().clone(), record));
        let batches = (0..self.len.div_ceil(batch_rows())).map(move |number| self.batch(number));
        FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)))
    }
}

#[inline]
fn object<'py>(py: Python<'py>, field: Field<'_>) -> PyResult<Bound<'py, PyAny>> {
    match field {
        Field::Text(text) => text.into_bound_py_any(py),
        Field::Number(number) => number.into_bound_py_any(py),
        Field::Flag(flag) => flag.into_bound_py_any(py),
        Field::Words(words) | Field::Clues(words) => words.into_bound_py_any(py),
        Field::SpacedWords(words) => spaced(words).into_bound_py_any(py),
        Field::Levels(lines) | Field::Ladders { lines, .. } => {
            Vec::from_iter(lines.lines().map(spaced)).into_bound_py_any(py)
        }
        Field::Missing => Ok(py.None().into_bound(py)),
    }
}

/// A value of one of the types that [`ArrowEncoder`] makes.
fn arrow_object<'py>(py: Python<'py>, array: &dyn Array, at: usize) -> PyResult<Bound<'py, PyAny>> {
    match array.data_type() {
        _ if array.is_null(at) => Ok(py.None().into_bound(py)),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(at).into_bound_py_any(py),
        DataType::UInt64 => array.as_primitive::<UInt64Type>().value(at).into_bound_py_any(py),
        DataType::Boolean => array.as_boolean().value(at).into_bound_py_any(py),
        DataType::LargeList(_) => {
            let (list, items) = (array.as_list::<i64>(), PyList::empty(py));
            for item in list.value_offsets()[at]..list.value_offsets()[at + 1] {
                items.append(arrow_object(py, list.values().as_ref(), item as usize)?)?;
            }
            Ok(items.into_any())
        }
        _ => array.as_string::<i64>().value(at).into_bound_py_any(py),
    }
}

fn spaced(words: &str) -> Vec<&str> {
    words.split_terminator(' ').collect()
}

/// Makes rows as dicts. Making their keys anew would cost more than answering a query does.
pub struct RowMaker {
    keys: Vec<Py<PyString>>,
    /// Has every key already, so that a copy never grows.
    blank: Py<PyDict>,
}

impl RowMaker {
    pub fn new(py: Python<'_>, names: &[impl AsRef<str>]) -> PyResult<Self> {
        let keys = Vec::from_iter(names.iter().map(|name| PyString::intern(py, name.as_ref())));
        let blank = keys.iter().map(|key| (key, py.None())).into_py_dict(py)?.unbind();
        Ok(Self { keys: keys.into_iter().map(Bound::unbind).collect(), blank })
    }

    pub fn dict<'py>(&self, py: Python<'py>, fields: &[Field<'_>]) -> PyResult<Bound<'py, PyDict>> {
        self.dict_of(py, fields.iter().map(|&field| object(py, field)))
    }

    #[inline]
    fn dict_of<'py>(
        &self,
        py: Python<'py>,
        values: impl Iterator<Item = PyResult<Bound<'py, PyAny>>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let row = self.blank.bind(py).copy()?;
        for (key, value) in self.keys.iter().zip(values) {
            row.set_item(key, value?)?;
        }
        Ok(row)
    }
}

/// A field of a table that was unpickled.
enum OwnedField {
    Text(String),
    Number(u64),
    Flag(bool),
    Words(Vec<String>),
    /// A line of spaced words for each.
    WordLists(String),
    Missing,
}

impl OwnedField {
    fn read(kind: Kind, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(match kind {
            _ if value.is_none() => Self::Missing,
            Kind::Text => Self::Text(value.extract()?),
            Kind::Number | Kind::LargeCount => Self::Number(value.extract()?),
            Kind::Flag => Self::Flag(value.extract()?),
            Kind::Words => Self::Words(value.extract()?),
            Kind::WordLists => {
                let lists: Vec<Vec<String>> = value.extract()?;
                Self::WordLists(lists.iter().map(|words| words.join(" ") + "\n").collect())
            }
        })
    }

    fn as_field(&self) -> Field<'_> {
        match self {
            Self::Text(text) => Field::Text(text),
            Self::Number(number) => Field::Number(*number),
            Self::Flag(flag) => Field::Flag(*flag),
            Self::Words(words) => Field::Words(words),
            Self::WordLists(lists) => Field::Levels(lists),
            Self::Missing => Field::Missing,
        }
    }
}
