export const inject = ["tools"];

export function apply(ctx) {
  ctx.on("tools/post-execute", async (call, result, next) => {
    const decision = await next();
    const exec = { name: call.name, arguments: call.arguments, parent: Boolean(call.parent) };
    const text = await textFor({ exec, result, decision });
    return text ? { ...decision, content: blocks(text) } : decision;
  });
  const output = { schema: { type: "string" }, render: (_args, text) => blocks(text) };
  ctx.tools.register({ ...tool, output, execute: retrieve });
}
