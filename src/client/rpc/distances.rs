//! MapDistances.

use rungs_core::engine::{Distance, DistanceOptions};

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::replay::{Replayable, replay};
use crate::client::job::resume::{Messages, messages};
use crate::proto::{MapDistancesRequest, MapDistancesResponse};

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
        deliver: impl FnMut(Vec<Distance>) -> Result<(), E>,
    ) -> Result<(), E> {
        let request = MapDistancesRequest::new(dictionary, end, options.clone());
        check_size(&request, 0)?;
        replay(Placement::new(self, dictionary), request, deliver).await
    }
}

impl Replayable for MapDistancesRequest {
    type Response = MapDistancesResponse;
    type Item = Distance;

    fn send(self, link: Link) -> Messages<MapDistancesResponse> {
        messages(async move { link.solver().map_distances(link.request(self)).await })
    }

    fn receive(&mut self, response: MapDistancesResponse) -> Vec<Distance> {
        let words;
        (self.dictionary, words) = response.read();
        words
    }
}
