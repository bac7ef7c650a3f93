// Text from people and models only ever becomes text nodes: nothing here sets HTML.
"use strict";

const SURPRISING_BITS = 16; // A word is marked if it costs this much in all,
const SURPRISING_BITS_A_LETTER = 3.2; // and this much for its length.

const $ = (selector, within = document) => within.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(route, body) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, request).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({ error: "The server could not do that." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Runs `work` one at a time. Calls that come meanwhile become one more run, so the last input always wins.
function inTurn(work) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await reporting(work);
    }
    running = false;
  };
}

async function reporting(work) {
  try {
    await work();
    $("#problem").textContent = "";
  } catch (error) {
    $("#problem").textContent = error.message;
  }
}

// Calls `show(text, model)` whenever a section's text or model changes.
function follow(section, show) {
  const area = $("textarea", section), select = $("select", section);
  Object.assign(area, { spellcheck: false, autocapitalize: "off" }); // A phone's own corrections are for another language.
  area.setAttribute("autocorrect", "off");
  const update = inTurn(() => show(area.value, select.value));
  area.addEventListener("input", update);
  select.addEventListener("change", update);
  update();
  return update;
}

const tasks = {
  translate(section) {
    follow(section, async (q, model) => {
      const { direction } = $("select", section).selectedOptions[0]; // One model may have several.
      $("output", section).textContent = (await call("translate", { q, model, ...direction })).translatedText;
    });
  },

  write(section) {
    const area = $("textarea", section);
    const accept = (word) => {
      const caret = area.selectionEnd, start = area.value.slice(0, caret).search(/\S*$/);
      const end = caret + area.value.slice(caret).match(/^\S* ?/)[0].length;
      area.setRangeText(`${word} `, start, end, "end");
      area.focus();
      area.dispatchEvent(new Event("input"));
    };
    const suggest = follow(section, async (text, model) => {
      const { suggestions } = await call("suggest", { text: text.slice(0, area.selectionEnd), model });
      const words = suggestions.map(({ word }) => word), shown = $("#suggestions");
      if (words.join(" ") === [...shown.children].map((one) => one.textContent).join(" ")) return; // Keeps the focus.
      shown.replaceChildren(...words.map((word) => element("button", { className: "text", onclick: () => accept(word) }, word)));
    });
    for (const moved of ["click", "keyup"]) area.addEventListener(moved, suggest);
    follow(section, async (text, model) => {
      const lines = await call("score", { text: text.split("\n"), model });
      const mark = ({ word, bits, unknown }) => {
        const surprising = bits > SURPRISING_BITS && bits > SURPRISING_BITS_A_LETTER * ([...word].length + 1);
        return [element(surprising || unknown ? "mark" : "span", { title: `${bits.toFixed(1)} bits` }, word), " "];
      };
      $("#surprises").replaceChildren(...lines.map(({ words }) => element("div", { dir: "auto" }, ...words.flatMap(mark))));
    });
  },

  classify(section) {
    follow(section, async (text, model) => {
      const { probabilities } = await call("classify", { text, model });
      const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
      $("#labels").replaceChildren(...ranked.map(([label, value]) => element("tr", {},
        element("th", { scope: "row", className: "text" }, element("bdi", {}, label)),
        element("td", {}, element("progress", { value, ariaHidden: true })),
        element("td", {}, `${(100 * value).toFixed(1)}%`))));
    });
  },

  segment(section) {
    follow(section, async (text, model) => {
      const { words } = await call("segment", { text, model });
      $("#segments").dir = $("textarea", section).matches(":dir(rtl)") ? "rtl" : "ltr";
      $("#segments").replaceChildren(...words.map((parts) =>
        element("bdi", { title: parts.join(" + ") }, ...parts.map((part) => element("span", {}, part)))));
    });
  },

  judge(section) {
    const name = $("#judge-name"), buttons = [...section.querySelectorAll("[data-choice]")];
    let ballot = null;
    const show = (judge, { item, done, total }) => {
      ballot = item && { judge, ticket: item.ticket };
      $("#judge-item").hidden = !item;
      $("#judge-progress").textContent = item ? `${done} of ${total} judged. Each vote is saved at once.` : `All ${total} are judged. Thank you.`;
      $("#judge-source").textContent = item?.source;
      for (const button of buttons.slice(0, 2)) $("span", button).textContent = item?.[button.dataset.choice];
      $("#judge-results").open = false; // Sums that change after each vote would say whose it was.
    };
    const next = inTurn(async () => {
      const judge = (localStorage.judge = name.value);
      ballot = null;
      show(judge, await call("judge/next", { judge }));
    });
    const vote = (choice) => ballot && reporting(async () => {
      const cast = ballot;
      ballot = null; // One press is one vote, however slow the answer.
      show(cast.judge, await call("judge/vote", { ...cast, choice }).catch((error) => {
        ballot = cast;
        throw error;
      }));
    });
    for (const button of buttons) button.addEventListener("click", () => vote(button.dataset.choice));
    document.addEventListener("keydown", (event) => {
      const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
      if (plain && !section.hidden && event.target !== name) buttons[["1", "2", "3"].indexOf(event.key)]?.click();
    });
    $("#judge-results").addEventListener("toggle", ({ target }) => target.open && reporting(showTally));
    name.value = localStorage.judge ?? "";
    name.addEventListener("input", next);
    next();
  },
};

