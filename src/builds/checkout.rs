//! Writes a snapshot's files into a new folder.
//!
//! The folder becomes a repository of its own, which borrows the user's objects. A build that asks git
//! for its version gets the right commit, and one that runs `git clean` cannot reach the user's files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::git::{Git, path_from};
use super::repository::Repository;
use super::snapshot::{Change, ChangedFile, Changes, Snapshot};
use crate::error::{Error, ErrorKind, Result};
use crate::text::file;

/// The digits of an id in a repository that names its objects by SHA-256.
const SHA256_DIGITS: usize = 64;

/// Fills the new `folder`. A submodule that cannot be had is an error of the kind `BuildFailed`.
pub fn write(snapshot: &Snapshot, folder: &Path) -> Result<()> {
    let Snapshot { repository, commit, changes } = snapshot;
    create_repository(repository, commit, folder)?;

    // The user's own repository checks out, since only its settings have any filters and promisors.
    Git::in_folder(folder)
        .with_variable("GIT_DIR", &repository.git_dir)
        .with_variable("GIT_WORK_TREE", folder)
        .with_index(&folder.join(".git/index"))
        .text(&["read-tree", "--reset", "-u", "--no-recurse-submodules", commit])
        .map_err(|error| error.with_kind(ErrorKind::Broken))?;
    apply(changes, folder)?;

    for entry in Git::in_folder(folder).index_entries()? {
        let Some(recorded) = entry.submodule else { continue };
        match changes.get(&entry.path) {
            None | Some(Change::SubmoduleCommit(_)) => {
                write_submodule(repository, folder, &entry.path, &recorded)?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Makes `folder` a repository whose HEAD is `commit`, with the objects and the tags of `repository`.
fn create_repository(repository: &Repository, commit: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, &cause))?;
    let hash = if commit.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
    Git::in_folder(folder)
        .with_variable("GIT_DEFAULT_HASH", hash)
        .with_variable("GIT_DEFAULT_REF_FORMAT", "files")
        .text(&["init", "--quiet", "--template="])?;

    let list_tags = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"];
    let objects = repository.common_dir.join("objects");
    let files = [
        ("HEAD", format!("{commit}\n").into_bytes()),
        ("objects/info/alternates", objects.into_os_string().into_encoded_bytes()),
        ("packed-refs", repository.git().bytes(&list_tags)?),
        ("shallow", fs::read(repository.common_dir.join("shallow")).unwrap_or_default()),
    ];
    for (name, contents) in files.into_iter().filter(|(_, contents)| !contents.is_empty()) {
        let path = folder.join(".git").join(name);
        fs::write(&path, contents).map_err(|cause| Error::unwritable(&path, &cause))?;
    }
    Ok(())
}

/// Makes `changes` to the files in `folder`.
pub fn apply(changes: &Changes, folder: &Path) -> Result<()> {
    // All is cleared first, since a file may take the place of a folder, or the reverse.
    for path in changes.keys() {
        clear(folder, path).map_err(|cause| Error::unwritable(&folder.join(path), &cause))?;
    }

    for (path, change) in changes.iter().filter(|(_, change)| !matches!(change, Change::Deleted)) {
        let target = folder.join(path);
        let unwritable = |cause| Error::unwritable(&target, &cause);
        // An earlier change may have put a link on the way.
        clear(folder, path).map_err(unwritable)?;
        fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(unwritable)?;
        match change {
            Change::Deleted => {}
            Change::File(file) => copy(file, &target)?,
            Change::Link(destination) => link(destination, &target).map_err(unwritable)?,
            Change::Repository(snapshot) => write(snapshot, &target)?,
            Change::SubmoduleCommit(commit) => {
                let flags = ["update-index", "--add", "--replace", "--cacheinfo", "160000", commit];
                Git::in_folder(folder).bytes(&with_path(&flags, path))?;
            }
        }
    }
    Ok(())
}

/// Removes whatever is at `path` in `folder`, and any file or link on the way to it. No link is
/// followed, so nothing outside `folder` is touched.
fn clear(folder: &Path, path: &Path) -> io::Result<()> {
    let mut reached = folder.to_owned();
    for part in path {
        reached.push(part);
        match reached.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return fs::remove_file(reached),
            Err(_) => return Ok(()),
        }
    }
    fs::remove_dir_all(reached)
}

fn copy(changed: &ChangedFile, target: &Path) -> Result<()> {
    let original = &changed.original;
    let copied = copy_with_date(changed, target).and_then(|()| file::digest(target));
    let is_edited = || !file::digest(original).is_ok_and(|digest| digest == changed.digest);
    match copied {
        Ok(digest) if digest == changed.digest => Ok(()),
        Err(cause) if !is_edited() => Err(Error::unwritable(target, &cause)),
        _ => Err(Error::broken(format!("{} changed before it was built", original.display()))
            .help("run again. If a program keeps writing this file, list it in .gitignore")),
    }
}

/// An untracked file keeps its date. It may be the product of an earlier build in the user's checkout,
/// and must look older than the sources to `make`.
fn copy_with_date(changed: &ChangedFile, target: &Path) -> io::Result<()> {
    let mut original = File::open(&changed.original)?;
    let metadata = original.metadata()?;
    let mut copy = File::create_new(target)?;
    io::copy(&mut original, &mut copy)?;
    if !changed.is_tracked {
        copy.set_modified(metadata.modified()?.min(SystemTime::now()))?;
    }
    copy.set_permissions(metadata.permissions())
}

#[cfg(unix)]
fn link(destination: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(destination, path)
}

#[cfg(windows)]
fn link(destination: &Path, path: &Path) -> io::Result<()> {
    if path.with_file_name(destination).is_dir() {
        return std::os::windows::fs::symlink_dir(destination, path);
    }
    std::os::windows::fs::symlink_file(destination, path)
}

fn with_path<'a>(flags: &[&'a str], path: &'a Path) -> Vec<&'a OsStr> {
    flags.iter().map(|&flag| OsStr::new(flag)).chain([path.as_os_str()]).collect()
}

