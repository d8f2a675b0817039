//! How a source is built, and what the build makes.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::environment::{self, Word};
use super::product::{OUT, OUT_NAME, Product};
use super::repository::Repository;
use super::snapshot::{Change, Changes};
use crate::error::{Error, Result};
use crate::option::{BUILD, BUILD_INPUT, PRODUCT};

/// The most files that the inputs of a build may hold.
const MAX_INPUT_FILES: usize = 100_000;

/// Its paths start at the current folder. A build runs in the same subfolder of its own checkout.
pub struct Recipe {
    /// A line for the shell. A script needs none.
    pub command: Option<String>,
    /// What the command makes, if that is not `{out}`.
    pub product: Option<PathBuf>,
    /// The files and folders of the working tree that every build gets a copy of.
    pub inputs: Vec<PathBuf>,
    pub time_limit: Duration,
}

impl Recipe {
    /// `None` if the players name their own programs.
    pub(super) fn product_in(&self, repository: &Repository) -> Result<Option<Product>> {
        let has_out = self.command.as_ref().is_some_and(|command| command.contains(OUT));
        let Some(product) = &self.product else { return Ok(has_out.then_some(Product::Out)) };
        let product = product.to_string_lossy().replace(OUT, OUT_NAME);
        let Some(path) = from_top(repository, product.as_ref()) else {
            return Err(Error::input(format!("{PRODUCT} {product} is not inside the repository"))
                .help(
                    "give the path at which the build leaves it, such as target/release/engine. A file \
                     outside could be left from another commit",
                ));
        };
        Ok(Some(Product::At(path)))
    }

    /// The changes that put the inputs into a checkout.
    pub(super) fn read_inputs(&self, repository: &Repository) -> Result<Changes> {
        let mut changes = Changes::new();
        for input in &self.inputs {
            let found = from_top(repository, input).zip(repository.top.as_ref());
            let Some((path, top)) = found.filter(|_| input.exists()) else {
                let message =
                    format!("{BUILD_INPUT} {} is not in the working tree", input.display());
                let help =
                    "give a file or a folder in it. The build can read others by their full path";
                return Err(Error::input(message).help(help));
            };
            add_input(&mut changes, top, path)?;
        }
        Ok(changes)
    }

    /// Refuses a command that names a folder of the user's own sources. It would build those for every
    /// commit, and so compare one program with itself.
    pub(super) fn check_stays_in_checkout(&self, repository: &Repository) -> Result<()> {
        let Some((command, top)) = self.command.as_ref().zip(repository.top.as_ref()) else {
            return Ok(());
        };
        for Word { text: word, .. } in environment::words_in(command) {
            let path = Path::new(&word);
            let is_manifest = path.ends_with("Cargo.toml");
            if !path.is_absolute() || !(path.is_dir() || is_manifest) {
                continue;
            }
            let Ok(path) = dunce::canonicalize(path) else { continue };
            let Ok(inside) = path.strip_prefix(top) else { continue };
            let pathspec = Path::new(".").join(inside);
            let list = ["ls-files".as_ref(), "--".as_ref(), pathspec.as_os_str()];
            if !repository.git().bytes(&list)?.is_empty() {
                return Err(Error::input(format!("{BUILD} names {word}, in your own checkout")).help(
                    "write a relative path: each commit is built in a checkout of its own, and this \
                     would build the same files for all",
                ));
            }
        }
        Ok(())
    }
}

/// Adds the file at `path` in the working tree `top`, or each file below it.
fn add_input(changes: &mut Changes, top: &Path, path: PathBuf) -> Result<()> {
    let mut pending = vec![path];
    while let Some(path) = pending.pop() {
        let original = top.join(&path);
        let unreadable = |cause| Error::unreadable(&original, &cause);
        if original.is_dir() && !original.is_symlink() {
            for entry in original.read_dir().map_err(unreadable)? {
                let name = entry.map_err(unreadable)?.file_name();
                if name != ".git" {
                    pending.push(path.join(name));
                }
            }
            continue;
        }
        // A link may lead out of the working tree, where the copy's own link would lead nowhere.
        let real = dunce::canonicalize(&original).map_err(unreadable)?;
        let change = if real.is_dir() { Change::Link(real) } else { Change::read(&real, true)? };
        changes.insert(path, change);
        if changes.len() > MAX_INPUT_FILES {
            return Err(Error::input(format!("{BUILD_INPUT} names over {MAX_INPUT_FILES} files"))
                .help("name only those that the build or the engine reads"));
        }
    }
    Ok(())
}

/// A typed `path` as it is written from the top of the working tree. `None` unless it is below that.
fn from_top(repository: &Repository, path: &Path) -> Option<PathBuf> {
    let top = repository.top.as_ref().unwrap_or(&repository.git_dir);
    let absolute = normalized(&top.join(&repository.subfolder).join(path));
    let inside = absolute.strip_prefix(top).ok()?;
    (inside != Path::new("")).then(|| inside.to_owned())
}

/// An absolute `path` without `.` and `..`. It need not exist.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}
