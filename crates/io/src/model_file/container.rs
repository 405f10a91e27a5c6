//! Safetensors with one metadata key, whose JSON holds a format version, a checksum and the caller's content.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{FormatError, invalid};

/// Goes up when an older release would misread a file.
pub const FORMAT_VERSION: u64 = 1;
const KEY: &str = "lightmlp";
/// Safetensors opens with the length of its header in eight bytes, and the header with a brace.
const BRACE_AT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Model,
    Checkpoint,
}

pub(super) struct Tensor<'a> {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub data: Cow<'a, [u8]>,
}

type Tensors<'a> = BTreeMap<String, Tensor<'a>>;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    kind: Kind,
    checksum: u32,
    #[serde(borrow)]
    content: &'a RawValue,
}

/// The one field that every later format must keep.
#[derive(Deserialize)]
struct Version {
    format: u64,
}

pub(super) fn pack(kind: Kind, content: &impl Serialize, tensors: Tensors) -> Result<Vec<u8>, FormatError> {
    let content = &to_raw_value(content).map_err(invalid)?;
    let envelope = Envelope { format: FORMAT_VERSION, kind, checksum: checksum(content, &tensors), content };
    let metadata = [(KEY.to_owned(), serde_json::to_string(&envelope).map_err(invalid)?)];
    safetensors::serialize(tensors, Some(metadata.into_iter().collect())).map_err(invalid)
}

pub(super) fn unpack<T: DeserializeOwned>(kind: Kind, bytes: &[u8]) -> Result<(T, Tensors<'_>), FormatError> {
    if is_foreign(bytes) {
        return Err(FormatError::Foreign);
    }
    let damaged = |cause: &dyn ToString| FormatError::Damaged(cause.to_string());
    let (header, index) = SafeTensors::read_metadata(bytes).map_err(|cause| damaged(&cause))?;
    let json = index.metadata().as_ref().and_then(|metadata| metadata.get(KEY)).ok_or(FormatError::Foreign)?;
    let envelope = match serde_json::from_str(json) {
        Ok(envelope @ Envelope { format: FORMAT_VERSION, .. }) => envelope,
        other => {
            return Err(match (serde_json::from_str(json), other) {
                (Ok(Version { format }), _) if format > FORMAT_VERSION => FormatError::Newer(format),
                (_, Err(cause)) => damaged(&cause),
                (_, Ok(_)) => FormatError::Altered,
            });
        }
    };

    // `read_metadata` has checked that the tensors cover exactly the bytes after the header.
    let data = &bytes[BRACE_AT + header..];
    let tensors = index.tensors().into_iter().map(|(name, info)| {
        let data = data[info.data_offsets.0..info.data_offsets.1].into();
        (name, Tensor { dtype: info.dtype, shape: info.shape.clone(), data })
    });
    let tensors = tensors.collect();
    match envelope.kind {
        _ if envelope.checksum != checksum(envelope.content, &tensors) => Err(FormatError::Altered),
        found if found == kind => Ok((serde_json::from_str(envelope.content.get()).map_err(invalid)?, tensors)),
        Kind::Model => Err(FormatError::IsModel),
        Kind::Checkpoint => Err(FormatError::IsCheckpoint),
    }
}

/// A file's bytes, or only its first few if they show that it is something else, such as a huge table.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(BRACE_AT as u64 + 1).read_to_end(&mut bytes)?;
    if !is_foreign(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn is_foreign(bytes: &[u8]) -> bool {
    bytes.get(BRACE_AT).is_some_and(|&byte| byte != b'{')
}

/// CRC-32 of the content, then of each tensor's name and data in the order of the names.
fn checksum(content: &RawValue, tensors: &Tensors) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    crc.update(content.get().as_bytes());
    for (name, tensor) in tensors {
        crc.update(name.as_bytes());
        crc.update(&tensor.data);
    }
    crc.finalize()
}

impl safetensors::View for Tensor<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.data)
    }

    fn data_len(&self) -> usize {
        self.data.len()
    }
}