/// Checks out the submodule at `path` in `folder`, from a copy that the user has or else from its URL.
fn write_submodule(parent: &Repository, folder: &Path, path: &Path, commit: &str) -> Result<()> {
    let name = submodule_name(folder, path);
    for repository in local_copies(parent, path, name.as_deref()) {
        if repository.id_of(commit)?.is_some() {
            return write(&Snapshot::of_commit(&repository, commit), &folder.join(path));
        }
    }
    // Without an entry in .gitmodules, any clone has an empty folder here.
    let Some(name) = name else { return Ok(()) };

    // A relative URL starts at that of the parent, and the user may have set another.
    let setting = |key: &str| parent.git().text_if_any(&["config", "--get", key]);
    let own_folder = parent.top.as_ref().unwrap_or(&parent.git_dir).display().to_string();
    let origin = setting("remote.origin.url")?.unwrap_or(own_folder);
    let git = Git::in_folder(folder);
    git.text(&["config", "--", "remote.origin.url", &origin])?;
    let url_key = format!("submodule.{name}.url");
    if let Some(url) = setting(&url_key)? {
        git.text(&["config", "--", &url_key, &url])?;
    }

    let update = ["submodule", "update", "--init", "--recursive", "--"];
    git.bytes(&with_path(&update, path)).map(drop).map_err(|error| {
        let path = path.display();
        error
            .context(format!("could not get commit {commit} of the submodule {path}"))
            .help("fetch it into your own checkout, with: git submodule update --init --recursive")
            .with_kind(ErrorKind::BuildFailed)
    })
}

/// The name that .gitmodules in `folder` gives the submodule at `path`.
fn submodule_name(folder: &Path, path: &Path) -> Option<String> {
    let list = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    for record in Git::in_folder(folder).records(&list).ok()? {
        let line_feed = record.iter().position(|&byte| byte == b'\n')?;
        if path_from(&record[line_feed + 1..]) == path {
            let key = str::from_utf8(&record[..line_feed]).ok()?;
            return Some(key.strip_prefix("submodule.")?.strip_suffix(".path")?.to_owned());
        }
    }
    None
}

/// The user's repositories that may have the commits of a submodule of `parent`.
fn local_copies(parent: &Repository, path: &Path, name: Option<&str>) -> Vec<Repository> {
    let checked_out = parent.top.iter().map(|top| top.join(path));
    let checked_out = checked_out.filter(|folder| folder.join(".git").exists());
    let mut copies: Vec<_> = checked_out.flat_map(|folder| Repository::around(&folder)).collect();

    let stored_in = |git_dir: &PathBuf| Some(git_dir.join("modules").join(name?));
    for git_dir in [&parent.git_dir, &parent.common_dir].into_iter().filter_map(stored_in) {
        if git_dir.join("HEAD").is_file() {
            copies.push(Repository::of_submodule(git_dir));
        }
    }
    copies
}
