export const Sift = async () => ({
  "tool.execute.after": async (input, output) => {
    const text = await textFor({ input, output });
    if (text) Object.assign(output, "output" in output ? { output: text } : { content: blocks(text) });
  },
  tool: { [tool.name]: { description: tool.description, args: tool.parameters.properties, execute: retrieve } },
  // OpenCode makes every argument of a plugin's tool a required one.
  "tool.definition": async ({ toolID }, definition) => {
    if (toolID === tool.name) definition.jsonSchema = tool.parameters;
  },
});
