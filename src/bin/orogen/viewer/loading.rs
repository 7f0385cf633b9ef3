//! Opens the input on another thread, and again whenever its files change.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use orogen::tooling::Surface;
use orogen::{Camera, Error, Result, Terrain};

use super::Args;
use crate::cli::{Cli, Command};
use crate::{cache, load, scene};

const POLL: Duration = Duration::from_millis(300);

pub struct Loaded {
    pub args: Args,
    pub arguments: Vec<OsString>,
    pub terrain: Terrain,
    pub surface: Surface,
    pub objects: Option<orogen::tooling::host::ObjectScene>,
    pub camera: Camera,
    /// Whether the same input was loaded before.
    pub is_reload: bool,
}

type Wake = Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>;

/// Dropping it ends the thread, once that has finished what it is reading.
pub struct Loading {
    results: Receiver<Result<Loaded>>,
    requests: Sender<Vec<OsString>>,
    wake: Wake,
    /// Requests that have not been answered.
    pub pending: usize,
}

impl Loading {
    pub fn start(arguments: Vec<OsString>) -> Self {
        let ((answers, results), (requests, asked)) = (mpsc::channel(), mpsc::channel());
        let mut loading = Self { results, requests, wake: Wake::default(), pending: 0 };
        let wake = Arc::clone(&loading.wake);
        std::thread::spawn(move || {
            serve(&asked, |result| {
                let _ = answers.send(result);
                wake.get().inspect(|wake| wake());
            });
        });
        loading.open(arguments);
        loading
    }

    /// Has `wake` called whenever there is a result.
    pub fn wake_with(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.wake.get_or_init(|| Box::new(wake));
    }

    /// Loads the input of another command line.
    pub fn open(&mut self, arguments: Vec<OsString>) {
        self.pending += usize::from(self.requests.send(arguments).is_ok());
    }

    pub fn wait(&mut self, patience: Duration) -> Option<Result<Loaded>> {
        let result = self.results.recv_timeout(patience).ok()?;
        self.pending = self.pending.saturating_sub(1);
        Some(result)
    }
}

/// The input that is on show, and the state that its files were read in.
struct Watched {
    arguments: Vec<OsString>,
    args: Args,
    read: Stamps,
    last_seen: Stamps,
}

type Stamps = Vec<(PathBuf, Option<(u64, std::time::SystemTime)>)>;

fn serve(requests: &Receiver<Vec<OsString>>, answer: impl Fn(Result<Loaded>)) {
    let mut watched: Option<Watched> = None;
    loop {
        let (arguments, is_reload) = match (requests.recv_timeout(POLL), &mut watched) {
            (Ok(arguments), _) => (arguments, false),
            (Err(RecvTimeoutError::Disconnected), _) => return,
            (_, None) => continue,
            (_, Some(watched)) => {
                // A file that is still being written differs from one look to the next.
                let before = std::mem::replace(&mut watched.last_seen, stamps(&watched.args));
                if watched.last_seen != before || before == watched.read {
                    continue;
                }
                watched.read = before;
                (watched.arguments.clone(), true)
            }
        };
        answer(parse(&arguments).and_then(|args| {
            let read = stamps(&args);
            let outcome = open(args.clone(), arguments.clone(), is_reload);
            if outcome.is_ok() || is_reload {
                watched = Some(Watched { arguments, args, last_seen: read.clone(), read });
            }
            outcome
        }));
    }
}

fn stamps(args: &Args) -> Stamps {
    let files = args.input.files().into_iter().chain(args.view.files());
    files.map(|path| (path.clone(), cache::stamp(&path))).collect()
}

fn parse(arguments: &[OsString]) -> Result<Args> {
    match scene::try_parse::<Cli>(arguments.to_vec())?.command {
        Command::View(args) => Ok(args),
        _ => Err(Error::setting("only `view` can be loaded in the window")),
    }
}

fn open(args: Args, arguments: Vec<OsString>, is_reload: bool) -> Result<Loaded> {
    let terrain = load::terrain(&args.input, args.view.patch_size)?;
    let (surface, camera) = (args.view.surface.load(&terrain)?, args.view.camera(&terrain)?);
    let objects = crate::objects::load(&args.view, &terrain)?;
    Ok(Loaded { args, arguments, terrain, surface, objects, camera, is_reload })
}
