// What the pages use of the libraries that the build puts before their scripts. CodeMirror's own
// types come with Debian's package.

declare class Chart {
  constructor(canvas: HTMLElement, configuration: object);
  static defaults: { color: string; borderColor: string };
  static getChart(canvas: HTMLElement): Chart | undefined;
  destroy(): void;
}

declare const marked: {
  lexer(markdown: string): { type: string; raw: string }[];
  parse(markdown: string): string;
  parseInline(markdown: string): string;
};
