// Signs an official TypeScript MCP client in with OAuth, and prints the address that a person must open.
// It then calls whoami for each line on stdin, and prints that line with the result.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [major, endpoint] = process.argv.slice(2);
const url = new URL(endpoint);
const identity = { name: "replyslip-test", version: "1.0.0" };

const callbacks = createServer((_, response) => response.end("Signed in.")).listen(0, "127.0.0.1");
await once(callbacks, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (callbacks.address());
const redirectUrl = `http://127.0.0.1:${port}/callback`;
const calledBack = once(callbacks, "request");

/** @type {Map<string, any>} */
const saved = new Map();
/** @param {string} name */
const load = (name) => () => saved.get(name);
/** @param {string} name */
const save = (name) => (/** @type {unknown} */ value) => void saved.set(name, value);

const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript SDK",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    // One version asks for a secret, so that both kinds of client are tried.
    token_endpoint_auth_method: major === "1" ? "client_secret_basic" : "none",
  },
  clientInformation: load("client"),
  saveClientInformation: save("client"),
  tokens: load("tokens"),
  saveTokens: save("tokens"),
  codeVerifier: load("verifier"),
  saveCodeVerifier: save("verifier"),
  discoveryState: load("discovery"),
  saveDiscoveryState: save("discovery"),
  invalidateCredentials: (/** @type {string} */ name) => void saved.delete(name),
  redirectToAuthorization: (/** @type {URL} */ address) => console.log(address.href),
};

/** @param {unknown} error */
const needsApproval = (error) => error instanceof UnauthorizedError || error instanceof v2.UnauthorizedError;

async function connect() {
  if (major === "1") {
    const client = new Client(identity);
    await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
    return client;
  }
  const client = new v2.Client(identity, { versionNegotiation: { mode: "auto" } });
  await client.connect(new v2.StreamableHTTPClientTransport(url, { authProvider }));
  return client;
}

async function signIn() {
  try {
    await connect();
  } catch (error) {
    if (!needsApproval(error)) throw error;
  }
  const [request] = await calledBack;
  const answer = new URL(request.url, redirectUrl).searchParams;
  if (major === "1") {
    await new StreamableHTTPClientTransport(url, { authProvider }).finishAuth(answer.get("code") ?? "");
  } else {
    await new v2.StreamableHTTPClientTransport(url, { authProvider }).finishAuth(answer);
  }
}

await signIn();
const client = await connect();
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(`${line}: ${JSON.stringify(await client.callTool({ name: "whoami", arguments: {} }))}`);
  } catch (error) {
    if (!needsApproval(error)) throw error;
    console.log(`${line}: needs a new approval`);
  }
}
await client.close();
callbacks.close();
