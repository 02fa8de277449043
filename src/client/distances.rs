//! MapDistances, resumed by passing over the words already delivered.

use super::{
    Client, ClientError, Transport, check_size,
    retry::{Retry, Stop},
};
use crate::proto::{
    MapDistancesRequest, MapDistancesResponse, solver_service_client::SolverServiceClient,
};

impl Client {
    pub async fn map_distances<E: From<ClientError>>(
        &self,
        mut request: MapDistancesRequest,
        mut deliver: impl FnMut(&MapDistancesResponse) -> Result<(), E>,
    ) -> Result<(), E> {
        check_size(&request, 0)?;
        let (mut delivered, mut retry) = (0, Retry::new(self));
        loop {
            let call = async {
                let mut stub = stub!(self, SolverServiceClient<Transport>);
                let response = stub.map_distances(self.request(request.clone())).await?;
                let (mut stream, mut repeats) = (response.into_inner(), delivered);
                while let Some(mut group) = stream.message().await? {
                    request.dictionary.clone_from(&group.dictionary_id);
                    repeats -= group.words.drain(..group.words.len().min(repeats)).count();
                    if !group.words.is_empty() {
                        delivered += group.words.len();
                        retry.progressed();
                        deliver(&group).map_err(Stop::Caller)?;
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
