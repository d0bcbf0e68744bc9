// The work that the user can turn to: each launch file, and each lesson's run and exercise. A slot
// is the key under which the browser keeps one of them.
import { stageOf } from "./course/lesson_panel.js";
import { tomlOf } from "./launch.js";
import { openLaunch } from "./server.js";
import { keptFiles, recall } from "./storage.js";
import { newWork, varied } from "./work.js";

/** @import {Lesson, Setup} from "./course/lesson.js" */
/** @import {Start} from "./server.js" */
/** @import {Work} from "./work.js" */

/**
 * `original` is the work before any edit, to which "Start again" goes back.
 * @typedef {{slot: string, original: Work, work: Work, warning?: string}} Opened
 */

/** @type {(a: Work, b: Work) => boolean} */
const haveSameLaunch = (a, b) => tomlOf(a.tree).toml === tomlOf(b.tree).toml;
/** @type {(a: Work, b: Work) => boolean} */
const haveSameCards = (a, b) => JSON.stringify(a.cards) === JSON.stringify(b.cards);

/** @type {(kept: {work: Work, original: Work}) => boolean} Choosing another card is no edit. */
export const isEdited = ({ work, original }) =>
  !haveSameLaunch(work, original) ||
  work.cards.some(
    ({ settings }, index) =>
      JSON.stringify(settings) !== JSON.stringify(original.cards[index]?.settings ?? {}),
  );

/** @type {(start: Start, name: string) => string} */
export const slotOfFile = (start, name) => `file ${start.folder}/${name}`;

/** @type {(start: Start) => string[]} */
export const filesOf = (start) => [...new Set([start.launch.name, ...keptFiles(start.folder)])];

/** @type {(start: Start, setup: Setup) => Promise<Work>} */
export async function workFor(start, { file, card, changes, machine }) {
  const example = start.examples.find(({ name }) => name === file);
  const work = await newWork(example, [card], start.default_card);
  return { ...changes.reduce((each, [key, value]) => varied(each, key, value), work), machine };
}

/** @type {(start: Start, lesson: Lesson) => Promise<Opened>} */
export async function openLesson(start, lesson) {
  const isExercise = stageOf(lesson) === "exercise";
  const slot = `lesson ${lesson.number} ${isExercise ? "exercise" : "run"}`;
  const kept = recall(slot);
  const fresh = await workFor(start, isExercise ? lesson.goal.setup : lesson.steps[0].setup);
  // Each of the lesson's commands is a new original.
  const original = isExercise ? fresh : (kept?.original ?? fresh);
  return { slot, original, work: kept?.work ?? structuredClone(original) };
}

/** @type {(start: Start, name: string) => Promise<Opened>} As it is on the disk now, if it is there. */
export async function openFile(start, name) {
  const slot = slotOfFile(start, name);
  const kept = recall(slot);
  const original =
    name === start.launch.name
      ? await newWork(start.launch, start.chosen_cards, start.default_card)
      : await openLaunch(name).then(
          (launch) => newWork(launch, [], kept.original.cards[0].name),
          () => kept.original,
        );
  if (!kept) return { slot, original, work: structuredClone(original) };
  const { work } = kept;
  // Cards that the command line or the file has just come to name go before those chosen here.
  if (!haveSameCards(kept.original, original)) work.cards = structuredClone(original.cards);
  if (haveSameLaunch(kept.original, original)) return { slot, original, work };
  if (haveSameLaunch(work, kept.original))
    return { slot, original, work: { ...work, tree: structuredClone(original.tree) } };
  const warning = `${name} is not the file that you began these edits from. “Start again” loads it as it is now.`;
  return { slot, original, work, warning };
}
