//! The connections that have not sent a whole request yet.

use std::cmp::Reverse;
use std::net::{IpAddr, Shutdown, TcpStream};
use std::sync::{Arc, Mutex};

use crate::cancel::lock;

/// With more connections waiting, one is closed. This leaves room for engines and files under the
/// lowest usual limit on open files, which is 256.
const MAX_WAITING: usize = 128;

#[derive(Default)]
pub struct WaitingRoom {
    /// The oldest first.
    connections: Mutex<Vec<Connection>>,
}

struct Connection {
    stream: Arc<TcpStream>,
    peer: IpAddr,
}

/// A connection's place in the room. Dropping it takes the connection out, and leaves it open.
pub struct Place {
    room: Arc<WaitingRoom>,
    stream: Arc<TcpStream>,
}

impl WaitingRoom {
    /// Adds a connection. If the room is full, closes the oldest of the machine that has the most.
    pub fn admit(self: &Arc<Self>, stream: &Arc<TcpStream>, peer: IpAddr) -> Place {
        let mut connections = lock(&self.connections);
        if connections.len() >= MAX_WAITING {
            let count_from = |peer| connections.iter().filter(|other| other.peer == peer).count();
            let oldest = (0..connections.len())
                .min_by_key(|&index| Reverse(count_from(connections[index].peer)));
            let closed = connections.remove(oldest.unwrap_or(0));
            // This fails only if the other end has gone already.
            let _ = closed.stream.shutdown(Shutdown::Both);
        }
        connections.push(Connection { stream: Arc::clone(stream), peer });
        Place { room: Arc::clone(self), stream: Arc::clone(stream) }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.room.connections).retain(|other| !Arc::ptr_eq(&other.stream, &self.stream));
    }
}
