//! A file on a web server, read by ranges. Every reply must be of the file that the first was of.

use std::io;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use super::client::{Client, Failure, Patience, Reply, refusal};
use crate::store::{Mirror, public_name};
use crate::{Error, Result};

const CONNECTIONS: usize = 16;
/// Enough for any header, and for the tags of most COGs.
const FIRST_BYTES: u64 = 32 << 10;
const CHANGED: &str = "it has changed on the server since it was opened; open it again";

/// One for all files, however many a mosaic has.
static CLIENT: LazyLock<Client> = LazyLock::new(|| Client::new(CONNECTIONS, PATIENCE));
const PATIENCE: Patience = Patience {
    tries: 3,
    silence: Duration::from_secs(10),
    longest_wait: Duration::from_secs(30),
    on_wait: drop,
};

pub struct Remote {
    url: String,
    version: Version,
    start: Vec<u8>,
}

#[derive(Debug, PartialEq)]
struct Version {
    length: u64,
    /// The `ETag`, or without one, the time of the last change.
    validator: Option<String>,
}

/// Opens a URL with one request.
pub fn open_url(url: &str) -> Result<Mirror> {
    Remote::open(url)?.mirrored()
}

impl Remote {
    pub fn open(url: &str) -> Result<Self> {
        let (version, start) = get(&CLIENT, url, 0..FIRST_BYTES, None)
            .map_err(|cause| Error::file(&public_name(url.as_ref()), cause))?;
        Ok(Self { url: url.to_owned(), version, start })
    }

    /// What changes when the file does, if the server tells.
    pub fn stamp(&self) -> Option<String> {
        self.version.validator.as_ref().map(|_| format!("{:?}", self.version))
    }

    pub fn mirrored(mut self) -> Result<Mirror> {
        let name = public_name(self.url.as_ref());
        let (length, start) = (self.version.length, std::mem::take(&mut self.start));
        Mirror::new(Box::new(move |offset, buffer| self.read_at(offset, buffer)), length, &start)
            .map_err(|cause| Error::io(&name, "read", cause))
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        // A server may send less than it was asked for.
        while !buffer.is_empty() {
            let range = offset..offset + buffer.len() as u64;
            let (_, bytes) = get(&CLIENT, &self.url, range, Some(&self.version))
                .map_err(|cause| io::Error::new(io::ErrorKind::NotConnected, cause))?;
            buffer[..bytes.len()].copy_from_slice(&bytes);
            buffer = &mut buffer[bytes.len()..];
            offset += bytes.len() as u64;
        }
        Ok(())
    }
}

/// At least the first byte of a range, and no byte past it.
fn get(
    client: &Client,
    url: &str,
    range: Range<u64>,
    known: Option<&Version>,
) -> Result<(Version, Vec<u8>), String> {
    let asked = format!("bytes={}-{}", range.start, range.end - 1);
    client.get(url, &[("range", &asked)], |reply| {
        let lasting = |cause: &str| Failure::Lasting(cause.to_owned());
        let (sent, length) = match reply.status().as_u16() {
            206 => content_range(reply).ok_or_else(|| lasting("the server does not say which bytes it sends"))?,
            200 => match reply.body().content_length() {
                Some(0) => return Err(lasting("is empty")),
                Some(length) if range.start == 0 && length <= range.end => (0..length, length),
                _ => return Err(lasting("the server ignores requests for a part of it; download the file, and open that")),
            },
            416 => return Err(lasting(if known.is_some() { CHANGED } else { "is empty" })),
            _ => return Err(refusal(reply.status())),
        };
        let validator = header(reply, "etag").or(header(reply, "last-modified")).map(Into::into);
        let version = Version { length, validator };
        if known.is_some_and(|known| *known != version) {
            return Err(lasting(CHANGED));
        }
        let is_plain = header(reply, "content-encoding").is_none_or(|it| it == "identity");
        if sent.start != range.start || sent.end > range.end || !is_plain {
            return Err(lasting("the server sends other bytes than it was asked for"));
        }
        let count = sent.end - sent.start;
        let bytes = reply.body_mut().with_config().limit(count + 1).read_to_vec()?;
        if bytes.len() as u64 != count {
            return Err(Failure::Passing("the server's reply is cut short".into()));
        }
        Ok((version, bytes))
    })
}

fn header<'a>(reply: &'a Reply, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

/// The bytes that are sent and the file's length, from `bytes 0-99/1234`.
fn content_range(reply: &Reply) -> Option<(Range<u64>, u64)> {
    let (sent, length) = header(reply, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    let (first, last) = sent.split_once('-')?;
    let [first, last, length] = [first, last, length].map(|it| it.trim().parse::<u64>().ok());
    (first? <= last? && last? < length?).then_some((first?..last?.saturating_add(1), length?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_says_nothing_is_given_up() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/a.tif", listener.local_addr().unwrap());
        let patience = Patience { tries: 2, silence: Duration::from_millis(50), ..PATIENCE };
        let message = get(&Client::new(1, patience), &url, 0..9, None).unwrap_err();
        assert!(message.contains("stopped answering, after 2 tries"), "{message}");
    }
}
