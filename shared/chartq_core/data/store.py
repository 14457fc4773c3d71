"""Where packages live. A caller only ever gets its own tenant's shelf."""

import fcntl
import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from chartq_core.data.package import MANIFEST, Package, manifest_json, read_manifest
from chartq_core.errors import ChartqError, NotFound, quoted
from chartq_core.identity import Identity

_RETIRED_FOR_S = 24 * 3600
"""A replaced table stays this long, for the queries that began on its version."""
# The storage may be a folder in which the user has an `inbox` or `scratch` of their own.
_OWN_INBOX = re.compile(r"[0-9a-f]{24}")
_OWN_SCRATCH = re.compile(r"chartq-[0-9a-f]{24}")


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()

    def shelf(self, identity: Identity) -> "Shelf":
        tenant = hashlib.sha256(identity.tenant.encode()).hexdigest()[:32]
        return Shelf(self, self.root / "packages" / tenant, identity.write)

    def inbox(self, job: str) -> Path:
        """Holds an upload's files until its job ends."""
        return self._private("inbox") / job

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the packages' file system, so that moving out of it is atomic."""
        self._sweep_scratch()
        folder = self._private("scratch") / f"chartq-{secrets.token_hex(12)}"
        with ExitStack() as held:
            with _locked(folder.parent):  # So that no sweep lists it before it is locked.
                folder.mkdir(mode=0o700)
                held.enter_context(_locked(folder))
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            yield folder

    def sweep(self, older_than_s: float) -> None:
        """Remove what killed processes left. An inbox has no lock, so it must also be this old."""
        self._sweep_scratch()
        for folder in _named(self.root / "inbox", _OWN_INBOX):
            with suppress(OSError):  # Removed meanwhile.
                files = list(folder.iterdir())
                written = max(path.lstat().st_mtime for path in (folder, *files))
                uploaded = all(file.name.isdecimal() and file.is_file() for file in files)
                if uploaded and time.time() - written >= older_than_s:
                    shutil.rmtree(folder)

    def _sweep_scratch(self) -> None:
        folders = []
        with suppress(OSError), _locked(self.root / "scratch"):
            folders = _named(self.root / "scratch", _OWN_SCRATCH)
        for folder in folders:
            with suppress(OSError), _locked(folder, wait=False):  # In use, or removed meanwhile.
                shutil.rmtree(folder)

    def _private(self, name: str) -> Path:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / name).mkdir(mode=0o700, exist_ok=True)
        return self.root / name


class Shelf:
    """One tenant's packages."""

    def __init__(self, store: Store, folder: Path, writable: bool) -> None:
        self._store = store
        self._folder = folder
        self._writable = writable

    def open(self, package_id: str) -> Package:
        if re.fullmatch(r"[a-z0-9]{1,64}", package_id):
            folder = self._folder / package_id
            with suppress(FileNotFoundError):
                stat = (folder / MANIFEST).stat()
                return _read(folder, stat.st_ino, stat.st_mtime_ns)
        raise NotFound(
            "unknown_package",
            f"There is no package {quoted(package_id)}. GET /v1/packages lists them.",
        )

    def list(self) -> list[Package]:
        packages = []
        for manifest in self._folder.glob(f"*/{MANIFEST}"):
            with suppress(NotFound):  # Deleted meanwhile.
                packages.append(self.open(manifest.parent.name))
        return sorted(packages, key=lambda package: package.created, reverse=True)

    def publish(self, package: Package) -> Package:
        """Move a package that was built in a scratch folder into place, whole or not at all."""
        self.require_write()
        (package.folder / MANIFEST).write_bytes(manifest_json(package))
        for path in (*package.folder.rglob("*"), package.folder):
            _flush(path)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        target = self._folder / package.id
        try:
            package.folder.rename(target)
        except OSError:
            # An earlier run of the same job got this far before its worker died.
            if not target.exists():
                raise
        _flush(self._folder)
        return self.open(package.id)

    def revise(self, package_id: str, change: Callable[[Package], Package]) -> Package:
        """Replace a package by what `change` makes of its latest version, one change at a time.

        `change` builds in a scratch folder, which needs to hold only the tables that are new.
        """
        self.require_write()
        folder = self.open(package_id).folder
        try:
            with _locked(folder):
                current = read_manifest(folder)
                revised = change(current)
                if revised is not current:
                    _replace(current, revised)
                return read_manifest(folder)
        except Exception:
            self.open(package_id)  # If it was deleted meanwhile, that is the cause.
            raise

    def delete(self, package_id: str) -> None:
        self.require_write()
        with self._store.scratch() as trash, suppress(FileNotFoundError):
            self.open(package_id).folder.rename(trash / package_id)

    def require_write(self) -> None:
        if not self._writable:
            raise ChartqError(
                "read_only", 'Changing packages needs a token with "write": true.', status=403
            )


def _replace(current: Package, revised: Package) -> None:
    old, new = set(current.paths.values()), set(revised.paths.values())
    (revised.folder / MANIFEST).write_bytes(manifest_json(revised))
    for path in old - new:
        os.utime(current.folder / path)
    # The manifest moves last: until then, readers see the current version.
    for path in (*(new - old), MANIFEST):
        _flush(revised.folder / path)
        _flush((revised.folder / path).replace(current.folder / path).parent)
    for file in current.folder.glob("*.parquet"):
        if file.name not in new and time.time() - file.stat().st_mtime > _RETIRED_FOR_S:
            file.unlink()


def _named(parent: Path, pattern: re.Pattern[str]) -> list[Path]:
    return [path for path in parent.glob("*") if pattern.fullmatch(path.name)]


@contextmanager
def _locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Exclude other threads and processes. The system releases the lock if its holder dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


@lru_cache(maxsize=256)
def _read(folder: Path, _inode: int, _modified: int) -> Package:
    return read_manifest(folder)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
