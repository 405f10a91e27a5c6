//! Models and checkpoints as safetensors files. `docs/model-file.md` describes the format.

mod container;

use std::path::{Path, PathBuf};

use lightmlp::model::{Checkpoint, Description, Model};
use lightmlp::ndarray::{Array2, ArrayView2, CowArray, Ix2, ShapeError};
use safetensors::Dtype;
use serde::de::IgnoredAny;

pub use container::FORMAT_VERSION;
use container::{Kind, Tensor};

use crate::{Output, OutputError};

/// What is wrong with the bytes of a model or a checkpoint.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it is not a lightmlp file")]
    Foreign,
    #[error("it is cut short or damaged ({0}); copy it again, or train again")]
    Damaged(String),
    #[error("its checksum does not match, so it was altered or damaged; copy it again, or train again")]
    Altered,
    #[error("it has format {0}, and this lightmlp reads up to format {FORMAT_VERSION}; upgrade lightmlp")]
    Newer(u64),
    #[error("it is a checkpoint, not a model; finish its training with --resume")]
    IsCheckpoint,
    #[error("it is a finished model, not a checkpoint")]
    IsModel,
    #[error("its contents are not valid: {0}")]
    Invalid(String),
}

#[derive(Debug, thiserror::Error)]
pub enum ModelFileError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("cannot load {}: {cause}", path.display())]
    Load { path: PathBuf, cause: FormatError },
    #[error("cannot save {}: {cause}", path.display())]
    Save { path: PathBuf, cause: FormatError },
    #[error(transparent)]
    Write(#[from] OutputError),
}

/// Replaces the file at `path` in one step, or leaves it as it was.
pub fn save_model(model: &Model, path: impl AsRef<Path>) -> Result<(), ModelFileError> {
    save(path.as_ref(), model_to_bytes(model))
}

pub fn load_model(path: impl AsRef<Path>) -> Result<Model, ModelFileError> {
    load(path.as_ref(), model_from_bytes)
}

/// Replaces the file at `path` in one step, or leaves it as it was.
pub fn save_checkpoint(checkpoint: &Checkpoint, path: impl AsRef<Path>) -> Result<(), ModelFileError> {
    save(path.as_ref(), checkpoint_to_bytes(checkpoint))
}

pub fn load_checkpoint(path: impl AsRef<Path>) -> Result<Checkpoint, ModelFileError> {
    load(path.as_ref(), checkpoint_from_bytes)
}

/// The bytes of a model file.
pub fn model_to_bytes(model: &Model) -> Result<Vec<u8>, FormatError> {
    let tensors = model.tensors().into_iter().map(|(name, array)| {
        let data = array.iter().flat_map(|value| value.to_le_bytes()).collect();
        (name, Tensor { dtype: Dtype::F32, shape: array.shape().to_vec(), data })
    });
    container::pack(Kind::Model, model.description(), tensors.collect())
}

pub fn model_from_bytes(bytes: &[u8]) -> Result<Model, FormatError> {
    let (description, tensors): (Description, _) = container::unpack(Kind::Model, bytes)?;
    let tensors = tensors.iter().map(|(name, tensor)| match (tensor.dtype, tensor.shape.as_slice()) {
        (Dtype::F32, &[rows, columns]) => Ok((name.clone(), matrix((rows, columns), &tensor.data).map_err(invalid)?)),
        _ => Err(invalid(format_args!("the tensor {name:?} is not a matrix of F32"))),
    });
    Model::restore(description, tensors.collect::<Result<_, _>>()?).map_err(invalid)
}

/// Borrows the bytes where they are aligned, as they usually are: copies are most of the time of loading.
fn matrix(shape: (usize, usize), bytes: &[u8]) -> Result<CowArray<'_, f32, Ix2>, ShapeError> {
    match bytemuck::try_cast_slice(bytes) {
        Ok(values) if cfg!(target_endian = "little") => ArrayView2::from_shape(shape, values).map(Into::into),
        _ => {
            let values = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            Array2::from_shape_vec(shape, values).map(Into::into)
        }
    }
}

/// The name of a checkpoint's one tensor. It holds MessagePack, which keeps every bit of every number.
const STATE: &str = "state";

/// The bytes of a checkpoint file.
pub fn checkpoint_to_bytes(checkpoint: &Checkpoint) -> Result<Vec<u8>, FormatError> {
    let data = rmp_serde::to_vec_named(checkpoint).map_err(invalid)?;
    let state = Tensor { dtype: Dtype::U8, shape: vec![data.len()], data: data.into() };
    container::pack(Kind::Checkpoint, &(), [(STATE.to_owned(), state)].into())
}

pub fn checkpoint_from_bytes(bytes: &[u8]) -> Result<Checkpoint, FormatError> {
    let (IgnoredAny, tensors) = container::unpack(Kind::Checkpoint, bytes)?;
    let state = tensors.get(STATE).ok_or_else(|| invalid("it holds no state"))?;
    rmp_serde::from_slice(&state.data).map_err(invalid)
}

fn save(path: &Path, bytes: Result<Vec<u8>, FormatError>) -> Result<(), ModelFileError> {
    Ok(Output::save(path, &bytes.map_err(|cause| ModelFileError::Save { path: path.into(), cause })?)?)
}

fn load<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, FormatError>) -> Result<T, ModelFileError> {
    let bytes = container::read(path).map_err(|cause| ModelFileError::Read { path: path.into(), cause })?;
    parse(&bytes).map_err(|cause| ModelFileError::Load { path: path.into(), cause })
}

fn invalid(cause: impl ToString) -> FormatError {
    FormatError::Invalid(cause.to_string())
}
