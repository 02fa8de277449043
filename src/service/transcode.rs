//! Turns a Connect call's messages into gRPC's, and back: their framing, compression and codec.
//!
//! This runs inside admission, so every buffer is charged to its call.

use std::io::{Read, Write};
use std::sync::Arc;

use bytes::Bytes;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use futures::{StreamExt, TryStreamExt, stream};
use http::{HeaderValue, Request, Response};
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, StreamBody};
use rungs_core::work::Lease;
use tonic::Status;
use tonic::body::Body;

use super::bodies::{
    Frames, PREFIX_BYTES, charged, cover_arriving, frames, prefix, read_prefix, with_lease,
};
use super::connect::{CallForm, Codec, Framing};
use super::errors::Fault;
use super::json;
use super::runtime::Call;

/// More bytes than this are converted off the I/O threads.
const QUICK_TO_CONVERT: usize = 16 << 10;
/// The flag of an envelope whose message is compressed.
const COMPRESSED: u8 = 1;
/// A smaller response fits in one packet anyway.
const SMALLEST_TO_COMPRESS: usize = 1 << 10;
/// The window and tables of a gzip decoder.
const GUNZIP_BYTES: usize = 48 << 10;

/// Converts `input`, once the call holds the memory that `measure` says it takes.
async fn convert(
    call: &Call,
    input: Bytes,
    measure: impl FnOnce(&[u8]) -> usize + Send + 'static,
    conversion: impl FnOnce(&[u8]) -> Result<Vec<u8>, Fault> + Send + 'static,
) -> Result<(Vec<u8>, Lease), Fault> {
    let is_quick = input.len() <= QUICK_TO_CONVERT;
    let measuring = move || (measure(&input), input);
    let (size, input) = if is_quick { measuring() } else { call.state.aside(measuring).await };
    let mut held = call.lease();
    call.cover(&mut held, size).await?;
    // The conversion goes on if the caller gives up, so it owns the lease.
    let converting = move || {
        let output = conversion(&input)?;
        held.settle(output.capacity());
        Ok((output, held))
    };
    if is_quick { converting() } else { call.state.aside(converting).await }
}

/// Gives the request as a gRPC client would have sent it. Each message may have `limit` bytes,
/// both as it comes and once it is unpacked.
pub fn read_request(
    call: &Arc<Call>,
    form: &CallForm,
    request: Request<Body>,
    limit: usize,
) -> Result<Request<Body>, Fault> {
    let is_streamed = form.framing == Framing::Envelopes;
    // The hint comes from `content-length`, so a body that is too long is refused unread.
    if !is_streamed && request.body().size_hint().lower() > limit as u64 {
        return Err(Fault::RequestTooLarge { limit });
    }
    Ok(request.map(|body| {
        let reader = RequestReader {
            call: call.clone(),
            form: form.clone(),
            limit,
            frames: frames(call, body, is_streamed),
            unread: Bytes::new(),
            has_ended: false,
        };
        let messages = stream::try_unfold(reader, async |mut reader| {
            let Some(message) = reader.next().await? else { return Ok(None) };
            let parts = [Bytes::copy_from_slice(&prefix(0, message.len())), message];
            Ok::<_, Status>(Some((stream::iter(parts.map(Frame::data).map(Ok)), reader)))
        });
        charged(call, messages.try_flatten().boxed(), is_streamed)
    }))
}

struct RequestReader {
    call: Arc<Call>,
    form: CallForm,
    limit: usize,
    frames: Frames,
    /// The rest of the latest frame.
    unread: Bytes,
    has_ended: bool,
}

impl RequestReader {
    /// The next message, in protobuf's binary form.
    async fn next(&mut self) -> Result<Option<Bytes>, Fault> {
        let Some((mut message, is_compressed)) = self.next_as_sent().await? else {
            return Ok(None);
        };
        // Connect leaves an empty message as it is, whatever the headers say.
        if is_compressed && !message.is_empty() {
            message = gunzip(&self.call, message, self.limit).await?;
        }
        if self.form.codec == Codec::Json {
            let input = self.form.method.input();
            let parse = move |text: &[u8]| json::to_protobuf(input, text);
            let (parsed, held) = convert(&self.call, message, json::parsing_bytes, parse).await?;
            message = with_lease(parsed, held);
        }
        Ok(Some(message))
    }

