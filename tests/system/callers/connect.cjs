// Calls a server with Connect's stock client: node connect.cjs URL DESCRIPTORS TOKEN
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { createFileRegistry, fromBinary } = require("@bufbuild/protobuf");
const { FileDescriptorSetSchema } = require("@bufbuild/protobuf/wkt");
const { Code, createClient } = require("@connectrpc/connect");
const { createConnectTransport, createGrpcWebTransport } = require("@connectrpc/connect-web");

const [baseUrl, descriptors, token] = process.argv.slice(2);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(descriptors)));
const headers = { authorization: `Bearer ${token}` };

const clientOf = (createTransport) =>
  createClient(registry.getService("rungs.v1.PuzzleService"), createTransport({ baseUrl }));

const refusal = (code, reason) => (error) =>
  error.code === code &&
  error.details[0].type === "google.rpc.ErrorInfo" &&
  Buffer.from(error.details[0].value).includes(reason);

async function generate(request) {
  const puzzles = [];
  for await (const message of clientOf(createGrpcWebTransport).generate(request, { headers })) {
    puzzles.push(...message.puzzles);
  }
  return puzzles;
}

async function main() {
  const check = { dictionary: "english", attempts: [{ begin: "cold", end: "warm" }] };
  for (const client of [createConnectTransport, createGrpcWebTransport].map(clientOf)) {
    const { reviews } = await client.check(check, { headers, timeoutMs: 60_000 });
    assert.equal(reviews[0].parSteps, 4);
    await assert.rejects(client.check(check), refusal(Code.Unauthenticated, "TOKEN_REQUIRED"));
    await assert.rejects(
      client.check({ dictionary: "absent" }, { headers }),
      refusal(Code.NotFound, "DICTIONARY_NOT_FOUND"),
    );
  }
  await assert.rejects(generate({ dictionary: "absent", count: 1 }), { code: Code.NotFound });
  for (const { begin, end } of await generate({ dictionary: "english", count: 500, seed: 7n })) {
    console.log(`${begin},${end}`);
  }
}

main();
