import json
import os

from burnish.gpu.drivers import broken_drivers


def test_doctor_names_a_manifest_whose_library_will_not_load(cli, tmp_path, monkeypatch):
    for name, library in ("gone", "libGLX_gone.so.0"), ("text", "./text.so"), ("sound", "libm.so.6"):
        (tmp_path / f"{name}.json").write_text(json.dumps({"ICD": {"library_path": library}}))
    (tmp_path / "text.so").write_text("not a library")
    (tmp_path / "empty.json").write_text("")
    monkeypatch.setenv("VK_DRIVER_FILES", f"{tmp_path}{os.pathsep}{tmp_path}/missing.json")
    empty, gone, text, missing = broken_drivers()
    assert "empty.json is not" in empty and "gone.json names libGLX_gone.so.0" in gone and "missing.json" in missing
    assert str(tmp_path / "text.so") in text
    monkeypatch.setattr("burnish.cli.doctor.adapters", tuple)
    monkeypatch.setattr("burnish.gpu.adapters.adapters", tuple)
    assert gone in cli("doctor").out
