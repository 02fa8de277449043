//! The Connect protocol's headers, errors and end of stream. `transcode` converts its messages.
//!
//! A Connect call is served as a gRPC call. Its `CallForm` says how the two differ, so no RPC has code
//! of its own for it.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures::TryStreamExt;
use http::header::{ALLOW, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use http_body::Frame;
use http_body_util::{BodyStream, Full, StreamBody};
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::ErrorInfo;

use super::bodies::prefix;
use super::errors::Fault;
use super::json::SCHEMA;

const TIMEOUT: &str = "connect-timeout-ms";
pub const STREAM_ENCODING: &str = "connect-content-encoding";
const JSON: &str = "application/json";
/// The flag of a response's last envelope, which holds its status as JSON.
const END_OF_STREAM: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Protobuf,
    Json,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    /// Each body is one message.
    Bare,
    /// Each message follows its flags and its length, as in gRPC.
    Envelopes,
    /// The request is one message, and the response has one on each line. This is no part of
    /// Connect: it lets curl and a page's `fetch` read a stream.
    Lines,
}

/// How one call's messages are written, each way.
#[derive(Clone)]
pub struct CallForm {
    pub method: MethodDescriptor,
    pub codec: Codec,
    pub framing: Framing,
    pub request_has_gzip: bool,
    pub response_has_gzip: bool,
}

impl CallForm {
    /// The form that a content type gives a method, with no compression yet.
    pub fn new(method: MethodDescriptor, content_type: &str) -> Result<Self, Fault> {
        let name = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let is_stream = method.is_client_streaming() || method.is_server_streaming();
        let (codec, framing) = match (name.as_str(), is_stream) {
            (JSON, _) if method.is_server_streaming() => (Codec::Json, Framing::Lines),
            (JSON, _) => (Codec::Json, Framing::Bare),
            ("application/proto", false) => (Codec::Protobuf, Framing::Bare),
            ("application/connect+json", true) => (Codec::Json, Framing::Envelopes),
            ("application/connect+proto", true) => (Codec::Protobuf, Framing::Envelopes),
            (_, false) => return Err(Fault::WrongContentType("application/proto")),
            (_, true) => {
                let others = "application/connect+json, application/connect+proto";
                return Err(Fault::WrongContentType(others));
            }
        };
        Ok(Self { method, codec, framing, request_has_gzip: false, response_has_gzip: false })
    }

    /// Notes the request's compression, and leaves its headers as a gRPC client would send them.
    pub fn read_headers(&mut self, headers: &mut HeaderMap) -> Result<(), Fault> {
        let [used, accepted] = self.encoding_headers();
        self.request_has_gzip = match headers.get(used).map(HeaderValue::as_bytes) {
            None | Some(b"identity") => false,
            Some(b"gzip") => true,
            Some(_) => return Err(Fault::UnknownEncoding(used)),
        };
        // As over gRPC, a caller asks for gzip by using it. Lines are never compressed, since
        // each must be readable as soon as it is sent.
        let names_gzip = |list: &str| list.split(',').any(|name| name.trim() == "gzip");
        self.response_has_gzip = self.request_has_gzip
            && self.framing != Framing::Lines
            && headers.get(accepted).is_none_or(|list| list.to_str().is_ok_and(names_gzip));
        headers.remove("grpc-encoding");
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

    /// The headers that name the compression in use, and those that the caller accepts.
    pub fn encoding_headers(&self) -> [&'static str; 2] {
        match self.framing {
            Framing::Envelopes => [STREAM_ENCODING, "connect-accept-encoding"],
            Framing::Bare | Framing::Lines => ["content-encoding", "accept-encoding"],
        }
    }

    fn response_type(&self) -> &'static str {
        match (self.framing, self.codec) {
            (Framing::Bare, Codec::Json) => JSON,
            (Framing::Bare, Codec::Protobuf) => "application/proto",
            (Framing::Envelopes, Codec::Json) => "application/connect+json",
            (Framing::Envelopes, Codec::Protobuf) => "application/connect+proto",
            (Framing::Lines, _) => "application/jsonl",
        }
    }

    /// Finishes a response whose messages are in this form already, and whose status is gRPC's.
    pub fn finish(&self, response: Response<Body>) -> Response<Body> {
        let ((mut head, body), framing) = (response.into_parts(), self.framing);
        let failure = failure_in(&head.headers);
        for name in
            ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-accept-encoding"]
        {
            head.headers.remove(name);
        }
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.response_type()));
        let body = match failure {
            Some(status) if framing == Framing::Envelopes => {
                Body::new(Full::new(end_of_stream(Some(status))))
            }
            Some(status) => {
                let (refusal, body) = error_response(&status).into_parts();
                head.status = refusal.status;
                head.headers.extend(refusal.headers);
                body
            }
            None => {
                let frames = BodyStream::new(body).try_filter_map(move |frame| {
                    std::future::ready(Ok(trailers_as_data(frame, framing)))
                });
                Body::new(StreamBody::new(frames))
            }
        };
        Response::from_parts(head, body)
    }
}

/// Connect uses no HTTP trailers, so a late status goes in the body.
fn trailers_as_data(frame: Frame<Bytes>, framing: Framing) -> Option<Frame<Bytes>> {
    let Some(trailers) = frame.trailers_ref() else { return Some(frame) };
    let failure = failure_in(trailers);
    Some(Frame::data(match framing {
        Framing::Envelopes => end_of_stream(failure),
        _ => format!("{}\n", json!({ "error": error_body(&failure?) })).into(),
    }))
}

fn end_of_stream(failure: Option<Status>) -> Bytes {
    let end = failure.map_or(json!({}), |status| json!({ "error": error_body(&status) }));
    let end = end.to_string();
    [&prefix(END_OF_STREAM, end.len()), end.as_bytes()].concat().into()
}

/// The response to a request that never became a call.
pub fn refusal(fault: Fault) -> Response<Body> {
    let own_status = match fault {
        Fault::NoSuchMethod => Some(StatusCode::NOT_FOUND),
        Fault::NotPost => Some(StatusCode::METHOD_NOT_ALLOWED),
        Fault::WrongContentType(_) => Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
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
