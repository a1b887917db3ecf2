// The self-test. Every answer, right or wrong, explains itself and sets the controls to show it.

import { button, html, show } from "../common/dom.js";
import { offers } from "../common/link.js";
import { kept } from "../common/state.js";

const namesIn = ({ models }) => JSON.stringify(models.map(({ name }) => name));

/** `setting()` describes the view as it is, and `setUp` puts such a description in force. */
export function quiz(setting, setUp) {
  const { questions } = offers;
  const own = kept("quiz", {
    number: 0,
    tries: questions.map(() => /** @type {number[]} */ ([])), // the answers given to each question, in order
    replaced: /** @type {object[]} */ ([]), // the user's own settings, while answers stand in their place
    shownModels: "",
  });
  const element = html("section.group");

  let settingUp = Promise.resolve();

  async function answer(index) {
    await settingUp;
    own.tries[own.number].push(index);
    if (!own.replaced.length || namesIn(setting()) !== own.shownModels) own.replaced.push(setting());
    present();
    const done = setUp(questions[own.number].answers[index].show);
    settingUp = done.then(
      () => (own.shownModels = namesIn(setting())),
      () => {},
    );
    await done;
    explanation.scrollIntoView({ block: "nearest" }); // a small window has no room for it under the answers
  }

  async function goBack() {
    await setUp(own.replaced.at(-1));
    own.replaced.pop();
    own.shownModels = "";
    present();
  }

  function present() {
    const { text, answers } = questions[own.number];
    const tries = own.tries[own.number];
    const given = answers[tries.at(-1) ?? -1];
    const choice = (each, index) =>
      html(
        "button.answer",
        {
          "aria-pressed": `${each === given}`,
          "data-correct": tries.includes(index) && `${Boolean(each.correct)}`,
          onclick: () => answer(index),
        },
        each.text,
      );
    const step = (label, number, look) => {
      const onclick = () => {
        own.number = number;
        present();
      };
      return html(`button${look}`, { onclick, disabled: !questions[number] }, label);
    };
    const right = own.tries.filter(([first], number) => questions[number].answers[first]?.correct).length;
    explanation.dataset.correct = `${Boolean(given?.correct)}`;
    show(explanation, given && [html("b", {}, given.correct ? "Right" : "Not quite"), html("p", {}, given.why)]);
    show(
      element,
      html("h2", {}, "Self-test", html("small", {}, `${own.number + 1} of ${questions.length}`)),
      html("h3", {}, text),
      answers.map(choice),
      explanation,
      own.tries.every(({ length }) => length) &&
        html("p.hint", {}, `${right} of ${questions.length} right at the first try.`),
      own.replaced.length > 0 && button("Back to my models", goBack),
      html("footer", {}, step("Back", own.number - 1, ".quiet"), step("Next", own.number + 1, "")),
    );
  }

  const explanation = html(".explanation", { "aria-live": "polite" });
  present();
  return element;
}
