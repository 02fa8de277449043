//! Schedule.

use rungs_core::engine::{ScheduleOptions, ScheduledDay};

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::replay::{Replayable, replay};
use crate::client::job::resume::{Messages, messages};
use crate::proto::{self, ScheduleRequest, ScheduleResponse};

impl Client {
    /// As [`Engine::schedule`](rungs_core::Engine::schedule).
    pub async fn schedule(
        &self,
        dictionary: &str,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, ClientError> {
        options.validate(days)?;
        let (placement, mut sent, mut id) =
            (Placement::new(self, dictionary), options.clone(), dictionary.to_owned());
        if !crate::proto::shard_fits_request(&sent.puzzles) {
            (id, _) = Self::locate_shard(&placement, dictionary, &mut sent.puzzles).await?;
        }
        let request = ScheduleRequest::new(&id, days, sent)?;
        check_size(&request, 0)?;
        let mut all = Vec::new();
        let keep = |more: Vec<proto::ScheduledDay>| {
            for day in more {
                all.push(
                    day.read(options.level_of(all.len() as i64)).map_err(ClientError::unknown)?,
                );
            }
            Ok::<(), ClientError>(())
        };
        self.by_deadline(replay(placement, request, keep)).await?;
        if all.len() != days as usize {
            return Err(ClientError::contract("its days do not match the period"));
        }
        Ok(all)
    }
}

impl Replayable for ScheduleRequest {
    type Response = ScheduleResponse;
    type Item = proto::ScheduledDay;

    fn send(self, link: Link) -> Messages<ScheduleResponse> {
        messages(async move { link.puzzles().schedule(link.request(self)).await })
    }

    fn receive(&mut self, response: ScheduleResponse) -> Vec<proto::ScheduledDay> {
        self.puzzles.get_or_insert_default().dictionary = response.dictionary_id;
        response.days
    }
}
