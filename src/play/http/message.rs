//! A request as it is read, and a response as it is written. `httparse` does the parsing.

use std::io::{self, Read, Write};

/// The limit of a request's first line and headers. Other sites on the same host add their cookies.
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_HEADERS: usize = 100;
const MAX_BODY_BYTES: usize = 16 << 10;

pub struct Request {
    pub method: String,
    /// The path, without any query.
    pub path: String,
    /// Each header's name in lower case, and its value.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Whether the request comes from this machine.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 200,
    Redirect = 307,
    BadRequest = 400,
    Forbidden = 403,
    NotFound = 404,
    LengthRequired = 411,
    TooLarge = 413,
    Unavailable = 503,
}

pub struct Response {
    pub status: Status,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Request {
    /// Reads a request, or gives the response that refuses it. Fails if the connection does.
    pub fn read(source: &mut impl Read, is_local: bool) -> io::Result<Result<Self, Response>> {
        let mut bytes = Vec::new();
        let mut request = loop {
            let mut block = [0; 4096];
            let count = source.read(&mut block)?;
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            bytes.extend(&block[..count]);
            match Self::parse(&bytes, is_local) {
                Ok(Some(request)) => break request,
                Ok(None) => {}
                Err(refusal) => return Ok(Err(refusal)),
            }
        };

        let length = match request.body_length() {
            Ok(length) => length,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let read_already = request.body.len().min(length);
        request.body.resize(length, 0);
        source.read_exact(&mut request.body[read_already..])?;
        Ok(Ok(request))
    }

    /// The request in `bytes`, with as much of its body as they have. `None` if its head is not whole.
    fn parse(bytes: &[u8], is_local: bool) -> Result<Option<Self>, Response> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let head_length = match head.parse(bytes) {
            Ok(httparse::Status::Complete(length)) if length <= MAX_HEAD_BYTES => length,
            Ok(httparse::Status::Partial) if bytes.len() < MAX_HEAD_BYTES => return Ok(None),
            Ok(_) => return Err(Response::text(Status::TooLarge, "The headers are over 32 KiB.")),
            Err(cause) => {
                return Err(Response::text(Status::BadRequest, format!("Bad request: {cause}.")));
            }
        };

        let target = head.path.unwrap_or_default();
        let headers = head.headers.iter().map(|header| {
            (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        });
        Ok(Some(Self {
            method: head.method.unwrap_or_default().to_owned(),
            path: target.split_once('?').map_or(target, |(path, _)| path).to_owned(),
            headers: headers.collect(),
            body: bytes[head_length..].to_vec(),
            is_local,
        }))
    }

    fn body_length(&self) -> Result<usize, Response> {
        if self.header("transfer-encoding").is_some() {
            return Err(Response::text(Status::LengthRequired, "Send a Content-Length."));
        }
        match self.header("content-length").unwrap_or("0").parse() {
            Ok(length @ ..=MAX_BODY_BYTES) => Ok(length),
            Ok(_) => Err(Response::text(Status::TooLarge, "The request is over 16 KiB.")),
            Err(_) => Err(Response::text(Status::BadRequest, "Content-Length is not a number.")),
        }
    }

    /// The value of the first header of this `name`, which is given in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other == name).map(|(_, value)| value.trim())
    }

    /// The value of the first cookie of this `name`. Browsers send that of the longest path first.
    pub fn cookie(&self, name: &str) -> Option<&str> {
        let cookies = self.header("cookie")?.split(';');
        cookies.map(str::trim).find_map(|cookie| cookie.strip_prefix(name)?.strip_prefix('='))
    }
}

impl Status {
    fn phrase(self) -> &'static str {
        match self {
            Self::Ok => "OK",
            Self::Redirect => "Temporary Redirect",
            Self::BadRequest => "Bad Request",
            Self::Forbidden => "Forbidden",
            Self::NotFound => "Not Found",
            Self::LengthRequired => "Length Required",
            Self::TooLarge => "Content Too Large",
            Self::Unavailable => "Service Unavailable",
        }
    }
}

impl Response {
    pub fn new(status: Status, media_type: &str, body: impl Into<String>) -> Self {
        let headers = vec![("content-type", format!("{media_type}; charset=utf-8"))];
        Self { status, headers, body: body.into() }
    }

    pub fn text(status: Status, text: impl Into<String>) -> Self {
        Self::new(status, "text/plain", text)
    }

    pub fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let mut bytes = Vec::new();
        write!(bytes, "HTTP/1.1 {} {}\r\n", self.status as u16, self.status.phrase())?;
        for (name, value) in &self.headers {
            write!(bytes, "{name}: {value}\r\n")?;
        }
        write!(bytes, "content-length: {}\r\nconnection: close\r\n\r\n", self.body.len())?;
        bytes.extend(self.body.as_bytes());
        out.write_all(&bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    const GOOD: &str = "POST /a/game?b HTTP/1.1\r\nHost: c\r\nCookie: keys=1; key=2; key=3\r\n\
                        Content-Length: 4\r\n\r\nbodyrest";

    fn refusal_of(text: &str) -> Option<Status> {
        let read = Request::read(&mut text.as_bytes(), true).unwrap();
        read.err().map(|response| response.status)
    }

    #[test]
    fn a_request_is_read_wherever_its_bytes_are_split() {
        for split in 0..GOOD.len() {
            let (start, end) = GOOD.as_bytes().split_at(split);
            let request = Request::read(&mut start.chain(end), true).unwrap().ok().unwrap();
            assert_eq!(request.path, "/a/game");
            assert_eq!(request.cookie("key"), Some("2"));
            assert_eq!(request.body, b"body");
        }
    }

    #[test]
    fn a_request_over_a_limit_is_refused_before_it_is_read() {
        let with_header = |header: &str| format!("POST / HTTP/1.1\r\n{header}\r\n\r\n");
        for (header, status) in [
            ("Content-Length: 16385", Status::TooLarge),
            (&format!("Cookie: {}", "a".repeat(MAX_HEAD_BYTES)), Status::TooLarge),
            ("Content-Length: -1", Status::BadRequest),
            ("Transfer-Encoding: chunked", Status::LengthRequired),
        ] {
            assert_eq!(refusal_of(&with_header(header)), Some(status));
        }
    }

    #[test]
    fn fuzzed_requests_are_refused_or_have_the_body_that_they_state() {
        let mut accepted = 0;
        for text in mutants(&[GOOD], 2000) {
            if let Ok(Ok(request)) = Request::read(&mut text.as_bytes(), true) {
                assert_eq!(request.body_length().ok(), Some(request.body.len()), "{text}");
                accepted += 1;
            }
        }
        assert!(accepted > 20);
    }
}
