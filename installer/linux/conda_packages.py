"""Which conda package a file came from, and what that package says of itself."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

LICENCE_FILE = re.compile(r"share/licenses/|share/doc/.*/(licen[cs]e|copying|notice)[^/]*$", re.I)


class Refusal(Exception):
    """Why no package may be made."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    environment: Path
    download: Path
    files: list[str] = field(compare=False)

    def recipe(self) -> str:
        """Where to find the recipe, which names the source and holds the patches."""
        about = self.download / "info/about.json"
        if not about.exists():
            raise Refusal(
                f"The licence of {self.name} was in {self.download}, which has been cleaned away. "
                f"Delete {self.environment}, and run this again."
            )
        extra = json.loads(about.read_text()).get("extra", {})
        if not extra.get("remote_url"):
            return f"conda-forge's recipe of {self.name}"
        return f"{extra['remote_url'].removesuffix('.git')}/tree/{extra['sha']}"

    def licence_texts(self) -> dict[Path, Path]:
        """Each text, by the name that it keeps."""
        folder = self.download / "info/licenses"
        texts = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
        for name in filter(LICENCE_FILE.match, self.files):
            texts[Path(*Path(name).parts[2:])] = self.environment / name
        return texts


@cache
def packages_in(environment: Path) -> list[Package]:
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    return [
        Package(
            name=record["name"],
            version=record["version"],
            licence=record.get("license") or "unknown",
            environment=environment,
            download=Path(record["extracted_package_dir"]),
            files=record["files"],
        )
        for record in records
    ]


@cache
def owners_in(environment: Path) -> dict[str, Package]:
    return {name: package for package in packages_in(environment) for name in package.files}


def owner_of(path: Path) -> Package:
    path = path.resolve(strict=True)
    for folder in path.parents:
        if package := owners_in(folder).get(str(path.relative_to(folder))):
            return package
    raise Refusal(f"{path} belongs to no conda package, so its licence is unknown.")
