// The report as a file of its own.
import { html } from "./dom.js";
import { Report } from "./report.js";
import { themeButton } from "./theme.js";

const report = new Report({
  before: html("h1", {}, "clscope"),
  after: themeButton(() => report.draw()),
});
document.body.prepend(report.node);
report.show(JSON.parse(document.getElementById("results").textContent));
if (report.subject) document.title = `${report.subject.kernel.kernel} – clscope`;
// So that the keys which scroll work at once.
report.main.focus({ preventScroll: true });
