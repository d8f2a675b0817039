//! What a child has been sent and has answered, kept for the transcript of a failure.
//!
//! Each line is stored with its mark. The child's input is what reproduces a failure, and its replies
//! show when each line was sent. Those two are kept far longer than the rest of its output.

use super::older_traffic::OlderTraffic;
use super::reply::ReadReply;

pub const SENT: &str = "> ";
pub const RECEIVED: &str = "< ";

/// Stands where the lines of a child's earliest games were dropped.
pub const INPUT_GAP: &str = "[earlier lines are left out of its input]";

/// When the recent traffic grows past this many bytes, the output in its older half is dropped.
const MAX_RECENT: usize = 1 << 17;

/// The most bytes that are kept of one line of output.
const MAX_RECEIVED_LINE: usize = MAX_RECENT / 10;

/// The lines to and from one child, in three stretches of time.
#[derive(Default)]
pub struct Traffic {
    /// The handshake, once it is over. It is never dropped.
    handshake: String,
    /// The input and the replies between the handshake and the `recent` lines.
    older: OlderTraffic,
    recent: Vec<u8>,
    /// Tells the replies in the output. `None` for a child that is no engine.
    read_reply: Option<ReadReply>,
    has_dropped_output: bool,
}

impl Traffic {
    /// Keeps, for as long as the input, the lines that `read_reply` takes for replies.
    pub fn keep_replies(&mut self, read_reply: ReadReply) {
        self.read_reply = Some(read_reply);
    }

    pub fn add_sent(&mut self, lines: &str) {
        for line in lines.lines() {
            self.add(SENT, line.as_bytes());
        }
    }

    pub fn add_received(&mut self, line: &[u8]) {
        self.add(RECEIVED, &line[..line.len().min(MAX_RECEIVED_LINE)]);
    }

    fn add(&mut self, mark: &str, line: &[u8]) {
        if self.recent.len() > MAX_RECENT {
            self.drop_output_before(middle_line(&self.recent));
        }
        self.recent.extend_from_slice(mark.as_bytes());
        self.recent.extend_from_slice(line);
        self.recent.push(b'\n');
    }

    /// Keeps the traffic so far for as long as the child lives.
    pub fn end_handshake(&mut self) {
        *self = Self { handshake: self.text(), read_reply: self.read_reply, ..Self::default() };
    }

    /// Drops the output since the handshake, which says nothing of a failure in a later game.
    pub fn drop_output(&mut self) {
        self.drop_output_before(self.recent.len());
    }

    /// Drops the recent traffic, for a child that keeps nothing between requests.
    pub fn drop_recent(&mut self) {
        self.recent.clear();
    }

    /// Takes the first `end` bytes off the recent traffic, and keeps the input and the replies.
    fn drop_output_before(&mut self, end: usize) {
        let mut kept = Vec::new();
        let mut start = 0;
        for line_end in memchr::memchr_iter(b'\n', &self.recent[..end]) {
            let line = &self.recent[start..line_end];
            if line.starts_with(SENT.as_bytes()) || self.is_reply(line) {
                kept.push(line);
            } else {
                self.has_dropped_output = true;
            }
            start = line_end + 1;
        }
        self.older.extend(&kept);
        self.recent.drain(..end);
    }

    fn is_reply(&self, received: &[u8]) -> bool {
        let Some(read_reply) = self.read_reply else { return false };
        let line = str::from_utf8(&received[RECEIVED.len()..]);
        line.is_ok_and(|line| read_reply(line.trim()).is_some())
    }

    /// The latest lines, of which none is missing.
    pub fn recent_text(&self) -> String {
        String::from_utf8_lossy(&self.recent).into_owned()
    }

    /// All that is kept, with a note in brackets wherever something is not.
    pub fn text(&mut self) -> String {
        let mut text = self.handshake.clone();
        let older = self.older.text();
        if self.older.has_gap() {
            text += INPUT_GAP;
            text.push('\n');
        }
        text += &older;
        if self.has_dropped_output {
            text += "[earlier lines are left out of its output]\n";
        }
        text + &self.recent_text()
    }
}

/// Where the first line in the second half of `lines` starts.
fn middle_line(lines: &[u8]) -> usize {
    let middle = lines.len() / 2;
    memchr::memchr(b'\n', &lines[middle..]).map_or(lines.len(), |line_end| middle + line_end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_handshake() -> Traffic {
        let mut traffic = Traffic::default();
        traffic.add_sent("uci\nisready\n");
        traffic.add_received(b"readyok");
        traffic.end_handshake();
        traffic
    }

    #[test]
    fn a_flood_of_output_costs_no_line_of_input() {
        let mut traffic = after_handshake();
        let long_command = "e2e4 ".repeat(50_000);
        for command in ["go 1", &long_command, "go 2"] {
            traffic.add_sent(command);
            for _ in 0..10_000 {
                traffic.add_received(b"info string > thinking");
            }
        }
        let text = traffic.text();
        let sent: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix(SENT)).collect();
        assert!(sent == ["uci", "isready", "go 1", &long_command, "go 2"]);
        assert!(text.len() < long_command.len() + 2 * MAX_RECENT);
    }

    #[test]
    fn endless_input_is_bounded_and_the_gap_is_marked() {
        let mut traffic = after_handshake();
        for _ in 0..4000 {
            traffic.add_sent(&"x".repeat(10_000));
        }
        let text = traffic.text();
        let start = "> uci\n> isready\n< readyok\n[earlier lines are left out of its input]\n> x";
        assert!(text.starts_with(start));
        assert!(text.len() < 10_000_000);
    }

    #[test]
    fn a_long_session_keeps_its_replies_and_abbreviates_its_positions() {
        let mut traffic = after_handshake();
        traffic.keep_replies(crate::protocol::uci::reply_in);
        for _game in 0..100 {
            let mut position = "position startpos moves".to_owned();
            for _move in 0..100 {
                position += " g1f3 g8f6";
                traffic.add_sent(&format!("{position}\ngo\n"));
                traffic.add_received(b"info depth 1");
                traffic.add_received(b"bestmove g1f3");
            }
            traffic.drop_output();
        }
        let text = traffic.text();
        assert_eq!(text.matches("> go\n< bestmove g1f3\n").count(), 10_000);
        assert!(text.contains("< bestmove g1f3\n+ g1f3 g8f6\n> go\n"));
        assert!(!text.contains(INPUT_GAP) && text.len() < 1_500_000);
    }
}
