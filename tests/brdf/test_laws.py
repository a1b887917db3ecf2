"""The checker must tell the truth: about the built-in models, and about models with planted faults."""

import json

import pytest

import burnish as bn
from burnish.brdf import load_model

# One shader holds every fault, chosen by a parameter, so that it is compiled once.
FAULTY = """
struct Parameters {
    fault: i32,     // = 0 in [0, 20] unswept
    roughness: f32, // = 0.3 in [0.05, 1]
}

fn term_d(p: Parameters, h: vec3f) -> f32 {
    return d_ggx(h, p.roughness * p.roughness) * select(1.0, PI, p.fault == 1) * select(1.0, 0.97, p.fault == 2);
}

fn brdf(p: Parameters, l: vec3f, v: vec3f) -> Lobes {
    let alpha = vec2f(p.roughness * p.roughness);
    var value = term_d(p, half_vector(l, v)) * g_smith(lambda_ggx(l, alpha), lambda_ggx(v, alpha));
    switch p.fault {
        case 3: { value /= l.z * v.z; }
        case 4: { }
        case 5: { value /= 4.0 * v.z; }
        default: { value /= 4.0 * l.z * v.z; }
    }
    switch p.fault {
        case 6: { value -= 0.001; }
        case 7: { value *= sqrt(min(l.z, v.z) - 0.01); }
        case 8: { value *= 1.02; }
        case 9: { value += select(0.0, 0.5, p.roughness > 0.95); }
        default: { }
    }
    return Lobes(vec3f(), vec3f(value));
}

fn sample(p: Parameters, v: vec3f, u: vec3f) -> vec3f {
    let alpha = vec2f(p.roughness * p.roughness);
    switch p.fault {
        case 10: { return sample_ggx_visible(v, 1.05 * alpha, u.xy); }
        case 11: { return sample_ggx_visible(v, alpha, u.xy * vec2f(1.0, 0.5)); }
        case 12: { return 2.0 * sample_ggx_visible(v, alpha, u.xy); }
        case 14: { return vec3f(sqrt(1.0 - pow(1.0 - 0.4 * u.x, 2.0)) * on_circle(u.y), 1.0 - 0.4 * u.x); }
        default: { return sample_ggx_visible(v, alpha, u.xy); }
    }
}

fn pdf(p: Parameters, l: vec3f, v: vec3f) -> f32 {
    if p.fault == 14 {
        return select(0.0, 1.0 / (0.8 * PI), l.z > 0.6);
    }
    return pdf_ggx_visible(l, v, vec2f(p.roughness * p.roughness)) * select(1.0, 0.97, p.fault == 13);
}
"""


def broken(verdicts):
    return {law for law, verdict in verdicts.items() if not verdict.holds}


@pytest.mark.parametrize(
    ("fault", "roughness", "laws"),
    [
        pytest.param(0, 0.3, set(), id="no fault"),
        pytest.param(1, 0.3, {"distribution", "energy"}, id="missing pi"),
        pytest.param(2, 0.05, {"distribution"}, id="narrow D that is 3% short"),
        pytest.param(3, 0.3, {"energy"}, id="missing 4"),
        pytest.param(4, 0.3, {"energy"}, id="missing denominator"),
        pytest.param(5, 0.3, {"reciprocity"}, id="missing n.l"),
        pytest.param(6, 0.1, {"non_negative"}, id="negative tail"),
        pytest.param(7, 0.3, {"finite", "energy"}, id="NaN at grazing angles"),
        pytest.param(8, 0.05, {"energy"}, id="narrow lobe that is 2% over"),
        pytest.param(10, 0.3, {"sampling"}, id="sampler 5% too wide"),
        pytest.param(11, 0.3, {"sampling"}, id="sampler covers half"),
        pytest.param(12, 0.3, {"sampling"}, id="samples not of unit length"),
        pytest.param(13, 0.05, {"sampling"}, id="density 3% short"),
        pytest.param(14, 0.3, set(), id="right density with a hard edge"),
    ],
)
def test_planted_faults(authored, fault, roughness, laws):
    assert broken(authored(FAULTY, fault=fault, roughness=roughness).check()) == laws


def test_the_sweep_finds_a_fault_that_the_default_hides(authored):
    brdf = authored(FAULTY, fault=9)
    assert not broken(brdf.check(sweep=False))
    assert brdf.check()["energy"].where["parameters"] == {"fault": 9, "roughness": 1}


def test_classic_phong_is_not_reciprocal():
    verdict = bn.Brdf("phong").check(sweep=False)["reciprocity"]
    assert not verdict.holds
    there = bn.Brdf("phong").evaluate(verdict.where["light"], verdict.where["view"])
    back = bn.Brdf("phong").evaluate(verdict.where["view"], verdict.where["light"])
    assert (abs(there - back) / max(*there, *back))[0] == pytest.approx(verdict.worst, rel=1e-3)


@pytest.mark.parametrize("name", ["phong", "blinn-phong"])
def test_normalised_phong_models_keep_every_law(name):
    assert not broken(bn.Brdf(name, normalized=True, albedo=0.4, specular=0.6).check())


def test_white_cook_torrance_gains_energy_at_grazing_angles():
    verdicts = bn.Brdf("cook-torrance", base_color=1, metallic=0, roughness=0.1, g="smith-correlated").check()
    assert broken(verdicts) == {"energy"}
    assert verdicts["energy"].worst > 1.35
    assert verdicts["energy"].where["view_angle"] > 80


def test_rough_metal_loses_energy():
    values = {"base_color": 1, "metallic": 1, "roughness": 1, "g": "smith-correlated"}
    energy = bn.Brdf("cook-torrance", **values).check(sweep=False)["energy"]
    assert energy.holds
    assert energy.details["loss"] == pytest.approx(0.693147, abs=1e-3)  # ln 2, in closed form


def test_kurt_gains_energy():
    verdicts = bn.Brdf("kurt", f0=1, mx=0.3, my=0.3, exponent=0.5).check()
    assert broken(verdicts) == {"energy"}
    assert verdicts["energy"].where["parameters"]["visibility"] == "power"


def test_kurt_with_the_misprinted_denominator_is_caught(authored):
    misprinted = load_model("kurt").text.replace(
        "vec2f(l.z, v.z), vec2f(COSINE_FLOOR)", "vec2f(dot(l, v), v.z), vec2f(-1.0)"
    )
    assert {"finite", "reciprocity"} <= broken(authored(misprinted).check(sweep=False))


def test_the_thinnest_kurt_lobe_is_normalised_and_sampled():
    assert not broken(bn.Brdf("kurt", albedo=0, mx=0.001, my=2, visibility="max").check(sweep=False))


def test_pbr_passes_everything(cli):
    done = cli("brdf", "check", "pbr", "--json")
    verdicts = json.loads(done.out)
    assert list(verdicts) == ["finite", "non_negative", "reciprocity", "energy", "distribution", "sampling"]
    assert [verdict for verdict in verdicts.values() if not verdict["holds"]] == []
    assert done.status == 0
