//! Opens the input on another thread, and again whenever its files change.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::args::{ReadScene, Scene};
use crate::app::marks::Marks;
use crate::app::{cache, setting_out};
use crate::{Camera, GroundColors, Result, Terrain};

const POLL: Duration = Duration::from_millis(300);

pub struct Loaded {
    pub scene: Scene,
    pub terrain: Terrain,
    pub surface: GroundColors,
    pub marks: Marks,
    pub objects: Option<crate::headless::ObjectScene>,
    pub camera: Camera,
    /// Whether the same input was loaded before.
    pub is_reload: bool,
    /// Of a reload, those of the files that have changed.
    pub changes: Vec<Stamp>,
    /// Of any other load, what to give to [`Loading::watch`] once it is on show.
    pub watched: Option<Box<Watched>>,
}

enum Request {
    Open(Vec<PathBuf>),
    Watch(Box<Watched>),
}

type Wake = Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>;

/// Dropping it ends the thread, once that has finished what it is reading.
pub struct Loading {
    results: Receiver<Result<Loaded>>,
    requests: Sender<Request>,
    wake: Wake,
    /// Requests that have not been answered.
    pub pending: usize,
}

impl Loading {
    pub fn start(read_scene: ReadScene) -> Self {
        let ((answers, results), (requests, asked)) = (mpsc::channel(), mpsc::channel());
        let mut loading = Self { results, requests, wake: Wake::default(), pending: 0 };
        let wake = Arc::clone(&loading.wake);
        std::thread::spawn(move || {
            serve(&asked, &read_scene, |result| {
                let _ = answers.send(result);
                wake.get().inspect(|wake| wake());
            });
        });
        loading.open(Vec::new());
        loading
    }

    /// Has `wake` called whenever there is a result.
    pub fn wake_with(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.wake.get_or_init(|| Box::new(wake));
    }

    /// Loads some dropped files, or with none, what the command line names.
    pub fn open(&mut self, dropped: Vec<PathBuf>) {
        self.pending += usize::from(self.requests.send(Request::Open(dropped)).is_ok());
    }

    /// Reloads this input when it changes, in place of the one before.
    pub fn watch(&self, watched: Box<Watched>) {
        let _ = self.requests.send(Request::Watch(watched));
    }

    pub fn wait(&mut self, patience: Duration) -> Option<Result<Loaded>> {
        let result = self.results.recv_timeout(patience).ok()?;
        self.pending = self.pending.saturating_sub(1);
        Some(result)
    }
}

/// The input that is on show, and the state that its files were read in.
pub struct Watched {
    dropped: Vec<PathBuf>,
    scene: Scene,
    read: Stamps,
    last_seen: Stamps,
}

/// A file's length and time, if it is there.
pub type Stamp = Option<(u64, std::time::SystemTime)>;
type Stamps = Vec<(PathBuf, Stamp)>;

fn serve(requests: &Receiver<Request>, read_scene: &ReadScene, answer: impl Fn(Result<Loaded>)) {
    let mut watched: Option<Watched> = None;
    loop {
        let (dropped, changes) = match (requests.recv_timeout(POLL), &mut watched) {
            (Ok(Request::Open(dropped)), _) => (dropped, None),
            (Ok(Request::Watch(shown)), _) => {
                watched = Some(*shown);
                continue;
            }
            (Err(RecvTimeoutError::Disconnected), _) => return,
            (_, None) => continue,
            (_, Some(watched)) => {
                // A file that is still being written differs from one look to the next.
                let before = std::mem::replace(&mut watched.last_seen, stamps(&watched.scene));
                if watched.last_seen != before || before == watched.read {
                    continue;
                }
                let old = std::mem::replace(&mut watched.read, before);
                let changes = watched.read.iter().filter(|it| !old.contains(it)).map(|it| it.1);
                (watched.dropped.clone(), Some(changes.collect::<Vec<_>>()))
            }
        };
        answer(read_scene(&dropped).and_then(|scene| {
            let read = stamps(&scene);
            let new = Watched { dropped, scene: scene.clone(), last_seen: read.clone(), read };
            match changes {
                Some(changes) => {
                    watched = Some(new);
                    Ok(Loaded { is_reload: true, changes, ..open(scene)? })
                }
                None => Ok(Loaded { watched: Some(Box::new(new)), ..open(scene)? }),
            }
        }));
    }
}

fn stamps(scene: &Scene) -> Stamps {
    scene.files().into_iter().map(|path| (path.clone(), cache::stamp(&path))).collect()
}

fn open(mut scene: Scene) -> Result<Loaded> {
    let terrain = setting_out::terrain(&mut scene.view, &scene.input, !scene.is_timed)?;
    setting_out::add_sea(&mut scene.view, &scene.input, &terrain);
    Ok(Loaded {
        surface: scene.view.ground_colors(&terrain)?,
        marks: scene.view.marks(&terrain)?,
        camera: scene.view.camera(&terrain)?,
        objects: scene.view.object_scene(&terrain)?,
        scene,
        terrain,
        is_reload: false,
        changes: Vec::new(),
        watched: None,
    })
}
