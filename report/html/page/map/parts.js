// The parts of a card, as boxes in rows from the registers down to memory, and the paths that join
// them. Places across the picture are shares of its width.
import { bytes, count, percent } from "../numbers.js";
/** @import {Subject} from "../subjects.js" */

/**
 * @typedef {object} Part
 * @property {string} name As in the results' `levels` or `homes`.
 * @property {string} title
 * @property {number} row
 * @property {[number, number]} span
 * @property {(string | false)[]} facts
 * @property {string[]} [homes] Of the variables that it shows.
 * @property {number} [share] Of its peak, at which it ran.
 * @property {Omit<Part, "row" | "span">} [inset] A part of it with variables of its own.
 *
 * @typedef {object} Path
 * @property {string} from
 * @property {string} to
 * @property {number} [bytes] Unknown unless the launch was timed.
 * @property {[number, number] | null} across Its two ends. Null for the margin, beside the boxes.
 * @property {string} [caption]
 */

export const LAST_ROW_OF_CU = 1;
// One unit in each channel serves both the FastPath and the CompletePath.
const UNCACHED = "uncached";

/** @type {(device: Results.Device) => string[]} The caches that a load goes through. */
const cachesOf = ({ keys }) =>
  ["l0", "l1", "l2", "infinity-cache"].filter((name) => keys[`${keyOf(name)}.size_kib`] > 0);

/** @type {(level: string) => string} */
const keyOf = (level) => level.replace("-", "_");

/**
 * Each key is what its level adds to the ones before it. "~" marks an estimate.
 * @type {(device: Results.Device, names: string[]) => string}
 */
function latency({ keys, estimates }, names) {
  const mhz = keys.sustained_mhz || keys.clock_mhz;
  let clocks = 0;
  for (const name of names) clocks += keys[name] * (name.endsWith("_ns") ? mhz / 1000 : 1);
  return `${names.some((name) => estimates.includes(name)) ? "~" : ""}${count(clocks)} clocks`;
}

/** @type {(subject: Subject) => Part[]} */
export function partsOf({ device, kernel, launch }) {
  const { keys } = device;
  const isVliw = keys.core === "terascale";
  const isApu = device.kind === "apu";
  const used = kernel.resources;
  const caches = cachesOf(device);
  /** @type {(last: number) => string[]} */
  const latencyKeys = (last) =>
    caches.slice(0, last + 1).map((name) => `${keyOf(name)}.latency_clocks`);
  /** @type {(...units: string[]) => number | undefined} */
  const shareOf = (...units) =>
    launch?.units && Math.max(...units.map((unit) => launch.units[unit] ?? 0));
  /** @type {(key: string) => (string | false)[]} */
  const size = (key) => {
    const sharers = keys[`${key}.shared_by_cus`];
    return [bytes(keys[`${key}.size_kib`] * 1024), sharers > 1 && `for ${sharers} CUs`];
  };
  /** @type {(name: string) => (string | false)[]} */
  const use = (name) => {
    const { hits = 0, misses = 0, bytes: moved = 0 } = launch?.levels?.[name] ?? {};
    return [
      hits + misses > 0 && `${percent(hits / (hits + misses))} hits`,
      !launch?.details?.paths && moved > 0 && `${bytes(moved)} moved`,
    ];
  };
  /** @type {(name: string, index: number) => Part} */
  const cache = (name, index) => ({
    name,
    title: name === "infinity-cache" ? "Infinity Cache" : name.toUpperCase(),
    row: index === 0 ? 1 : { l1: 2, l2: 3, "infinity-cache": 4 }[name],
    span: index === 0 ? [0.44, 0.7] : name === "l2" ? [isVliw ? 0.5 : 0.27, 1] : [0.44, 1],
    facts: [...size(keyOf(name)), latency(device, latencyKeys(index)), ...use(name)],
    share: shareOf(index === 0 ? "load-store" : name),
  });
  const uncachedTitle = [
    (launch?.units?.["fast-path"] > 0 || !launch?.units?.["complete-path"]) && "FastPath",
    launch?.units?.["complete-path"] > 0 && "CompletePath",
  ];
  const ldsBytes = launch?.lds_bytes ?? kernel.group_lds_bytes;
  const hasSharedL1 = caches[1] === "l1";

  /** @type {(Part | false)[]} */
  const parts = [
    {
      name: "vector-register",
      title: "Vector registers",
      row: 0,
      span: [0, isVliw ? 1 : 0.7],
      facts: [
        bytes(keys["registers.vector_kib_per_simd"] * (keys["simd.per_cu"] ?? 1) * 1024),
        `${used.vector_registers} per work-item`,
      ],
      homes: ["vector-register", "indexed-registers"],
      inset: keys["vliw.has_forwarding"] && {
        name: "forwarded",
        title: "PV and PS",
        facts: ["the last bundle's results"],
        homes: ["forwarded"],
      },
    },
    !isVliw && {
      name: "scalar-register",
      title: "Scalar registers",
      row: 0,
      span: [0.72, 1],
      facts: [`${used.scalar_registers} per wave`],
      homes: ["scalar-register"],
    },
    {
      name: "lds",
      title: "LDS",
      row: 1,
      span: [0, 0.33],
      facts: keys["lds.holds_local"]
        ? [
            ...size("lds"),
            `${keys["lds.banks"]} banks`,
            latency(device, ["lds.latency_clocks"]),
            ldsBytes > 0 && `${bytes(ldsBytes)} per group`,
            ...use("lds"),
          ]
        : [...size("lds"), "OpenCL cannot use it"],
      homes: ["lds"],
      share: shareOf("lds"),
    },
    {
      name: "constant-cache",
      title: isVliw ? "Constant cache" : "Scalar cache",
      row: 1,
      span: [0.72, 1],
      facts: [
        ...size("scalar_cache"),
        latency(device, ["scalar_cache.latency_clocks"]),
        ...use("constant-cache"),
      ],
      homes: ["constant-cache"],
      share: shareOf("constant-cache"),
    },
    keys["gds.size_kib"] > 0 && {
      name: "gds",
      title: "GDS",
      row: isVliw || hasSharedL1 ? 2 : 3,
      span: [0, isVliw ? 0.17 : 0.24],
      facts: [...size("gds")],
      homes: ["gds"],
    },
    isVliw && {
      name: UNCACHED,
      title: uncachedTitle.filter(Boolean).join(" and "),
      row: 2,
      span: [0.19, 0.58],
      facts: ["round the caches"],
      share: shareOf("fast-path", "complete-path"),
    },
    ...caches.map(cache),
    {
      name: "host-memory",
      title: "Host memory",
      row: 5,
      span: [0, 0.33],
      facts: [
        isApu ? "through the CPU's caches" : `PCIe ${device.pcie_gen} ×${device.pcie_lanes}`,
        `${Number(device.link_gbs.toPrecision(3))} GB/s`,
        `adds ${latency(device, ["link.latency_ns"])}`,
        ...use("host-memory"),
      ],
      homes: ["host-memory"],
      share: shareOf("host-reads", "host-writes"),
    },
    {
      name: "vram",
      title: isApu ? "Video memory, in system RAM" : "Video memory",
      row: 5,
      span: [0.35, 1],
      facts: [
        `${bytes(device.memory_mib * 2 ** 20)} ${device.memory_type}`,
        `${count(device.bandwidth_gbs)} GB/s`,
        latency(device, [...latencyKeys(caches.length), "memory.latency_ns"]),
        ...use("vram"),
      ],
      homes: ["vram"],
      share: shareOf("vram"),
      inset: used.scratch_bytes > 0 && {
        name: "scratch",
        title: "Scratch",
        facts: [`${bytes(used.scratch_bytes)} per work-item`],
        homes: ["scratch"],
      },
    },
  ];
  return parts.filter((part) => part !== false);
}

