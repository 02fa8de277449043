//! The standard reflection service.
//!
//! tonic's own ends the stream at the first unknown symbol, where the protocol answers within the
//! stream. So each question is put to tonic's service in a call of its own.

use futures::FutureExt;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use http::Uri;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::server_reflection_server::{
    ServerReflection, ServerReflectionServer,
};
use tonic_reflection::pb::v1::{ErrorResponse, ServerReflectionRequest, ServerReflectionResponse};
use tower::ServiceExt;

const V1: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
/// Python's client speaks only this version, whose messages have the same bytes as those of `V1`.
const V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

/// Adds both versions of the service.
pub fn with_reflection(routes: Routes) -> Routes {
    let inner = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(crate::proto::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET)
        .build_v1()
        .expect("the descriptors are sound");
    let v1 =
        ServerReflectionServer::new(Reflection(ServerReflectionClient::new(Routes::new(inner))))
            .accept_compressed(Gzip)
            .send_compressed(Gzip);
    let v1_alpha = v1.clone().map_request(|mut request: axum::extract::Request| {
        *request.uri_mut() = Uri::from_static(V1);
        request
    });
    routes.add_service(v1).into_axum_router().route_service(V1_ALPHA, v1_alpha).into()
}

/// Holds a client of tonic's service, which it calls in this process.
struct Reflection(ServerReflectionClient<Routes>);

#[tonic::async_trait]
impl ServerReflection for Reflection {
    type ServerReflectionInfoStream = BoxStream<'static, Result<ServerReflectionResponse, Status>>;

    async fn server_reflection_info(
        &self,
        questions: Request<Streaming<ServerReflectionRequest>>,
    ) -> Result<Response<Self::ServerReflectionInfoStream>, Status> {
        let inner = self.0.clone();
        let answer = move |question| answer(inner.clone(), question).map(Ok);
        Ok(Response::new(questions.into_inner().and_then(answer).boxed()))
    }
}

async fn answer(
    mut inner: ServerReflectionClient<Routes>,
    question: ServerReflectionRequest,
) -> ServerReflectionResponse {
    let questions = stream::iter([question.clone()]);
    let asking = async {
        let mut answers = inner.server_reflection_info(questions).await?.into_inner();
        answers.message().await?.ok_or_else(|| Status::internal("the question got no answer"))
    };
    asking.await.unwrap_or_else(|status| ServerReflectionResponse {
        valid_host: question.host.clone(),
        original_request: Some(question),
        message_response: Some(MessageResponse::ErrorResponse(ErrorResponse {
            error_code: status.code().into(),
            error_message: status.message().to_owned(),
        })),
    })
}
