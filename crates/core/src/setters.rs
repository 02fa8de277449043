//! Ways to fill in structs that may gain fields: chained setters, and `build!`.

use std::ops::{Bound, RangeBounds, RangeInclusive};

/// Writes a method for each field, of the same name, that sets it and returns the options.
/// A function after `=>` turns the argument into the field's value.
#[macro_export]
macro_rules! setters {
    ($($field:ident: $argument:ty $(=> $convert:expr)?),* $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $argument) -> Self {
            $(let $field = $convert($field);)?
            self.$field = $field;
            self
        }
    )*};
}

/// A struct expression for a type of this crate that is closed to them elsewhere, because it may gain
/// fields. Those that are not named have their defaults.
#[macro_export]
macro_rules! build {
    ($type:ty { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut built = <$type>::default();
        $($(let $field = $value;)? built.$field = $field;)*
        built
    }};
}

/// Any kind of range, with both ends included.
pub fn inclusive(range: impl RangeBounds<u64>) -> RangeInclusive<u64> {
    let min = match range.start_bound() {
        Bound::Included(&min) => min,
        Bound::Excluded(&below) => below.saturating_add(1),
        Bound::Unbounded => 0,
    };
    match range.end_bound() {
        Bound::Included(&max) => min..=max,
        Bound::Excluded(0) => RangeInclusive::new(min.max(1), 0),
        Bound::Excluded(&above) => min..=above - 1,
        Bound::Unbounded => min..=u64::MAX,
    }
}

pub fn strings(words: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    words.into_iter().map(Into::into).collect()
}
