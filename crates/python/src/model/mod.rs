//! What `lightmlp.Classifier` and `Regressor` run on: tables, fits and fitted models.

mod diagnosis;
mod fit;
mod table;

use std::{path::PathBuf, sync::Arc};

use lightmlp::{
    encoder::{self, Omission},
    model::Note,
    table as cells,
    threads::or_all,
};
use lightmlp_cli::text;
use lightmlp_io::Output;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::{prelude::*, sync::PyOnceLock, types::PyDict};

pub use diagnosis::{Diagnosis, compare};
pub use fit::Fit;
use table::RowReader;
pub use table::{Table, find_columns};

use crate::{
    error::OrRaise,
    plain::to_python,
    signals::{Wanted, in_background},
    textbook::Network,
};

/// Up to this many rows, a prediction is over sooner than Ctrl-C could matter.
const QUICK_ROWS: usize = 256;

#[pyclass(frozen, module = "lightmlp._lightmlp")]
pub struct Model(Arc<lightmlp::Model>, PyOnceLock<RowReader>);

impl From<lightmlp::Model> for Model {
    fn from(model: lightmlp::Model) -> Self {
        Self(model.into(), PyOnceLock::new())
    }
}

#[pymethods]
impl Model {
    /// From the bytes of a model file.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| lightmlp_io::model_from_bytes(bytes)).map(Self::from).or_raise()
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        Ok((py.detach(|| lightmlp_io::model_to_bytes(&self.0)).or_raise()?,))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| lightmlp_io::load_model(path)).map(Self::from).or_raise()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| lightmlp_io::save_model(&self.0, path)).or_raise()
    }

    fn to_onnx(&self, py: Python<'_>, path: PathBuf, interval: Option<f64>) -> PyResult<()> {
        py.detach(|| Output::save(path, &lightmlp_io::model_to_onnx(&self.0, interval).or_raise()?).or_raise())
    }

    /// The columns that it reads.
    #[getter]
    fn features(&self) -> Vec<&str> {
        self.0.encoder().names()
    }

    #[getter]
    fn targets(&self) -> Vec<&str> {
        self.0.target().names()
    }

    #[getter]
    fn labels(&self) -> Vec<String> {
        self.0.labels().to_vec()
    }

    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.settings())
    }

    #[getter]
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.summary())
    }

    #[getter]
    fn members<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0.ensemble().map_or(&[][..], |ensemble| ensemble.members()))
    }

    #[getter]
    fn networks(&self) -> Vec<Network> {
        let networks = self.0.ensemble().into_iter().flat_map(|ensemble| ensemble.networks());
        networks.map(|network| network.cast().into()).collect()
    }

    /// Each note, and whether it could surprise someone who has not asked.
    #[getter]
    fn notes(&self) -> Vec<(String, bool)> {
        let is_routine = |note: &Note| {
            use encoder::Note::{LeftOut, Task};
            let routine = |reason| matches!(reason, &Omission::Ignored | &Omission::Constant);
            matches!(note, Note::NotValidated | Note::Straight | Note::Copies(_) | Note::Table(Task { .. }))
                || matches!(note, Note::Table(LeftOut { reason, .. }) if routine(reason))
        };
        self.0.summary().notes.iter().map(|note| (note.to_string(), !is_routine(note))).collect()
    }

    /// The columns, the notes and the scores, as the command prints them.
    fn describe(&self) -> String {
        let notes: String = self.0.summary().notes.iter().map(|note| format!("note: {note}\n")).collect();
        let columns = text::columns(self.0.encoder(), self.0.target(), usize::MAX);
        format!("{columns}\n{notes}\n{}", text::training_scores(&self.0))
    }

    /// For each class, a row of the table's first column that has it: in the model's spelling, if there is one.
    fn label_rows(&self, py: Python<'_>, table: &Table) -> PyResult<Vec<Option<usize>>> {
        let (labels, column) = (self.0.labels(), &table.0.columns()[0]);
        let answers = py.detach(|| self.0.target().answers(&table.0)).or_raise()?;
        let (mut rows, mut exact) = (vec![None; labels.len()], vec![false; labels.len()]);
        for (&row, &class) in answers.rows.iter().zip(&answers.values) {
            let class = class as usize;
            if !exact[class] {
                (rows[class], exact[class]) = (Some(row), column.cell(row).to_string() == labels[class]);
            }
        }
        Ok(rows)
    }

    /// A quick way to the table of one row. `None` leaves the dictionary to the general way.
    fn row(&self, py: Python<'_>, row: &Bound<'_, PyDict>) -> PyResult<Option<Table>> {
        self.1.get_or_try_init(py, || RowReader::new(py, &self.features()))?.read(row)
    }

    /// Rows × outputs, and a sentence for each column with cells that training never saw.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        threads: usize,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, Vec<String>)> {
        let predictions =
            self.on(py, table, threads, move |model, table, threads| model.predict(table, threads))?.or_raise()?;
        Ok((predictions.values.into_pyarray(py), predictions.unseen.iter().map(ToString::to_string).collect()))
    }

    /// The lower and upper ends of the intervals around predicted values.
    fn interval<'py>(
        &self,
        py: Python<'py>,
        values: PyReadonlyArray2<f64>,
        level: f64,
    ) -> PyResult<[Bound<'py, PyArray2<f64>>; 2]> {
        let values = values.as_array();
        Ok(py.detach(|| self.0.interval(values, level)).or_raise()?.map(|ends| ends.into_pyarray(py)))
    }

    /// The matrix that the networks take.
    fn encode<'py>(&self, py: Python<'py>, table: &Table, threads: usize) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let encoded = self
            .on(py, table, threads, move |model, table, threads| model.encoder().encode(table, threads))?
            .or_raise()?;
        Ok(encoded.x.into_pyarray(py))
    }

    fn evaluate<'py>(&self, py: Python<'py>, table: &Table, threads: usize) -> PyResult<Bound<'py, PyAny>> {
        to_python(
            py,
            &self.on(py, table, threads, move |model, table, threads| model.evaluate(table, threads))?.or_raise()?,
        )
    }

    /// This model after one more pass, over `table`. `weight` names its column of weights.
    fn updated(
        &self,
        py: Python<'_>,
        table: &Table,
        weight: Option<String>,
        threads: usize,
    ) -> PyResult<(Self, Vec<String>)> {
        let (model, table, threads) = (self.0.clone(), table.0.clone(), or_all(threads));
        let update = move |wanted: Wanted| model.update(&table, weight.as_deref(), threads, || wanted.go_on());
        let (model, unseen) = in_background(py, update)?.or_raise()?;
        Ok((model.into(), unseen.iter().map(ToString::to_string).collect()))
    }
}

impl Model {
    /// Works on a table without the GIL.
    fn on<T: Send + 'static>(
        &self,
        py: Python<'_>,
        table: &Table,
        threads: usize,
        work: impl FnOnce(&lightmlp::Model, &cells::Table, usize) -> T + Send + 'static,
    ) -> PyResult<T> {
        let (model, table) = (self.0.clone(), table.0.clone());
        match table.rows() {
            ..=QUICK_ROWS => Ok(py.detach(|| work(&model, &table, 1))),
            _ => in_background(py, move |_| work(&model, &table, or_all(threads))),
        }
    }
}
