//! Where the server listens, the links that lead there, and the host names that it answers to.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::option::PORT;

/// The address that the user has asked for. The default is loopback, with no port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listen {
    /// An IP address without brackets, or a name in lower case.
    host: String,
    pub port: Option<u16>,
}

pub struct Socket {
    pub listener: TcpListener,
    pub address: SocketAddr,
}

/// The page's addresses, each with the token.
pub struct Links {
    /// For a browser on this machine.
    pub own: String,
    /// For other machines. There are none on loopback.
    pub shared: Vec<String>,
}

/// Which values of the header `Host` are answered. A name that an outsider can point at this machine
/// is not, which defeats DNS rebinding.
pub struct HostRule {
    /// The name or the address that the user gave.
    given: String,
    is_on_network: bool,
}

impl Default for Listen {
    fn default() -> Self {
        Self { host: Ipv4Addr::LOCALHOST.to_string(), port: None }
    }
}

impl FromStr for Listen {
    type Err = String;

    /// Reads `HOST`, `HOST:PORT` or `:PORT`. No host, or `*`, means every IPv4 address.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
        let (host, port) = split_port(text);
        let port = port.map(|port| port.parse().map_err(|_| format!("`{port}` is not a port")));
        let port = port.transpose()?;

        let host = match host {
            "*" => Ipv4Addr::UNSPECIFIED.to_string(),
            "" if port.is_some() => Ipv4Addr::UNSPECIFIED.to_string(),
            _ => host.to_ascii_lowercase(),
        };
        let is_name = host.contains(|letter: char| letter.is_ascii_alphabetic())
            && host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
        if !is_name && host.parse::<IpAddr>().is_err() {
            return Err(
                "write an address or a name of this machine, perhaps with a port, such as \
                        0.0.0.0 or 192.168.1.20:8080"
                    .to_owned(),
            );
        }
        Ok(Self { host, port })
    }
}

/// Splits `HOST:PORT`, and takes the brackets off an IPv6 address.
fn split_port(text: &str) -> (&str, Option<&str>) {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
        _ => (text, None),
    };
    let in_brackets = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    (in_brackets.unwrap_or(host), port)
}

impl Listen {
    /// Listens on the port that was asked for. Without one, on `last_port` if that is free, or else
    /// on any.
    pub fn bind(&self, last_port: u16) -> Result<Socket> {
        self.try_bind(last_port).map_err(|cause| {
            let help = match cause.kind() {
                io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied => {
                    format!("give another {PORT}")
                }
                _ => "give an address of this machine, or 0.0.0.0 for all of them".to_owned(),
            };
            Error::input(format!("cannot listen on {}: {cause}", self.host)).help(help)
        })
    }

    fn try_bind(&self, last_port: u16) -> io::Result<Socket> {
        let addresses = (self.host.as_str(), 0).to_socket_addrs()?;
        let first = addresses.min_by_key(SocketAddr::is_ipv6);
        let ip = first.ok_or(io::ErrorKind::AddrNotAvailable)?.ip();

        let listener = match self.port {
            Some(port) => TcpListener::bind((ip, port))?,
            None => TcpListener::bind((ip, last_port)).or_else(|_| TcpListener::bind((ip, 0)))?,
        };
        Ok(Socket { address: listener.local_addr()?, listener })
    }

    /// The links to a server that is bound to `address`.
    pub fn links(&self, address: SocketAddr, token: &str) -> Links {
        let port = address.port();
        let link_to = |ip: IpAddr| format!("http://{}/{token}/", SocketAddr::new(ip, port));

        if address.ip().is_unspecified() {
            let loopback: IpAddr = match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            };
            let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
            let ips = interfaces.iter().map(if_addrs::Interface::ip);
            let reachable = ips.filter(|ip| !ip.is_loopback() && ip.is_ipv4() == address.is_ipv4());
            return Links { own: link_to(loopback), shared: reachable.map(link_to).collect() };
        }

        let own = match self.host.parse() {
            Ok(ip) => link_to(ip),
            Err(_) => format!("http://{}:{port}/{token}/", self.host),
        };
        let shared = if address.ip().is_loopback() { Vec::new() } else { vec![own.clone()] };
        Links { own, shared }
    }

    pub fn host_rule(&self, address: SocketAddr) -> HostRule {
        HostRule { given: self.host.clone(), is_on_network: !address.ip().is_loopback() }
    }
}

impl HostRule {
    /// Whether a request with this `Host` is answered. Any port will do, as a tunnel may change it.
    pub fn allows(&self, header: &str) -> bool {
        let host = split_port(header).0.to_ascii_lowercase();
        if host == self.given || host == "localhost" {
            return true;
        }
        match host.parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || self.is_on_network,
            // The public DNS has no name of one word, and none under `.local`.
            Err(_) => {
                let word = host.strip_suffix(".local").unwrap_or(&host);
                self.is_on_network && !word.is_empty() && !word.contains('.')
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_in_its_usual_spellings() {
        for (text, host, port) in [
            ("0.0.0.0", "0.0.0.0", None),
            (":8080", "0.0.0.0", Some(8080)),
            ("*:80", "0.0.0.0", Some(80)),
            ("http://192.168.1.20:8080/", "192.168.1.20", Some(8080)),
            ("::", "::", None),
            ("[::1]", "::1", None),
            ("[::1]:9", "::1", Some(9)),
            ("Desk.Example:1", "desk.example", Some(1)),
        ] {
            assert_eq!(text.parse(), Ok(Listen { host: host.to_owned(), port }), "{text}");
        }
        for text in ["", "8080", "1.2.3", "desk:http", "desk:70000", "a b", "desk/page"] {
            assert!(text.parse::<Listen>().is_err(), "{text}");
        }
    }

    #[test]
    fn no_name_of_the_public_dns_is_answered_unless_it_was_given() {
        let on_loopback = Listen::default().host_rule(([127, 0, 0, 1], 80).into());
        let listen: Listen = "desk.example".parse().unwrap();
        let on_network = listen.host_rule(([10, 0, 0, 2], 80).into());
        for (host, allowed) in [
            ("127.0.0.1:9", [true, true]),
            ("LOCALHOST", [true, true]),
            ("[::1]:9", [true, true]),
            ("10.0.0.2:80", [false, true]),
            ("desk:80", [false, true]),
            ("desk.local:80", [false, true]),
            ("desk.example:80", [false, true]),
            ("other.example:80", [false, false]),
            ("127.0.0.1.other.example", [false, false]),
            ("", [false, false]),
        ] {
            assert_eq!([on_loopback.allows(host), on_network.allows(host)], allowed, "{host}");
        }
    }
}
