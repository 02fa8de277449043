// Times Node's grpc-js with columns and with rows, from an array of pairs to an array of lengths.
// The group `columns` of the Rust benchmark runs it, with a server's address and a file of pairs.

const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const { Readable } = require("node:stream");
const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

const BATCH_SIZE = 5000;
const ROUNDS = 5;

const columns = {
  write(batch) {
    const [begins, ends] = [0, 1].map((side) => batch.map((pair) => pair[side]).join("\n"));
    return { packedQueries: { begins, ends } };
  },
  read: (response) => response.packedAnswers.lengths,
};
const rows = {
  write: (batch) => ({ queries: batch.map(([begin, end]) => ({ begin, end })) }),
  read: (response) => response.answers.map((answer) => answer.length),
};

async function solve(solver, form, pairs) {
  function* batches() {
    for (let start = 0; start < pairs.length; start += BATCH_SIZE) {
      yield { dictionary: "english", ...form.write(pairs.slice(start, start + BATCH_SIZE)) };
    }
  }
  const [started, call, parts] = [performance.now(), solver.solve(), []];
  Readable.from(batches()).pipe(call);
  for await (const response of call) parts.push(form.read(response));
  const lengths = [].concat(...parts);
  return { lengths, seconds: (performance.now() - started) / 1000 / pairs.length };
}

async function main(address, file) {
  const includeDirs = [path.join(__dirname, "../proto")];
  const contract = protoLoader.loadSync("rungs/v1/solver.proto", { includeDirs });
  const { SolverService } = grpc.loadPackageDefinition(contract).rungs.v1;
  const solver = new SolverService(address, grpc.credentials.createInsecure());
  const pairs = fs.readFileSync(file, "utf8").trimEnd().split("\n").map((line) => line.split(" "));
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const runs = [await solve(solver, columns, pairs), await solve(solver, rows, pairs)];
    assert.equal(runs[0].lengths.length, pairs.length);
    assert.deepEqual(runs[0].lengths, runs[1].lengths);
    runs.forEach((run, form) => times[form].push(run.seconds));
  }
  const medians = times.map((seconds) => seconds.sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(JSON.stringify({ lengths: medians }));
}

main(...process.argv.slice(2));
