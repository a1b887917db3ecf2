import subprocess
import sys
from urllib.parse import quote

import aiohttp
import pytest
from yarl import URL

from burnish import BurnishError
from burnish.studio import uploads

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "YnVybmlzaCBzdHVkaW8hIQ==",
}


@pytest.fixture
def fetch(loop, http):
    async def fetch(url, method="GET", **options):
        async with http.request(method, url, allow_redirects=False, **options) as response:
            response.body = "" if response.status == 101 else await response.text()
            return response

    return lambda *arguments, **options: loop.run(fetch(*arguments, **options))


@pytest.fixture
def upload(fetch, address):
    def upload(files, query=""):
        form = aiohttp.FormData(quote_fields=False)
        for name, content in files.items():
            form.add_field(quote(name, safe=""), content, filename="file")
        return fetch(f"{address}upload{query}", "POST", data=form)

    return upload


def test_it_listens_on_loopback_under_a_strict_policy(fetch, address):
    page = fetch(address)
    assert URL(address).host == "127.0.0.1" and not URL(address).query
    assert page.status == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "headers", "fine"), [("", {}, 200), ("page/app.js", {}, 200), ("socket", UPGRADE, 101)]
)
def test_foreign_hosts_and_origins_are_refused(fetch, address, path, headers, fine):
    for foreign in [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ]:
        assert fetch(address + path, headers=headers | foreign).status == 403, foreign
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert fetch(address + path, headers=headers | forwarded).status == fine


def test_a_foreign_page_cannot_upload(fetch, address):
    assert fetch(address + "upload", "POST", data=b"x", headers={"Origin": "http://other.example"}).status == 403


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second loopback address without set-up")
def test_another_address_needs_the_token(fetch, start_studio):
    printed = URL(start_studio("127.0.0.2"))
    bare = printed.with_query(None)
    assert len(printed.query["token"]) >= 32
    for refused in (bare, bare.with_query(token="wrong"), bare.with_query(token="é"), bare / "page/app.js"):
        assert fetch(refused).status == 401
    assert fetch(bare / "socket", headers=UPGRADE).status == 401
    assert fetch(printed, headers={"Host": "other.example"}).status == 403
    welcome = fetch(printed)
    assert (welcome.status, welcome.headers["Location"]) == (303, "/")
    cookie = {"Cookie": welcome.headers["Set-Cookie"].split(";")[0]}
    assert fetch(bare, headers=cookie).status == 200
    assert fetch(bare / "socket", headers=UPGRADE | cookie).status == 101


def test_nothing_outside_the_folder_is_read(tab, root):
    outside = root.parent / "private.toml"
    outside.write_text((root / "balls.toml").read_text())
    (root / "link.toml").symlink_to(outside)
    for name in ("../private.toml", str(outside), "link.toml"):
        for call, more in (("open", {}), ("environment", {}), ("model", {"slot": 0})):
            with pytest.raises(BurnishError, match="outside the studio's folder"):
                tab(call, name=name, **more)
    with pytest.raises(BurnishError, match="outside the studio's folder"):
        tab("files", under="..")
    assert "link.toml" not in [file["name"] for file in tab("files", under=".")]

    (root.parent / "private.obj").write_text((root / "wedge.obj").read_text())
    tab("open", name="balls.toml")
    steps = [["add", "LoadModel", "model"], ["set", "model.path", "../private.obj"]]
    assert "outside" in tab("edit_patch", steps=steps)["patch"]["error"]["text"]
    with pytest.raises(BurnishError, match="no sliders for normal_map"):
        tab("edit_material", index=0, values={"normal_map": "../private.png"})


def test_nothing_outside_the_folder_is_written(tab, upload, root):
    (root / "way_out.toml").symlink_to(root.parent / "escaped.toml")
    tab("open", name="balls.toml")
    for name in ("../escaped.toml", str(root.parent / "escaped.toml"), "way_out.toml"):
        with pytest.raises(BurnishError, match=r"plain file name|outside"):
            tab("save_patch", places={}, name=name, overwrite=True)
    assert upload({"../../../escaped.toml": b""}).status == 400
    assert upload({"escaped.toml": b""}, "?under=..").status == 400
    assert not list(root.parent.glob("escaped*")) and not (root.parent / "uploads").exists()


def test_a_patch_is_not_saved_over_a_model_that_was_read(tab, root):
    before = (root / "wedge.obj").read_bytes()
    (root / "alias.toml").symlink_to(root / "wedge.obj")
    tab("open", name="wedge.obj")
    tab("new_patch")
    with pytest.raises(BurnishError, match="Burnish read that file"):
        tab("save_patch", places={}, name="alias.toml", overwrite=True)
    assert (root / "wedge.obj").read_bytes() == before


def test_uploads_keep_their_folders_and_replace_nothing(upload, root):
    files = {"maps/wood grain.png": b"map", "stühle.OBJ": b"model"}
    first, second = upload(files), upload(files)
    assert '"uploads/st\\u00fchle/st\\u00fchle.OBJ"' in first.body and "st\\u00fchle-2/" in second.body
    assert (root / "uploads/stühle/maps/wood grain.png").read_bytes() == b"map"


def test_a_missing_file_is_stored_only_where_nothing_is(upload, root):
    before = (root / "wedge.obj").read_bytes()
    assert upload({"late/map.png": b"map", "wedge.obj": b""}, "?in_place").status == 400
    assert upload({"../escaped.png": b""}, "?in_place").status == 400
    assert (root / "wedge.obj").read_bytes() == before and not (root / "late").exists()


def test_restored_work_reads_nothing_outside_the_folder(tab):
    tab("open", name="balls.toml")
    work = tab.work
    for change in ({"name": "../private.toml"}, {"folder": ".."}):
        with pytest.raises(BurnishError, match="outside the studio's folder"):
            tab("restore", work=work | change)
    with pytest.raises(BurnishError, match="cannot restore"):
        tab("restore", work={"name": 3})
    tab(
        "restore", work=work | {"overrides": [{"name": "out[0]", "nth": 0, "values": {"normal_map": "../private.png"}}]}
    )
    assert not tab("material", index=0)["maps"]


def test_refused_uploads_leave_nothing(upload, root, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_BYTES", 1 << 20)
    before = set(root.rglob("*"))
    too_large, unknown = upload({"big.glb": bytes(1 << 20)}), upload({"notes.txt": b"text"})
    assert too_large.status == 413 and "1 MiB" in too_large.body
    assert unknown.status == 400 and ".glb" in unknown.body
    assert set(root.rglob("*")) == before


def test_without_the_extra_the_command_says_how_to_install_it():
    code = "import sys; sys.modules['aiohttp'] = None; from burnish.cli.main import main; sys.exit(main(['studio']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "pip install 'burnish[studio]'" in done.stderr


def test_the_command_explains_bad_arguments(cli, root, address):
    (root / "notes.txt").touch()
    for words, cause in [
        ([root / "missing.glb"], "no such file"),
        ([root / "notes.txt"], "the studio opens"),
        ([root, "--port", "70000"], "--port must be"),
        ([root, "--port", URL(address).port], "Choose another --port"),
    ]:
        done = cli("studio", "--no-browser", *words)
        assert done.status == 1 and cause in done.err
