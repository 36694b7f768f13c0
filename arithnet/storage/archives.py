"""Reading the files in a ZIP file, within limits. Nothing is unpacked to disk."""

import zipfile
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from arithnet.errors import ArithnetError, quote
from arithnet.storage.text import MAX_FILE_BYTES

MAX_FILES = 5000
MAX_UNPACKED_BYTES = 200_000_000

_DAMAGED = (BadZipFile, OSError, EOFError, ValueError, NotImplementedError, zlib.error)


def open_archive(path: Path) -> ZipFile:
    try:
        return ZipFile(path)
    except _DAMAGED as error:
        raise ArithnetError(f"{quote(path)} is not a whole ZIP file. Download it again.") from error


def archived_files(archive: ZipFile) -> list[ZipInfo]:
    """Its files by name, less the hidden copies that macOS adds."""
    files = [
        each
        for each in archive.infolist()
        if not each.filename.endswith("/") and not each.filename.startswith("__MACOSX/")
    ]
    readable_bytes = sum(each.file_size for each in files if each.file_size <= MAX_FILE_BYTES)
    if len(files) > MAX_FILES or readable_bytes > MAX_UNPACKED_BYTES:
        raise ArithnetError(
            f"{quote(archive.filename)} is past the limit of {MAX_FILES:,} files or 200 MB."
        )
    return sorted(files, key=lambda each: each.filename)


def read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.file_size > MAX_FILE_BYTES:
        raise ArithnetError("It is past the limit of 5 MB.")
    # zipfile bounds its memory only for these two methods.
    is_plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not is_plain:
        raise ArithnetError("It has a password, or an unusual compression. Unpack the ZIP file.")
    try:
        with archive.open(member) as file:
            return file.read(MAX_FILE_BYTES)
    except _DAMAGED as error:
        raise ArithnetError("It is damaged inside the ZIP file.") from error
