// Written by `sift install claude-code --compact`. It passes events to sift and applies the answers.
const SIFT = __SIFT__;
const TOOL = __TOOL__;
let turn = 0;

async function ask($, name, details) {
  try {
    const event = { hook_event_name: name, session_id: await $.session.id(), ...details };
    const done = await $.process.run([SIFT, "hook", "claude-code", "--events"], { stdin: JSON.stringify(event) });
    return JSON.parse(done.stdout);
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
  const { instructions } = await ask($, "idle", { turn: siftTurn, tokens, host_line: breakdown?.autoCompactThreshold });
  if (!instructions || turn !== ended) return;
  try {
    await $.session.compact({ instructions });
  } catch {
    // Only the terminal UI has the first way.
    if (turn === ended) await $.command.run({ command: "compact", args: instructions });
  }
}

export function register(on) {
  on("session.start", async ($, e, next) => {
    await $.command.register({ name: "sift", description: "Compaction: status, notes, report, pause or resume" });
    await $.tool.register({ name: TOOL.name, description: TOOL.description, inputSchema: TOOL.parameters, isDeferred: false });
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
