// The list of objects, each with a switch that hides it.

import { html, show } from "../common/dom.js";
import { call, latest } from "../common/link.js";
import { doc } from "../common/document.js";

const MOST_WITHOUT_SEARCH = 12;

export function objectList({ onSelect, onHide }) {
  const list = html("ul.objects", { "aria-label": "Objects", onkeydown });
  const more = html("p.hint", { hidden: true }, "There are more. Type a name to find one.");
  const query = html("input.find", {
    type: "search",
    placeholder: "Find an object",
    "aria-label": "Find an object",
    oninput: () => reload(),
  });
  let selected = null;

  /** The list is two stops for Tab, a name and its switch. The arrow keys go from row to row. */
  function onkeydown(event) {
    const row = event.target.closest("li");
    const next = { ArrowDown: row?.nextSibling, ArrowUp: row?.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector(event.target.tagName).focus();
    next.firstChild.click();
  }

  function row({ index, name, hidden }) {
    async function onchange({ target }) {
      try {
        await onHide(index, !target.checked);
      } catch (error) {
        target.checked = !hidden;
        throw error;
      } finally {
        reload();
      }
    }
    return html(
      "li",
      { "data-index": index },
      html("button", { title: name, onclick: () => onSelect(index) }, name),
      html("input", { type: "checkbox", role: "switch", checked: !hidden, "aria-label": `Show ${name}`, onchange }),
    );
  }

  function mark() {
    const chosen = list.querySelector(`[data-index="${selected}"]`);
    for (const each of list.querySelectorAll("li")) {
      each.children[0].ariaPressed = `${each === chosen}`;
      for (const part of each.children)
        part.setAttribute("tabindex", each === (chosen ?? list.firstChild) ? "0" : "-1");
    }
    return chosen;
  }

  const reload = latest(async () => {
    query.hidden = doc.objects <= MOST_WITHOUT_SEARCH;
    const found = await call("objects", { query: query.hidden ? "" : query.value });
    show(list, found.objects.map(row));
    more.hidden = !found.more;
    mark();
  });

  function select(index) {
    selected = index;
    const chosen = /** @type {HTMLElement | null} */ (mark());
    if (!chosen) return;
    const lowest = chosen.offsetTop + chosen.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), chosen.offsetTop); // the panel round it stays put
  }
  return { parts: [query, list, more], reload, select };
}
