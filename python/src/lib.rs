//! The compiled half of the Python package: it reads Python's values, calls a `Game`, and
//! gives tables back. `rungs/_game.py` holds the public signatures and their docs.

mod arrow;
mod backend;
mod errors;
mod game;
mod input;
mod interrupt;
mod keywords;
mod options;
mod table;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        backend::after_fork,
        errors::{RungsWarning, ShortfallWarning},
        game::{Answer, Batches, NativeGame},
        table::Table,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_COUNT: u32 = rungs_core::engine::DEFAULT_COUNT;
}
