// The playground starts once the server has sent the cards, the course and the first launch file.
import { html } from "../../../report/html/page/dom.js";
import { Playground } from "./playground.js";
import { fetchStart } from "./server.js";
import { recall } from "./storage.js";

fetchStart()
  .then((start) => {
    document.documentElement.style.colorScheme = recall("preferences")?.scheme ?? "";
    const playground = new Playground(start);
    document.body.prepend(playground.node);
    return playground.open();
  })
  .catch((error) => document.body.prepend(html("p.error", {}, error.message)));
