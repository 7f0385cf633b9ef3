//! A web server on loopback that answers as a test tells it to, and notes what it is asked.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Request {
    pub target: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// How many came before it.
    pub number: usize,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// Whether the connection closes half way through the body.
    pub is_cut: bool,
}

#[derive(Default)]
pub struct Log {
    pub targets: Vec<String>,
    pub bytes: usize,
    pub connections: usize,
}

pub struct Server {
    /// As in `http://127.0.0.1:1234`.
    pub url: String,
    log: Arc<Mutex<Log>>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), is_cut: false }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// The part of `file` that a request asks for, as RFC 9110 has it.
    pub fn range(request: &Request, file: &[u8]) -> Self {
        let (first, last) = request.headers["range"]["bytes=".len()..].split_once('-').unwrap();
        let [first, last] = [first, last].map(|it| it.parse::<usize>().unwrap());
        let last = last.min(file.len() - 1);
        match file.get(first..=last) {
            Some(part) => Self::new(206, part)
                .with("Content-Range", format!("bytes {first}-{last}/{}", file.len())),
            None => Self::new(416, ""),
        }
    }
}

impl Server {
    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let shared = Arc::new((answer, Arc::clone(&server.log)));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || serve(&stream, &shared.0, &shared.1));
            }
        });
        server
    }

    pub fn of_file(file: Vec<u8>) -> Self {
        Self::new(move |request| Reply::range(request, &file).with("ETag", "\"1\""))
    }

    /// What has happened since the last call.
    pub fn take_log(&self) -> Log {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

fn serve(
    mut stream: &TcpStream,
    answer: &impl Fn(&Request) -> Reply,
    log: &Mutex<Log>,
) -> Option<()> {
    log.lock().unwrap().connections += 1;
    stream.set_nodelay(true).ok()?;
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    loop {
        let target = lines.next()?.split(' ').nth(1)?.to_owned();
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers = lines.by_ref().map_while(header).collect();
        let mut noted = log.lock().unwrap();
        let request = Request { target: target.clone(), headers, number: noted.targets.len() };
        noted.targets.push(target);
        drop(noted);
        let Reply { status, headers, body, is_cut } = answer(&request);
        log.lock().unwrap().bytes += body.len();
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head =
            format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        stream
            .write_all(&[head.as_bytes(), &body[..body.len() >> u8::from(is_cut)]].concat())
            .ok()?;
        (!is_cut).then_some(())?;
    }
}
