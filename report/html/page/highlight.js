// OpenCL C for CodeMirror, which colours the source both in reports and in the playground's editor.
import { html } from "./dom.js";

export const OPENCL = "text/x-opencl";

/** @type {(words: string[]) => Record<string, boolean>} */
const setOf = (words) => Object.fromEntries(words.map((word) => [word, true]));

const QUALIFIERS = "kernel global local constant private generic read_only write_only read_write";
const SCALARS = "char uchar short ushort int uint long ulong half float double";
const OTHER_TYPES = `bool void unsigned signed size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t
  image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t pipe queue_t
  atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_flag`;
const BUILT_INS = `get_global_id get_local_id get_group_id get_global_size get_local_size
  get_num_groups get_work_dim get_global_offset get_sub_group_id get_sub_group_local_id
  get_sub_group_size barrier work_group_barrier mem_fence`;

const c = /** @type {CodeMirror.ModeSpec<{keywords?: object}>} */ (
  CodeMirror.mimeModes["text/x-csrc"]
);
const mode = {
  ...c,
  keywords: {
    ...c.keywords,
    ...setOf(QUALIFIERS.split(" ").flatMap((word) => [word, `__${word}`])),
  },
  types: setOf([
    ...SCALARS.split(" ").flatMap((type) => ["", 2, 3, 4, 8, 16].map((size) => `${type}${size}`)),
    ...OTHER_TYPES.split(/\s+/),
  ]),
  builtin: setOf(BUILT_INS.split(/\s+/)),
};
CodeMirror.defineMIME(OPENCL, mode);

/** @type {(lines: string[]) => (string | HTMLElement)[][]} The pieces of each line. */
export function highlighted(lines) {
  /** @type {(string | HTMLElement)[][]} */
  const pieces = [[]];
  CodeMirror.runMode(lines.join("\n"), OPENCL, (text, style) => {
    const line = pieces.at(-1);
    const isPlain = !style || /^(variable|operator|def)$/.test(style);
    if (text === "\n") pieces.push([]);
    else if (!isPlain) line.push(html(`span.cm-${style.split(" ")[0]}`, {}, text));
    else if (typeof line.at(-1) === "string") line[line.length - 1] += text;
    else line.push(text);
  });
  return pieces;
}
