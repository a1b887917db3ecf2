// The self-test. Every answer, right or wrong, explains itself and sets the controls to show it.

import { button, html, show } from "../common/dom.js";

export function quiz(questions, setUp) {
  const element = html("section.group");
  const firstTries = questions.map(() => null);

  function ask(number) {
    const { text, answers } = questions[number];
    const explanation = html(".explanation", { "aria-live": "polite" });
    const score = html("p.hint");
    const choices = answers.map((answer) =>
      button(
        answer.text,
        (event) => {
          firstTries[number] ??= Boolean(answer.correct);
          for (const choice of choices) choice.setAttribute("aria-pressed", choice === event.target);
          event.target.dataset.correct = explanation.dataset.correct = Boolean(answer.correct);
          show(explanation, html("b", {}, answer.correct ? "Right" : "Not quite"), html("p", {}, answer.why));
          if (!firstTries.includes(null))
            score.textContent = `${firstTries.filter(Boolean).length} of ${questions.length} right at the first try.`;
          return setUp(answer.show);
        },
        ".answer",
      ),
    );
    const step = (label, to, look) =>
      Object.assign(
        button(label, () => ask(to), look),
        { disabled: !questions[to] },
      );
    show(
      element,
      html("h2", {}, "Self-test", html("small", {}, `${number + 1} of ${questions.length}`)),
      html("h3", {}, text),
      choices,
      explanation,
      score,
      html("footer", {}, step("Back", number - 1, ".quiet"), step("Next", number + 1)),
    );
  }

  ask(0);
  return element;
}
