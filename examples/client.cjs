// Prints every shortest ladder for each pair of words on stdin, on a server's dictionary.
//
//     npm install @grpc/grpc-js @grpc/proto-loader
//     echo cold warm | node examples/client.cjs 127.0.0.1:50051 english

const fs = require("node:fs");
const path = require("node:path");
const { Readable } = require("node:stream");
const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

const BATCH_SIZE = 5000;
const JOB_MILLISECONDS = 600_000;

const contract = protoLoader.loadSync("rungs/v1/solver.proto", {
  includeDirs: [path.join(__dirname, "../proto")],
  defaults: true,
  enums: String,
  longs: String,
});
const { SolverService } = grpc.loadPackageDefinition(contract).rungs.v1;

function* batches(dictionary, pairs) {
  for (let start = 0; start < pairs.length; start += BATCH_SIZE) {
    const batch = pairs.slice(start, start + BATCH_SIZE);
    const [begins, ends] = [0, 1].map((side) => batch.map((pair) => pair[side]).join("\n"));
    yield { dictionary, packedQueries: { begins, ends }, output: "OUTPUT_ALL_LADDERS" };
  }
}

// Turns columns into one row for each query. An answer that continues is joined with its rest.
async function* rows(responses) {
  let ladders = [];
  for await (const { packedAnswers: columns } of responses) {
    const lines = columns.text.split("\n");
    let line = 0;
    for (const [at, count] of columns.lineCounts.entries()) {
      ladders = ladders.concat(lines.slice(line, (line += count)));
      if (columns.continues && at === columns.lineCounts.length - 1) break;
      yield { outcome: columns.outcomes[at], ladderCount: columns.ladderCounts[at], ladders };
      ladders = [];
    }
  }
}

async function main(address, dictionary) {
  const lines = fs.readFileSync(0, "utf8").match(/\S.*/g) ?? [];
  const pairs = lines.map((line) => line.split(/\s+/, 2));
  const solver = new SolverService(address, grpc.credentials.createInsecure());
  const call = solver.solve({ deadline: Date.now() + JOB_MILLISECONDS });
  // The pipe writes batches while the loop below reads.
  Readable.from(batches(dictionary, pairs)).pipe(call);
  let answered = 0;
  for await (const { outcome, ladderCount, ladders } of rows(call)) {
    console.log([...pairs[answered++], outcome, ladderCount, ...ladders].join("\t"));
  }
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
