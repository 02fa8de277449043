//! Solving: what each output holds, and how a batch is cut into jobs.

mod answer;
mod batch;
mod cutter;
mod job;
mod options;
mod own_list;
mod owned;
mod packed;
mod queries;
mod writer;

pub use answer::{Answer, AnswerHead, AnswerJoiner, AnswerPart};
pub use batch::Batch;
pub use cutter::BatchCutter;
pub use options::{Output, SolveOptions};
pub use own_list::own_list_bytes;
pub use owned::{solve_batches, solve_one};
pub use packed::{PackedAnswer, PackedAnswers, Packer};
pub use queries::{Queries, QueryBatch};
pub use writer::{AnswerWriter, OwnedAnswers};
