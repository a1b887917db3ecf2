"""A user's .wgsl file."""

import pickle

import numpy as np
import pytest
from brdf_reference import random_directions

import burnish as bn
from burnish.brdf import BUILT_IN, load_model

SIGNATURE = "fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes"
GREY = SIGNATURE + " { return Lobes(vec3f(0.25), vec3f(0.0)); }\n"
UP = (0, 0, 1)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_copy_saved_on_windows_gives_the_original(authored, name):
    copy = authored("\ufeff" + load_model(name).text.replace("\n", "\r\n"))
    pairs = random_directions(0, 100), random_directions(1, 100)
    assert copy.model.parameters == load_model(name).parameters
    np.testing.assert_array_equal(copy.evaluate(*pairs), bn.Brdf(name).evaluate(*pairs))


@pytest.mark.parametrize("struct", ["", "struct Parameters {}\n", "struct Parameters {\n  // none\n};\n"])
def test_a_model_needs_no_parameters(authored, struct):
    brdf = authored(struct + GREY)
    assert brdf.parameters == {}
    assert brdf.evaluate(UP, UP).tolist() == [0.25] * 3


def test_a_model_without_a_sampler_is_sampled_by_the_cosine(authored):
    brdf = authored(GREY)
    np.testing.assert_allclose(brdf.sample(UP, 100).weight, np.pi / 4, rtol=1e-3)
    assert list(brdf.check()) == ["finite", "non_negative", "reciprocity", "energy"]


def test_own_names_win_over_the_librarys(authored):
    brdf = authored("""
        /* fn brdf() /* nested */ @group(0) */
        alias Color = vec3<f32>;
        const PI = 3.0;
        struct Question { PI: f32, x: Thread }
        struct Thread { d_ggx: f32 }
        struct Parameters {
            main: f32, // = 2 in [0, 4]
        }
        fn main(p: Parameters) -> f32 { return p.main; }
        fn d_ggx(x: f32) -> f32 { return 10.0 * x; }
        fn sample(x: f32) -> f32 { return x; }
        fn saturate(x: f32) -> f32 { return x; }
        fn brdf(p: Parameters, wi: Color, wo: vec3<f32>) -> Lobes {
            let q = Question(PI, Thread(d_ggx(main(p))));
            return Lobes(Color(saturate(sample(q.PI + q.x.d_ggx))), Color(d_beckmann(wi, 1.0)));
        }
    """)
    terms = brdf.terms(UP, UP)
    assert terms["diffuse"][0] == 23
    assert terms["specular"][0] == pytest.approx(1 / np.pi)  # the library still has its own π
    assert not brdf.model.defines("sample")


def test_header_and_parameters(authored):
    model = authored(
        "//! First line,\n//! second.\n//! formula: f = 1\n"
        "struct Parameters {\n"
        "  tint: vec3f, // = #ff0000 in [0, 1]: Ratio: a to b.\n"
        "  power: f32, //= 1e2 in [1,1e4] log\n"
        "  mode: u32, // = B in [A, B]\n"
        "  on: bool // = true\n"
        "}\n" + GREY
    ).model
    assert (model.description, model.formulas) == ("First line, second.", ["f = 1"])
    assert [p.default for p in model.parameters.values()] == [(1, 0, 0), 100, "b", True]
    assert model.parameters["tint"].help == "Ratio: a to b."
    assert model.parameters["power"].logarithmic
    assert pickle.loads(pickle.dumps(model)) == model


def body(statement):
    preamble = "// One.\n/* Two,\n three. */ fn half(x: f32) -> f32 { return x / 2.0; }"
    return f"{preamble}\n{SIGNATURE} {{\n{statement}\nreturn Lobes();\n}}"


def parameter(line):
    return f"\n\n\nstruct Parameters {{\n{line}\n}}\n{GREY}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (body("let a = nothing;"), "`nothing`"),
        (body("let a = l + v.xy;"), "vec3<f32> and vec2<f32>"),
        (body("let a = l\n + v.xy;"), "vec3<f32> and vec2<f32>"),
        (body("let a = half(l);"), r"half\(l\)"),
        (body("let a = d_ggx(l);"), "2 arguments"),
        (body("let a = p.missing;"), "missing"),
        (body("let a = 1.0 2.0;"), "expected `;`"),
        (body("return l;"), "return"),
        (body("let a = dpdx(l);"), "dpdx"),
        ("\n\n\n\n@group(0) @binding(0) var<uniform> a: f32;\n" + GREY, "bindings or entry points"),
        ("\n\n\n\n@compute @workgroup_size(1) fn main() {}\n" + GREY, "bindings or entry points"),
        ("\n\n\n\nfn brdf(l: vec3f, v: vec3f) -> vec3f { return l; }", "write it as"),
        ("\n\n\n\nfn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f { return v; }\n" + GREY, "needs `fn pdf"),
        ("\n\n\n\n" + GREY[:-4], "cut short"),
        ('\n\n\n\n#include "brdf/nothing.wgsl"\n' + GREY, "no brdf/nothing.wgsl"),
        (parameter("a: f32,"), "give each parameter a line"),
        (parameter("a: f32, // = 1"), "needs a finite range"),
        (parameter("a: f32, // = 2 in [0, 1]"), "from 0 to 1"),
        (parameter("a: f32, // = 1 in [0, 1] log"), "start above 0"),
        (parameter("a: mat2x2f, // = 1 in [0, 1]"), "f32, i32, vec3f"),
    ],
)
def test_errors_point_at_the_authors_line(authored, text, words):
    with pytest.raises(bn.BurnishError, match=rf"(?s)mine\.wgsl:5: .*{words}") as caught:
        authored(text).evaluate(UP, UP)
    assert "_ofTheModel" not in str(caught.value)


def test_a_file_without_the_function_or_no_file(authored, tmp_path):
    with pytest.raises(bn.BurnishError, match="needs `fn brdf"):
        authored("")
    with pytest.raises(bn.BurnishError, match="has data"):
        authored(GREY.replace("vec3f(0.25)", "measured_texel(0u).rgb"))
    with pytest.raises(bn.BurnishError, match="cannot read"):
        bn.Brdf(tmp_path / "absent.wgsl")


def test_an_edit_is_seen(authored):
    assert authored(GREY).evaluate(UP, UP)[0] == 0.25
    assert authored(GREY.replace("0.25", "0.5")).evaluate(UP, UP)[0] == 0.5
