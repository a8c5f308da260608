// The official TypeScript client on `COMMAND ARGUMENT...`. It prints the tools' names, and then answers each line
// {name, arguments} with a line: the result, or what the client threw.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main([command, ...args]) {
  const client = new Client({ name: "typescript-test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  // Only after this does the client check results against their tools' output schemas.
  const { tools } = await client.listTools();
  console.log(JSON.stringify(tools.map((tool) => tool.name)));
  for await (const line of createInterface({ input: process.stdin })) {
    const result = await client.callTool(JSON.parse(line)).catch((error) => ({ thrown: String(error) }));
    console.log(JSON.stringify(result));
  }
  await client.close();
}

main(process.argv.slice(2));
