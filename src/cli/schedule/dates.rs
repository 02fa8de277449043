//! Dates as people write them, where only one reading is possible.

use jiff::civil::Date;

/// Takes the year first, with any time of day after it, as spreadsheets add.
pub fn parse(text: &str) -> Result<Date, &'static str> {
    let date = text.trim().split([' ', 'T']).next().unwrap_or_default().replace(['/', '.'], "-");
    if date.find('-') != Some(4) {
        return Err(
            "write the year first, as in 2027-01-31, since a day and a month can be taken for each other",
        );
    }
    Date::strptime("%Y-%m-%d", date).map_err(|_| "there is no such date; write one like 2027-01-31")
}

pub fn days_between(start: Date, date: Date) -> i64 {
    date.duration_since(start).as_hours() / 24
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_only_what_is_unambiguous() {
        for text in
            ["2027-02-01", " 2027/2/1", "2027.02.01", "2027-02-01 00:00:00", "2027-02-01T00:00:00Z"]
        {
            assert_eq!(parse(text), Ok(jiff::civil::date(2027, 2, 1)), "{text}");
        }
        for text in ["01/02/2027", "1-2-27", "2027-02-29", "46419", ""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
