//! Builds a source once, and finds it in the cache from then on.
//!
//! Each build has a folder that is named by a digest of all that decides it. It holds the `checkout`,
//! the command's output, and a receipt, which is written last.

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::git::{Git, REPOSITORY_VARIABLES};
use super::product::{self, Product, failure};
use super::recipe::Recipe;
use super::repository::Repository;
use super::snapshot::{self, Changes};
use super::source::Source;
use super::{checkout, environment, shell};
use crate::cancel::Stop;
use crate::error::{Error, ErrorKind, Result};
use crate::option::{BUILD_CACHE, BUILD_INPUT, BUILD_TIMEOUT};
use crate::protocol::Group;
use crate::spec::real_path;
use crate::store;
use crate::text::{digest, file};

/// The version of the cache's layout and of the way that a build is run.
const FORMAT: u64 = 1;

const CHECKOUT: &str = "checkout";
const LOG: &str = "build.log";
const RECEIPT: &str = "build.json";

/// The variable that moves the cache.
const CACHE_VARIABLE: &str = "RUNGS_CACHE";

/// The variables that would make all of cargo's builds share one folder, and one product.
const CARGO_FOLDER_VARIABLES: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/// How often a running build, or a lock that another process holds, is looked at.
const POLL: Duration = Duration::from_millis(10);

pub enum BuildEvent<'a> {
    /// The build is in the cache.
    Cached,
    /// Another process is building from this repository.
    Waiting,
    Started,
    /// The command has run this long, and its output goes to `log`.
    Running {
        elapsed: Duration,
        log: &'a Path,
    },
}

pub enum Built {
    Ready(Build),
    Failed(FailedBuild),
}

/// A checkout in the cache, in which the command has succeeded.
#[derive(Clone)]
pub struct Build {
    /// `None` if the players name their own programs in the checkout.
    pub product: Option<PathBuf>,
    pub checkout: PathBuf,
    /// The top of the working tree that the user's paths are in.
    pub(super) original: PathBuf,
    /// The description of its source.
    pub(super) label: String,
    pub(super) has_command: bool,
}

/// A build that failed. It is not cached, since the cause may pass.
pub struct FailedBuild {
    /// What went wrong, as a clause that can follow "the build of a commit".
    pub reason: String,
    /// The file with all of the command's output.
    pub log: PathBuf,
    label: String,
    help: String,
}

impl FailedBuild {
    /// The error that ends a command which needs this build, with the end of its output.
    pub fn error(&self) -> Error {
        let mut lines = vec![format!("the build of {} {}", self.label, self.reason)];
        let output = shell::last_lines(&self.log);
        let mut help = self.help.clone();
        if !output.is_empty() {
            lines.extend(output);
            help += &format!(". All of its output is in {}", self.log.display());
        }
        Error::broken(lines.join("\n")).help(help).with_kind(ErrorKind::BuildFailed)
    }
}

impl BuildEvent<'_> {
    /// The last line that a running build has printed.
    pub fn last_line(&self) -> Option<String> {
        let Self::Running { log, .. } = self else { return None };
        shell::last_lines(log).pop()
    }
}

/// What a finished build left. A build whose files differ from it has been tampered with.
#[derive(PartialEq, Serialize, Deserialize)]
struct Receipt {
    /// The product's path from the top of the checkout.
    product: Option<PathBuf>,
    product_digest: Option<String>,
    /// The digest of how the tracked files differ from the commit.
    edits_digest: String,
}

impl Receipt {
    fn of(checkout: &Path, product: Option<PathBuf>) -> Result<Self> {
        let git = Git::in_folder(checkout).with_variable("GIT_DIR", checkout.join(".git"));
        let flags = ["--binary", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color"];
        let edits =
            git.bytes(&[&["diff", "--submodule=diff"], &flags[..], &["HEAD", "--"]].concat());
        let edits_digest = match edits {
            Ok(edits) => digest(edits),
            // A build may have removed the repository.
            Err(_) if checkout.is_dir() => String::new(),
            Err(error) => return Err(error),
        };
        let product_digest =
            product.as_ref().and_then(|path| file::digest(&checkout.join(path)).ok());
        Ok(Self { product, product_digest, edits_digest })
    }
}

/// Builds the sources of one repository by one recipe.
pub struct Builder {
    repository: Repository,
    recipe: Recipe,
    product: Option<Product>,
    inputs: Changes,
    recipe_id: String,
    /// The repository's folder in the cache.
    cache: PathBuf,
}

impl Builder {
    /// Without a `cache`, builds go to the user's own.
    pub fn new(repository: &Repository, recipe: Recipe, cache: Option<&Path>) -> Result<Self> {
        recipe.check_stays_in_checkout(repository)?;
        let product = recipe.product_in(repository)?;
        let inputs = recipe.read_inputs(repository)?;

        let top = repository.top.as_ref().unwrap_or(&repository.git_dir);
        let here = top.join(&repository.subfolder);
        let environment = recipe.command.as_ref().map(|line| environment::of(line, &here, top));
        let identity = json!([
            FORMAT,
            recipe.command,
            product.as_ref().and_then(Product::path).map(Path::to_string_lossy),
            repository.subfolder.to_string_lossy(),
            snapshot::identity_of(&inputs),
            environment,
        ]);
        Ok(Self {
            cache: cache_folder(repository, cache)?,
            repository: repository.clone(),
            recipe,
            product,
            inputs,
            recipe_id: digest(identity.to_string()),
        })
    }

