// Makes the calls on stdin with Connect's stock client: node connect.mjs URL TRANSPORT
import { readFileSync } from "node:fs";
import { fromJson, toJson } from "@bufbuild/protobuf";
import { Code, createClient } from "@connectrpc/connect";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";
import { DictionaryService } from "./gen/ts/rungs/v1/dictionary_pb.js";
import { PuzzleService } from "./gen/ts/rungs/v1/puzzle_pb.js";
import { SolverService } from "./gen/ts/rungs/v1/solver_pb.js";

const [baseUrl, name] = process.argv.slice(2);
const services = { DictionaryService, PuzzleService, SolverService };
const gzip = { useBinaryFormat: false, sendCompression: node.compressionGzip };
const transport = {
  "HTTP/1.1": () => node.createConnectTransport({ baseUrl, httpVersion: "1.1" }),
  "HTTP/2": () => node.createConnectTransport({ baseUrl, httpVersion: "2" }),
  "JSON with gzip": () => node.createConnectTransport({ baseUrl, httpVersion: "2", ...gzip }),
  "browser": () => web.createConnectTransport({ baseUrl }),
  "gRPC-Web": () => web.createGrpcWebTransport({ baseUrl }),
}[name]();

async function make(call) {
  const [serviceName, methodName] = call.method.split("/");
  const service = services[serviceName];
  const method = service.methods.find(({ name }) => name === methodName);
  const requests = call.requests.map((request) => fromJson(method.input, request));
  // Each batch waits for the answers to the one before it.
  let onAnswered;
  async function* inTurn() {
    for (const request of requests) {
      const answered = new Promise((resolve) => (onAnswered = resolve));
      yield request;
      if (method.methodKind === "bidi_streaming") await answered;
    }
  }
  const sendsOne = ["unary", "server_streaming"].includes(method.methodKind);
  const options = { headers: { authorization: `Bearer ${call.token}` }, timeoutMs: call.timeoutMs };
  const messages = [];
  try {
    const client = createClient(service, transport);
    const response = await client[method.localName](sendsOne ? requests[0] : inTurn(), options);
    for await (const message of Symbol.asyncIterator in response ? response : [response]) {
      messages.push(toJson(method.output, message));
      if (message.last) onAnswered?.();
    }
    return { messages };
  } catch (error) {
    const code = Code[error.code].replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const details = error.details.map(({ type, value }) => ({
      type,
      value: Buffer.from(value).toString("base64"),
    }));
    return { messages, error: { code, message: error.rawMessage, details } };
  }
}

const results = [];
for (const call of JSON.parse(readFileSync(0, "utf-8"))) results.push(await make(call));
console.log(JSON.stringify(results));
