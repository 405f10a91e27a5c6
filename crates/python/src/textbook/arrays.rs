//! Matrices from whatever NumPy can make one of.

use lightmlp::{Dataset, NetworkError};
use ndarray::{Array2, Axis, Ix2};
use numpy::{AllowTypeChange, IntoPyArray, PyArrayLikeDyn};
use pyo3::{exceptions::PyValueError, prelude::*};

/// A copy, which work in the background can own. A vector becomes one column.
pub struct Matrix(pub Array2<f64>);

impl<'py> FromPyObject<'_, 'py> for Matrix {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        // NumPy goes first, since a data frame iterates over its names.
        let array = object.py().import("numpy")?.call_method1("asarray", (&*object, "float64"))?;
        let array = array.extract::<PyArrayLikeDyn<f64, AllowTypeChange>>()?;
        let view = array.as_array();
        let view = if view.ndim() == 1 { view.insert_axis(Axis(1)) } else { view };
        let refuse = |_| PyValueError::new_err("expected a matrix of rows × columns, or a vector for one column");
        Ok(Self(view.into_dimensionality::<Ix2>().map_err(refuse)?.as_standard_layout().into_owned()))
    }
}

impl<'py> IntoPyObject<'py> for Matrix {
    type Target = numpy::PyArray2<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Self::Error> {
        Ok(self.0.into_pyarray(py))
    }
}

/// Values in a row, whatever shape they came in.
pub struct Vector(pub Vec<f64>);

impl<'py> FromPyObject<'_, 'py> for Vector {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.extract::<Matrix>()?.0.into_iter().collect()))
    }
}

impl<'py> IntoPyObject<'py> for Vector {
    type Target = numpy::PyArray1<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Self::Error> {
        Ok(self.0.into_pyarray(py))
    }
}

pub fn dataset<'a>(x: &'a Matrix, y: &'a Matrix) -> Result<Dataset<'a, f64>, NetworkError> {
    let data = Dataset::new(x.0.view(), y.0.view())?;
    data.check_finite().map(|()| data)
}
