// Passes one task through the official JavaScript SDK, on the binding that it is given.
// The task has data, a schema and a push setting. Its question is answered, and its result arrives in a stream.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { SendMessageRequest, StreamResponse, Task, TaskState } from "@a2a-js/sdk";
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";

const [agentURL, binding, pushURL] = process.argv.slice(2);

/** @type {typeof fetch} */
function fetchImpl(url, request) {
  const headers = new Headers(request?.headers);
  headers.set("Authorization", `Bearer ${process.env.AGENT_KEY}`);
  return fetch(url, { ...request, headers });
}

/** @type {(message: object, configuration?: object) => SendMessageRequest} */
function requestFor(message, configuration) {
  return SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", ...message },
    configuration,
  });
}

const Transport = binding === "JSONRPC" ? JsonRpcTransportFactory : RestTransportFactory;
const factory = new ClientFactory({
  transports: [new Transport({ fetchImpl })],
  cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
});
// The SDK resolves the card's path against this URL, so it needs the slash.
const client = await factory.createFromUrl(`${agentURL}/`);

const review = {
  contextId: "a-review",
  parts: [{ text: "Review this pull request." }, { data: { number: 7 } }],
  metadata: { result_schema: { type: "object", required: ["verdict"] } },
};
const push = { url: pushURL, token: "a-push-token", authentication: { scheme: "Bearer", credentials: "a-push-key" } };
const asked = await client.sendMessage(requestFor(review, { taskPushNotificationConfig: push }));
assert.ok("status" in asked);
assert.equal(asked.status?.state, TaskState.TASK_STATE_INPUT_REQUIRED);

const listed = await client.listTaskPushNotificationConfig({ tenant: "", taskId: asked.id, pageSize: 0, pageToken: "" });
assert.deepEqual(listed.configs.map((config) => [config.url, config.token]), [[pushURL, ""]]);

const events = [];
for await (const event of client.sendMessageStream(requestFor({ taskId: asked.id, parts: [{ text: "main" }] }))) {
  events.push(StreamResponse.toJSON(event));
}
assert.match(JSON.stringify(events.at(-1)), /TASK_STATE_COMPLETED/);

console.log(JSON.stringify(Task.toJSON(await client.getTask({ tenant: "", id: asked.id }))));
