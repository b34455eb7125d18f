export default function (pi) {
  pi.on("tool_result", async ({ structuredContent, ...event }) => {
    const text = await textFor(event);
    return text && { content: blocks(text), structuredContent };
  });
  // Pi won't start if the user's and a project's copy of this file both register the tool as they load.
  pi.on("session_start", () => {
    if (pi.getAllTools().some(({ name }) => name === tool.name)) return;
    const execute = async (_id, args) => ({ content: blocks(await retrieve(args)), details: {} });
    pi.registerTool({ ...tool, label: "sift retrieve", execute });
  });
}
