// Do not edit: handrail install rewrites this file, and uninstall deletes it.
// It only forwards OMP's events to `handrail hook`.
import { execFile } from "node:child_process";

type Event = { toolName?: string; input?: { env?: object }; content?: unknown[]; stop_hook_active?: boolean; willContinue?: boolean };
type Sessions = { getSessionId(): string };
type Context = { cwd: string; sessionManager: Sessions };
type Answer = { additionalContext?: string; objects?: boolean };
type Api = { on(name: string, handler: (event: Event, context: Context) => unknown): void };

// Subagents have ids of their own, but belong to their process's main session, whose id changes on /new.
function session(context: Context): string {
  return ((globalThis as { handrailSessions?: Sessions }).handrailSessions ??= context.sessionManager).getSessionId();
}

const inSubagent = (context: Context): boolean => session(context) !== context.sessionManager.getSessionId();

// Any failure is an empty answer.
function forward(event: object, context: Context, timeout = 60_000): Promise<Answer> {
  const output = new Promise<string>((resolve) => {
    const child = execFile("handrail", ["hook"], { timeout }, (error, stdout) => resolve(error ? "" : stdout));
    const envelope = { host: "omp", session_id: session(context), agent_id: context.sessionManager.getSessionId(), cwd: context.cwd };
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, ...envelope }));
  });
  return output.then((text) => ({ ...JSON.parse(text) })).catch(() => ({}));
}

export default function (pi: Api): void {
  const announce = async (type: string, context: Context): Promise<void> => {
    await forward({ type }, context);
  };
  pi.on("session_start", async (_, context) => {
    if (inSubagent(context)) return;
    execFile("handrail", ["--version"], (error) => {
      if (error?.code === "ENOENT") console.error("{missing}");
    });
    await announce("session_start", context);
  });
  for (const name of ["session_switch", "session_branch"]) {
    pi.on(name, (_, context) => (inSubagent(context) ? undefined : announce("session_switch", context)));
  }
  pi.on("agent_start", (_, context) => announce("agent_start", context));
  pi.on("agent_end", ({ willContinue }, context) => (inSubagent(context) && !willContinue ? announce("agent_end", context) : undefined));
  pi.on("session_shutdown", (_, context) => announce(inSubagent(context) ? "agent_end" : "session_shutdown", context));
  pi.on("tool_call", async (event, context) => {
    // OMP blocks the tool if this takes 30 s.
    const { additionalContext: reason, objects } = await forward(event, context, 25_000);
    if (objects) return { block: true, reason };
    if (event.toolName !== "bash") return undefined;
    const env = { ...event.input?.env, HANDRAIL_OMP_SESSION: session(context) };
    return { input: { ...event.input, env } };
  });
  pi.on("tool_result", async (event, context) => {
    const text = (await forward(event, context)).additionalContext;
    return text ? { content: [...(event.content ?? []), { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", (_, context) => announce("session_compact", context));
  pi.on("session_stop", async ({ stop_hook_active }, context) => {
    const { additionalContext, objects } = await forward({ type: "session_stop", stop_hook_active }, context);
    return { continue: objects, additionalContext };
  });
}
