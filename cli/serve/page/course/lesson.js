// Reads a lesson from its page in docs/course, whose README describes the parts.
import { html } from "../../../../report/html/page/dom.js";

/**
 * @typedef {{type: string, raw: string, text?: string, lang?: string, depth?: number, items?: Token[]}} Token
 *
 * @typedef {object} Setup The options of a command.
 * @property {string} [file] A launch file of examples/course.
 * @property {string} [card]
 * @property {[string, string][]} changes From -D and --set.
 * @property {[string, string][]} variant
 * @property {boolean} machine
 *
 * @typedef {object} Step One command of the section Run, with the text that follows it.
 * @property {Setup} setup
 * @property {string} shown
 * @property {string[]} [commands] For the debugger, from the start of its session.
 * @property {string} text
 *
 * @typedef {object} Lesson
 * @property {number} number
 * @property {string} title
 * @property {string} opening The Markdown up to the choices.
 * @property {{text: string, claims: string[]}[]} choices
 * @property {string} lead Of the section Run, before its first command.
 * @property {Step[]} steps
 * @property {string} exercise
 * @property {{setup: Setup, claims: string[], changesKeys: boolean}} goal
 */

const PROMPT = "(clscope) ";

/** @type {(tokens: Token[]) => string} */
const markdownOf = (tokens) => tokens.map((token) => token.raw).join("");

/** @type {(text: string) => string[]} What stands in bold. */
const claimsIn = (text) =>
  [...text.replace(/\s+/g, " ").matchAll(/\*\*(.+?)\*\*/g)].map(([, claim]) => claim);

/** @type {(command: string) => Setup} */
function setupOf(command) {
  const words = command.split(/\s+/);
  /** @type {(...flags: string[]) => string[]} */
  const after = (...flags) => words.filter((_, index) => flags.includes(words[index - 1]));
  /** @type {(setting: string) => [string, string]} */
  const pair = (setting) => /** @type {[string, string]} */ (setting.split("="));
  return {
    file: words
      .find((word) => word.endsWith(".toml"))
      ?.split("/")
      .at(-1),
    card: after("-d")[0],
    changes: after("-D", "--set").map(pair),
    variant: after("--variant").flatMap((each) => each.split(",").map(pair)),
    machine: words.includes("--machine"),
  };
}

/** @type {(block: Token, before?: Step) => Step} A console with no "$" goes on from the one before. */
function stepOf({ lang, text }, before) {
  if (lang === "sh")
    return { setup: setupOf(text), shown: text.replace(" --html report.html", ""), text: "" };
  const lines = text.split("\n");
  const starts = lines[0].startsWith("$ ");
  const typed = lines.filter((line) => line.startsWith(PROMPT));
  return {
    setup: starts ? setupOf(lines[0]) : before.setup,
    shown: [...(starts ? [lines[0].slice(2)] : []), ...typed].join("\n"),
    commands: [
      ...(starts ? [] : before.commands),
      ...typed.map((line) => line.slice(PROMPT.length)),
    ],
    text: "",
  };
}

/** @type {(markdown: string) => Lesson} */
export function readLesson(markdown) {
  /** @type {Token[]} */
  const [title, ...tokens] = marked.lexer(markdown.replace(/^Next: .*/m, ""));
  /** @type {Token[][]} */
  const sections = [[]];
  for (const token of tokens) {
    if (token.type === "heading") sections.push([]);
    else sections.at(-1).push(token);
  }
  const [opening, predict, run, exercise] = sections;
  const list = predict.find((token) => token.type === "list");
  /** @type {Step[]} */
  const steps = [];
  let lead = "";
  for (const token of run) {
    if (token.type === "code") steps.push(stepOf(token, steps.at(-1)));
    else if (steps.length > 0) steps.at(-1).text += token.raw;
    else lead += token.raw;
  }
  const goal = exercise.find((token) => token.text?.startsWith("Goal")).text;
  const options = setupOf(goal.match(/`(.+?)`/s)[1]);
  const [, number, name] = title.text.match(/(\d+)\. (.*)/);
  return {
    number: +number,
    title: name.replaceAll("`", ""),
    opening: markdownOf([...opening, ...predict.filter((token) => token !== list)]),
    choices: list.items.map(({ text }) => ({ text, claims: claimsIn(text) })),
    lead,
    steps,
    exercise: markdownOf(exercise),
    goal: {
      setup: { ...options, file: options.file ?? steps[0].setup.file },
      claims: claimsIn(goal),
      changesKeys: /\bkey\b/.test(goal),
    },
  };
}

/**
 * Only for the course's own pages, which are part of the program: never for a user's text. Their
 * links lead to files that are not served, and become plain words.
 * @type {(markdown: string, isInline?: boolean) => HTMLElement}
 */
export function rendered(markdown, isInline = false) {
  const node = html(isInline ? "span" : "div");
  node.innerHTML = isInline ? marked.parseInline(markdown) : marked.parse(markdown);
  for (const link of node.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  return node;
}
