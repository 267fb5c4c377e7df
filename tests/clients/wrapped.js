// Calls a server's tools through the official client, and prints the text of each answer.
// Usage: wrapped.js CALLS_AS_JSON PROGRAM ARGUMENT...
import process from "node:process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "wrapped", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }), { timeout: 200000 });
await client.listTools();
const answers = [];
for (const [name, given] of JSON.parse(calls)) {
  answers.push((await client.callTool({ name, arguments: given })).content[0].text);
}
await client.close();
process.stdout.write(JSON.stringify(answers));
