//! Numbers as text, in the formats of C's `printf`, which MLIR's runners use.

use crate::Number;

/// `%g`.
pub(crate) fn general(value: f64) -> String {
    Conversion { letter: 'g', ..Conversion::default() }.float(value)
}

/// Formats `arguments` as C does. A conversion that has no argument stays as it is.
pub fn printf(format: &str, arguments: impl IntoIterator<Item = (Number, i64)>) -> String {
    let mut text = String::new();
    let mut rest = format;
    let mut arguments = arguments.into_iter();
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        rest = after;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
        } else if let Some((conversion, after)) = Conversion::parse(after)
            && let Some((number, bits)) = arguments.next()
        {
            text.push_str(&conversion.apply(number, bits));
            rest = after;
        } else {
            text.push('%');
        }
    }
    text + rest
}

#[derive(Default)]
struct Conversion<'a> {
    flags: &'a str,
    width: u8,
    precision: Option<u8>,
    letter: char,
}

impl<'a> Conversion<'a> {
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let split = |text: &'a str, set: &str| {
            text.split_at(text.find(|c| !set.contains(c)).unwrap_or(text.len()))
        };
        let (flags, rest) = split(text, "-+ #0");
        let (sizes, rest) = split(rest, "0123456789.");
        let number = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse().ok() };
        let (width, precision) = match sizes.split_once('.') {
            Some((width, precision)) => (number(width)?, Some(number(precision)?)),
            None => (number(sizes)?, None),
        };
        let mut rest = split(rest, "hlLzjt").1.chars();
        let letter = rest.next().filter(|&letter| "diuxXocfFeEgG".contains(letter))?;
        Some((Self { flags, width, precision, letter }, rest.as_str()))
    }

    fn apply(&self, number: Number, bits: i64) -> String {
        let digits = usize::from(self.precision.unwrap_or(1));
        let unsigned = number.unsigned(bits);
        let text = match self.letter.to_ascii_lowercase() {
            'd' | 'i' if bits < 0 && number.width > 1 => {
                format!("-{:0digits$}", bits.unsigned_abs())
            }
            'd' | 'i' | 'u' => format!("{unsigned:0digits$}"),
            'x' if self.flags.contains('#') => format!("0x{unsigned:0digits$x}"),
            'x' => format!("{unsigned:0digits$x}"),
            'o' => format!("{unsigned:0digits$o}"),
            'c' => char::from(bits as u8).to_string(),
            _ => self.float(number.decode(bits)),
        };
        self.pad(if self.letter.is_ascii_uppercase() { text.to_uppercase() } else { text })
    }

    fn pad(&self, text: String) -> String {
        let positive = ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("");
        let (sign, digits) =
            text.strip_prefix('-').map_or((positive, &*text), |digits| ("-", digits));
        let room = usize::from(self.width).saturating_sub(sign.len() + digits.len());
        match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, _) => format!("{sign}{digits}{}", " ".repeat(room)),
            (_, true) => format!("{sign}{}{digits}", "0".repeat(room)),
            _ => format!("{}{sign}{digits}", " ".repeat(room)),
        }
    }

    fn float(&self, value: f64) -> String {
        let precision = usize::from(self.precision.unwrap_or(6));
        if !value.is_finite() {
            let sign = if value.is_sign_negative() { "-" } else { "" };
            return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
        }
        let scientific = |decimals: usize| {
            let text = format!("{value:.decimals$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            (digits.to_owned(), exponent.parse::<isize>().unwrap_or(0))
        };
        let trim = |digits: String| {
            if digits.contains('.') {
                digits.trim_end_matches('0').trim_end_matches('.').to_owned()
            } else {
                digits
            }
        };
        let decimals = precision.saturating_sub(1);
        match (self.letter.to_ascii_lowercase(), scientific(decimals)) {
            ('f', _) => format!("{value:.precision$}"),
            ('e', _) => {
                let (digits, exponent) = scientific(precision);
                format!("{digits}e{exponent:+03}")
            }
            (_, (_, exponent)) if (-4..=decimals as isize).contains(&exponent) => {
                trim(format!("{value:.*}", decimals.saturating_add_signed(-exponent)))
            }
            (_, (digits, exponent)) => format!("{}e{exponent:+03}", trim(digits)),
        }
    }
}

#[cfg(test)]
mod tests {
    use spirel_ir::FloatKind;

    use super::*;

    #[test]
    fn general_switches_to_an_exponent_where_c_does() {
        let values = [0.0, 3.3, 999999.0, 999999.5, 0.0001, 0.00001234, -1e100, f64::INFINITY];
        assert_eq!(
            values.map(general),
            ["0", "3.3", "999999", "1e+06", "0.0001", "1.234e-05", "-1e+100", "inf"]
        );
    }

    #[test]
    fn printf_follows_flags_widths_and_precisions() {
        let int = Number::int(32);
        let float = Number::float(FloatKind::F32);
        let arguments = [
            (int, -7),
            (int, -1),
            (int, 255),
            (float, float.encode(2.5)),
            (float, float.encode(1500.0)),
        ];
        assert_eq!(
            printf("%04d|%lu|%-4X|%+.2f|%.1e|%%|%d", arguments),
            "-007|4294967295|FF  |+2.50|1.5e+03|%|%d"
        );
    }
}
