//! Parsers for flags' values.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;

use crate::index::DEFAULT_INDEX_MEMORY;

/// A year is as good as for ever, and cannot overflow a clock or a header.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub fn range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    const FORMS: &str = "write 4, 4..6 (both included), 4.. or ..6";
    let bound = |text: &str| match text.trim() {
        "" => Ok(None),
        digits => digits.parse().map(Some).map_err(|_| FORMS),
    };
    let (min, max) = text.split_once("..").unwrap_or((text, text));
    match (bound(min)?, bound(max)?) {
        (None, None) => Err(FORMS),
        (Some(min), Some(max)) if min > max => Err("its min is above its max"),
        (min, max) => Ok(min.unwrap_or(0)..=max.unwrap_or(u64::MAX)),
    }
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
        let bounds = |text| {
            let (min, max) = range(text).ok()?.into_inner();
            Some(((min > 0).then_some(min), (max < u64::MAX).then_some(max)))
        };
        assert_eq!(bounds("4"), Some((Some(4), Some(4))));
        assert_eq!(bounds("4..6"), Some((Some(4), Some(6))));
        assert_eq!(bounds("4.."), Some((Some(4), None)));
        assert_eq!(bounds("..6"), Some((None, Some(6))));
        for text in ["", "..", "6..4", "4-6", "4...6", "-1"] {
            assert_eq!(bounds(text), None, "{text}");
        }
    }
}
