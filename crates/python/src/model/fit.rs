//! A fit in progress, which Python runs here or member by member on a cluster.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use lightmlp::model::{self, Settings};
use pyo3::{exceptions::PyValueError, prelude::*};

use super::{Model, Table};
use crate::{
    error::OrRaise,
    plain::from_json,
    signals::{Wanted, in_background, in_background_with},
};

/// Empty once it has finished, failed or been interrupted.
#[pyclass(frozen, module = "lightmlp._lightmlp")]
pub struct Fit(Mutex<Option<model::Fit>>);

#[pymethods]
impl Fit {
    /// `labels` are classes to make room for, although the table has no row of them.
    #[new]
    fn new(
        py: Python<'_>,
        table: &Table,
        validation: Option<&Table>,
        settings: &str,
        labels: Option<&Table>,
        threads: usize,
    ) -> PyResult<Self> {
        let (table, mut settings) = (table.0.clone(), from_json::<Settings>(settings)?);
        let [validation, labels] = [validation, labels].map(|table| table.map(|table| table.0.clone()));
        let fit = in_background(py, move |_| {
            let padded = labels.map(|labels| model::with_labels(&table, &mut settings.roles, &labels.columns()[0]));
            let padded = padded.transpose()?.flatten();
            model::Fit::new(padded.as_ref().unwrap_or(&table), validation.as_deref(), &settings, threads)
        });
        Ok(Self(Mutex::new(Some(fit?.or_raise()?))))
    }

    #[getter]
    fn members(&self) -> PyResult<usize> {
        self.with(|fit| Ok(fit.members()))
    }

    /// Trains one member, and returns it as a checkpoint.
    fn run_member(&self, py: Python<'_>, member: usize) -> PyResult<Vec<u8>> {
        let mut fit = self.take()?;
        in_background(py, move |wanted| {
            fit.run_member(member, |_| wanted.go_on()).or_raise()?;
            lightmlp_io::checkpoint_to_bytes(&fit.checkpoint()).or_raise()
        })?
    }

    /// Takes over the members in a checkpoint.
    fn resume(&self, py: Python<'_>, checkpoint: &[u8]) -> PyResult<()> {
        py.detach(|| self.with(|fit| fit.resume(lightmlp_io::checkpoint_from_bytes(checkpoint).or_raise()?).or_raise()))
    }

    /// Trains whatever is left. `progress` is called at intervals with the share that is done.
    fn finish(&self, py: Python<'_>, progress: Option<Py<PyAny>>) -> PyResult<Model> {
        let (mut fit, share) = (self.take()?, Arc::new(AtomicU64::new(0)));
        let shown = Arc::clone(&share);
        let show = |py: Python<'_>| match &progress {
            Some(progress) => progress.call1(py, (f64::from_bits(shown.load(Relaxed)),)).map(drop),
            None => Ok(()),
        };
        let train = move |wanted: Wanted| {
            let progress = fit.run(|progress| {
                share.store(progress.share().to_bits(), Relaxed);
                wanted.go_on()
            })?;
            progress.is_done().then(|| fit.finish()).transpose()
        };
        let model = in_background_with(py, train, show)?.or_raise()?;
        Ok(model.expect("it stops early only when nobody waits").into())
    }
}

impl Fit {
    fn take(&self) -> PyResult<model::Fit> {
        self.0.lock().ok().and_then(|mut fit| fit.take()).ok_or_else(|| PyValueError::new_err("this fit has ended"))
    }

    fn with<T>(&self, work: impl FnOnce(&mut model::Fit) -> PyResult<T>) -> PyResult<T> {
        let mut fit = self.take()?;
        let outcome = work(&mut fit)?;
        *self.0.lock().expect("nothing panics under this lock") = Some(fit);
        Ok(outcome)
    }
}
