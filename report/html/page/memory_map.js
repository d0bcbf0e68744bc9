// The card drawn from its device file, with the kernel's variables in the boxes where they live.
import { bytes, count, html, note, percent } from "./dom.js";
import { variableChip } from "./picking.js";

const MOST_CHIPS = 60;

function chipsIn(subject, ...homes) {
  const chips = new Map();
  for (const variable of subject.variables) {
    if (homes.includes(variable.points_to)) chips.set(`${variable.name}[]`, [variable, true]);
    if (variable.homes.some((home) => homes.includes(home)))
      chips.set(variable.name, [variable, false]);
  }
  const all = [...chips.values()];
  const draw = (some) => some.map(([variable, isData]) => variableChip(variable, isData));
  if (all.length <= MOST_CHIPS) return draw(all);
  const rest = html(
    "details",
    {},
    html("summary", {}, `${all.length - MOST_CHIPS} more`),
    draw(all.slice(MOST_CHIPS)),
  );
  return [draw(all.slice(0, MOST_CHIPS)), rest];
}

function box(name, title, facts, chips = [], ...inner) {
  return html(
    chips.length > 0 ? "div.box.full" : "div.box",
    { "data-box": name },
    html("h3", {}, title),
    facts.filter(Boolean).map((fact) => html("div.note", {}, fact)),
    chips,
    inner,
  );
}

function hitRate(level) {
  const tries = (level?.hits ?? 0) + (level?.misses ?? 0);
  return tries > 0 && html("b", {}, `${percent(level.hits / tries)} hits`);
}

function computeUnit(subject, levels) {
  const { keys, compute_units: units } = subject.device;
  const used = subject.kernel.resources;
  const isVliw = keys.core === "terascale";
  const sharers = keys["scalar_cache.shared_by_cus"];
  const registers = bytes(keys["registers.vector_kib_per_simd"] * keys["simd.per_cu"] * 1024);
  return html(
    "div.zone",
    {},
    html("h3", {}, `Each of ${units} compute units`),
    html(
      "div.units",
      {},
      box("immediate", "Instructions", ["constants in the code"], chipsIn(subject, "immediate")),
      keys["vliw.has_forwarding"] &&
        box("forwarded", "PV and PS", ["the last bundle's results"], chipsIn(subject, "forwarded")),
      box(
        "vector-register",
        "Vector registers",
        [`${registers}; ${used.vector_registers} per work-item`],
        chipsIn(subject, "vector-register", "indexed-registers"),
      ),
      !isVliw &&
        box(
          "scalar-register",
          "Scalar registers",
          [`${used.scalar_registers} per wave`],
          chipsIn(subject, "scalar-register"),
        ),
      box(
        "constant-cache",
        isVliw ? "Constant cache" : "Scalar cache",
        [
          bytes(keys["scalar_cache.size_kib"] * 1024) + (sharers > 1 ? ` for ${sharers} CUs` : ""),
          hitRate(levels["constant-cache"]),
        ],
        chipsIn(subject, "constant-cache"),
      ),
      box(
        "lds",
        "LDS",
        [
          `${bytes(keys["lds.size_kib"] * 1024)}, ${keys["lds.banks"]} banks`,
          !keys["lds.holds_local"] && "OpenCL cannot use it here",
          levels.lds?.bytes > 0 && `${bytes(levels.lds.bytes)} moved`,
        ],
        chipsIn(subject, "lds"),
      ),
    ),
  );
}

function arrow(size, label) {
  return html(
    "div.arrow",
    {},
    label,
    html("b", { "aria-hidden": true }, "⇄"),
    size !== undefined && bytes(size),
  );
}

function cacheBoxes(keys, levels, isTimed) {
  const caches = [
    ["l0", "L0"],
    ["l1", "L1"],
    ["l2", "L2"],
    ["infinity_cache", "Infinity Cache"],
  ];
  return caches
    .filter(([key]) => keys[`${key}.size_kib`] > 0)
    .flatMap(([key, title]) => {
      const name = key.replace("_", "-");
      const sharers = keys[`${key}.shared_by_cus`] ?? 1;
      const owner =
        `${key}.slices` in keys ? "for the chip" : sharers > 1 ? `for ${sharers} CUs` : "per CU";
      const size = isTimed ? (levels[name]?.bytes ?? 0) : undefined;
      const facts = [
        `${bytes(keys[`${key}.size_kib`] * 1024)} ${owner}`,
        hitRate(levels[name]) || (size === 0 && "not used"),
      ];
      return [arrow(size), box(name, title, facts)];
    });
}

export function memoryMap(subject) {
  const { device, kernel, launch } = subject;
  const { keys } = device;
  const isTimed = Boolean(launch?.levels);
  const levels = launch?.levels ?? {};
  const moved = (name) => (isTimed ? (levels[name]?.bytes ?? 0) : undefined);
  const isApu = device.kind === "apu";
  const scratch = kernel.resources.scratch_bytes;
  const video = box(
    "vram",
    isApu ? "Video memory, in system RAM" : "Video memory",
    [
      `${bytes(device.memory_mib * 2 ** 20)} ${device.memory_type}, ${count(device.bandwidth_gbs)} GB/s`,
    ],
    chipsIn(subject, "vram"),
    box(
      "scratch",
      "Scratch",
      [scratch > 0 ? `${bytes(scratch)} per work-item` : "not used"],
      chipsIn(subject, "scratch"),
    ),
  );
  const host = box(
    "host-memory",
    "Host memory",
    [isApu ? "the same RAM, through the CPU's caches" : "zero-copy buffers"],
    chipsIn(subject, "host-memory"),
  );
  video.classList.add("memory");
  const homeless = [
    ["optimized-out", "Optimised away, so nowhere: "],
    ["unknown", "Not traced: "],
  ];
  return html(
    "section.map",
    {},
    computeUnit(subject, levels),
    html(
      "div.arrow.down",
      {},
      html("b", { "aria-hidden": true }, "⇅"),
      isTimed
        ? `loads and stores ask for ${bytes(launch.counters.requested_bytes)}`
        : "loads and stores",
    ),
    html(
      "div.zone",
      {},
      html("h3", {}, "The way to memory"),
      html(
        "div.chain",
        {},
        cacheBoxes(keys, levels, isTimed).slice(1),
        arrow(moved("vram"), `${device.bus_bits} bits`),
        video,
        arrow(moved("host-memory"), isApu ? "snooped" : `PCIe ${device.pcie_gen}`),
        host,
      ),
    ),
    keys["gds.size_kib"] > 0 &&
      html(
        "div.units",
        { style: "margin-top:0.5rem" },
        box(
          "gds",
          `GDS: ${bytes(keys["gds.size_kib"] * 1024)} that all compute units share`,
          [],
          chipsIn(subject, "gds"),
        ),
      ),
    homeless
      .map(([home, text]) => [text, chipsIn(subject, home)])
      .filter(([, chips]) => chips.length > 0)
      .map((parts) => note(parts)),
    note(
      "name[ ] in a double frame is the data that a pointer points to; the plain name is the pointer itself. Arrows give the bytes that reach the next level.",
    ),
  );
}
