"""This package as a wheel, made from the installed files, so that it needs no source or network."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from .handout import course_files

_PACKAGE = Path(__file__).parents[1]
_WHEEL = "Wheel-Version: 1.0\nGenerator: crisisops\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> Path:
    installed = distribution("crisisops-lite")
    stem = f"crisisops_lite-{installed.version}"
    code = (p for p in _PACKAGE.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    files = {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in code}
    for name, path in course_files().items():
        files[f"crisisops_lite/course/bundled/{name.as_posix()}"] = path.read_bytes()
    about = {"WHEEL": _WHEEL}
    for part in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        about[part] = installed.read_text(part) or ""
    files |= {f"{stem}.dist-info/{part}": text.encode() for part, text in about.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{stem}.dist-info/RECORD"] = f"{''.join(record)}{stem}.dist-info/RECORD,,\n".encode()
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(folder / f"{stem}-py3-none-any.whl", "w", ZIP_DEFLATED) as wheel:
        for member, data in files.items():
            wheel.writestr(member, data)
    return folder / f"{stem}-py3-none-any.whl"


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
