//! The compiled half of the Python package: it reads Python's values, calls a `Game`, and
//! gives tables back. `rungs/_game.py` holds the public signatures and their docs.

// Each imports only from those above it.
mod errors;

mod interrupt;

mod keywords;

mod arrow;

mod backend;

mod table;

mod input;

mod options;

mod game;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        backend::after_fork,
        errors::{RungsWarning, ShortfallWarning},
        game::{Answer, NativeGame},
        table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        rungs_files::name_options_as_keywords();
        Ok(())
    }
}
