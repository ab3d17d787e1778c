// Do not edit: handrail install rewrites this file, and uninstall deletes it.
// It only forwards OpenCode's events to `handrail hook`.
import { execFile } from "node:child_process";

type Input = { sessionID: string };
type Answer = { additionalContext?: string; objects?: boolean };
type BusEvent = { type: string; properties: Input & { info?: { id: string; parentID?: string } } };
type Project = { directory: string; client: { session: { promptAsync(request: object): Promise<unknown> } } };

export const Handrail = async ({ directory, client }: Project): Promise<object> => {
  const parents = new Map<string, string>();
  const root = (id: string): string => (parents.has(id) ? root(parents.get(id)!) : id);
  const prolonged = new Set<string>();

  execFile("handrail", ["--version"], (error) => {
    if (error?.code === "ENOENT") console.error("{missing}");
  });

  const forward = (event: { type?: string; input: Input; output?: object; stop_hook_active?: boolean }): Promise<Answer> =>
    new Promise((resolve) => {
      const child = execFile("handrail", ["hook"], { timeout: 60_000 }, (error, stdout) => {
        resolve(error || !stdout ? {} : JSON.parse(stdout));
      });
      const envelope = { host: "opencode", session_id: root(event.input.sessionID), cwd: directory };
      child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, ...envelope }));
    });

  return {
    "shell.env": async (input: Partial<Input>, output: { env: Record<string, string> }) => {
      if (input.sessionID) output.env.HANDRAIL_OPENCODE_SESSION = root(input.sessionID);
    },
    "tool.execute.before": async (input: Input, output: object) => {
      await forward({ input, output });
    },
    "tool.execute.after": async (input: Input, output: { output: string }) => {
      const text = (await forward({ input, output })).additionalContext;
      if (text) output.output += `\n\n${text}`;
    },
    event: async ({ event: { type, properties } }: { event: BusEvent }) => {
      if (type === "session.created" && properties.info?.parentID) parents.set(properties.info.id, properties.info.parentID);
      if (type !== "session.idle" && type !== "session.compacted") return;
      const stop_hook_active = prolonged.delete(properties.sessionID);
      const { additionalContext: text, objects } = await forward({ type, input: properties, stop_hook_active });
      if (objects) prolonged.add(properties.sessionID);
      const body = { parts: [{ type: "text", text }], noReply: !objects };
      if (text) await client.session.promptAsync({ path: { id: properties.sessionID }, body });
    },
  };
};
