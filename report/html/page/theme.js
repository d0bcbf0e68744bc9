// Light or dark. The system's choice holds until the reader makes one.
import { html } from "./dom.js";

/** @type {(onChange: (scheme: string) => void) => HTMLElement} */
export function themeButton(onChange) {
  const turn = () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    onChange(style.colorScheme);
  };
  const name = "Light or dark";
  return html("button", { id: "theme", title: name, "aria-label": name, click: turn }, "◐");
}
