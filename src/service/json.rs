//! Calls in JSON, as the Connect protocol has them.
//!
//! A request is put into gRPC's framing for its handler, and the responses and the status are taken
//! out of it again. The contract's descriptors drive it all, so no RPC has code of its own here.

use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use http::header::{ALLOW, CONTENT_ENCODING, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, Kind, MessageDescriptor, MethodDescriptor, Value,
};
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::ErrorInfo;

use super::errors::Fault;
use super::runtime::Call;
use super::wire::fields;

/// prost-reflect keeps a message's fields in a B-tree, whose one node has room for eleven.
const FIELDS_BYTES: usize = 14 * size_of::<Value>();
/// An entry of a list that has just doubled.
const VALUE_BYTES: usize = 2 * size_of::<Value>();
/// Text is held as it came, in the tree, and in a buffer that doubles as it is written.
const BYTES_PER_BYTE: usize = 4;
/// More bytes than this are converted off the I/O threads.
const QUICK_TO_CONVERT: usize = 16 << 10;
/// A parser's error may quote any amount of the request, and a status must stay short.
const LONGEST_QUOTE: usize = 200;
const TIMEOUT: &str = "connect-timeout-ms";
pub const JSON: &str = "application/json";
const JSON_LINES: &str = "application/jsonl";

/// The contract, the health service, and the details of errors.
pub static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = DescriptorPool::new();
    for descriptors in [
        crate::proto::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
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

/// Converts `input`, once the call holds the memory that `measure` says it takes.
async fn convert<I: AsRef<[u8]> + Send + 'static, T: Send + 'static>(
    call: &Call,
    input: I,
    measure: impl FnOnce(&[u8]) -> usize + Send + 'static,
    conversion: impl FnOnce(&[u8]) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let is_quick = input.as_ref().len() <= QUICK_TO_CONVERT;
    let measuring = move || (measure(input.as_ref()), input);
    let (size, input) = if is_quick { measuring() } else { call.state.aside(measuring).await };
    let mut held = call.lease();
    call.cover(&mut held, size).await?;
    // The conversion goes on if the caller gives up, so it owns the lease.
    let converting = move || (conversion(input.as_ref()), held).0;
    if is_quick { converting() } else { call.state.aside(converting).await }
}

/// Gives the request as a gRPC client would have sent it. Its body may have `limit` bytes.
pub async fn read_request(
    call: &Call,
    request: Request<Body>,
    message: MessageDescriptor,
    limit: usize,
) -> Result<Request<Body>, Fault> {
    let (mut head, mut body) = request.into_parts();
    head.headers.remove("grpc-encoding");
    let (mut json, mut held) = (Vec::new(), call.lease());
    let reading = async {
        // The hint comes from `content-length`, so a body that is too long is refused unread.
        while body.size_hint().lower().saturating_add(json.len() as u64) <= limit as u64 {
            let Some(frame) = body.frame().await.transpose()? else { return Ok(()) };
            let Some(data) = frame.data_ref() else { continue };
            // Waiting would leave the caller free to fill HTTP/2's window.
            call.cover_now(&mut held, 2 * (json.len() + data.len()))?;
            json.extend_from_slice(data);
        }
        Err(Fault::RequestTooLarge { limit })
    };
    call.state.unless_stalled(reading).await??;
    let framed = convert(call, json, parsing_bytes, move |json| to_grpc(message, json)).await?;
    Ok(Request::from_parts(head, Body::new(Full::new(framed))))
}

/// The most that parsing takes. Punctuation within strings is counted too, which errs high.
fn parsing_bytes(json: &[u8]) -> usize {
    let bytes = |mark: &u8| match mark {
        b'{' => FIELDS_BYTES,
        b'[' => 2 * VALUE_BYTES,
        b',' => VALUE_BYTES,
        _ => BYTES_PER_BYTE,
    };
    json.iter().map(bytes).sum()
}

fn to_grpc(descriptor: MessageDescriptor, json: &[u8]) -> Result<Bytes, Fault> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut parser = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(descriptor.clone(), &mut parser)
        .and_then(|message| parser.end().map(|()| message))
        .map_err(|error| {
            Fault::invalid(faulty_field(descriptor, json), shorten(error.to_string()))
        })?;
    let size = message.encoded_len();
    let mut framed = Vec::with_capacity(5 + size);
    // Not compressed, and then its length.
    framed.push(0);
    framed.extend((size as u32).to_be_bytes());
    message.encode(&mut framed).expect("the buffer grows as needed");
    Ok(framed.into())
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

/// Makes each message a line, and leaves the status where gRPC has it. The headers wait for the
/// first message, so that a call that fails before sending any has its status in them.
pub async fn write_response(
    call: Arc<Call>,
    response: Response<Body>,
    message: MessageDescriptor,
) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let mut lines = Lines { call, body, message };
    let first = match lines.next().await.map(Frame::into_data) {
        Some(Ok(data)) => Frame::data(data),
        ended => {
            let trailers = ended.and_then(|last| last.err()?.into_trailers().ok());
            head.headers.extend(trailers.unwrap_or_default());
            return Response::from_parts(head, Body::empty());
        }
    };
    let rest = stream::unfold(lines, async |mut lines| Some((lines.next().await?, lines)));
    let frames = stream::iter([first]).chain(rest).map(Ok::<_, Status>).fuse();
    Response::from_parts(head, Body::new(StreamBody::new(frames)))
}

struct Lines {
    call: Arc<Call>,
    body: Body,
    message: MessageDescriptor,
}

