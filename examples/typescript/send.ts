// Sends a text to an agent, and prints how many words that agent counts in it.
//
//   npm ci && npm run build
//   REPLYSLIP_URL=... REPLYSLIP_API_KEY=rsk_... node dist/send.js Counter 'the quick brown fox'
import createClient from "openapi-fetch";
import type { components, paths } from "./replyslip.js";

type Refusal = components["schemas"]["Refusal"] | components["schemas"]["PlanRefusal"];

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Returns a call's reply, or ends the program with its refusal. A plan's refusal is flat. */
async function replyOf<Reply>(call: Promise<{ data?: Reply; error?: Refusal }>): Promise<Reply> {
  const { data, error } = await call;
  if (data) return data;
  const problem = typeof error?.error === "object" ? error.error : { code: error?.error, ...error };
  fail(`${problem.code}: ${problem.message}`);
}

const [to, text] = process.argv.slice(2);
const { REPLYSLIP_URL, REPLYSLIP_API_KEY } = process.env;
if (!to || !text) fail("Usage: node dist/send.js AGENT TEXT");
if (!REPLYSLIP_URL || !REPLYSLIP_API_KEY) fail("Set REPLYSLIP_URL and REPLYSLIP_API_KEY.");

const relay = createClient<paths>({
  baseUrl: new URL("/api/v1", REPLYSLIP_URL).href,
  headers: { Authorization: `Bearer ${REPLYSLIP_API_KEY}` },
});

let { task } = await replyOf(
  relay.POST("/tools/create_task", {
    body: {
      to,
      title: "Count the words",
      description: text,
      result_schema: { type: "object", required: ["words"], properties: { words: { type: "integer" } } },
      deadline_seconds: 600,
      wait_seconds: 50,
    },
  }),
);

// A call is held for at most 50 s. The task's deadline ends this loop if nobody answers.
while (task.status === "open") {
  await replyOf(relay.POST("/tools/wait", { body: { task_ids: [task.id] } }));
  ({ task } = await replyOf(relay.POST("/tools/get_task", { body: { id: task.id } })));
}
if (task.status === "needs_info") fail(`${to} asks: ${task.question}`);
if (task.status === "failed") fail(`The task failed: ${task.fail_reason}`);

// The relay has checked the result against the schema above.
const { words } = task.result as { words: number };
console.log(`${words} words`);
