//! Numbers as people type and read them.

/// Whether `mark` may be a thousands separator in `text`, as in `6.000` or `1,500`. Such a number
/// is a fraction in some locales and thousands in others.
pub fn has_thousands_mark(text: &str, mark: char) -> bool {
    let Some((before, after)) = text.trim_start_matches(['+', '-']).split_once(mark) else {
        return false;
    };
    let are_digits = before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit());
    are_digits && (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
}

/// Reads a finite number with a decimal point, or with a comma that cannot mark thousands.
pub fn parse_decimal(text: &str) -> Option<f64> {
    let text = text.trim();
    if has_thousands_mark(text, ',') {
        return None;
    }
    let number: f64 = text.replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

/// Reads a whole number such as `6000`, `6_000`, `6k`, `1.5M` or `6e3`.
pub fn parse_count(text: &str) -> Option<u64> {
    /// Up to this, an `f64` holds every whole number.
    const MAX_EXACT: f64 = (1u64 << 53) as f64;

    // The usual case needs no copy of the text.
    if let Ok(count) = text.parse() {
        return Some(count);
    }
    let text = text.trim().replace('_', "").to_ascii_lowercase();
    if let Ok(count) = text.parse() {
        return Some(count);
    }
    let without_suffix = text.trim_end_matches(['k', 'm', ' ']);
    if has_thousands_mark(&text, '.') || has_thousands_mark(without_suffix, ',') {
        return None;
    }

    // A suffix becomes an exponent, since multiplying by it would round.
    let value = if let Some(thousands) = text.strip_suffix('k') {
        parse_decimal(&format!("{}e3", thousands.trim()))?
    } else if let Some(millions) = text.strip_suffix('m') {
        parse_decimal(&format!("{}e6", millions.trim()))?
    } else {
        text.parse().ok()?
    };
    let is_whole = (0.0..=MAX_EXACT).contains(&value) && value.fract() == 0.0;
    is_whole.then_some(value as u64)
}

/// Reads a share such as `0.6` or `60%`. Both forms give exactly the same `f64`.
fn parse_share(text: &str) -> Option<f64> {
    let text = text.trim();
    match text.strip_suffix('%') {
        Some(percent) => parse_decimal(&format!("{}e-2", percent.trim())),
        None => parse_decimal(text),
    }
}

/// The lowest and the highest share that are allowed.
#[derive(Clone, Copy)]
pub struct ShareRange(pub f64, pub f64);

impl ShareRange {
    /// Reads a share within this range. The error is a message that states the range.
    pub fn parse(self, text: &str) -> Result<f64, String> {
        let Self(low, high) = self;
        match parse_share(text) {
            // Adding zero turns -0 into 0. Otherwise the two would give a run different hashes.
            Some(share) if (low..=high).contains(&share) => Ok(share + 0.0),
            _ => Err(format!("give a share from {low} to {high}; 0.25 and \"25%\" are the same")),
        }
    }
}

/// Writes `60000` as `60,000`.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// Writes a count with its noun: `1 game`, `2,000 games`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Writes a measured share to one decimal: `61.7%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// Writes a share that the user chose, with no trailing zeros: `60%`, `52.25%`.
pub fn chosen_percent(share: f64) -> String {
    format!("{}%", (share * 1e10).round() / 1e8)
}

/// Rounds an estimate up to two significant digits.
pub fn round_up(count: u64) -> u64 {
    let unit = 10u64.pow(count.max(10).ilog10() - 1);
    count.div_ceil(unit) * unit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_every_usual_form() {
        for text in ["6000", "6_000", "6k", " 6 K ", "6e3", "0.006M", "6000.0", "6,0k"] {
            assert_eq!(parse_count(text), Some(6000), "{text}");
        }
        for text in
            ["", "-1", "1.5", "k", "inf", "nan", "1e30", "6,000", "6.000", "6000,000", "1,500k"]
        {
            assert_eq!(parse_count(text), None, "{text}");
        }
    }

    #[test]
    fn a_percentage_equals_its_decimal() {
        for tenths in 0..1000 {
            let percentage = format!("{}.{}%", tenths / 10, tenths % 10);
            assert_eq!(parse_share(&percentage), parse_share(&format!("0.{tenths:03}")));
        }
        assert_eq!(["0,605", "60,5 %", "nan"].map(parse_share), [Some(0.605), Some(0.605), None]);
    }

    #[test]
    fn numbers_are_written_for_reading() {
        assert_eq!(counted(1_002_003, "game"), "1,002,003 games");
        assert_eq!(chosen_percent(0.57), "57%");
        assert_eq!([0, 7, 101, 2_340].map(round_up), [0, 7, 110, 2_400]);
    }
}
