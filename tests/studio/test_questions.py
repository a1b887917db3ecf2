"""What the self-test's explanations claim must be what its controls then show."""

import tomllib
from importlib.resources import files

import numpy as np
import pytest

from burnish.analysis import Brdf
from burnish.analysis.directions import NORMAL, direction

QUESTIONS = tomllib.loads(files("burnish.studio").joinpath("questions.toml").read_text("utf-8"))["questions"]


def shown(question, answer):
    (found,) = [
        one for each in QUESTIONS if question in each["text"] for one in each["answers"] if one["text"] == answer
    ]
    return [Brdf(model["name"], **model.get("values", {})) for model in found["show"]["models"]]


def highlight(brdf):
    """The peak, and the angle at which it has halved."""
    angles = np.linspace(0, 80, 1601)
    values = brdf.evaluate(NORMAL, direction(angles))[:, 0]
    return np.array([values[0], angles[np.argmax(values < values[0] / 2)]])


def test_each_question_has_one_right_answer_and_every_answer_shows_something():
    for question in QUESTIONS:
        assert sum(answer.get("correct", False) for answer in question["answers"]) == 1
        for answer in question["answers"]:
            assert answer["why"] and len(shown(question["text"], answer["text"])) in (1, 2)


@pytest.mark.parametrize(
    ("question", "answer", "peak", "width"),
    [
        ("specularity", "It gets brighter and keeps its width", 3, 1),
        ("specularity", "It gets narrower", 3, 1),
        ("specularity", "It gets wider", 9, 1),
        ("In classic", "It gets narrower and brighter", 1, 20**-0.5),
        ("In classic", "It gets narrower, and its peak stays the same", 1, 10**-0.5),
        ("In classic", "It gets wider", 1, 20**-0.5),
        ("in normalised", "It gets narrower, and its peak stays the same", 26, 1),
        ("in normalised", "It gets narrower and brighter", 8.5, 1 / 3),
    ],
)
def test_highlights_of_b_against_a(question, answer, peak, width):
    a, b = map(highlight, shown(question, answer))
    assert b / a == pytest.approx([peak, width], rel=0.06)


def test_albedos_of_b_against_a():
    def ratio(question, answer):
        a, b = (brdf.albedo(NORMAL)[0] for brdf in shown(question, answer))
        return b / a

    assert ratio("in normalised", "It reflects more light in all") == pytest.approx(1, abs=0.01)
    assert ratio("In classic", "It gets narrower, and its peak stays the same") < 0.15
    assert ratio("laws", "Snell's law") > 2


@pytest.mark.parametrize(("answer", "law"), [("Reciprocity", "reciprocity"), ("Conservation of energy", "energy")])
def test_a_breaks_the_law_and_b_keeps_it(answer, law):
    assert [brdf.check(sweep=False)[law].holds for brdf in shown("laws", answer)] == [False, True]
