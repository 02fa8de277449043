//! The standard health service. tonic's own ends a `Watch` of an unknown
//! service with NOT_FOUND, where the protocol keeps it open.

use futures::stream::{self, BoxStream, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::rpc::SERVICE_NAMES;

/// Health calls are open to all and not counted, so each may hold only a name.
const LARGEST_REQUEST: usize = 1 << 10;

/// Every service is SERVING until `draining`.
pub fn health_service(draining: CancellationToken) -> HealthServer<impl Health> {
    HealthServer::new(UntilDraining(draining)).max_decoding_message_size(LARGEST_REQUEST)
}

struct UntilDraining(CancellationToken);

impl UntilDraining {
    fn status(&self, service: &str) -> ServingStatus {
        if !service.is_empty() && !SERVICE_NAMES.contains(&service) {
            ServingStatus::ServiceUnknown
        } else if self.0.is_cancelled() {
            ServingStatus::NotServing
        } else {
            ServingStatus::Serving
        }
    }
}

#[tonic::async_trait]
impl Health for UntilDraining {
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
        let first = self.status(&request.get_ref().service);
        let draining = (first == ServingStatus::Serving).then(|| self.0.clone());
        let change = stream::iter(draining).then(CancellationToken::cancelled_owned);
        let statuses = stream::iter([first])
            .chain(change.map(|()| ServingStatus::NotServing))
            .map(|status| Ok(HealthCheckResponse { status: status.into() }));
        Ok(Response::new(statuses.chain(stream::pending()).boxed()))
    }
}
