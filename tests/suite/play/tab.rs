//! The page of `rungs play` in Chromium, used as a person uses it.

use serde_json::{Value, json};

use super::served::{Client, Served};
use crate::html::chromium::Chromium;
use crate::support::wait_until;

// The widths of the browser's window, in pixels. It is 720 high.
pub const PHONE: u32 = 390;
pub const DESKTOP: u32 = 1200;

/// The value of the choice of levels that asks for a blind game.
pub const BLIND: &str = "";

pub struct Tab {
    pub browser: Chromium,
    pub width: u32,
}

impl Tab {
    pub fn new(width: u32) -> Self {
        Self { browser: Chromium::start(), width }
    }

    pub fn is_phone(&self) -> bool {
        self.width == PHONE
    }

    /// Opens the page, and waits until it has nothing more to ask.
    pub fn open(&mut self, served: &Served) {
        self.browser.visit(&served.link.url(), self.width);
        self.settle();
    }

    /// Waits until the page has no request under way.
    pub fn settle(&mut self) {
        self.wait_for("document.body.ariaBusy === 'false'");
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        wait_until(|| self.browser.value(condition) == true);
    }

    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        self.browser.value(expression)
    }

    /// The text that is shown in the element with this `id`, with single spaces.
    pub fn text(&mut self, id: &str) -> String {
        let text = self.value(&format!("document.getElementById('{id}').innerText"));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Asserts that the element with this `id` has `phrase`, and is on the screen without scrolling.
    #[track_caller]
    pub fn shows(&mut self, id: &str, phrase: &str) {
        let text = self.text(id);
        assert!(text.contains(phrase), "no `{phrase}` in `{text}` at width {}", self.width);
        let area = self.value(&format!(
            "scrollTo(0, 0), document.getElementById('{id}').getBoundingClientRect().toJSON()"
        ));
        assert!(area["height"].as_f64() > Some(0.0), "#{id} is hidden");
        assert!(area["bottom"].as_f64() <= Some(720.0), "#{id} is off the screen: {area}");
    }

    pub fn count(&mut self, selector: &str) -> u64 {
        self.value(&format!("document.querySelectorAll('{selector}').length")).as_u64().unwrap()
    }

    pub fn plies(&mut self) -> u64 {
        self.value("view.game.moves.length").as_u64().unwrap()
    }

    pub fn focused(&mut self, selector: &str) -> bool {
        self.value(&format!("document.activeElement.matches('{selector}')")) == true
    }

    /// The middle of an element, once it is on the screen and enabled.
    pub fn middle_of(&mut self, selector: &str) -> [f64; 2] {
        let element = format!("document.querySelector('{selector}')");
        self.wait_for(&format!("!{element}.closest('[aria-disabled=true]')"));
        let area = self.value(&format!(
            "{element}.scrollIntoView({{block: 'nearest'}}), {element}.getBoundingClientRect().toJSON()"
        ));
        let edge = |side: &str| area[side].as_f64().unwrap();
        [edge("left").midpoint(edge("right")), edge("top").midpoint(edge("bottom"))]
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], clicks: u32) {
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": clicks });
        self.browser.call("Input.dispatchMouseEvent", event);
    }

    /// Clicks at a point. `clicks` is 2 for the second click of a double-click.
    pub fn click_at(&mut self, point: [f64; 2], clicks: u32) {
        self.mouse("mousePressed", point, clicks);
        self.mouse("mouseReleased", point, clicks);
    }

    /// Clicks on an element without waiting for what follows, and returns where.
    pub fn poke(&mut self, selector: &str) -> [f64; 2] {
        let point = self.middle_of(selector);
        self.click_at(point, 1);
        point
    }

    pub fn click(&mut self, selector: &str) {
        self.poke(selector);
        self.settle();
    }

    /// Clicks on each of the squares that `names` lists.
    pub fn click_squares(&mut self, names: &str) {
        for name in names.split(' ') {
            self.click(&format!("#at-{name}"));
        }
    }

    /// Drags from one element to another: with a finger on a phone, and otherwise with the mouse.
    pub fn drag(&mut self, from: &str, to: &str) {
        let from = self.middle_of(from);
        let to = self.middle_of(to);
        if self.is_phone() {
            let points = [from, to].map(|[x, y]| json!([{ "x": x, "y": y }]));
            let [from, to] = points;
            for (kind, points) in [("touchStart", from), ("touchMove", to), ("touchEnd", json!([]))]
            {
                let event = json!({ "type": kind, "touchPoints": points });
                self.browser.call("Input.dispatchTouchEvent", event);
            }
        } else {
            self.mouse("mousePressed", from, 1);
            self.mouse("mouseMoved", to, 0);
            self.mouse("mouseReleased", to, 1);
        }
        self.settle();
    }

    /// Presses Enter, which also pushes a button that has the focus.
    pub fn press_enter(&mut self) {
        for event in [
            json!({ "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13 }),
            json!({ "type": "keyUp", "key": "Enter", "windowsVirtualKeyCode": 13 }),
        ] {
            self.browser.call("Input.dispatchKeyEvent", event);
        }
        self.settle();
    }

    /// Replaces the text of the field with this `id`.
    pub fn fill(&mut self, id: &str, text: &str) {
        self.value(&format!(
            "document.getElementById('{id}').focus(), document.activeElement.select()"
        ));
        self.browser.call("Input.insertText", json!({ "text": text }));
    }

    pub fn type_move(&mut self, text: &str) {
        self.fill("move", text);
        self.press_enter();
    }

    /// Fills in the dialog for a new game, which must be open, and sends it.
    pub fn start_game(&mut self, person: &str, level: &str, seat: usize) {
        self.fill("who", person);
        self.value(&format!("[level.value, seat.value] = ['{level}', '{seat}']"));
        self.click("#start");
    }

    pub fn resign(&mut self) {
        self.poke("#resign");
        self.click("#confirm-resign");
    }

    /// Presses the button for a game's first hint or take-back, and confirms that.
    pub fn take_first_help(&mut self, button: &str) {
        self.poke(button);
        self.click("#confirm-help");
    }

    /// Another tab of this browser.
    pub fn other_tab(&mut self, served: &Served) -> Client {
        let found = self.browser.call("Network.getCookies", json!({ "urls": [served.link.url()] }));
        Client::with_key(&served.link, found["cookies"][0]["value"].as_str().unwrap())
    }

    pub fn screenshot(&mut self, name: &str) {
        self.browser.screenshot(&format!("{name}-{}", self.width));
    }

    /// Asserts that the page has logged nothing, and is no wider than the window.
    #[track_caller]
    pub fn assert_sound(&mut self) {
        assert_eq!(self.browser.complaints(), Vec::<Value>::new());
        let page = "document.documentElement";
        assert_eq!(self.value(&format!("{page}.scrollWidth - {page}.clientWidth")), 0);
    }
}
