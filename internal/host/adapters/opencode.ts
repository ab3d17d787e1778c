// Do not edit: handrail install rewrites this file, and uninstall deletes it.
// It only forwards OpenCode's events to `handrail hook`.
import { execFile } from "node:child_process";

type Input = { sessionID: string; tool?: string; callID?: string; args?: object };
type Part = Input & { state?: { status: string; input: object } };
type Answer = { additionalContext?: string; objects?: boolean };
type BusEvent = { type: string; properties: Input & { info?: { id: string; parentID?: string }; part?: Part } };
type Project = { directory: string; client: { session: { promptAsync(request: object): Promise<unknown> } } };

export const Handrail = async ({ directory, client }: Project): Promise<object> => {
  const parents = new Map<string, string>();
  const root = (id: string): string => (parents.has(id) ? root(parents.get(id)!) : id);
  const prolonged = new Set<string>();
  const addressed = new Set<string>();
  const open = new Set<string>();

  execFile("handrail", ["--version"], (error) => {
    if (error?.code === "ENOENT") console.error("{missing}");
  });

  // Any failure is an empty answer.
  const forward = (event: { type?: string; input: Input; output?: object; stop_hook_active?: boolean }): Promise<Answer> =>
    new Promise<string>((resolve) => {
      const child = execFile("handrail", ["hook"], { timeout: 60_000 }, (error, stdout) => resolve(error ? "" : stdout));
      const envelope = { host: "opencode", session_id: root(event.input.sessionID), cwd: directory };
      child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, ...envelope }));
    })
      .then((text) => ({ ...JSON.parse(text) }))
      .catch(() => ({}));

  return {
    "shell.env": async (input: Partial<Input>, output: { env: Record<string, string> }) => {
      if (input.sessionID) output.env.HANDRAIL_OPENCODE_SESSION = root(input.sessionID);
    },
    "chat.message": async ({ sessionID }: Input) => {
      open.add(root(sessionID));
      // A message of our own is no prompt.
      if (!addressed.delete(sessionID)) await forward({ type: "chat.message", input: { sessionID } });
    },
    "tool.execute.before": async (input: Input, output: object) => {
      const { additionalContext: reason, objects } = await forward({ input, output });
      if (objects) throw new Error(reason);
    },
    "tool.execute.after": async (input: Input, output: { output: string; content?: object[] }) => {
      const text = (await forward({ input, output })).additionalContext;
      if (!text) return;
      // An MCP tool's result is a list.
      if (output.content) output.content.push({ type: "text", text });
      else output.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }: { event: BusEvent }) => {
      if (type === "session.created" && properties.info?.parentID) parents.set(properties.info.id, properties.info.parentID);
      // A tool that fails has no tool.execute.after.
      if (type === "message.part.updated" && properties.part?.state?.status === "error") {
        const { sessionID, tool, callID, state } = properties.part;
        await forward({ type: "tool.error", input: { sessionID, tool, callID, args: state.input } });
      }
      if (type !== "session.idle" && type !== "session.compacted") return;
      const stop_hook_active = prolonged.delete(properties.sessionID);
      const { additionalContext: text, objects } = await forward({ type, input: properties, stop_hook_active });
      if (objects) prolonged.add(properties.sessionID);
      const body = { parts: [{ type: "text", text }], noReply: !objects };
      if (!text) return;
      addressed.add(properties.sessionID);
      await client.session.promptAsync({ path: { id: properties.sessionID }, body });
    },
    dispose: async () => {
      await Promise.all([...open].map((sessionID) => forward({ type: "dispose", input: { sessionID } })));
    },
  };
};