    /// A digest of all that decides a build, apart from its source.
    pub fn recipe_id(&self) -> String {
        self.recipe_id.clone()
    }

    pub fn build(&self, source: &Source, stop: &Stop, observe: &Observer) -> Result<Built> {
        if let Some(build) = self.cached(source) {
            observe(BuildEvent::Cached);
            return Ok(Built::Ready(build));
        }
        let _lock = Lock::take(&self.cache, stop, observe)?;
        if let Some(build) = self.cached(source) {
            observe(BuildEvent::Cached);
            return Ok(Built::Ready(build));
        }

        observe(BuildEvent::Started);
        let folder = self.folder(source);
        let built = self.build_anew(source, &folder, stop, observe);
        // Ctrl-C also ends a git command, whose failure then says nothing about the source.
        if stop.is_requested() && !matches!(built, Ok(Built::Ready(_))) {
            return Err(Error::interrupted());
        }
        if let Ok(Built::Failed(_)) = built {
            let _ = fs::remove_dir_all(folder.join(CHECKOUT));
        }
        built
    }

    fn folder(&self, source: &Source) -> PathBuf {
        let key = digest(json!([self.recipe_id(), source.snapshot.identity()]).to_string());
        self.cache.join(format!("{}-{}", source.commit.short(), &key[..16]))
    }

    fn cached(&self, source: &Source) -> Option<Build> {
        let folder = self.folder(source);
        let stored: Receipt = serde_json::from_slice(&fs::read(folder.join(RECEIPT)).ok()?).ok()?;
        let checkout = folder.join(CHECKOUT);
        let is_intact = Receipt::of(&checkout, stored.product.clone()).ok()? == stored;
        is_intact.then(|| self.ready(source, checkout, stored))
    }

    fn ready(&self, source: &Source, checkout: PathBuf, receipt: Receipt) -> Build {
        let repository = &self.repository;
        Build {
            product: receipt.product.map(|product| checkout.join(product)),
            checkout,
            original: repository.top.as_ref().unwrap_or(&repository.git_dir).clone(),
            label: source.to_string(),
            has_command: self.recipe.command.is_some(),
        }
    }

    fn build_anew(
        &self,
        source: &Source,
        folder: &Path,
        stop: &Stop,
        observe: &Observer,
    ) -> Result<Built> {
        let unwritable = |cause| Error::unwritable(folder, &cause);
        if folder.exists() {
            // The receipt goes first, so that a kill leaves none beside half of a checkout.
            let _ = fs::remove_file(folder.join(RECEIPT));
            fs::remove_dir_all(folder).map_err(unwritable)?;
        }
        let checkout = folder.join(CHECKOUT);
        let log = folder.join(LOG);
        let made = checkout::write(&source.snapshot, &checkout)
            .and_then(|()| checkout::apply(&self.inputs, &checkout))
            .and_then(|()| self.run_command(&checkout, &log, stop, observe))
            .and_then(|()| self.product.as_ref().map(|made| made.find(&checkout)).transpose());
        match made {
            Err(error) if error.kind() == ErrorKind::BuildFailed => {
                let reason = error.message().to_owned();
                let help = error.advice().unwrap_or_default().to_owned();
                Ok(Built::Failed(FailedBuild { reason, log, label: source.to_string(), help }))
            }
            Err(error) => Err(error),
            Ok(product) => {
                let receipt = Receipt::of(&checkout, product)?;
                store::replace(folder, RECEIPT, |out| Ok(serde_json::to_writer(out, &receipt)?))
                    .map_err(unwritable)?;
                Ok(Built::Ready(self.ready(source, checkout, receipt)))
            }
        }
    }