async function showTally() {
  const { models, wins, ties, identical, lines, share, interval, p_value: p } = await call("judge/tally");
  const named = (index) => element("bdi", {}, models[index]);
  const counts = element("p", {}, named(0), `: ${wins[0]} votes. `, named(1),
    `: ${wins[1]}. Neither: ${ties}. Lines that both translate alike: ${identical}.`);
  const verdict = lines ? element("p", {}, named(0),
    ` is preferred on ${share.toFixed(0)}% of the ${lines} lines with a winner (95% interval: ${interval[0].toFixed(0)}% to `,
    `${interval[1].toFixed(0)}%). ${p < 0.05 ? "That is more" : "That is no more"} of a difference than chance would give.`) : "";
  $("#judge-results div").replaceChildren(counts, verdict);
}

function addTabs(sections) {
  const list = $("[role=tablist]");
  const tabs = sections.map((section) => {
    const tab = element("button", { id: `${section.id}-tab`, role: "tab", onclick: () => open(section) }, section.dataset.title);
    tab.setAttribute("aria-controls", section.id);
    section.setAttribute("aria-labelledby", tab.id);
    section.role = "tabpanel";
    return tab;
  });
  function open(chosen) {
    sections.forEach((section, index) => {
      section.hidden = section !== chosen;
      Object.assign(tabs[index], { ariaSelected: String(!section.hidden), tabIndex: section.hidden ? -1 : 0 });
    });
    $("#problem").textContent = "";
    history.replaceState(null, "", `#${chosen.id}-tab`);
  }
  list.append(...tabs);
  list.addEventListener("keydown", ({ key, target }) => {
    const at = tabs.indexOf(target);
    const tab = tabs.at({ ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[key] ?? at);
    if (tab !== target) tab.focus(), tab.click();
  });
  open(sections.find(({ id }) => location.hash === `#${id}-tab`) ?? sections[0]);
}

reporting(async () => {
  const { models, judging } = await call("models");
  const offered = [...document.querySelectorAll("section")].filter((section) => {
    // A judge who could try each model by name would not be blind.
    if (judging && section.id === "translate") return false;
    const own = models.filter(({ kind }) => kind === section.dataset.kind);
    $("select", section)?.append(...own.map(({ name, languages: { source, target } }) =>
      typeof source === "string" && typeof target === "string"
        ? element("option", { value: name, direction: { source, target } }, `${name} (${source} to ${target})`)
        : element("option", { value: name }, name)));
    return section.id === "judge" ? judging : own.length;
  });
  addTabs(offered);
  for (const section of offered) tasks[section.id](section);
});
