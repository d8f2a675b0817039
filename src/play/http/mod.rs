//! A small HTTP server, with a thread for each connection and one request on each.
//!
//! It keeps its own sockets so that it can close the idle ones when there are too many. A server that
//! only caps its connections is blocked by as many idle ones.

mod message;
mod waiting;

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub use self::message::{Request, Response, Status};
use self::waiting::WaitingRoom;
use crate::error::{Error, Result};

/// How long a connection may take to send its whole request, and to take each part of the response.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The pause after a failure to accept, which would otherwise recur at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(50);

/// Answers the requests that come to `listener`, on other threads, until the process ends.
pub fn serve(
    listener: TcpListener,
    respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
) -> Result<()> {
    let respond = Arc::new(respond);
    let accept_all = move || {
        let room = Arc::new(WaitingRoom::default());
        loop {
            let Ok((stream, peer)) = listener.accept() else {
                thread::sleep(PAUSE_AFTER_FAILURE);
                continue;
            };
            let stream = Arc::new(stream);
            let place = room.admit(&stream, peer.ip());
            let respond = Arc::clone(&respond);
            // Without a thread the connection is closed, and the page asks again.
            let _ = thread::Builder::new().spawn(move || converse(&stream, place, &*respond));
        }
    };
    match thread::Builder::new().spawn(accept_all) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::broken(format!("cannot start the server: {cause}"))),
    }
}

/// Reads one request and answers it. The connection has its `place` among the idle ones until then.
fn converse(
    stream: &TcpStream,
    place: waiting::Place,
    respond: &dyn Fn(&Request) -> Response,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let peer = stream.peer_addr()?.ip().to_canonical();
    let is_local = peer.is_loopback() || peer == stream.local_addr()?.ip().to_canonical();

    let mut source = WithDeadline { stream, deadline: Instant::now() + TIMEOUT };
    match Request::read(&mut source, is_local)? {
        Ok(request) => {
            drop(place);
            respond(&request).write_to(stream)
        }
        Err(refusal) => {
            refusal.write_to(stream)?;
            // Closing with bytes unread would reset the connection, and lose the response.
            stream.shutdown(Shutdown::Write)?;
            io::copy(&mut source, &mut io::sink()).map(drop)
        }
    }
}

/// Reads from a connection until a deadline, however slowly its bytes come.
struct WithDeadline<'a> {
    stream: &'a TcpStream,
    deadline: Instant,
}

impl Read for WithDeadline<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(time_left))?;
        self.stream.read(buffer)
    }
}
