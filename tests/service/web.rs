//! An HTTP/1 client of the HTTP port, and the contract's descriptor.

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use prost_reflect::{DescriptorPool, MethodDescriptor};
use serde_json::Value;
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
