//! Messages as JSON, converted by the contract's descriptors, and the memory that this takes.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MessageDescriptor, MethodDescriptor, Value,
};

use super::errors::Fault;
use super::wire::fields;

/// prost-reflect keeps a message's fields in a B-tree, whose one node has room for eleven.
const FIELDS_BYTES: usize = 14 * size_of::<Value>();
/// An entry of a list that has just doubled.
const VALUE_BYTES: usize = 2 * size_of::<Value>();
/// Text is held as it came, in the tree, and in a buffer that doubles as it is written.
const BYTES_PER_BYTE: usize = 4;
/// A parser's error may quote any amount of the request, and a status must stay short.
const LONGEST_QUOTE: usize = 200;

/// The contract, the standard services, and the details of errors.
pub static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = DescriptorPool::new();
    for descriptors in [
        crate::proto::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ] {
        pool.decode_file_descriptor_set(descriptors).expect("the descriptors are sound");
    }
    pool
});

/// The method at a path such as `/rungs.v1.PuzzleService/Check`.
pub fn find_method(path: &str) -> Option<MethodDescriptor> {
    let (service, name) = path.strip_prefix('/')?.split_once('/')?;
    let service = SCHEMA.services().find(|known| known.full_name() == service)?;
    service.methods().find(|method| method.name() == name)
}

/// The most that parsing takes. Punctuation within strings is counted too, which errs high.
pub fn parsing_bytes(json: &[u8]) -> usize {
    let bytes = |mark: &u8| match mark {
        b'{' => FIELDS_BYTES,
        b'[' => 2 * VALUE_BYTES,
        b',' => VALUE_BYTES,
        _ => BYTES_PER_BYTE,
    };
    json.iter().map(bytes).sum()
}

pub fn to_protobuf(descriptor: MessageDescriptor, json: &[u8]) -> Result<Vec<u8>, Fault> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut parser = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(descriptor.clone(), &mut parser)
        .and_then(|message| parser.end().map(|()| message))
        .map_err(|error| {
            Fault::invalid(faulty_field(descriptor, json), shorten(error.to_string()))
        })?;
    Ok(message.encode_to_vec())
}

/// Following the path costs a string for each key, so this is a second parse, after a failure.
fn faulty_field(descriptor: MessageDescriptor, json: &[u8]) -> String {
    let (mut parser, mut track) =
        (serde_json::Deserializer::from_slice(json), serde_path_to_error::Track::new());
    let tracked = serde_path_to_error::Deserializer::new(&mut parser, &mut track);
    let is_a_field = DynamicMessage::deserialize(descriptor, tracked).is_err_and(|e| e.is_data());
    let path = track.path();
    if is_a_field && path.iter().len() > 0 { shorten(path.to_string()) } else { "request".into() }
}

fn shorten(text: String) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// The most that writing a message as JSON takes.
pub fn writing_bytes(descriptor: &MessageDescriptor, message: &[u8]) -> usize {
    decoding_bytes(descriptor, message) + BYTES_PER_BYTE * message.len()
}

/// The most that decoding a message takes, beside its text.
fn decoding_bytes(descriptor: &MessageDescriptor, message: &[u8]) -> usize {
    let values = fields(message).map(|(key, value)| {
        let field = descriptor.get_field((key >> 3) as u32);
        match field.map(|field| (field.kind(), field.is_packed())) {
            Some((Kind::Message(inner), _)) => {
                VALUE_BYTES + decoding_bytes(&inner, &message[value])
            }
            Some((_, true)) => VALUE_BYTES * value.len(),
            _ => VALUE_BYTES,
        }
    });
    FIELDS_BYTES + values.sum::<usize>()
}

pub fn from_protobuf(descriptor: MessageDescriptor, message: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut json = Vec::with_capacity(2 * message.len());
    let message = DynamicMessage::decode(descriptor, message).map_err(failed)?;
    serde_json::to_writer(&mut json, &message).map_err(failed)?;
    Ok(json)
}

fn failed(error: impl std::error::Error) -> Fault {
    tracing::error!(%error, "cannot write a response as JSON");
    Fault::TaskFailed
}
