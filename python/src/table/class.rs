//! `rungs.Table`

use std::ops::Range;
use std::sync::Arc;

use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyList, PyString, PyType};
use rungs_files::output::columns::{self, Column, Kind};

use super::arrow;
use super::objects::{OwnedField, RowMaker, object};
use super::rows::{Rows, Visitor};
use crate::errors::{invalid, wrong_type};
use crate::interrupt::look_now_and_then;

/// Rows of results, with the columns of the command's `--format jsonl`.
///
/// It has a `len`, and iterates as dicts. `table["steps"]` is a column as a list, and `table[0]`
/// is a row. `pyarrow.table`, `pandas.DataFrame.from_arrow` and `polars.DataFrame` take it whole.
#[pyclass(module = "rungs", frozen)]
pub struct Table(Arc<Rows>);

impl Table {
    /// `visit` must show its visitor the row whose number it is given.
    pub fn of(
        columns: &[Column],
        len: usize,
        visit: impl Fn(usize, Visitor<'_>) + Send + Sync + 'static,
    ) -> Self {
        let (names, kinds) =
            columns.iter().map(|column| (column.name.to_owned(), column.kind)).unzip();
        Self(Arc::new(Rows { names, kinds, len, visit: Box::new(visit) }))
    }

    pub fn row<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Bound<'py, PyDict>> {
        let maker = RowMaker::new(py, &self.0.names)?;
        self.0.read(row, |fields| maker.dict(py, fields))
    }

    fn column<'py>(&self, py: Python<'py>, column: usize) -> PyResult<Bound<'py, PyList>> {
        let mut values = Vec::with_capacity(self.0.len);
        for row in 0..self.0.len {
            look_now_and_then(py, row)?;
            values.push(self.0.read(row, |fields| object(py, fields[column]))?);
        }
        PyList::new(py, values)
    }
}

#[pymethods]
impl Table {
    #[new]
    fn new(columns: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (mut names, mut kinds, mut all) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        for (name, values) in columns.copy()? {
            let name: String = name.extract()?;
            // A column that no call gives, such as the caller's own score, may hold numbers.
            let declared = columns::ALL.iter().find(|column| column.name == name);
            let kind = declared.map_or(Kind::Number, |column| column.kind);
            all.push(
                values
                    .try_iter()?
                    .map(|value| OwnedField::read(kind, &value?))
                    .collect::<PyResult<_>>()?,
            );
            names.push(name);
            kinds.push(kind);
        }
        let len = all.first().map_or(0, Vec::len);
        if all.iter().any(|column| column.len() != len) {
            return Err(invalid("the columns differ in length"));
        }
        let visit = Box::new(move |row: usize, show: Visitor<'_>| {
            show(&all.iter().map(|column| column[row].as_field()).collect::<Vec<_>>());
        });
        Ok(Self(Arc::new(Rows { names, kinds, len, visit })))
    }

    /// The names of the columns, in order.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.names.clone()
    }

    /// Every column as a list, by its name. `Table` takes the same.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(py);
        for (column, name) in self.0.names.iter().enumerate() {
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
        PyCapsule::new_with_value(py, arrow::stream(self.0.clone()), c"arrow_array_stream")
    }

    fn __len__(&self) -> usize {
        self.0.len
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, Rows { names, len, .. }) = (key.py(), &*self.0);
        if let Ok(name) = key.cast::<PyString>() {
            let column = names.iter().position(|own| name == own.as_str()).ok_or_else(|| {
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
        match row.filter(|row| row < len) {
            Some(row) => Ok(self.row(py, row)?.into_any()),
            None => Err(PyIndexError::new_err(format!("there is no row {index} among {len}"))),
        }
    }

    fn __iter__(&self, py: Python<'_>) -> PyResult<TableIterator> {
        let maker = RowMaker::new(py, &self.0.names)?;
        Ok(TableIterator { rows: self.0.clone(), maker, left: 0..self.0.len })
    }

    fn __repr__(&self) -> String {
        let plural = if self.0.len == 1 { "" } else { "s" };
        format!("<rungs.Table of {} row{plural}: {}>", self.0.len, self.0.names.join(", "))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyDict>,))> {
        Ok((py.get_type::<Self>(), (self.to_dict(py)?,)))
    }
}

#[pyclass(module = "rungs")]
struct TableIterator {
    rows: Arc<Rows>,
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
        self.rows.read(row, |fields| self.maker.dict(py, fields)).map(Some)
    }
}
