// Writes make.py's conversation in the two shapes of Vercel's AI SDK: npm install ai; node make.mjs
import { writeFileSync } from "node:fs";
import { convertToModelMessages, validateUIMessages } from "ai";

const inputSchema = { type: "object", properties: { grain: { type: "string" } }, required: ["grain"] };
const tools = { count_loaves: { description: "Count the loaves of a grain.", inputSchema } };
const used = (toolCallId, grain, left) => (
  { type: "tool-count_loaves", toolCallId, state: "output-available", input: { grain }, output: { left } }
);
const step = { type: "step-start" };
const answer = { type: "text", text: "4 rye, and no spelt.", state: "done" };
const messages = await validateUIMessages({
  messages: [
    { id: "1", role: "system", parts: [{ type: "text", text: "You run a bakery." }] },
    { id: "2", role: "user", parts: [{ type: "text", text: "Any rye or spelt left?" }] },
    { id: "3", role: "assistant", parts: [step, used("c1", "rye", 4), used("c2", "spelt", 0), step, answer] },
  ],
});
writeFileSync("vercel_ui.jsonl", JSON.stringify({ tools, messages }) + "\n");
writeFileSync("vercel_model.jsonl", JSON.stringify({ tools, messages: await convertToModelMessages(messages) }) + "\n");
