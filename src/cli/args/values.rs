//! Parsers for flags' values.

use std::ops::Bound;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rungs::game::Choice;
use rungs_core::index::DEFAULT_INDEX_MEMORY;
use rungs_core::puzzle::Bounds;

/// Longer times are cut to a year, so that they cannot overflow a clock or a header.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub fn range(text: &str) -> Result<Bounds, &'static str> {
    const FORMS: &str = "write 4, 4..6 (both included), 4.. or ..6";
    let bound = |text: &str| match text.trim() {
        "" => Ok(None),
        digits => digits.parse().map(Some).map_err(|_| FORMS),
    };
    let (min, max) = text.split_once("..").unwrap_or((text, text));
    match (bound(min)?, bound(max)?) {
        (None, None) => Err(FORMS),
        (Some(min), Some(max)) if min > max => Err("its min is above its max"),
        (min, max) => {
            Ok([min, max].map(|end| end.map_or(Bound::Unbounded, Bound::Included)).into())
        }
    }
}

pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names)
        .map(|name| choices.iter().find(|choice| choice.0 == name).expect("clap checked it").1)
}

pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    humantime::parse_duration(text).map(|duration| duration.min(LONGEST))
}

pub fn default_index_memory() -> ByteSize {
    ByteSize(DEFAULT_INDEX_MEMORY as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_inclusive_and_may_be_open() {
        use Bound::{Included, Unbounded};
        let bounds = |text| range(text).ok();
        assert_eq!(bounds("4"), Some((Included(4), Included(4))));
        assert_eq!(bounds("4..6"), Some((Included(4), Included(6))));
        assert_eq!(bounds("4.."), Some((Included(4), Unbounded)));
        assert_eq!(bounds("..6"), Some((Unbounded, Included(6))));
        for text in ["", "..", "6..4", "4-6", "4...6", "-1"] {
            assert_eq!(bounds(text), None, "{text}");
        }
    }
}