    /// The next message, and whether it is compressed.
    async fn next_as_sent(&mut self) -> Result<Option<(Bytes, bool)>, Fault> {
        let (limit, has_gzip) = (self.limit, self.form.request_has_gzip);
        if self.has_ended {
            return Ok(None);
        }
        if self.form.framing != Framing::Envelopes {
            let message = self.read(limit + 1).await?;
            return match message.len() > limit {
                true => Err(Fault::RequestTooLarge { limit }),
                false => Ok(Some((message, has_gzip))),
            };
        }
        let start = self.read(PREFIX_BYTES).await?;
        if start.is_empty() {
            return Ok(None);
        }
        let cut = || Fault::Malformed("it ends within a message".into());
        let (flags, size) = read_prefix(&start).ok_or_else(cut)?;
        if flags > u8::from(has_gzip) {
            return Err(Fault::Malformed(format!(
                "a message has the flags {flags}; give 0, or 1 with connect-content-encoding: gzip"
            )));
        }
        if size > limit {
            return Err(Fault::RequestTooLarge { limit });
        }
        let message = self.read(size).await?;
        if message.len() < size { Err(cut()) } else { Ok(Some((message, flags == COMPRESSED))) }
    }

    /// Gives fewer bytes than are wanted only if the body ends.
    async fn read(&mut self, wanted: usize) -> Result<Bytes, Fault> {
        let (mut data, mut held) = (Vec::new(), self.call.lease());
        let is_streamed = self.form.framing == Framing::Envelopes;
        while data.len() < wanted && !self.has_ended {
            if self.unread.is_empty() {
                let frame = self.frames.try_next().await?;
                self.has_ended = frame.is_none();
                self.unread = frame.and_then(|frame| frame.into_data().ok()).unwrap_or_default();
            }
            let part = self.unread.split_to(self.unread.len().min(wanted - data.len()));
            // The buffer doubles as it fills.
            let size = 2 * (data.len() + part.len());
            cover_arriving(&self.call, &mut held, size, is_streamed).await?;
            data.extend_from_slice(&part);
        }
        Ok(with_lease(data, held))
    }
}

/// Unpacks a little at a time. So a small message is charged little, and one that would swell
/// past `limit` is stopped there.
async fn gunzip(call: &Call, packed: Bytes, limit: usize) -> Result<Bytes, Fault> {
    let mut decoder = MultiGzDecoder::new(&packed[..]);
    let (mut message, mut held) = (Vec::new(), call.lease());
    loop {
        let added = (&mut decoder).take(QUICK_TO_CONVERT as u64).read_to_end(&mut message);
        let added = added.map_err(|cause| Fault::Malformed(format!("bad gzip: {cause}")))?;
        if message.len() > limit {
            return Err(Fault::RequestTooLarge { limit });
        }
        if added < QUICK_TO_CONVERT {
            held.settle(message.capacity());
            return Ok(with_lease(message, held));
        }
        call.cover(&mut held, GUNZIP_BYTES + 2 * (message.len() + QUICK_TO_CONVERT)).await?;
        tokio::task::yield_now().await;
    }
}

