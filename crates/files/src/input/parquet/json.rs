//! Values of each Arrow type that Parquet is decoded into, as JSON.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowPrimitiveType, Date32Type, Decimal128Type, Decimal256Type, DecimalType, Float16Type,
    Float32Type, Float64Type, Time32MillisecondType, Time64MicrosecondType, Time64NanosecondType,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
};
use arrow_array::{Array, ArrayAccessor, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use serde::Serialize;

use crate::input::MAX_ROW_BYTES;

/// Adds the value with this number to a line. Once the line is too long for a row, it may stop
/// anywhere, since a few bytes of a file can stand for gigabytes of text.
pub type Speller = Box<dyn Fn(usize, &mut Vec<u8>) + Send>;

pub fn speller(array: &dyn Array) -> Speller {
    let spell = spell_values(array);
    let Some(nulls) = array.nulls().cloned() else { return spell };
    Box::new(move |at, line| if nulls.is_null(at) { put(line, ()) } else { spell(at, line) })
}

fn spell_values(array: &dyn Array) -> Speller {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond};
    let (millis, micros, nanos) =
        (SignedDuration::from_millis, SignedDuration::from_micros, SignedDuration::from_nanos);
    downcast_integer_array! {
        array => each(array, put),
        DataType::Boolean => each(array.as_boolean(), put),
        DataType::Float16 => {
            each(array.as_primitive::<Float16Type>(), |line, number| put(line, number.to_f32()))
        }
        DataType::Float32 => each(array.as_primitive::<Float32Type>(), put),
        DataType::Float64 => each(array.as_primitive::<Float64Type>(), put),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array),
        DataType::Utf8View => {
            let texts = array.as_string_view().clone();
            Box::new(move |at, line| put_text(line, texts.value(at)))
        }
        DataType::BinaryView => {
            let values = array.as_binary_view().clone();
            Box::new(move |at, line| put_binary(line, values.value(at)))
        }
        DataType::FixedSizeBinary(_) => {
            let values = array.as_fixed_size_binary().clone();
            Box::new(move |at, line| put_hex(line, values.value(at)))
        }
        DataType::Date32 => each(array.as_primitive::<Date32Type>(), |line, days| {
            let day = since_1970(SignedDuration::from_hours(24 * i64::from(days)));
            put(line, day.map(|day| day.date().to_string()));
        }),
        DataType::Timestamp(Millisecond, _) => moments::<TimestampMillisecondType>(array, millis),
        DataType::Timestamp(Microsecond, _) => moments::<TimestampMicrosecondType>(array, micros),
        DataType::Timestamp(Nanosecond, _) => moments::<TimestampNanosecondType>(array, nanos),
        DataType::Time32(Millisecond) => times::<Time32MillisecondType>(array, millis),
        DataType::Time64(Microsecond) => times::<Time64MicrosecondType>(array, micros),
        DataType::Time64(Nanosecond) => times::<Time64NanosecondType>(array, nanos),
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            sequences(*b"[]", lists.value_offsets(), speller(lists.values()))
        }
        DataType::Map(..) if *array.as_map().key_type() == DataType::Utf8View => {
            let maps = array.as_map();
            let (key, value) = (speller(maps.keys()), speller(maps.values()));
            let member = move |at, line: &mut Vec<u8>| {
                key(at, line);
                line.push(b':');
                value(at, line);
            };
            sequences(*b"{}", maps.value_offsets(), Box::new(member))
        }
        DataType::Map(..) => {
            sequences(*b"[]", array.as_map().value_offsets(), speller(array.as_map().entries()))
        }
        DataType::Struct(fields) => {
            let keys = fields.iter().map(|field| serde_json::json!(field.name()).to_string() + ":");
            let values = array.as_struct().columns().iter().map(|column| speller(column));
            let members = Vec::from_iter(keys.zip(values));
            Box::new(move |at, line| {
                put_all(line, *b"{}", &members, |(key, value), line| {
                    line.extend_from_slice(key.as_bytes());
                    value(at, line);
                });
            })
        }
        // A column of nulls, or of intervals, whose months the crate does not decode.
        _ => Box::new(|_, line| put(line, ())),
    }
}

fn each<A, T>(array: &A, put: impl Fn(&mut Vec<u8>, T) + Send + 'static) -> Speller
where
    A: Clone + Send + 'static,
    for<'a> &'a A: ArrayAccessor<Item = T>,
{
    let array = array.clone();
    Box::new(move |at, line| put(line, ArrayAccessor::value(&&array, at)))
}

fn decimals<T: DecimalType>(array: &dyn Array) -> Speller {
    let numbers = array.as_primitive::<T>().clone();
    Box::new(move |at, line| line.extend_from_slice(numbers.value_as_string(at).as_bytes()))
}

/// `None` beyond the year 9999, as DuckDB's `infinity` is.
fn since_1970(time: SignedDuration) -> Option<DateTime> {
    DateTime::from(date(1970, 1, 1)).checked_add(time).ok()
}

fn moments<T: ArrowPrimitiveType<Native = i64>>(
    array: &dyn Array,
    unit: fn(i64) -> SignedDuration,
) -> Speller {
    let zone = if matches!(array.data_type(), DataType::Timestamp(_, Some(_))) { "Z" } else { "" };
    each(array.as_primitive::<T>(), move |line, count| {
        put(line, since_1970(unit(count)).map(|moment| format!("{moment}{zone}")));
    })
}

fn times<T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &dyn Array,
    unit: fn(i64) -> SignedDuration,
) -> Speller {
    each(array.as_primitive::<T>(), move |line, count: T::Native| {
        put(line, Time::midnight().wrapping_add(unit(count.into())).to_string());
    })
}

/// Each value is the elements between two offsets.
fn sequences(brackets: [u8; 2], offsets: &[i32], element: Speller) -> Speller {
    let offsets = offsets.to_vec();
    Box::new(move |at, line| {
        put_all(line, brackets, offsets[at] as usize..offsets[at + 1] as usize, &element);
    })
}

fn put_all<T>(
    line: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    put_item: impl Fn(T, &mut Vec<u8>),
) {
    line.push(open);
    for (at, item) in items.into_iter().enumerate() {
        if line.len() > MAX_ROW_BYTES {
            return;
        }
        line.extend((at > 0).then_some(b','));
        put_item(item, line);
    }
    line.push(close);
}

/// A float that is not finite is null.
fn put(line: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(line, &value).expect("a plain value can always be written to memory");
}

fn put_text(line: &mut Vec<u8>, text: &str) {
    put(line, &text[..text.ceil_char_boundary(MAX_ROW_BYTES)]);
}

/// Some writers do not mark their strings as text.
fn put_binary(line: &mut Vec<u8>, bytes: &[u8]) {
    match str::from_utf8(&bytes[..bytes.len().min(MAX_ROW_BYTES)]) {
        Ok(text) => put(line, text),
        Err(_) => put_hex(line, bytes),
    }
}

fn put_hex(line: &mut Vec<u8>, bytes: &[u8]) {
    put(line, hex::encode(&bytes[..bytes.len().min(MAX_ROW_BYTES)]));
}
