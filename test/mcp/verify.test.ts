import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { brokenPair, startVerifying } from "../support/verifiers.js";

test("verify_work names the pair with its output, and reads an earlier call by its id", async () => {
  const service = await startVerifying(brokenPair());
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`)));
  onTestFinished(() => client.close());
  const call = (input) => client.callTool({ name: "verify_work", arguments: input });

  const first = await call({ refs: ["agent/*"] });
  expect(first.structuredContent).toMatchObject({ outcome: "conflict", culprits: [["agent/remover", "agent/user"]] });
  expect(first.content[0].text).toContain("| needs/user:1: error: lib/old is missing");
  expect(await call({ verification_id: first.structuredContent.verification_id })).toEqual(first);
  expect((await call({})).content[0].text).toContain("No verifier ran");
});
