//! Brings tiles into the user's cache folder, where a later run finds them.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use super::service::Service;
use crate::app::{cache, console};
use crate::formats::tile_set::{TileHeights, TileSet};
use crate::store::net::{Client, Patience, refusal};
use crate::store::{cannot_write, public_name, write_bytes};
use crate::{Error, Result};

const CONNECTIONS: usize = 4;
const MAX_TILE_BYTES: u64 = 32 << 20;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long a tile is kept, and the news that there is none, which is an empty file.
const TILE_LIFE: Duration = DAY.saturating_mul(30);
const ABSENCE_LIFE: Duration = DAY;

const PATIENCE: Patience = Patience {
    tries: 5,
    silence: Duration::from_secs(15),
    longest_wait: Duration::from_secs(300),
    on_wait: |wait| {
        console::note_once(format!("note: waiting {} s, as the server asks.", wait.as_secs()))
    },
};

pub struct Download {
    pub service: Service,
    pub set: TileSet,
    folder: PathBuf,
}

#[derive(Default)]
pub struct Counts {
    pub downloaded: u64,
    pub missing: u64,
    /// The first tile that came, and the pixels along its side.
    pub first: Option<([u32; 2], u32)>,
}

/// Hears of the first tile's side, and may refuse it.
type CheckSide<'a> = dyn Fn(u32) -> Result<()> + Sync + 'a;

impl Download {
    pub fn new(service: Service, set: TileSet) -> Result<Self> {
        let folder = cache::tile_folder(service.identity())?.join(set.zoom.to_string());
        Ok(Self { service, set, folder })
    }

    fn path(&self, [x, y]: [u32; 2]) -> PathBuf {
        self.folder.join(format!("{x}-{y}"))
    }

    pub fn is_cached(&self, tile: [u32; 2]) -> bool {
        cache::stamp(&self.path(tile)).is_some_and(|(length, time)| {
            time.elapsed().unwrap_or_default() < if length == 0 { ABSENCE_LIFE } else { TILE_LIFE }
        })
    }

    /// A tile from the cache, or `None` if the service has none there.
    pub fn read(&self, tile: [u32; 2]) -> Result<Option<TileHeights>> {
        let path = self.path(tile);
        let bytes = std::fs::read(&path).map_err(|cause| Error::io(&path, "read", cause))?;
        let decode = || TileHeights::decode(&bytes, self.service.encoding, &path);
        (!bytes.is_empty()).then(decode).transpose()
    }

    /// Leaves every tile of the set in the cache.
    pub fn run(&self, check: &CheckSide<'_>) -> Result<Counts> {
        std::fs::create_dir_all(&self.folder).map_err(|cause| cannot_write(&self.folder, cause))?;
        let client = Client::new(CONNECTIONS, PATIENCE);
        let bar = console::progress_bar("downloading", self.set.count());
        let (queue, counts) = (Mutex::new(self.set.tiles()), Mutex::new(Counts::default()));
        let failure = OnceLock::new();
        let work = || {
            let next = || queue.lock().next().filter(|_| failure.get().is_none());
            let brought = std::iter::from_fn(next).try_for_each(|tile| {
                self.bring(&client, tile, &counts, check).map(|()| bar.inc(1))
            });
            brought.unwrap_or_else(|error| drop(failure.set(error)));
        };
        std::thread::scope(|scope| (0..CONNECTIONS).for_each(|_| drop(scope.spawn(work))));
        bar.finish_and_clear();
        let counts = counts.into_inner();
        if counts.first.is_none() {
            // The fault may be the server's, and be mended.
            let absent = self.set.tiles().map(|tile| self.path(tile));
            let absent =
                absent.filter(|path| cache::stamp(path).is_some_and(|(length, _)| length == 0));
            absent.for_each(|path| drop(std::fs::remove_file(path)));
        } else if failure.get().is_some() {
            console::note(
                "note: the tiles so far are kept, and the same command goes on from them.",
            );
        }
        failure.into_inner().map_or(Ok(counts), Err)
    }

    fn bring(
        &self,
        client: &Client,
        tile: [u32; 2],
        counts: &Mutex<Counts>,
        check: &CheckSide<'_>,
    ) -> Result<()> {
        let url = self.service.url(self.set.zoom, tile);
        let name = public_name(url.as_ref());
        let cached = self.is_cached(tile).then(|| self.read(tile).ok()).flatten();
        let is_new = cached.is_none();
        let heights = match cached {
            Some(heights) => heights,
            None => {
                let bytes = request(client, &url).map_err(|cause| Error::file(&name, cause))?;
                let decode = |bytes| TileHeights::decode(bytes, self.service.encoding, &name);
                let heights = bytes.as_deref().map(decode).transpose()?;
                write_bytes(&self.path(tile), &bytes.unwrap_or_default())?;
                heights
            }
        };
        let mut counts = counts.lock();
        let Some(TileHeights { side, .. }) = heights else {
            counts.missing += 1;
            return Ok(());
        };
        counts.downloaded += u64::from(is_new);
        match *counts.first.get_or_insert((tile, side)) {
            (first, _) if first == tile => check(side),
            (_, usual) if usual == side => Ok(()),
            (first, usual) => {
                // Either may be the odd one, so the next run asks for both again.
                for tile in [first, tile] {
                    _ = std::fs::remove_file(self.path(tile));
                }
                let other = public_name(self.service.url(self.set.zoom, first).as_ref());
                let cause =
                    format!("has {side} pixels a side, and {} has {usual}", other.display());
                Err(Error::file(&name, cause))
            }
        }
    }
}

/// `None` if the server has no such tile.
fn request(client: &Client, url: &str) -> Result<Option<Vec<u8>>, String> {
    client.get(url, &[], |reply| {
        let status = reply.status();
        // Only a reply that is read to its end leaves the connection for the next.
        let bytes = reply.body_mut().with_config().limit(MAX_TILE_BYTES).read_to_vec();
        match status.as_u16() {
            200 => Ok(Some(bytes?)),
            204 | 404 | 410 => Ok(None),
            _ => Err(refusal(status)),
        }
    })
}
