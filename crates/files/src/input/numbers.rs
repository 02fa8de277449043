//! Counts and scores, with a decimal point or comma and with thousands marked.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub fn parse(self, text: &str) -> Option<f64> {
        let text = text.trim_end_matches('%').trim_end();
        let digits = text.trim_start_matches(['-', '−', '+']);
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return None;
        }
        let (decimal, thousands) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
        let marks = [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];
        if let Some((first, rest)) = whole.split_once(marks) {
            let in_threes = rest.split(marks).all(|group| group.len() == 3);
            if !in_threes || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
        }
        let mut plain = whole.replace(marks, "");
        if !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        let size = plain.parse::<f64>().ok().filter(|size| size.is_finite())?;
        Some(if text.starts_with(['-', '−']) { 0.0 - size } else { size })
    }
}

pub fn is_number(text: &str) -> bool {
    Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text)).is_some()
}

/// Works out a column's decimal mark from all of its cells.
#[derive(Default)]
pub struct Notation {
    proven: Option<Decimal>,
    /// The first cell, such as `1,234`, that has a different value in each notation.
    doubtful: Option<String>,
    /// The first cell that contradicts those above it, and its line.
    pub conflict: Option<(u64, String)>,
}

impl Notation {
    /// Takes in a cell, and tells whether it is a number at all.
    pub fn observe(&mut self, line: u64, text: &str) -> bool {
        let needed = match (Decimal::Point.parse(text), Decimal::Comma.parse(text)) {
            (None, None) => return false,
            (Some(_), None) => Decimal::Point,
            (None, Some(_)) => Decimal::Comma,
            (Some(point), Some(comma)) => {
                if point != comma {
                    self.doubtful.get_or_insert_with(|| text.to_owned());
                }
                return true;
            }
        };
        if *self.proven.get_or_insert(needed) != needed {
            self.conflict.get_or_insert_with(|| (line, text.to_owned()));
        }
        true
    }

    /// A cell whose meaning no other cell settles.
    pub fn doubt(&self) -> Option<&str> {
        self.doubtful.as_deref().filter(|_| self.proven.is_none())
    }

    /// In doubt, every mark in the column has three digits after it, as thousands do.
    pub fn decimal(&self) -> Decimal {
        match self.doubt() {
            Some(text) if text.contains('.') => Decimal::Comma,
            _ => self.proven.unwrap_or(Decimal::Point),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> Vec<Option<f64>> {
        let mut notation = Notation::default();
        for cell in cells {
            notation.observe(1, cell);
        }
        cells.iter().map(|cell| notation.decimal().parse(cell)).collect()
    }

    #[test]
    fn the_whole_column_settles_the_decimal_mark() {
        assert_eq!(read(&["1.250", "0.5"]), [Some(1.25), Some(0.5)]);
        assert_eq!(read(&["1.250", "0,5"]), [Some(1250.0), Some(0.5)]);
        assert_eq!(read(&["1,250", "800"]), [Some(1250.0), Some(800.0)]);
        assert_eq!(read(&["1 250", "−2e3", "1.5E+2"]), [Some(1250.0), Some(-2000.0), Some(150.0)]);
    }

    #[test]
    fn words_that_rust_reads_as_floats_are_not_numbers() {
        assert_eq!(read(&["nan", "inf", "infinity", "e", ".", ""]), [None; 6]);
    }
}