    /// Runs the recipe's command in `checkout`, with its output going to `log`.
    fn run_command(
        &self,
        checkout: &Path,
        log: &Path,
        stop: &Stop,
        observe: &Observer,
    ) -> Result<()> {
        let here = checkout.join(&self.repository.subfolder);
        if !here.is_dir() {
            let reason = format!("has no folder {}", self.repository.subfolder.display());
            return Err(failure(reason, "run this from a folder that every commit has"));
        }
        let Some(line) = &self.recipe.command else { return Ok(()) };
        if let Some(product) = &self.product {
            product.invalidate(checkout)?;
        }

        let unwritable = |cause| Error::unwritable(log, &cause);
        let output = File::create(log).map_err(unwritable)?;
        let mut command = self.command(line, checkout, &here);
        command.stdin(Stdio::null()).stdout(output.try_clone().map_err(unwritable)?).stderr(output);
        let cannot_run = |cause| Error::broken(format!("cannot run the build's shell: {cause}"));
        let mut group = Group::spawn(&mut command).map_err(cannot_run)?;

        let began = Instant::now();
        let status = loop {
            if let Some(status) = group.child.try_wait().map_err(cannot_run)? {
                break status;
            }
            if stop.is_requested() {
                return Err(Error::interrupted());
            }
            let elapsed = began.elapsed();
            if elapsed > self.recipe.time_limit {
                let reason = format!("took over {} seconds", self.recipe.time_limit.as_secs_f64());
                return Err(failure(reason, &format!("if it needs longer, raise {BUILD_TIMEOUT}")));
            }
            observe(BuildEvent::Running { elapsed, log });
            thread::sleep(POLL);
        };
        if status.success() {
            return Ok(());
        }
        let place = match &self.repository.subfolder {
            top if top.as_os_str().is_empty() => String::new(),
            subfolder => format!("the folder {} of ", subfolder.display()),
        };
        let help = format!(
            "it runs in {place}a new checkout, so name any file that it needs and git ignores with {BUILD_INPUT}"
        );
        Err(failure(format!("failed with {status}"), &help))
    }

    /// The command for `line`, which is to run in the folder `here` of `checkout`.
    fn command(&self, line: &str, checkout: &Path, here: &Path) -> Command {
        let mut command = shell::command(&product::with_out(line));
        command.current_dir(here).env("PWD", here).env_remove("OLDPWD");
        for name in REPOSITORY_VARIABLES.into_iter().chain(CARGO_FOLDER_VARIABLES) {
            command.env_remove(name);
        }
        // The user's own settings of cargo may name a shared folder too, which only this overrides.
        let product = self.product.as_ref().and_then(Product::path);
        let mut folders = product.into_iter().flat_map(|product| product.ancestors().skip(1));
        if let Some(target) = folders.find(|folder| folder.ends_with("target")) {
            command.env("CARGO_TARGET_DIR", checkout.join(target));
        }
        command
    }
}

pub type Observer<'a> = dyn Fn(BuildEvent) + 'a;

/// Creates the folder for the builds of `repository`, in the cache `chosen` or else in the user's.
fn cache_folder(repository: &Repository, chosen: Option<&Path>) -> Result<PathBuf> {
    let help = format!("name a folder outside the repository with {BUILD_CACHE}");
    let Some(root) = chosen.map(Path::to_owned).or_else(default_cache) else {
        return Err(Error::input("there is no home folder to keep builds in").help(help));
    };
    let unusable = |cause| Error::unusable(&root, &cause).help(&help);
    let real = real_path(&path::absolute(&root).map_err(unusable)?);
    let real = super::recipe::normalized(dunce::simplified(&real));
    // Cargo, npm and others look for their settings in every folder above a build.
    if repository.top.as_ref().is_some_and(|top| real.starts_with(top)) {
        let message = format!(
            "the cache {} is inside the working tree, whose files would affect every build",
            root.display()
        );
        return Err(Error::input(message).help(help));
    }

    let key = digest(repository.common_dir.as_os_str().as_encoded_bytes());
    let folder = real.join("builds").join(&key[..12]);
    fs::create_dir_all(&folder).map_err(unusable)?;
    dunce::canonicalize(folder).map_err(unusable)
}

fn default_cache() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    folder(CACHE_VARIABLE).or_else(|| {
        let of_system = folder(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
        Some(of_system.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("rungs"))
    })
}

/// The right to build from one repository. Builds take turns even if they are of different commits,
/// since a command may use a folder that all of them share.
struct Lock(File);

impl Lock {
    fn take(cache: &Path, stop: &Stop, observe: &Observer) -> Result<Self> {
        let path = cache.join(".lock");
        let unusable = |cause| {
            Error::unusable(&path, &cause).help(format!("name a local folder with {BUILD_CACHE}"))
        };
        let file = File::options().create(true).append(true).read(true).open(&path);
        let file = file.map_err(unusable)?;
        let mut has_waited = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(cause)) => return Err(unusable(cause)),
                Err(TryLockError::WouldBlock) if stop.is_requested() => {
                    return Err(Error::interrupted());
                }
                Err(TryLockError::WouldBlock) => {}
            }
            if !has_waited {
                has_waited = true;
                observe(BuildEvent::Waiting);
            }
            thread::sleep(POLL);
        }
    }
}

impl Drop for Lock {
    /// Closing the file would not release the lock while a child process still shares it.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
