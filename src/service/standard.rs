//! gRPC's standard services: health and reflection.

use std::sync::Arc;

use futures::FutureExt;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use http::Uri;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::server_reflection_server::{
    ServerReflection, ServerReflectionServer,
};
use tonic_reflection::pb::v1::{ErrorResponse, ServerReflectionRequest, ServerReflectionResponse};
use tower::ServiceExt;

use super::errors::Fault;
use super::limits::LARGEST_HEALTH_REQUEST;
use super::rpc::has_service;
use super::runtime::ServerState;

const V1: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
/// Python's client speaks only this version, whose messages have the same bytes as those of `V1`.
const V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
/// The name under which health says only that the process answers.
const LIVENESS: &str = "liveness";

pub fn standard_services(state: Arc<ServerState>) -> Routes {
    let health = HealthServer::new(Readiness(state))
        .accept_compressed(Gzip)
        .send_compressed(Gzip)
        .max_decoding_message_size(LARGEST_HEALTH_REQUEST);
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
    let router = Routes::new(health).add_service(v1).into_axum_router();
    Routes::from(router.route_service(V1_ALPHA, v1_alpha)).prepare()
}

/// Every service is SERVING once the server is warm, and until it drains. tonic's own health
/// service ends a `Watch` of an unknown service, which the protocol keeps open.
struct Readiness(Arc<ServerState>);

impl Readiness {
    fn status(&self, service: &str) -> ServingStatus {
        if service == LIVENESS {
            ServingStatus::Serving
        } else if !service.is_empty() && !has_service(service) {
            ServingStatus::ServiceUnknown
        } else if self.0.is_ready() {
            ServingStatus::Serving
        } else {
            ServingStatus::NotServing
        }
    }
}

#[tonic::async_trait]
impl Health for Readiness {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("there is no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let service = &request.get_ref().service;
        let (first, most_changes) = (self.status(service), if service == LIVENESS { 0 } else { 2 });
        let changes = stream::unfold((self.0.clone(), first), async |(state, last)| {
            let next = match last {
                ServingStatus::Serving => {
                    state.draining.cancelled().await;
                    ServingStatus::NotServing
                }
                ServingStatus::NotServing if !state.draining.is_cancelled() => {
                    state.draining.run_until_cancelled(state.warmed.cancelled()).await?;
                    ServingStatus::Serving
                }
                _ => return None,
            };
            Some((next, (state, next)))
        });
        let statuses = stream::iter([first])
            .chain(changes.take(most_changes))
            .map(|status| Ok(HealthCheckResponse { status: status.into() }));
        Ok(Response::new(statuses.chain(stream::pending()).boxed()))
    }
}

/// tonic's own reflection ends the stream at the first unknown symbol, where the protocol answers
/// within the stream. So each question is put to it in a call of its own, in this process.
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
        let questions = questions.into_inner().map_err(|status| Fault::Transport(status).into());
        Ok(Response::new(questions.and_then(answer).boxed()))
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
