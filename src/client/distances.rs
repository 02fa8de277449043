//! MapDistances, resumed by passing over the words already delivered.

use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::retry::{Retry, Stop};
use super::revision;
use crate::engine::{Distance, DistanceOptions};
use crate::proto::MapDistancesRequest;
use crate::proto::solver_service_client::SolverServiceClient;

impl Client {
    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    pub async fn distances(
        &self,
        dictionary: &str,
        end: &str,
        options: &DistanceOptions,
    ) -> Result<Vec<Distance>, ClientError> {
        let mut all = Vec::new();
        let keep = |group| {
            all.extend(group);
            Ok::<(), ClientError>(())
        };
        self.by_deadline(self.distance_groups(dictionary, end, options, keep)).await?;
        Ok(all)
    }

    pub(crate) async fn distance_groups<E: From<ClientError>>(
        &self,
        dictionary: &str,
        end: &str,
        options: &DistanceOptions,
        mut deliver: impl FnMut(Vec<Distance>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut request = MapDistancesRequest::new(dictionary, end, options.clone());
        check_size(&request, 0)?;
        let (mut delivered, mut retry) = (0, Retry::new(self));
        loop {
            let call = async {
                let mut stub = stub!(self, SolverServiceClient<Transport>);
                let response = stub.map_distances(self.request(request.clone())).await;
                let response = revision::require(request.revised_feature(), response)?;
                let (mut stream, mut repeats) = (response.into_inner(), delivered);
                while let Some(message) = stream.message().await? {
                    let mut group;
                    (request.dictionary, group) = message.read();
                    repeats -= group.drain(..group.len().min(repeats)).count();
                    if !group.is_empty() {
                        delivered += group.len();
                        retry.progressed();
                        deliver(group).map_err(Stop::Caller)?;
                    }
                }
                Ok(())
            };
            match call.await {
                Ok(()) => return Ok(()),
                Err(stop) => retry.after(stop).await?,
            }
        }
    }
}
