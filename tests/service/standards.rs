//! What the specifications of gRPC, health and reflection ask of a server.

use http::{Request, StatusCode};
use test_support::server::Server;
use tonic::Code;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::ServiceExt;

use crate::calls::*;

#[tokio::test]
async fn health_takes_gzip() {
    let server = Server::start(&[]);
    let mut health =
        HealthClient::new(Client::of(&server).0).send_compressed(Gzip).accept_compressed(Gzip);
    let response = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(response.metadata().get("grpc-encoding").unwrap(), "gzip");
    assert_eq!(response.get_ref().status(), ServingStatus::Serving);

    // The limit on a request holds for what it unpacks to.
    let large = HealthCheckRequest { service: "a".repeat(100_000) };
    assert_ne!(health.check(large).await.unwrap_err().code(), Code::NotFound);
}

macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::ServerReflectionRequest;
            use tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient;
            use tonic_reflection::pb::$version::server_reflection_request::MessageRequest::*;
            use tonic_reflection::pb::$version::server_reflection_response::MessageResponse::*;
            let server = Server::start(&[]);
            let questions = [
                FileContainingSymbol("rungs.v1.Absent".into()),
                FileByFilename("absent.proto".into()),
                FileContainingSymbol("rungs.v1.SolverService".into()),
            ]
            .map(|question| ServerReflectionRequest {
                host: "here".into(),
                message_request: Some(question),
            });
            let mut client = ServerReflectionClient::new(Client::of(&server).0)
                .send_compressed(Gzip)
                .accept_compressed(Gzip);
            let call = client.server_reflection_info(tokio_stream::iter(questions.clone()));
            let mut answers = call.await.unwrap().into_inner();
            for (question, is_known) in questions.into_iter().zip([false, false, true]) {
                let answer = answers.message().await.unwrap().unwrap();
                assert_eq!(answer.original_request, Some(question));
                match answer.message_response.unwrap() {
                    ErrorResponse(error) if !is_known => {
                        assert_eq!(Code::from(error.error_code), Code::NotFound);
                    }
                    other => assert!(is_known && matches!(other, FileDescriptorResponse(_))),
                }
            }
            assert_eq!(answers.message().await.unwrap(), None);
        }
    };
}

reflection_test!(reflection_takes_gzip_and_goes_on_after_an_unknown_name, v1);
reflection_test!(the_older_reflection_does_the_same, v1alpha);

#[tokio::test]
async fn a_request_that_is_not_grpc_gets_415_and_is_not_a_call() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let status = async |content_type: Option<&str>| {
        let mut request = Request::post("/rungs.v1.SolverService/SolveOnce");
        if let Some(content_type) = content_type {
            request = request.header("content-type", content_type);
        }
        client.0.clone().oneshot(request.body(Body::empty()).unwrap()).await.unwrap().status()
    };
    for content_type in [None, Some("application/json"), Some("application/grpc-web+proto")] {
        assert_eq!(status(content_type).await, StatusCode::UNSUPPORTED_MEDIA_TYPE);
    }
    assert!(!server.http_get("/metrics").contains("rungs_call_duration_seconds"));
    assert_eq!(status(Some("application/grpc+proto")).await, StatusCode::OK);
}
