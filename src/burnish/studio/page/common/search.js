// Choose one of many things by typing.

import { html, show } from "./dom.js";
import { modal } from "./notices.js";

const MOST_SHOWN = 200;

function matching(entries, query) {
  const words = query.toLowerCase().split(/\s+/);
  const rank = ({ title, tag, detail = "" }) => {
    const [name, all] = [title.toLowerCase(), `${title} ${tag} ${detail}`.toLowerCase()];
    if (!words.every((word) => all.includes(word))) return Infinity;
    return name === words[0] ? 0 : name.startsWith(words[0]) ? 1 : name.includes(words[0]) ? 2 : 3;
  };
  return entries.filter((entry) => rank(entry) < Infinity).sort((a, b) => rank(a) - rank(b));
}

/**
 * Resolves to the `value` of the chosen entry ({ title, tag, detail, value }), or null.
 * @param {(answer: (value: any) => void) => Element | null} footer
 */
export function search(prompt, entries, footer = () => null) {
  return modal("search", (answer) => {
    const list = html("ul", { role: "listbox", id: "found", tabindex: -1, "aria-label": prompt });
    let found = [];
    let current = 0;

    function select(index) {
      list.children[current]?.removeAttribute("aria-selected");
      current = (index + found.length) % found.length;
      list.children[current]?.setAttribute("aria-selected", "true");
      field.setAttribute("aria-activedescendant", `found${current}`);
      list.children[current]?.scrollIntoView({ block: "nearest" });
    }
    function filter() {
      found = matching(entries, field.value.trim()).slice(0, MOST_SHOWN);
      const row = ({ title, tag, detail, value }, index) =>
        html(
          "li",
          { role: "option", id: `found${index}`, onclick: () => answer(value) },
          html("b", {}, title),
          html("span", {}, detail),
          html("small", {}, tag),
        );
      show(list, found.length ? found.map(row) : html("li.empty", {}, "Nothing found"));
      select(0);
    }
    function onkeydown(event) {
      if (event.key === "Enter" && found.length) answer(found[current].value);
      else if (event.key === "ArrowDown") select(current + 1);
      else if (event.key === "ArrowUp") select(current - 1);
      else return;
      event.preventDefault();
    }

    const field = html("input", {
      type: "text",
      placeholder: prompt,
      "aria-controls": "found",
      "aria-label": prompt,
      oninput: filter,
      onkeydown,
    });
    filter();
    return [field, list, footer(answer)];
  });
}