/** @type {(from: string, to: string, isVliw: boolean) => Path["across"]} */
function acrossOf(from, to, isVliw) {
  const isFromRegisters = from.endsWith("-register");
  if (to === "gds" || (to === "host-memory" && from !== "l2")) return null;
  if (to === "host-memory") return isVliw ? [0.55, 0.26] : [0.3, 0.3];
  if (to === "lds") return [0.16, 0.16];
  if (from === "constant-cache" || to === "constant-cache") return [0.86, 0.86];
  if (from === UNCACHED) return to === "l2" ? [0.54, 0.54] : [0.385, 0.385];
  if (to === UNCACHED || (isFromRegisters && to === "l2")) return [0.385, 0.385];
  return isFromRegisters || !isVliw ? [0.57, 0.57] : [0.66, 0.66];
}

/**
 * The paths that the card has, and any other that the launch took.
 * @type {(subject: Subject) => Path[]}
 */
export function pathsOf({ device, launch, variables }) {
  const isVliw = device.keys.core === "terascale";
  const caches = cachesOf(device);
  const chain = ["registers", ...caches, "vram"];
  const built = [
    ...chain.slice(1).map((to, index) => [chain[index], to]),
    ["registers", "constant-cache"],
    ["constant-cache", caches[1]],
    ["registers", isVliw ? UNCACHED : "l2"],
    isVliw && [UNCACHED, "vram"],
    device.keys["lds.holds_local"] && ["registers", "lds"],
    !isVliw && ["l2", "host-memory"],
  ].filter((ends) => Array.isArray(ends));
  const taken = launch?.details?.paths;

  /** @type {Map<string, Path>} */
  const paths = new Map();
  /** @type {(start: string, end: string, moved?: number) => void} */
  const add = (start, end, moved) => {
    const registers = end === "constant-cache" && !isVliw ? "scalar-register" : "vector-register";
    const [from, to] = [start, end].map((name) =>
      name === "registers" ? registers : name.endsWith("-path") ? UNCACHED : name,
    );
    const key = `${from} ${to}`;
    const before = paths.get(key)?.bytes ?? 0;
    paths.set(key, {
      from,
      to,
      bytes: moved === undefined ? undefined : before + moved,
      across: acrossOf(from, to, isVliw),
      caption: start === "registers" && to === "l2" ? "stores" : undefined,
    });
  };
  for (const [from, to] of built) add(from, to, taken && 0);
  for (const { from, to, bytes: moved } of taken ?? []) add(from, to, moved);
  // Its traffic is not counted.
  if (variables.some((each) => [...each.homes, each.points_to].includes("gds")))
    add("registers", "gds");
  return [...paths.values()];
}
