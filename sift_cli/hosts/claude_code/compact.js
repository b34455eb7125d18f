// Passes events to sift, and compacts when it says so.
const SIFT = __SIFT__;
const TOOL = __TOOL__;
let turn = 0;
let interactive;

async function ask($, name, details) {
  try {
    const stdin = JSON.stringify({ hook_event_name: name, session_id: await $.session.id(), ...details });
    return JSON.parse((await $.process.run([SIFT, "hook", "claude-code", "--events"], { stdin })).stdout);
  } catch {
    return {};
  }
}

async function settle($, ended) {
  const { tokens, window } = (await $.session.usage()).context;
  const answer = await ask($, "settled", { tokens, window });
  if ("wait_ms" in answer) $.clock.after(answer.wait_ms, () => compact($, ended, answer.turn));
}

async function compact($, ended, siftTurn) {
  if (turn !== ended) return;
  const { tokens, breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
  const details = { turn: siftTurn, tokens, host_line: breakdown?.autoCompactThreshold };
  const { instructions } = await ask($, "idle", details);
  if (!instructions || turn !== ended) return;
  try {
    await $.session.compact({ instructions });
  } catch {
    // Only the terminal UI has the first way. There it throws if the user cancels, which must be final.
    if (!interactive) await $.command.run({ command: "compact", args: instructions });
  }
}

export function register(on) {
  on("session.start", async ($, e, next) => {
    interactive = e.isInteractive;
    const { parameters, ...tool } = TOOL;
    await $.command.register({ name: "sift", description: "Compaction: status, notes, report, pause, resume" });
    await $.tool.register({ ...tool, inputSchema: parameters, isDeferred: false });
    return next(e);
  });
  on("prompt.submit", ($, e, next) => (turn++, next(e)));
  on("turn.complete", ($, e, next) => {
    const ended = turn;
    if (!e.isAborted && !e.agentId) $.clock.after(0, () => settle($, ended));
    return next(e);
  });
  on("command.run", { command: "sift" }, async ($, e) => ({
    text: (await ask($, "command", { args: e.args })).text ?? "sift did not answer; run `sift doctor`.",
  }));
  on("tool.call", { tool: "mcp__sift-compact__sift_checkpoint" }, async ($, e) => ({
    result: (await ask($, "checkpoint", { arguments: e })).text ?? "Not saved: sift did not answer.",
  }));
}
