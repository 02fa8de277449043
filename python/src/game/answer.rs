//! `rungs.Answer`

use std::sync::OnceLock;

use pyo3::exceptions::PyAttributeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString, PyType};
use rungs::Output;
use rungs::game::OUTPUTS;
use rungs_core::engine::PackedAnswers;
use rungs_files::output::columns;

use crate::keywords::Value;
use crate::table::RowMaker;

/// One row of `Game.solve_many`, as attributes. `vars(answer)` gives it as a dict.
///
/// Those beyond `index`, `begin`, `end`, `outcome`, `length` and `steps` exist only where the
/// `output` asks for them.
#[pyclass(module = "rungs", frozen)]
pub struct Answer(Content);

enum Content {
    /// The dict is made when first needed, since it costs more than finding a length does.
    Found {
        ends: [Py<PyString>; 2],
        answer: PackedAnswers,
        dict: LazyDict,
    },
    Unpickled(Py<PyDict>),
}

/// Filled only with a finished dict, and under the GIL, so a fork never finds it half set.
type LazyDict = OnceLock<Py<PyDict>>;

impl Answer {
    pub fn found(ends: [Py<PyString>; 2], answer: PackedAnswers) -> Self {
        Self(Content::Found { ends, answer, dict: LazyDict::new() })
    }

    fn dict<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyDict>> {
        let dict = match &self.0 {
            Content::Unpickled(dict) => dict,
            Content::Found { ends: [begin, end], answer, dict } => match dict.get() {
                Some(dict) => dict,
                None => {
                    let ends = [begin.to_str(py)?, end.to_str(py)?];
                    let maker = maker(py, answer.get(0).output)?;
                    let made =
                        columns::answer(0, ends, answer.get(0), |fields| maker.dict(py, fields))?;
                    dict.get_or_init(|| made.unbind())
                }
            },
        };
        Ok(dict.bind(py))
    }

    fn column<'py>(&self, name: &Bound<'py, PyString>) -> PyResult<Value<'py>> {
        let lack = || PyAttributeError::new_err(format!("this output= gives no {name}"));
        self.dict(name.py())?.get_item(name)?.ok_or_else(lack)
    }
}

fn maker(py: Python<'_>, output: Output) -> PyResult<&'static RowMaker> {
    static MAKERS: [PyOnceLock<RowMaker>; OUTPUTS.len()] = [const { PyOnceLock::new() }; _];
    let at = OUTPUTS.iter().position(|choice| choice.1 == output).expect("it was read from them");
    MAKERS[at].get_or_try_init(py, || {
        let columns = columns::answer_columns(output);
        RowMaker::new(py, &Vec::from_iter(columns.iter().map(|column| column.name)))
    })
}

#[pymethods]
impl Answer {
    #[new]
    fn new(columns: &Bound<'_, PyDict>) -> PyResult<Self> {
        Ok(Self(Content::Unpickled(columns.copy()?.unbind())))
    }

    /// Words in a shortest ladder, both ends included, or 0 if there is none.
    #[getter]
    fn length(&self, py: Python<'_>) -> PyResult<u32> {
        match &self.0 {
            Content::Found { answer, .. } => Ok(answer.get(0).figures.length.unwrap_or(0)),
            Content::Unpickled(_) => self.column(&PyString::new(py, "length"))?.extract(),
        }
    }

    /// Moves in a shortest ladder, or `None` if there is none.
    #[getter]
    fn steps(&self, py: Python<'_>) -> PyResult<Option<u32>> {
        match &self.0 {
            Content::Found { answer, .. } => Ok(answer.get(0).figures.steps()),
            Content::Unpickled(_) => self.column(&PyString::new(py, "steps"))?.extract(),
        }
    }

    /// Always 0.
    #[getter]
    fn index<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "index"))
    }

    /// The begin word, in normal form.
    #[getter]
    fn begin<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "begin"))
    }

    /// The end word, likewise.
    #[getter]
    fn end<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "end"))
    }

    /// `found`, or why there is no ladder.
    #[getter]
    fn outcome<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "outcome"))
    }

    /// The ladder that the output asks for.
    #[getter]
    fn ladder<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "ladder"))
    }

    /// How many shortest ladders there are.
    #[getter]
    fn ladder_count<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "ladder_count"))
    }

    /// Whether `max_ladders` cut the list short.
    #[getter]
    fn truncated<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "truncated"))
    }

    /// The ladders that the output asks for.
    #[getter]
    fn ladders<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "ladders"))
    }

    /// For each number of steps, the words that some shortest ladder has there.
    #[getter]
    fn levels<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "levels"))
    }

    /// The cost of `ladder`.
    #[getter]
    fn cost<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        self.column(intern!(py, "cost"))
    }

    #[getter]
    fn __dict__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.dict(py)?.copy()
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.dict(py)?.eq(other.dict(py)?)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Answer({})", self.dict(py)?.repr()?))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyDict>,))> {
        Ok((py.get_type::<Self>(), (self.dict(py)?.clone(),)))
    }
}
