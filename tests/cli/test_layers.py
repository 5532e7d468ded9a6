import runpy
from pathlib import Path

LINT = runpy.run_path(str(Path(__file__).parents[1] / "lints" / "layers.py"))


def test_an_include_may_point_down_through_the_libraries_but_not_up(tmp_path):
    sources = []
    for name, uses, other in (
        ("low", "", "high"),
        ("middle", "low", "low"),
        ("high", "middle", "low"),
    ):
        folder = tmp_path / "recon" / name
        folder.mkdir(parents=True)
        (folder / "CMakeLists.txt").write_text(f"feldspar_library({name} USES {uses})")
        (folder / "a.h").write_text(f'#include "recon/{other}/a.h"\n')
        sources.append(folder / "a.h")
    assert LINT["forbidden_includes"](tmp_path, sources) == [
        "recon/low/a.h includes recon/high/a.h, which its library does not use."
    ]
