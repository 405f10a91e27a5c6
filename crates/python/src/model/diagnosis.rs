//! What `lightmlp.diagnose` and `lightmlp.compare` run on.

use std::{path::PathBuf, sync::Arc};

use lightmlp::{diagnosis, threads::or_all};
use lightmlp_io::Output;
use lightmlp_report::fit::{page, terminal};
use pyo3::prelude::*;

use super::{Model, Table};
use crate::{error::OrRaise, plain::to_python, signals::in_background};

#[pyclass(frozen, module = "lightmlp._lightmlp")]
pub struct Diagnosis {
    model: Arc<lightmlp::Model>,
    found: Arc<diagnosis::Diagnosis>,
    threads: usize,
}

#[pymethods]
impl Diagnosis {
    #[new]
    fn new(py: Python<'_>, model: &Model, table: &Table, threads: usize) -> PyResult<Self> {
        let (model, table, threads) = (model.0.clone(), table.0.clone(), or_all(threads));
        let examine = move |_| {
            diagnosis::Diagnosis::new(&model, &table, threads).map(|found| Self { model, found: found.into(), threads })
        };
        in_background(py, examine)?.or_raise()
    }

    fn data<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &*self.found)
    }

    fn text(&self) -> String {
        terminal::diagnosis(&self.model, &self.found)
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        let (model, found, threads) = (self.model.clone(), self.found.clone(), self.threads);
        in_background(py, move |_| page(&model, &found, threads).map(|page| page.html()))?.or_raise()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let html = self.html(py)?;
        py.detach(|| Output::save(path, html.as_bytes())).or_raise()
    }
}

/// The comparison as data and as text.
#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    first: &Model,
    second: &Model,
    table: &Table,
    threads: usize,
) -> PyResult<(Bound<'py, PyAny>, String)> {
    let (ours, theirs, table) = (first.0.clone(), second.0.clone(), table.0.clone());
    let found =
        in_background(py, move |_| diagnosis::Comparison::new(&ours, &theirs, &table, or_all(threads)))?.or_raise()?;
    Ok((to_python(py, &found)?, terminal::comparison(first.0.target(), ["first", "second"], &found)))
}
