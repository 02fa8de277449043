//! Dates as people and spreadsheets write them. A date that could be read in two ways is refused.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

const NOT_A_DATE: &str = "it is not a date; write one like 2027-01-31";
const DAY_NUMBER: &str =
    "it looks like a spreadsheet's number for a day; format the column as dates";
const EITHER_ORDER: &str = "write the year first, as in 2027-01-31, since nothing shows which \
    number is the day and which the month";
const MIXED_ORDERS: &str = "its day and month are not in the order of the dates above it; write \
    the year first, as in 2027-01-31";

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Where the year, the month and the day stand: year first, day first, and month first.
const ORDERS: [[usize; 3]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];

/// A year of two digits must be this close to the schedule's start. That rules out most wrong
/// orders, such as 27 February 2001 for `27/02/01`.
const SHORT_YEAR_REACH: i16 = 10;

/// The date that some text means in each of `ORDERS`, if any.
type Readings = [Option<Date>; 3];

/// Reads a date that stands alone, such as `2027-01-31` or `31 Jan 2027`.
pub fn parse_date(text: &str) -> Result<Date, &'static str> {
    only_date(readings(text, None)?.into_iter().flatten()).ok_or(EITHER_ORDER)
}

/// Reads the first date that is not frozen: a date, or `now` for the first that has begun nowhere.
pub fn parse_frozen_before(text: &str) -> Result<Date, &'static str> {
    if text.trim().eq_ignore_ascii_case("now") {
        first_date_not_begun(Timestamp::now())
    } else {
        parse_date(text)
    }
}

/// A date begins first in UTC+14.
fn first_date_not_begun(now: Timestamp) -> Result<Date, &'static str> {
    Offset::constant(14)
        .to_datetime(now)
        .date()
        .tomorrow()
        .map_err(|_| "the clock is past the year 9999")
}

/// Reads a column of dates near `start`. One date such as `14/02/2027` settles the order of day
/// and month for all. An error has the position of the date at fault.
pub fn parse_column<'a>(
    texts: impl Iterator<Item = &'a str>,
    start: Date,
) -> Result<Vec<Date>, (usize, &'static str)> {
    let (mut column, mut order_fits) = (Vec::new(), [true; 3]);
    for (at, text) in texts.enumerate() {
        let readings = readings(text, Some(start.year())).map_err(|fault| (at, fault))?;
        for (fits, reading) in order_fits.iter_mut().zip(readings) {
            *fits &= reading.is_some();
        }
        if !order_fits.contains(&true) {
            return Err((at, MIXED_ORDERS));
        }
        column.push(readings);
    }
    let settle = |(at, readings): (usize, Readings)| {
        let dates = readings.into_iter().zip(order_fits).filter(|&(_, fits)| fits);
        only_date(dates.filter_map(|(date, _)| date)).ok_or((at, EITHER_ORDER))
    };
    column.into_iter().enumerate().map(settle).collect()
}

/// The number of days from `start` to `date`, which is negative if `date` is earlier.
pub fn days_between(start: Date, date: Date) -> i64 {
    date.duration_since(start).as_hours() / 24
}

fn only_date(mut dates: impl Iterator<Item = Date>) -> Option<Date> {
    dates.next().filter(|&first| dates.all(|other| other == first))
}

fn readings(text: &str, near_year: Option<i16>) -> Result<Readings, &'static str> {
    // Spreadsheets count days from 1900 or from 1904, and a saved number does not say which.
    if text.trim().parse::<f64>().is_ok_and(|number| (1e4..1e5).contains(&number)) {
        return Err(DAY_NUMBER);
    }
    let parts = parts(text).ok_or(NOT_A_DATE)?;
    let names_month = parts.iter().any(|part| month_named(part).is_some());
    let readings = ORDERS.map(|order| {
        // Beside a month's name a short year comes last, as in Excel's `20-Feb-27`.
        let near_year = near_year.filter(|_| !names_month || order[0] == 2);
        date_of(order.map(|at| parts[at]), near_year)
    });
    let only = only_date(readings.into_iter().flatten());
    // These forms mean the same in every country, so they say nothing about the other dates.
    let is_universal = parts[0].len() == 4 || names_month;
    match readings {
        [None, None, None] => Err(NOT_A_DATE),
        _ if is_universal && only.is_some() => Ok([only; 3]),
        _ => Ok(readings),
    }
}

