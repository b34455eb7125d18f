// Written by `sift install pi --compact`. It passes events to sift and applies the answers.
import { execFile } from "node:child_process";

const SIFT = __SIFT__;
const TOOL = __TOOL__;

function ask(ctx, name, details) {
  return new Promise((resolve) => {
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: ctx.sessionManager.getSessionFile() };
    const child = execFile(SIFT, ["hook", "pi", "--events"], { timeout: 30000 }, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ ...details, ...session, hook_event_name: name, cwd: ctx.cwd, model: ctx.model?.id }));
  }).then(JSON.parse).catch(() => ({}));
}

export default function (pi) {
  let timer;
  let midTurn = false;
  const notes = async (ctx) => {
    const content = (await ask(ctx, "notes")).hookSpecificOutput?.additionalContext;
    return content && { customType: "sift-notes", content, display: false };
  };
  const compact = async (ctx, turn) => {
    const mine = timer;
    const { instructions } = await ask(ctx, "idle", { turn });
    if (!instructions || timer !== mine || !ctx.isIdle() || ctx.hasPendingMessages()) return;
    ctx.compact({ customInstructions: instructions, onError: (error) => ask(ctx, "refused", { reason: error.message }) });
  };
  const cancel = () => void (timer = clearTimeout(timer));

  pi.on("input", async (event, ctx) => void (cancel(), await ask(ctx, "input", { text: event.text, source: event.source })));
  pi.on("tool_result", async (event, ctx) => void (await ask(ctx, "tool_result", event)));
  pi.on("turn_end", (event) => void (midTurn = event.toolResults.length > 0));
  pi.on("agent_settled", async (event, ctx) => {
    midTurn = false;
    const usage = ctx.getContextUsage();
    const answer = await ask(ctx, "settled", { tokens: usage?.tokens, window: usage?.contextWindow });
    if ("wait_ms" in answer && !event.aborted) timer = setTimeout(() => compact(ctx, answer.turn).catch(() => {}), answer.wait_ms).unref();
  });
  pi.on("session_before_compact", cancel);
  pi.on("session_shutdown", cancel);
  pi.on("session_compact", async (event, ctx) => {
    await ask(ctx, "session_compact");
    // Steering when no request is due would start one, so otherwise the notes wait for the next prompt.
    const message = (midTurn || event.willRetry) && (await notes(ctx));
    if (message) pi.sendMessage(message, { deliverAs: "steer" });
  });
  pi.on("before_agent_start", async (_, ctx) => ({ message: (await notes(ctx)) || undefined }));
  pi.registerCommand("sift", {
    description: "Compaction: status, notes, report, pause or resume",
    handler: async (args, ctx) => ctx.ui.notify((await ask(ctx, "command", { args })).text ?? "sift did not answer; run `sift doctor`."),
  });
  pi.registerTool({
    ...TOOL,
    label: "Checkpoint",
    async execute(_id, args, _signal, _update, ctx) {
      const text = (await ask(ctx, "checkpoint", { arguments: args })).text ?? "Not saved: sift did not answer.";
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}
