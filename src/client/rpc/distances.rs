//! MapDistances, resumed by passing over the words already delivered.

use tonic::Status;

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::resume::{Messages, Received, Resumable, Resuming, messages};
use crate::client::retry::Stop;
use crate::engine::{Distance, DistanceOptions};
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
        mut deliver: impl FnMut(Vec<Distance>) -> Result<(), E>,
    ) -> Result<(), E> {
        let request = MapDistancesRequest::new(dictionary, end, options.clone());
        check_size(&request, 0)?;
        let call = DistancesCall { request, delivered: 0, repeats: 0, has_ended: false };
        let mut run = Resuming::new(Placement::new(self, dictionary), call);
        while let Some(group) = run.next().await? {
            deliver(group)?;
        }
        Ok(())
    }
}

#[derive(Clone)]
struct DistancesCall {
    request: MapDistancesRequest,
    delivered: usize,
    /// Delivered words that this try has yet to send again.
    repeats: usize,
    has_ended: bool,
}

impl Resumable for DistancesCall {
    type Message = Received<MapDistancesResponse>;
    type Item = Vec<Distance>;

    fn start(&mut self, link: Link) -> Messages<Self::Message> {
        self.repeats = self.delivered;
        let request = link.request(self.request.clone());
        let reply = async move { link.solver().map_distances(request).await };
        messages(self.request.revised_feature(), reply)
    }

    fn enter(&mut self, received: Self::Message) -> Result<Option<Self::Item>, Stop> {
        let mut group;
        (self.request.dictionary, group) = received.message.read();
        self.repeats -= group.drain(..group.len().min(self.repeats)).count();
        self.delivered += group.len();
        Ok((!group.is_empty()).then_some(group))
    }

    fn enter_end(&mut self) -> Result<(), Status> {
        self.has_ended = true;
        Ok(())
    }

    fn is_owed(&self) -> bool {
        !self.has_ended
    }
}
