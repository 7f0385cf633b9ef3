//! `orogen render` for a caller that keeps the picture in memory.

use std::ffi::OsString;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};

use crate::app::cli::{Cli, Command};
use crate::app::commands::render::Args;
use crate::app::stills::Stills;
use crate::app::{cache, console, device, load, scene, setting_out, wording};
use crate::headless::{Instance, ValidationLog};
use crate::{Error, HeadlessDevice, Picture, Result, Terrain};

/// Draws what `orogen render` would, from the same flags, and keeps its device and its tiles from
/// picture to picture. A picture does not depend on those before it. Notes go to standard error.
///
/// A clone shares the terrain, and makes a device of its own.
///
/// ```no_run
/// let mut studio = orogen::Studio::open(["dem.tif"])?;
/// let still = studio.render(["--size=640x360", "--sun=250,10"])?;
/// assert_eq!(still.depths_m.len(), 640 * 360);
/// # Ok::<(), orogen::Error>(())
/// ```
pub struct Studio {
    /// Each with the flags that it was made for.
    stills: Option<(String, Stills)>,
    device: Option<(String, Arc<HeadlessDevice>)>,
    log: ValidationLog,
    terrain: Terrain,
    flags: Vec<OsString>,
}

/// One picture of a [`Studio`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Still {
    /// Its sRGB pixels.
    pub picture: Picture,
    /// Each pixel's distance along the view axis, top row first; infinite where nothing was drawn.
    pub depths_m: Vec<f32>,
    /// The counts that `orogen render --json` prints.
    pub json: String,
}

impl Studio {
    /// Opens the inputs or the scene that `flags` name, or generates a terrain. Any other flags hold for
    /// every picture, unless that has its own.
    pub fn open(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let flags: Vec<_> = flags.into_iter().map(Into::into).collect();
        let args = parse(&flags)?;
        let terrain = load::terrain(&args.input, args.view.patch_size).map_err(in_flags)?;
        Ok(Self { flags, ..Self::new(&terrain) })
    }

    /// Draws a terrain that is at hand, as it would a file.
    pub fn new(terrain: &Terrain) -> Self {
        let mut flags =
            vec!["heights".into(), format!("--exaggeration={}", terrain.exaggeration()).into()];
        let detail = terrain.description().detail;
        flags.extend((detail > 0).then(|| format!("--detail={detail}").into()));
        Self {
            stills: None,
            device: None,
            log: ValidationLog::default(),
            terrain: terrain.clone(),
            flags,
        }
    }

    /// The terrain, for queries and edits. The next picture shows those.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Takes any flags of `orogen render`, but for those that name outputs, a path or another terrain.
    pub fn render(
        &mut self,
        flags: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Still> {
        let flags: Vec<_> =
            self.flags.iter().cloned().chain(flags.into_iter().map(Into::into)).collect();
        let (args, opened) = (parse(&flags)?, parse(&self.flags)?);
        let source = |Args { input, view, .. }: &Args| {
            format!(
                "{:?}",
                (
                    input.baking_key(),
                    input.sources(),
                    load::bake_options(input, view.patch_size),
                    &input.edits
                )
            )
        };
        if source(&args) != source(&opened) {
            return Err(Error::setting(
                "settings that change the terrain belong where it is opened",
            ));
        }
        self.take(args).map_err(in_flags)
    }

    fn take(&mut self, Args { input, mut view, is_transparent, .. }: Args) -> Result<Still> {
        let terrain = setting_out::dressed(self.terrain.coarse(), &mut view, &input, false)?;
        setting_out::add_sea(&mut view, &input, &terrain);
        let wish = format!("{:?}", (&view.device, view.validate));
        // A viewshed and the heights of labels are found once.
        let is_found = view.viewshed.viewshed.is_some() || !view.overlay.is_empty();
        let edits = is_found.then(|| {
            (
                terrain.source().revision(),
                view.overlay.iter().map(|it| cache::stamp(it)).collect::<Vec<_>>(),
            )
        });
        let key = format!(
            "{:?}",
            (
                &wish,
                Stills::key(&view),
                terrain.description().detail,
                terrain.exaggeration(),
                edits
            )
        );
        let mut stills = match self.stills.take().filter(|it| it.0 == key) {
            Some((_, stills)) => stills,
            None => {
                let kept = self.device.take().filter(|it| it.0 == wish).map(|it| it.1);
                let open = || {
                    device::open(
                        Arc::new(Instance::new(&[], view.validate.then_some(&self.log))?),
                        view.device.as_deref(),
                        None,
                    )
                };
                let context = kept.map_or_else(open, Ok)?;
                Stills::new(&self.device.insert((wish, context)).1, &terrain, &view)?
            }
        };
        let camera = view.camera(&terrain)?;
        if setting_out::buried(&terrain, camera.eye()).is_some() {
            console::warn_once("an eye is under the ground.");
        }
        let picture = Picture::new(view.size, stills.take(&view, camera, 0.0, is_transparent)?)?;
        let json = stills.counts(&input, &view, 1)?.to_string();
        let depths_m = stills.depths_m(&view, view.memory_budget.is_none())?;
        self.stills = Some((key, stills));
        self.log.check().map(|()| Still { picture, depths_m, json })
    }
}

impl Clone for Studio {
    fn clone(&self) -> Self {
        Self { flags: self.flags.clone(), ..Self::new(&self.terrain) }
    }
}

fn parse(flags: &[OsString]) -> Result<Args> {
    const UNWRITTEN: &str = "a picture in memory";
    let words = ["orogen", "render", "-o", UNWRITTEN]
        .map(Into::into)
        .into_iter()
        .chain(flags.iter().cloned());
    let tree = Cli::command().args_override_self(true);
    let matches = tree.clone().try_get_matches_from(scene::with_scene(tree, words.collect())?);
    match matches.and_then(|it| Cli::from_arg_matches(&it)).map_err(scene::refusal)?.command {
        Command::Render(args) if !args.has_files(UNWRITTEN) => Ok(args),
        _ => Err(Error::setting(
            "a picture in memory takes no output, depth file, mesh file, path or map",
        )),
    }
}

fn in_flags(error: Error) -> Error {
    error.reworded(wording::as_flag)
}
