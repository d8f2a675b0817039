//! Drives headless Chromium over its DevTools pipe, on files and on loopback only.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Chromium {
    child: Child,
    messages: Receiver<Value>,
    /// The id of the DevTools session of the one tab.
    session: Option<Value>,
    /// How many calls have been made, which is also the id of the latest.
    calls: u64,
    /// The events that the browser has sent since the page was opened.
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

fn spawn_browser(profile: &Path) -> Child {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let program = names.into_iter().find_map(|name| which::which(name).ok());
    let program = program.expect("Chromium is not on PATH");

    // The pipe uses file descriptors 3 and 4, so a shell redirects them to its stdin and stdout.
    let mut command = Command::new("sh");
    command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#]).arg(program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

/// Starts a thread that parses the browser's messages, each of which ends in a zero byte.
fn read_messages(output: ChildStdout) -> Receiver<Value> {
    let (sender, messages) = channel();
    std::thread::spawn(move || {
        for text in BufReader::new(output).split(0).map_while(Result::ok) {
            if sender.send(serde_json::from_slice(&text).unwrap()).is_err() {
                break;
            }
        }
    });
    messages
}

impl Chromium {
    /// Starts the browser with one blank tab.
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut child = spawn_browser(profile.path());
        let messages = read_messages(child.stdout.take().unwrap());
        let mut browser =
            Self { child, messages, session: None, calls: 0, events: vec![], _profile: profile };

        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("Chromium does not answer")
    }

    /// Calls a DevTools method and returns its result. Events that come meanwhile are kept.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.child.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Opens a file in a window of this width, and waits until it has loaded.
    pub fn open(&mut self, file: &Path, width: u32) {
        self.visit(&format!("file://{}", file.display()), width);
    }

    /// As [`Self::open`], for an address.
    pub fn visit(&mut self, url: &str, width: u32) {
        let no_animation = json!([{ "name": "prefers-reduced-motion", "value": "reduce" }]);
        self.call("Emulation.setEmulatedMedia", json!({ "features": no_animation }));
        let size =
            json!({ "width": width, "height": 720, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.events.clear();
        self.call("Page.navigate", json!({ "url": url }));
        self.wait_for_load();
    }

    /// Presses Back, and waits until the page has loaded.
    pub fn go_back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let earlier = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        self.events.clear();
        self.call("Page.navigateToHistoryEntry", json!({ "entryId": earlier["id"] }));
        self.wait_for_load();
    }

    fn wait_for_load(&mut self) {
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The value of a JavaScript expression in the page.
    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// Saves a picture of the page as `name`, if `RUNGS_SCREENSHOTS` names a folder for them.
    pub fn screenshot(&mut self, name: &str) {
        use base64ct::{Base64, Encoding};
        if let Some(folder) = std::env::var_os("RUNGS_SCREENSHOTS") {
            let taken = self.call("Page.captureScreenshot", json!({}));
            let png = Base64::decode_vec(taken["data"].as_str().unwrap()).unwrap();
            std::fs::write(Path::new(&folder).join(name).with_extension("png"), png).unwrap();
        }
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    /// Clicks with the mouse on the middle of an element.
    pub fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector('{selector}')");
        self.value(&format!("{element}.scrollIntoView({{block: 'center'}})"));
        let area = self.value(&format!("{element}.getBoundingClientRect().toJSON()"));
        let edge = |side: &str| area[side].as_f64().unwrap();
        let x = (edge("left") + edge("right")) / 2.0;
        let y = (edge("top") + edge("bottom")) / 2.0;
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Whatever the page has put on the console, and any request that is neither for the page
    /// itself nor to loopback.
    pub fn complaints(&mut self) -> Vec<Value> {
        // A call collects the events that are still in the pipe.
        self.value("0");
        let is_complaint = |event: &&Value| match event["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => {
                let url = event["params"]["request"]["url"].as_str().unwrap_or_default();
                event["params"]["type"] != "Document" && !url.starts_with("http://127.0.0.1:")
            }
            _ => false,
        };
        self.events.iter().filter(is_complaint).cloned().collect()
    }
}

impl Drop for Chromium {
    /// The browser exits by itself once its pipe is closed.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
