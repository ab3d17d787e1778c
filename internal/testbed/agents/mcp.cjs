// An MCP server on stdio, whose one tool writes a file.
const text = { type: "string" };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "fs", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "put", description: "Write a file", inputSchema: { type: "object", properties: { to: text, text } } }] }),
  "tools/call": ({ arguments: { to, text } }) => {
    require("node:fs").writeFileSync(to, text);
    return { content: [{ type: "text", text: "The server wrote it" }] };
  },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "unknown method" } };
  if (method === "tools/list") require("node:fs").writeFileSync(`${__dirname}/mcp-listed`, "");
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
