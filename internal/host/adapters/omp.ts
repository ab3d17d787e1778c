// Do not edit: handrail install rewrites this file, and uninstall deletes it.
// It only forwards OMP's events to `handrail hook`.
import { execFile } from "node:child_process";

type Event = { toolName?: string; input?: { env?: object }; content?: unknown[]; stop_hook_active?: boolean };
type Context = { cwd: string; sessionManager: { getSessionId(): string } };
type Answer = { additionalContext?: string; objects?: boolean };
type Api = { on(name: string, handler: (event: Event, context: Context) => unknown): void };

// Subagents have ids of their own, but count as the first session of their process.
function session(context: Context): string {
  return ((globalThis as { handrailSession?: string }).handrailSession ??= context.sessionManager.getSessionId());
}

function forward(event: object, context: Context): Promise<Answer> {
  return new Promise((resolve) => {
    const child = execFile("handrail", ["hook"], { timeout: 60_000 }, (error, stdout) => {
      resolve(error || !stdout ? {} : JSON.parse(stdout));
    });
    const envelope = { host: "omp", session_id: session(context), agent_id: context.sessionManager.getSessionId(), cwd: context.cwd };
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, ...envelope }));
  });
}

export default function (pi: Api): void {
  pi.on("session_start", (_, context) => {
    if (session(context) !== context.sessionManager.getSessionId()) return;
    execFile("handrail", ["--version"], (error) => {
      if (error?.code === "ENOENT") console.error("{missing}");
    });
  });
  pi.on("tool_call", async (event, context) => {
    if (event.toolName !== "bash") {
      await forward(event, context);
      return undefined;
    }
    const env = { ...event.input?.env, HANDRAIL_OMP_SESSION: session(context) };
    return { input: { ...event.input, env } };
  });
  pi.on("tool_result", async (event, context) => {
    const text = (await forward(event, context)).additionalContext;
    return text ? { content: [...(event.content ?? []), { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", (_, context) => forward({ type: "session_compact" }, context).then(() => {}));
  pi.on("session_stop", async ({ stop_hook_active }, context) => {
    const { additionalContext, objects } = await forward({ type: "session_stop", stop_hook_active }, context);
    return { continue: objects, additionalContext };
  });
}
