//! An engine in this process.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rungs::{Dictionary, Engine};

use super::fork::Process;
use crate::interrupt;
use crate::keywords::{Keywords, number};

/// What an engine may use, where that is not its default.
#[derive(Clone, Copy)]
pub struct Resources {
    threads: Option<usize>,
    index_memory: Option<usize>,
}

impl Resources {
    pub fn read(keywords: &Keywords<'_>) -> PyResult<Self> {
        Ok(Self {
            threads: keywords.take("threads", number)?,
            index_memory: keywords.take("index_memory", number)?,
        })
    }

    fn engine(self, dictionary: Dictionary) -> Arc<Engine> {
        let engine = match self.index_memory {
            Some(bytes) => Engine::with_index_memory(dictionary, bytes),
            None => Engine::new(dictionary),
        };
        let engine = self.threads.into_iter().fold(engine, Engine::threads);
        Arc::new(engine.cancel_when(interrupt::should_stop))
    }
}

pub struct Local {
    resources: Resources,
    /// Locked only under the GIL, so never while Python forks. Each running call holds a clone.
    engine: Mutex<(Process, Arc<Engine>)>,
}

impl Local {
    pub fn new(dictionary: Dictionary, resources: Resources) -> Self {
        Self { resources, engine: Mutex::new((Process::current(), resources.engine(dictionary))) }
    }

    /// A child keeps its parent's graphs and indexes, unless another thread was in a call at
    /// the fork: what that had locked or half built would never be finished.
    pub fn engine(&self, _holds_gil: Python<'_>) -> Arc<Engine> {
        let (owner, engine) = &mut *self.engine.lock().unwrap_or_else(PoisonError::into_inner);
        if *owner != Process::current() {
            *owner = Process::current();
            if Arc::strong_count(engine) > 1 {
                *engine = self.resources.engine(engine.dictionary().clone());
            }
        }
        engine.clone()
    }
}