impl Lines {
    async fn next(&mut self) -> Option<Frame<Bytes>> {
        let converted = match self.body.frame().await?.map(Frame::into_data) {
            Ok(Ok(data)) => {
                let (measured, written) = (self.message.clone(), self.message.clone());
                let measure = move |data: &[u8]| {
                    messages(data)
                        .map(|message| decoding_bytes(&measured, message))
                        .max()
                        .unwrap_or(0)
                        + BYTES_PER_BYTE * data.len()
                };
                convert(&self.call, data, measure, move |data| to_json(&written, data)).await
            }
            Ok(Err(trailers)) => return Some(trailers),
            Err(status) => Err(status.into()),
        };
        Some(converted.map_or_else(|fault| self.end_with(fault), Frame::data))
    }

    fn end_with(&mut self, fault: Fault) -> Frame<Bytes> {
        self.body = Body::empty();
        Frame::trailers(fault.into())
    }
}

/// The messages in a frame. tonic writes each whole, after a flag and its length.
fn messages(mut data: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (&[_, size @ ..], rest) = data.split_first_chunk::<5>()?;
        let message;
        (message, data) = rest.split_at(u32::from_be_bytes(size) as usize);
        Some(message)
    })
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

fn to_json(descriptor: &MessageDescriptor, data: &[u8]) -> Result<Bytes, Fault> {
    let mut lines = Vec::with_capacity(2 * data.len());
    for message in messages(data) {
        let message = DynamicMessage::decode(descriptor.clone(), message).map_err(failed)?;
        serde_json::to_writer(&mut lines, &message).map_err(failed)?;
        lines.push(b'\n');
    }
    Ok(lines.into())
}

fn failed(error: impl std::error::Error) -> Fault {
    tracing::error!(%error, "cannot write a response as JSON");
    Fault::TaskFailed
}

/// Checks a request's headers, and gives its deadline as gRPC does.
pub fn read_headers(headers: &mut HeaderMap) -> Result<(), Fault> {
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Fault::CompressedJson);
    }
    if let Some(timeout) = headers.get(TIMEOUT) {
        let digits = timeout.as_bytes();
        if !(1..=10).contains(&digits.len()) || !digits.iter().all(u8::is_ascii_digit) {
            return Err(Fault::invalid(TIMEOUT, "give milliseconds, in up to 10 digits"));
        }
        let timeout = HeaderValue::from_bytes(&[digits, b"m"].concat());
        headers.insert("grpc-timeout", timeout.expect("it is ASCII"));
    }
    Ok(())
}

/// Finishes a response whose messages are JSON already, and whose status is still gRPC's.
pub fn finish(response: Response<Body>, is_streamed: bool) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let failure = failure_in(&head.headers);
    for name in ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-accept-encoding"] {
        head.headers.remove(name);
    }
    if let Some(status) = failure {
        let (refusal, body) = error_response(&status).into_parts();
        head.status = refusal.status;
        head.headers.extend(refusal.headers);
        return Response::from_parts(head, body);
    }
    let content_type = if is_streamed { JSON_LINES } else { JSON };
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    let lines = BodyStream::new(body).try_filter_map(async |frame: Frame<Bytes>| {
        let Some(trailers) = frame.trailers_ref() else { return Ok(Some(frame)) };
        let error = failure_in(trailers).map(|status| json!({ "error": error_body(&status) }));
        Ok(error.map(|error| Frame::data(format!("{error}\n").into())))
    });
    Response::from_parts(head, Body::new(StreamBody::new(lines)))
}

/// The response to a request that never became a call.
pub fn refusal(fault: Fault) -> Response<Body> {
    let own_status = match fault {
        Fault::NoSuchMethod => Some(StatusCode::NOT_FOUND),
        Fault::NotPost => Some(StatusCode::METHOD_NOT_ALLOWED),
        Fault::WrongContentType => Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
        _ => None,
    };
    let mut response = error_response(&fault.into());
    *response.status_mut() = own_status.unwrap_or(response.status());
    response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    response
}

fn failure_in(headers: &HeaderMap) -> Option<Status> {
    Status::from_header_map(headers).filter(|status| status.code() != Code::Ok)
}

fn error_response(status: &Status) -> Response<Body> {
    let mut response =
        Response::builder().status(name_and_status(status.code()).1).header(CONTENT_TYPE, JSON);
    if status.code() == Code::Unauthenticated {
        response = response.header(WWW_AUTHENTICATE, "Bearer");
    }
    let body = Full::<Bytes>::from(format!("{}\n", error_body(status)));
    response.body(Body::new(body)).expect("the status and the headers are valid")
}

/// Connect's clients read each detail's `value`. `debug` has the same in plain JSON.
fn error_body(status: &Status) -> serde_json::Value {
    let mut details = tonic_types::pb::Status::decode(status.details()).unwrap_or_default().details;
    // The reason comes first, so that a script need not search for it.
    details.sort_by_key(|detail| detail.type_url != ErrorInfo::TYPE_URL);
    let details = details.iter().map(|detail| {
        let name = detail.type_url.rsplit('/').next().unwrap_or_default();
        let message = SCHEMA.get_message_by_name(name);
        let debug = message.and_then(|known| DynamicMessage::decode(known, &detail.value[..]).ok());
        json!({ "type": name, "value": BASE64_STANDARD_NO_PAD.encode(&detail.value), "debug": debug })
    });
    let (code, _) = name_and_status(status.code());
    json!({ "code": code, "message": status.message(), "details": Vec::from_iter(details) })
}

fn name_and_status(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    }
}
