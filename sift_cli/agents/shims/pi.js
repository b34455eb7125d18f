export default function (pi) {
  pi.on("tool_result", async ({ structuredContent, ...event }) => {
    const text = await textFor(event);
    return text && { content: blocks(text), structuredContent };
  });
  pi.registerTool({
    ...tool,
    label: "sift retrieve",
    execute: async (_id, args) => ({ content: blocks(await retrieve(args)), details: {} }),
  });
}