/// The first three numbers or names of months. This passes over a weekday, the `st` of `1st`, and
/// a time of day after the date.
fn parts(text: &str) -> Option<[&str; 3]> {
    let (mut parts, mut rest) = (Vec::new(), text);
    while parts.len() < 3 {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let ends_run = |c: char| !c.is_alphanumeric() || c.is_ascii_digit() != is_number;
        let run;
        (run, rest) = rest.split_at(rest.find(ends_run).unwrap_or(rest.len()));
        if is_number && run.len() == 8 && parts.is_empty() {
            parts.extend([&run[..4], &run[4..6], &run[6..]]);
        } else if is_number || month_named(run).is_some() {
            parts.push(run);
        }
    }
    // In `1 Feb 20:30`, the third number is an hour.
    let runs_on = matches!(rest.as_bytes(), [b':' | b'/' | b'.' | b'-', b'0'..=b'9', ..]);
    parts.try_into().ok().filter(|_| !runs_on)
}

fn date_of([year, month, day]: [&str; 3], near_year: Option<i16>) -> Option<Date> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, short) => (near_year? - SHORT_YEAR_REACH..=near_year? + SHORT_YEAR_REACH)
            .find(|year| year % 100 == short)?,
        _ => return None,
    };
    let number = |text: &str| text.parse().ok().filter(|_| text.len() <= 2);
    Date::new(year, month_named(month).or_else(|| number(month))?, number(day)?).ok()
}

/// The month with this English name, which may be cut to three letters or more.
fn month_named(text: &str) -> Option<i8> {
    let text = text.to_ascii_lowercase();
    let mut months = (1..).zip(MONTHS);
    months.find(|(_, name)| text.len() >= 3 && name.starts_with(&text)).map(|(month, _)| month)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn column(texts: &[&str]) -> Result<Vec<Date>, (usize, &'static str)> {
        parse_column(texts.iter().copied(), date(2027, 1, 1))
    }

    #[test]
    fn a_lone_date_must_have_one_reading() {
        for text in [
            "2027-02-01",
            " 2027/2/1",
            "2027.02.01",
            "20270201",
            "2027-02-01 00:00:00",
            "2027-02-01T00:00:00Z",
            "2027年2月1日",
            "1 Feb 2027",
            "Monday, February 1st, 2027",
        ] {
            assert_eq!(parse_date(text), Ok(date(2027, 2, 1)), "{text}");
        }
        assert_eq!(parse_date("46419"), Err(DAY_NUMBER));
        assert_eq!(parse_date("01/02/2027"), Err(EITHER_ORDER));
        for text in ["1-2-27", "2027-02-29", "2027-14-02", "1 janvier 2027 10:00", "²", ""] {
            assert_eq!(parse_date(text), Err(NOT_A_DATE), "{text}");
        }
    }

    #[test]
    fn a_date_is_frozen_from_ten_in_the_morning_before_it_in_utc() {
        let at = |time: &str| first_date_not_begun(time.parse().unwrap());
        assert_eq!(at("2027-02-28T09:59:59Z"), Ok(date(2027, 3, 1)));
        assert_eq!(at("2027-02-28T10:00:00Z"), Ok(date(2027, 3, 2)));
    }

    #[test]
    fn the_whole_column_settles_the_order() {
        for texts in [
            ["01/02/2027", "14/02/2027"],
            ["2/1/2027 0:00", "2/14/2027 0:00"],
            ["01.02.27", "14.02.27"],
            ["2/1/27", "2/14/27"],
            ["27-02-01", "27-02-14"],
            ["1-Feb-27", "14-Feb-27"],
            ["2027-02-01", "2/14/2027"],
        ] {
            assert_eq!(column(&texts), Ok(vec![date(2027, 2, 1), date(2027, 2, 14)]), "{texts:?}");
        }
        assert_eq!(column(&["20-Feb-27"]), Ok(vec![date(2027, 2, 20)]));
        assert_eq!(column(&["02/02/2027"]), Ok(vec![date(2027, 2, 2)]));
    }

    #[test]
    fn a_column_that_settles_nothing_is_refused() {
        assert_eq!(column(&["01/01/2027", "03/04/2027"]), Err((1, EITHER_ORDER)));
        assert_eq!(column(&["14 Feb 2027", "03/04/2027"]), Err((1, EITHER_ORDER)));
        assert_eq!(column(&["14/02/2027", "02/15/2027"]), Err((1, MIXED_ORDERS)));
        assert_eq!(column(&["2027-02-01", "1 Feb 20:30"]), Err((1, NOT_A_DATE)));
    }
}
