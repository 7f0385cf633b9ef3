//! Requests that name their sender, keep to a few connections, and are tried again.
//!
//! No message here holds a URL, since its query may be a secret.

use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use ureq::http::{StatusCode, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig};

pub type Reply = ureq::http::Response<ureq::Body>;

const USER_AGENT: &str = concat!("orogen/", env!("CARGO_PKG_VERSION"), " (terrain renderer)");
/// What browsers escape in a typed address.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
const MAX_URL_BYTES: usize = 16 << 10;
/// For a server that sends a byte now and then.
const LONGEST_REPLY: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub struct Patience {
    pub tries: u32,
    /// How long a server may say nothing.
    pub silence: Duration,
    /// The longest `Retry-After` that is waited for.
    pub longest_wait: Duration,
    /// Hears of each such wait.
    pub on_wait: fn(Duration),
}

pub enum Failure {
    /// Another try may do better.
    Passing(String),
    Lasting(String),
}

pub struct Client {
    agent: ureq::Agent,
    patience: Patience,
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    free_connections: usize,
    /// A server that asks one request to wait means them all.
    not_before: Instant,
}

impl Client {
    pub fn new(connections: usize, patience: Patience) -> Self {
        let config = ureq::Agent::config_builder()
            .user_agent(USER_AGENT)
            .accept_encoding("identity")
            .http_status_as_error(false)
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .timeout_resolve(Some(patience.silence))
            .timeout_connect(Some(patience.silence))
            .timeout_per_read(Some(patience.silence))
            .timeout_global(Some(LONGEST_REPLY))
            .tls_config(tls_config());
        let state = Mutex::new(State { free_connections: connections, not_before: Instant::now() });
        Self { agent: config.build().into(), patience, state, freed: Condvar::new() }
    }

    /// Asks for `url` until `read` accepts a reply, or it is plain that none will do.
    pub fn get<T>(
        &self,
        url: &str,
        headers: &[(&str, &str)],
        mut read: impl FnMut(&mut Reply) -> Result<T, Failure>,
    ) -> Result<T, String> {
        let uri = parse(url).ok_or("is not a valid URL")?;
        let mut tries = 0;
        loop {
            let _connection = self.take_connection();
            tries += 1;
            match self.send(&uri, headers).and_then(|mut reply| read(&mut reply)) {
                Ok(value) => return Ok(value),
                Err(Failure::Lasting(cause)) => return Err(cause),
                Err(Failure::Passing(cause)) if tries >= self.patience.tries => {
                    return Err(format!("{cause}, after {tries} tries; check the connection"));
                }
                Err(Failure::Passing(_)) => std::thread::sleep(Duration::from_millis(100 << tries)),
            }
        }
    }

    fn take_connection(&self) -> Connection<'_> {
        let mut state = self.state.lock();
        self.freed.wait_while(&mut state, |state| state.free_connections == 0);
        state.free_connections -= 1;
        while let Some(rest) = state.not_before.checked_duration_since(Instant::now()) {
            parking_lot::MutexGuard::unlocked(&mut state, || std::thread::sleep(rest));
        }
        Connection(self)
    }

    fn send(&self, uri: &Uri, headers: &[(&str, &str)]) -> Result<Reply, Failure> {
        let mut request = self.agent.get(uri);
        if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            request = request.config().proxy(None).build();
        }
        let reply =
            headers.iter().fold(request, |it, (name, value)| it.header(*name, *value)).call()?;
        if !matches!(reply.status().as_u16(), 408 | 429 | 500 | 502..=504) {
            return Ok(reply);
        }
        let answer = format!("the server answers {}", reply.status());
        if let Some(wait) = retry_after(&reply) {
            if wait > self.patience.longest_wait {
                let seconds = wait.as_secs();
                return Err(Failure::Lasting(format!(
                    "{answer}; try again in {seconds} s, as it asks"
                )));
            }
            (self.patience.on_wait)(wait);
            let mut state = self.state.lock();
            state.not_before = state.not_before.max(Instant::now() + wait);
        }
        Err(Failure::Passing(answer))
    }
}

struct Connection<'a>(&'a Client);

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.0.state.lock().free_connections += 1;
        self.0.freed.notify_one();
    }
}

/// The failure for a reply whose status is none that was hoped for.
pub fn refusal(status: StatusCode) -> Failure {
    let remedy = match status.as_u16() {
        401 | 403 => "check the URL, and its key if it needs one",
        _ => "check the URL",
    };
    Failure::Lasting(format!("the server answers {status}; {remedy}"))
}

fn parse(url: &str) -> Option<Uri> {
    let sent = url.split('#').next().filter(|it| it.len() <= MAX_URL_BYTES)?;
    let uri: Uri = utf8_percent_encode(sent, ESCAPED).to_string().parse().ok()?;
    uri.host().is_some_and(|host| !host.is_empty()).then_some(uri)
}

/// It is a number of seconds, or a date.
fn retry_after(reply: &Reply) -> Option<Duration> {
    let text = reply.headers().get("retry-after")?.to_str().ok()?.trim();
    let until = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until)
}

/// Mozilla's authorities, or as in curl, those in the file that `SSL_CERT_FILE` names.
fn tls_config() -> TlsConfig {
    let pem = std::env::var_os("SSL_CERT_FILE").and_then(|path| std::fs::read(path).ok());
    let certificate = |item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    };
    let roots = pem.map_or(RootCerts::WebPki, |pem| {
        ureq::tls::parse_pem(&pem).filter_map(certificate).collect::<Vec<_>>().into()
    });
    #[allow(deprecated, reason = "it lacks post-quantum keys, but builds with a plain C compiler")]
    let provider = rustls::crypto::ring::default_provider().into();
    TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider).build()
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        let insecure = |cause: &dyn std::fmt::Display| {
            Self::Lasting(format!("cannot connect securely: {cause}"))
        };
        match error {
            Timeout(_) | BodyStalled => Self::Passing("the server has stopped answering".into()),
            Rustls(cause) => insecure(&cause),
            Io(cause) if cause.get_ref().is_some_and(|it| it.is::<rustls::Error>()) => {
                insecure(&cause)
            }
            Io(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
                Self::Passing("the server's reply is cut short".into())
            }
            Io(cause) => Self::Passing(format!("cannot reach the server: {cause}")),
            HostNotFound => Self::Passing("cannot find the server".into()),
            ConnectionFailed | ConnectProxyFailed(_) => {
                Self::Passing("cannot reach the server".into())
            }
            BodyExceedsLimit(_) => Self::Lasting("the server's reply is too long".into()),
            TooManyRedirects | RedirectFailed => {
                Self::Lasting("the server's redirects lead nowhere".into())
            }
            BadUri(_) | Http(_) => Self::Lasting("is not a valid URL, or leads to none".into()),
            _ => Self::Passing("the server's reply is not valid HTTP".into()),
        }
    }
}
