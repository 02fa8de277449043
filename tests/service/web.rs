//! An HTTP/1 client of the HTTP port, and the contract's descriptor.

use std::io::{Read, Write};

use bytes::Bytes;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use test_support::server::Server;
use tokio::net::TcpStream;

pub const ANY_PORT: [&str; 2] = ["--http-listen", "127.0.0.1:0"];
pub const CHECK: &str = "/rungs.v1.PuzzleService/Check";
pub const SOLVE: &str = "/rungs.v1.SolverService/Solve";
pub const REGISTER: &str = "/rungs.v1.DictionaryService/RegisterDictionary";

/// Every RPC of the contract, with its path.
pub fn rpcs() -> Vec<(String, MethodDescriptor)> {
    let pool = DescriptorPool::decode(rungs::proto::DESCRIPTORS).unwrap();
    let methods = pool.services().flat_map(|service| Vec::from_iter(service.methods()));
    methods
        .map(|rpc| (format!("/{}/{}", rpc.parent_service().full_name(), rpc.name()), rpc))
        .collect()
}

fn rpc_at(path: &str) -> MethodDescriptor {
    rpcs().into_iter().find(|rpc| rpc.0 == path).unwrap().1
}

pub fn envelope(flags: u8, message: &[u8]) -> Vec<u8> {
    [&[flags][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn gunzip_if(is_compressed: bool, bytes: &[u8]) -> Vec<u8> {
    if !is_compressed {
        return bytes.into();
    }
    let mut unpacked = Vec::new();
    GzDecoder::new(bytes).read_to_end(&mut unpacked).unwrap();
    unpacked
}

/// How a Connect client writes its messages.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub codec: &'static str,
    pub has_gzip: bool,
}

pub const FORMS: [Form; 4] = [
    Form { codec: "proto", has_gzip: false },
    Form { codec: "proto", has_gzip: true },
    Form { codec: "json", has_gzip: false },
    Form { codec: "json", has_gzip: true },
];

pub fn logged_address(server: &Server, message: &str) -> String {
    let log = server.log();
    let line = log.lines().find(|line| line.contains(message)).unwrap();
    let address = line.split_once("address").unwrap().1;
    address.trim_start_matches(['=', ':', '"']).split('"').next().unwrap().to_owned()
}

#[derive(Clone)]
pub struct Web {
    pub address: String,
    headers: HeaderMap,
}

impl Web {
    pub fn start(flags: &[&str]) -> (Server, Self) {
        let server = Server::start(&[&ANY_PORT, flags].concat());
        let web = Self::of(&server);
        (server, web)
    }

    pub fn of(server: &Server) -> Self {
        let address = logged_address(server, "serving HTTP");
        let web = Self { address: address.clone(), headers: HeaderMap::new() };
        web.with("host", address).with("content-type", "application/json")
    }

    pub fn with(&self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        let mut web = self.clone();
        web.headers.insert(name, value.as_ref().try_into().unwrap());
        web
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", format!("Bearer {token}"))
    }

    /// Sends a request on a connection of its own, and leaves the response's body unread.
    pub async fn open(&self, method: &str, path: &str, body: Vec<u8>) -> Response<Incoming> {
        let socket = TokioIo::new(TcpStream::connect(&self.address).await.unwrap());
        let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        let request = Request::builder().method(method).uri(path);
        let mut request = request.body(Full::<Bytes>::from(body)).unwrap();
        *request.headers_mut() = self.headers.clone();
        sender.send_request(request).await.unwrap()
    }

    pub async fn post(&self, path: &str, body: impl ToString) -> Reply {
        Reply::read(self.open("POST", path, body.to_string().into()).await).await
    }

    /// Sends requests as a Connect client does, and leaves the response's body unread.
    pub async fn begin(&self, form: Form, path: &str, requests: &[Value]) -> Response<Incoming> {
        let rpc = rpc_at(path);
        let is_stream = rpc.is_client_streaming() || rpc.is_server_streaming();
        let body = requests.iter().flat_map(|request| {
            let message = match form.codec {
                "json" => request.to_string().into(),
                _ => DynamicMessage::deserialize(rpc.input(), request).unwrap().encode_to_vec(),
            };
            let message = if form.has_gzip { gzip(&message) } else { message };
            if is_stream { envelope(form.has_gzip.into(), &message) } else { message }
        });
        let (family, encoding) = match is_stream {
            true => ("application/connect+", "connect-content-encoding"),
            false => ("application/", "content-encoding"),
        };
        let web = self.with("content-type", format!("{family}{}", form.codec));
        let web = web.with(encoding, if form.has_gzip { "gzip" } else { "identity" });
        web.open("POST", path, body.collect()).await
    }

    pub async fn call(&self, form: Form, path: &str, requests: &[Value]) -> Reply {
        Reply::decode(path, self.begin(form, path, requests).await).await
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub lines: Vec<Value>,
}

impl Reply {
    pub async fn read(response: Response<Incoming>) -> Self {
        let (head, body) = response.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        let lines = str::from_utf8(&body).unwrap().lines().map(|line| line.parse().unwrap());
        Self { status: head.status.as_u16(), headers: head.headers, lines: lines.collect() }
    }

    /// Gives a Connect response's messages as JSON, and then any error that ended its stream.
    pub async fn decode(path: &str, response: Response<Incoming>) -> Self {
        let (head, body) = response.into_parts();
        let (headers, body) = (head.headers, body.collect().await.unwrap().to_bytes());
        let content_type = headers["content-type"].to_str().unwrap();
        let decode = |message: Vec<u8>| match content_type.ends_with("json") {
            true => serde_json::from_slice(&message).unwrap(),
            false => json!(DynamicMessage::decode(rpc_at(path).output(), &message[..]).unwrap()),
        };
        let mut lines = Vec::new();
        if content_type.starts_with("application/connect+") {
            let mut rest = &body[..];
            while rest[0] != 2 {
                let end = 5 + u32::from_be_bytes(rest[1..5].try_into().unwrap()) as usize;
                assert!(rest[0] == 0 || headers["connect-content-encoding"] == "gzip");
                lines.push(decode(gunzip_if(rest[0] == 1, &rest[5..end])));
                rest = &rest[end..];
            }
            assert_eq!(rest, envelope(2, &rest[5..]));
            let end: Value = serde_json::from_slice(&rest[5..]).unwrap();
            lines.extend((end != json!({})).then_some(end));
        } else {
            lines.push(decode(gunzip_if(headers.contains_key("content-encoding"), &body)));
        }
        Self { status: head.status.as_u16(), headers, lines }
    }

    /// The HTTP status, and the reason of any error, even one that ends a stream.
    pub fn refusal(&self) -> (u16, &str) {
        let error = self.lines.last().map(|last| last.get("error").unwrap_or(last));
        let reason = error.and_then(|error| error["details"][0]["debug"]["reason"].as_str());
        (self.status, reason.unwrap_or_default())
    }

    pub fn message(&self) -> &str {
        self.lines[0]["message"].as_str().unwrap()
    }
}
