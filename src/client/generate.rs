//! Generate, resumed after the last puzzle received.

use super::calls::{Client, check_size};
use super::connect::Transport;
use super::error::ClientError;
use super::retry::{Retry, Stop, ended_early};
use crate::engine::PuzzleRequest;
use crate::proto::GenerateRequest;
use crate::proto::puzzle_service_client::PuzzleServiceClient;
use crate::puzzle::{Puzzle, PuzzleOptions};

impl Client {
    /// Makes `count` puzzles, or all that exist if those are fewer. `deliver`
    /// gets them in order, some at a time, and an error from it ends the call.
    /// Returns how many there were.
    pub async fn generate<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        let checked = PuzzleRequest::new(options.clone(), count).map_err(ClientError::from)?;
        let request = GenerateRequest::new(dictionary, checked.options, count);
        check_size(&request, 0)?;
        self.by_deadline(self.generate_resuming(request, deliver)).await
    }

    async fn generate_resuming<E: From<ClientError>>(
        &self,
        mut request: GenerateRequest,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        let (wanted, mut retry) = (request.count, Retry::new(self));
        while request.count > 0 {
            let call = async {
                let mut stub = stub!(self, PuzzleServiceClient<Transport>);
                let mut stream = stub.generate(self.request(request.clone())).await?.into_inner();
                let mut exhausted = false;
                while let Some(response) = stream.message().await? {
                    let count = response.puzzles.len() as u32;
                    let Some(left) = request.count.checked_sub(count) else {
                        let excess = ClientError::contract("it sent too many puzzles");
                        return Err(Stop::Caller(excess.into()));
                    };
                    request.dictionary = response.dictionary_id;
                    (request.count, request.skip) =
                        (left, request.skip.saturating_add(count.into()));
                    exhausted |= response.exhausted;
                    if count > 0 {
                        retry.progressed();
                        deliver(response.puzzles.into_iter().map(Into::into).collect())
                            .map_err(Stop::Caller)?;
                    }
                }
                if exhausted || request.count == 0 { Ok(()) } else { Err(ended_early().into()) }
            };
            match call.await {
                Ok(()) => break,
                Err(Stop::Call(_)) if request.count == 0 => break,
                Err(stop) => retry.after(stop).await?,
            }
        }
        Ok(wanted - request.count)
    }
}