/// Puts each message into the call's form, and leaves the status where gRPC has it.
///
/// Without envelopes the headers wait for the first message, so that a call that fails before
/// sending any has its status in them. With envelopes they must not wait, since a caller may want
/// them before it sends anything.
pub async fn write_response(
    call: Arc<Call>,
    form: CallForm,
    response: Response<Body>,
) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let mut writer = ResponseWriter { call, form, body };
    let (mut first, mut has_gzip) = (None, writer.form.response_has_gzip);
    if writer.form.framing != Framing::Envelopes {
        let frame = writer.body.frame().await;
        let data = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref());
        has_gzip = data.is_some_and(|data| messages(data).any(|one| compresses(&writer.form, one)));
        match writer.write(frame).await.map(Frame::into_data) {
            Some(Ok(data)) => first = Some(Frame::data(data)),
            ended => {
                let trailers = ended.and_then(|last| last.err()?.into_trailers().ok());
                head.headers.extend(trailers.unwrap_or_default());
                return Response::from_parts(head, Body::empty());
            }
        }
    }
    if has_gzip {
        let [used, _] = writer.form.encoding_headers();
        head.headers.insert(used, HeaderValue::from_static("gzip"));
    }
    let rest = stream::unfold(writer, async |mut writer| {
        let frame = writer.body.frame().await;
        Some((writer.write(frame).await?, writer))
    });
    let frames = stream::iter(first).chain(rest).map(Ok::<_, Status>).fuse();
    Response::from_parts(head, Body::new(StreamBody::new(frames)))
}

struct ResponseWriter {
    call: Arc<Call>,
    form: CallForm,
    body: Body,
}

impl ResponseWriter {
    /// Converts a frame of `body`. A fault becomes the trailers, and ends the handler.
    async fn write(&mut self, frame: Option<Result<Frame<Bytes>, Status>>) -> Option<Frame<Bytes>> {
        let written = match frame?.map(Frame::into_data) {
            Ok(Ok(data)) => write_frame(&self.call, &self.form, data).await,
            Ok(Err(trailers)) => return Some(trailers),
            Err(status) => Err(status.into()),
        };
        Some(written.map(Frame::data).unwrap_or_else(|fault| {
            self.body = Body::empty();
            Frame::trailers(fault.into())
        }))
    }
}

async fn write_frame(call: &Call, form: &CallForm, data: Bytes) -> Result<Bytes, Fault> {
    if form.codec == Codec::Protobuf && !form.response_has_gzip {
        // gRPC's bytes serve as they are.
        return Ok(data.slice(if form.framing == Framing::Bare { PREFIX_BYTES } else { 0 }..));
    }
    let (codec, output, form) = (form.codec, form.method.output(), form.clone());
    let measure = move |data: &[u8]| {
        let working_bytes = |message: &[u8]| match codec {
            Codec::Json => json::writing_bytes(&output, message),
            Codec::Protobuf => message.len(),
        };
        messages(data).map(working_bytes).max().unwrap_or(0) + 2 * data.len()
    };
    let (written, _held) = convert(call, data, measure, move |data| {
        let mut written = Vec::new();
        messages(data).try_for_each(|message| write_message(&form, message, &mut written))?;
        Ok(written)
    })
    .await?;
    Ok(written.into())
}

fn write_message(form: &CallForm, message: &[u8], target: &mut Vec<u8>) -> Result<(), Fault> {
    let (is_enveloped, is_compressed) =
        (form.framing == Framing::Envelopes, compresses(form, message));
    let mut bytes = match form.codec {
        Codec::Json => json::from_protobuf(form.method.output(), message)?,
        Codec::Protobuf => message.to_vec(),
    };
    if form.codec == Codec::Json && !is_enveloped {
        bytes.push(b'\n');
    }
    if is_compressed {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        bytes = encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("a Vec has room");
    }
    if is_enveloped {
        target.extend(prefix(if is_compressed { COMPRESSED } else { 0 }, bytes.len()));
    }
    target.append(&mut bytes);
    Ok(())
}

fn compresses(form: &CallForm, message: &[u8]) -> bool {
    form.response_has_gzip && message.len() >= SMALLEST_TO_COMPRESS
}

/// The messages in a frame. tonic writes each whole, after its prefix.
fn messages(mut data: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (_, size) = read_prefix(data)?;
        let message;
        (message, data) = data[PREFIX_BYTES..].split_at(size);
        Some(message)
    })
}
