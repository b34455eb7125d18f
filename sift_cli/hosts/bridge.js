import { spawn } from "node:child_process";

// Pass an event to sift. Whatever goes wrong, the answer is undefined, and the host carries on as it was.
function ask(args, event) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(event);
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: 30000, killSignal: "SIGKILL" };
    const child = spawn(__SIFT__, args, options);
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("error", reject).on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdin.on("error", () => {}).end(input);
  })
    .then(JSON.parse)
    .catch(() => undefined);
}
