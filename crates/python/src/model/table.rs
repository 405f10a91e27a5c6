//! Tables from the blocks of cells that `lightmlp._tables.frames` cuts a data frame into.

use std::sync::Arc;

use lightmlp::{
    table::{Column, Names, Notation, Origin, Table as Cells},
    threads::{self, Team},
};
use ndarray::{ArrayView2, Axis, Dimension};
use numpy::{Element, PyArray, PyReadonlyArray, PyReadonlyArray1, PyReadonlyArray2, prelude::*};
use pyo3::{
    exceptions::{PyMemoryError, PyTypeError},
    prelude::*,
    pybacked::PyBackedStr,
    sync::PyOnceLock,
    types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString},
};

use crate::error::OrRaise;

/// NumPy's "not a time".
const NAT: i64 = i64::MIN;
/// A row-major matrix is turned into columns in patches of this shape, which stay in cache.
const PATCH: (usize, usize) = (512, 8);
const CELLS_A_THREAD: usize = 200_000;
const CELLS_BETWEEN_SIGNALS: usize = 1 << 19;

/// One column, or for a matrix several.
#[derive(FromPyObject)]
pub enum Block<'py> {
    Doubles(#[pyo3(from_py_with = aligned)] PyReadonlyArray2<'py, f64>),
    Singles(#[pyo3(from_py_with = aligned)] PyReadonlyArray2<'py, f32>),
    Integers(#[pyo3(from_py_with = aligned)] PyReadonlyArray2<'py, i64>),
    /// Unix milliseconds.
    Times(#[pyo3(from_py_with = aligned)] PyReadonlyArray1<'py, i64>),
    Objects(Bound<'py, PyList>),
    /// Levels, and each row's index into them; a negative one is a gap.
    Codes(Bound<'py, PyList>, #[pyo3(from_py_with = aligned)] PyReadonlyArray1<'py, i64>),
}

/// An array that came over a network, or is a field of records, can lie at any address. Such a one is copied.
fn aligned<'py, T: Element, D: Dimension>(object: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArray<'py, T, D>> {
    let array = object.cast::<PyArray<T, D>>()?;
    if array.is_aligned() { Ok(array.try_readonly()?) } else { Ok(array.call_method0("copy")?.extract()?) }
}

#[pyclass(frozen, module = "lightmlp._lightmlp")]
pub struct Table(pub Arc<Cells>);

#[pymethods]
impl Table {
    #[new]
    fn new(py: Python<'_>, names: Vec<PyBackedStr>, blocks: Vec<Block<'_>>, threads: usize) -> PyResult<Self> {
        let mut columns = Vec::new();
        for block in &blocks {
            let name = names.get(columns.len()).map_or("", AsRef::as_ref);
            columns.extend(block.columns(py, threads).map_err(|error| in_column(py, error, name))?);
            py.check_signals()?;
        }
        py.detach(|| Cells::new(names.iter().zip(columns))).map(|table| Self(table.into())).or_raise()
    }
}

fn in_column(py: Python<'_>, error: PyErr, name: &str) -> PyErr {
    match error.is_instance_of::<PyTypeError>(py) {
        true => PyTypeError::new_err(format!("column {name:?}: {}", error.value(py))),
        false => error,
    }
}

/// Reads one row from a dictionary, with all that depends only on the names done once.
pub struct RowReader {
    names: Names,
    keys: Vec<Py<PyString>>,
}

impl RowReader {
    pub fn new(py: Python<'_>, names: &[&str]) -> PyResult<Self> {
        let keys = names.iter().map(|name| PyString::new(py, name).unbind()).collect();
        Ok(Self { names: Names::new(names).or_raise()?, keys })
    }

    /// `None` unless each name is a key, exactly, and holds a single cell.
    pub fn read(&self, row: &Bound<'_, PyDict>) -> PyResult<Option<Table>> {
        let mut columns = vec![Column::default(); self.keys.len()];
        for (key, column) in self.keys.iter().zip(&mut columns) {
            let Some(cell) = row.get_item(key)? else { return Ok(None) };
            if !push_plain(column, &cell)? && (cell.len().is_ok() || push(column, &cell).is_err()) {
                return Ok(None);
            }
        }
        let table = Cells::from_parts(self.names.clone(), columns, Origin::default(), Notation::default());
        Ok(Some(Table(table.or_raise()?.into())))
    }
}

/// Where each of `wanted` is among `names`, or an error with the nearest name.
#[pyfunction]
pub fn find_columns(names: Vec<PyBackedStr>, wanted: Vec<PyBackedStr>) -> PyResult<Vec<usize>> {
    let table = Cells::new(names.iter().map(|name| (name, Column::default()))).or_raise()?;
    table.find_all(&Vec::from_iter(wanted.iter().map(AsRef::as_ref))).or_raise()
}

impl Block<'_> {
    fn columns(&self, py: Python<'_>, threads: usize) -> PyResult<Vec<Column>> {
        let column = match self {
            Self::Doubles(matrix) => return transpose(py, matrix.as_array(), threads, Column::push_number),
            Self::Singles(matrix) => return transpose(py, matrix.as_array(), threads, Column::push_single),
            Self::Integers(matrix) => {
                return transpose(py, matrix.as_array(), threads, |column, value| column.push_integer(value.into()));
            }
            Self::Times(times) => {
                Column::from_times(times.as_array().iter().map(|&time| (time != NAT).then_some(time)))
            }
            Self::Objects(cells) => objects(cells)?,
            Self::Codes(levels, codes) => {
                let levels: Vec<_> = objects(levels)?.cells().map(|level| level.to_string()).collect();
                Column::from_codes(&levels, codes.as_array().iter().map(|&code| code.try_into().ok())).or_raise()?
            }
        };
        Ok(vec![column])
    }
}

fn transpose<T: Copy + Sync>(
    py: Python<'_>,
    matrix: ArrayView2<T>,
    threads: usize,
    push: impl Fn(&mut Column, T) + Sync,
) -> PyResult<Vec<Column>> {
    let mut columns = vec![Column::default(); matrix.ncols()];
    let room = columns.iter_mut().try_for_each(|column| column.try_reserve(matrix.nrows()));
    room.map_err(|_| PyMemoryError::new_err("the table does not fit in memory"))?;
    let useful = (matrix.len() / CELLS_A_THREAD).min(matrix.ncols().div_ceil(PATCH.1));
    let mut team = Team::new(if useful > 1 { threads::or_all(threads).min(useful) } else { 1 });
    for rows in matrix.axis_chunks_iter(Axis(0), CELLS_BETWEEN_SIGNALS.div_ceil(matrix.ncols().max(1))) {
        let mut strips: Vec<_> = rows.axis_chunks_iter(Axis(1), PATCH.1).zip(columns.chunks_mut(PATCH.1)).collect();
        py.detach(|| {
            team.for_each(&mut strips, |_, (strip, columns)| {
                for patch in strip.axis_chunks_iter(Axis(0), PATCH.0) {
                    for (cells, column) in patch.columns().into_iter().zip(columns.iter_mut()) {
                        cells.iter().for_each(|&cell| push(column, cell));
                    }
                }
            });
        });
        py.check_signals()?;
    }
    Ok(columns)
}

fn objects(cells: &Bound<'_, PyList>) -> PyResult<Column> {
    let mut column = Column::default();
    for cell in cells {
        push(&mut column, &cell)?;
        if column.len() % CELLS_BETWEEN_SIGNALS == 0 {
            cells.py().check_signals()?;
        }
    }
    Ok(column)
}

fn push(column: &mut Column, cell: &Bound<'_, PyAny>) -> PyResult<()> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if !push_plain(column, cell)? {
        push_plain(column, &PLAIN.import(cell.py(), "lightmlp._tables.cells", "plain_cell")?.call1((cell,))?)?;
    }
    Ok(())
}

/// Adds the cell if it is of a built-in type, and says whether it was.
fn push_plain(column: &mut Column, cell: &Bound<'_, PyAny>) -> PyResult<bool> {
    if let Ok(text) = cell.cast::<PyString>() {
        column.push(text.to_str()?);
    } else if let Ok(number) = cell.cast::<PyFloat>() {
        column.push_number(number.value());
    } else if let Ok(truth) = cell.cast::<PyBool>() {
        column.push(if truth.is_true() { "True" } else { "False" });
    } else if cell.is_instance_of::<PyInt>() {
        match cell.extract::<i64>() {
            Ok(whole) => column.push_integer(whole.into()),
            Err(_) => column.push_verbatim(cell.str()?.to_str()?),
        }
    } else if cell.is_none() {
        column.push_gap();
    } else {
        return Ok(false);
    }
    Ok(true)
}
