// The protocol's `threads` method. Its lanes are async tasks, which race wherever a method awaits.
import { answer } from "./protocol.mjs";

export const threads = ({ lanes }) => Promise.all(lanes.map(run));

async function run(lane) {
  const answers = [];
  for (const { method, params } of lane) answers.push(await answer(method, params));
  return answers;
}
