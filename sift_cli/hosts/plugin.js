// __BRIDGE__

const tool = __TOOL__;

async function textFor(event) {
  const text = (await ask(["hook", __HOST__], event))?.text;
  return typeof text === "string" ? text : undefined;
}

const retrieve = async (args) => (await textFor({ retrieve: args })) ?? "sift did not answer; see `sift doctor`";
const blocks = (text) => [{ type: "text", text }];

