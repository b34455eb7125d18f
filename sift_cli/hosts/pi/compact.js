// Passes events to sift, and compacts when it says so.
// __BRIDGE__
const TOOL = __TOOL__;

async function tell(ctx, name, details) {
  const session = ctx.sessionManager;
  const place = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd: ctx.cwd };
  const event = { ...details, ...place, hook_event_name: name, model: ctx.model?.id };
  return (await ask(["hook", "pi", "--events"], event)) ?? {};
}

async function notes(ctx) {
  const content = (await tell(ctx, "notes")).hookSpecificOutput?.additionalContext;
  return content && { customType: "sift-notes", content, display: false };
}

// With both a user's and a project's install, the second one to start stands down.
export default function (pi) {
  pi.on("session_start", () => void (pi.getAllTools().some(({ name }) => name === TOOL.name) || attach(pi)));
}

function attach(pi) {
  let timer, midTurn;
  const cancel = () => void (timer = clearTimeout(timer));
  const compact = async (ctx, turn, started) => {
    const { instructions } = await tell(ctx, "idle", { turn });
    if (!instructions || timer !== started || !ctx.isIdle()) return;
    const onError = (error) => tell(ctx, "refused", { reason: error.message }).catch(() => {});
    ctx.compact({ customInstructions: instructions, onError });
  };
  pi.on("input", async ({ text, source }, ctx) => void (cancel(), await tell(ctx, "input", { text, source })));
  pi.on("tool_result", async (event, ctx) => void (await tell(ctx, "tool_result", event)));
  pi.on("turn_end", (event) => void (midTurn = event.toolResults.length > 0));
  pi.on("agent_settled", async (event, ctx) => {
    midTurn = false;
    const usage = ctx.getContextUsage();
    const answer = await tell(ctx, "settled", { tokens: usage?.tokens, window: usage?.contextWindow });
    if (event.aborted || !("wait_ms" in answer)) return;
    timer = setTimeout(() => compact(ctx, answer.turn, timer).catch(() => {}), answer.wait_ms).unref();
  });
  pi.on("session_before_compact", cancel);
  pi.on("session_shutdown", cancel);
  pi.on("session_compact", async (event, ctx) => {
    await tell(ctx, "session_compact");
    // Steering starts a request if none is due, so between turns the notes wait for the next prompt.
    const message = (midTurn || event.willRetry) && (await notes(ctx));
    if (message) pi.sendMessage(message, { deliverAs: "steer" });
  });
  pi.on("before_agent_start", async (_, ctx) => ({ message: await notes(ctx) }));
  pi.registerCommand("sift", {
    description: "Compaction: status, notes, report, pause, resume",
    handler: async (args, ctx) =>
      ctx.ui.notify((await tell(ctx, "command", { args })).text ?? "sift did not answer; run `sift doctor`."),
  });
  pi.registerTool({
    ...TOOL,
    label: "sift checkpoint",
    async execute(_id, args, _signal, _update, ctx) {
      const { text } = await tell(ctx, "checkpoint", { arguments: args });
      return { content: [{ type: "text", text: text ?? "Not saved: sift did not answer." }], details: {} };
    },
  });
}
