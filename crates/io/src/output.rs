//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: it is also an input; choose another name", path.display())]
    IsInput { path: PathBuf },
}

/// A file written beside its destination and renamed by [`commit`](Self::commit).
///
/// Until then, and if it is dropped, whatever was at the destination stays as it was.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// The temporary file and where it goes. A device or a pipe is written directly, and has none.
    rename: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub fn create(path: impl AsRef<Path>) -> Result<Self, OutputError> {
        let path = path.as_ref();
        Self::open(path).map_err(|cause| OutputError::Write { path: path.into(), cause })
    }

    /// Refuses, before any long work, a path that cannot be written or that is one of `inputs` (`-` is standard input).
    pub fn check(path: &Path, inputs: &[&Path]) -> Result<(), OutputError> {
        // Opening a pipe would block, and closing it would end its reader.
        if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Ok(());
        }
        if inputs.iter().any(|input| is_same_file(path, input).unwrap_or(false)) {
            return Err(OutputError::IsInput { path: path.into() });
        }
        Self::create(path).map(drop)
    }

    /// Writes a whole file at once.
    pub fn save(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), OutputError> {
        let mut output = Self::create(path)?;
        output.write_all(bytes).map_err(|cause| OutputError::Write { path: output.path.clone(), cause })?;
        output.commit()
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<(), OutputError> {
        let Self { path, file, rename } = self;
        let finish = || {
            let file = file.into_inner()?;
            if let Some((temporary, destination)) = rename {
                file.sync_all()?;
                temporary.persist(destination)?;
            }
            Ok(())
        };
        finish().map_err(|cause| OutputError::Write { path, cause })
    }

    /// The file that writing to `path` replaces or makes. A link is followed to the file behind it.
    pub fn destination(path: &Path) -> io::Result<PathBuf> {
        let path = std::path::absolute(path)?;
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !path.exists() => Ok(fs::canonicalize(folder)?.join(name)),
            _ => fs::canonicalize(path),
        }
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) || path.to_string_lossy().ends_with('/') {
            return Ok(Self { path: path.into(), file: BufWriter::new(File::create(path)?), rename: None });
        }
        let destination = Self::destination(path)?;
        let folder = destination.parent().unwrap_or(&destination);
        // `File::create_new` gives the user's usual permissions, where a temporary file would be private.
        let temporary =
            tempfile::Builder::new().prefix(".lightmlp-").suffix(".part").make_in(folder, |at| File::create_new(at))?;
        if let Some(permissions) = existing.map(|found| found.permissions()) {
            if permissions.readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            temporary.as_file().set_permissions(permissions)?;
        }
        let (file, temporary) = temporary.into_parts();
        Ok(Self { path: path.into(), file: BufWriter::new(file), rename: Some((temporary, destination)) })
    }
}

fn is_same_file(output: &Path, input: &Path) -> io::Result<bool> {
    let output = Handle::from_path(output)?;
    if input == Path::new("-") {
        return Ok(output == Handle::stdin()?);
    }
    Ok(input.is_file() && output == Handle::from_path(input)?)
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
