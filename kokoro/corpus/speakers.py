"""Reading each clip's speaker from its row, its folder, or a label before its text.

If none of these names a speaker, `checks.voices` compares the voices.
"""

import logging
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from kokoro.core.i18n.messages import _
from kokoro.core.messages import printable, some_of
from kokoro.corpus import ids
from kokoro.corpus.rows import CorpusFindings, Entry, Problem
from kokoro.settings.corpus import CorpusSettings

log = logging.getLogger(__name__)

# These suffixes indicate a layout with a folder for each speaker: MFA, LibriTTS, LibriSpeech or
# VCTK.
_FILE_IN_A_SPEAKERS_FOLDER = (".lab", ".normalized.txt", ".original.txt", ".trans.txt")
_VCTK = re.compile(r"(^|/)wav48\w*/")
_M_AILABS = re.compile(r"/by_book/(?:(?:fe)?male/)?([^/]+)/")

_CODE = (
    r"(?i:spk|spkr|speaker|спикер|диктор|говорящий)(?:[ _#№-]{0,2}\d+|[ _-][A-ZА-Я]|_\w+)"
    r"|(?i:spk|speaker)|S\d{1,2}|[A-Za-z]+_\d+"
)
_NAME = r"[^\W\d_][\w.-]*(?: [A-ZА-ЯЁ\d][\w.-]*){0,2}"
_LABEL = r"(?<!\w)(?:[\[<(]({0})[]>)]\s*:?|({0})\s*:(?!\d))\s*"
_CODE_LABEL, _ANY_LABEL = (re.compile(_LABEL.format(name)) for name in (_CODE, f"{_CODE}|{_NAME}"))
_MAY_HAVE_LABEL = re.compile(r"[:\[<(]")
_NEARLY_ALL = 0.8
_IF_SPOKEN = _("If such words are spoken, set corpus.speaker_labels=false.")


def assign_speakers(
    entries: Sequence[Entry], folder: Path, settings: CorpusSettings, findings: CorpusFindings
) -> list[Entry]:
    """Return the rows with their speakers and without labels. Unclear rows are rejected."""
    entries = list(entries)
    has_column = any(row.speaker for row, _ in entries)
    if settings.speakers == "folders" or (settings.speakers == "auto" and not has_column):
        entries = _by_folder(entries, folder, is_asked=settings.speakers == "folders")
    if settings.speaker_labels is not False:
        entries = _by_label(entries, settings, findings)
    if settings.speakers == "one":
        entries = [(replace(row, speaker=""), path) for row, path in entries]
    return entries


def _by_folder(entries: list[Entry], folder: Path, is_asked: bool) -> list[Entry]:
    found = [(row, path) for row, path in entries if isinstance(path, str)]
    folders = sorted({path.rpartition("/")[0] for _, path in found})
    readers = _readers_of_books(folders, folder)
    names = readers or _first_difference(folders, folder.resolve().name)
    distinct = sorted(set(names.values()))
    if len(distinct) < 2 and not is_asked:
        return entries
    by_layout = sum(
        row.file.lower().endswith(_FILE_IN_A_SPEAKERS_FOLDER) or bool(_VCTK.search(path))
        for row, path in found
    )
    shown = printable(some_of(distinct))
    if not (is_asked or readers or 2 * by_layout > len(found)):
        log.info(
            "The folders %s are not taken as speakers. If each holds one person's clips, set "
            "corpus.speakers=folders.",
            shown,
        )
        return entries
    log.info(
        "Each folder is taken as a speaker: %s. To merge them, set corpus.speakers=one.", shown
    )
    return [
        (replace(row, speaker=names[posixpath.dirname(p)]) if isinstance(p, str) else row, p)
        for row, p in entries
    ]


def _readers_of_books(folders: Sequence[str], corpus: Path) -> dict[str, str]:
    """Map each folder to its reader in the M-AILABS layout, by_book/female/READER/BOOK."""
    top = corpus.resolve().as_posix()
    names = {f: match[1] for f in folders if (match := _M_AILABS.search(f"{top}/{f}/"))}
    return names if len(names) == len(folders) else {}


def _first_difference(folders: Sequence[str], top: str) -> dict[str, str]:
    """Name each folder by the first part of its path that differs between folders.

    For example, set/anna/day1 is named anna.
    """

    def says_who(name: str) -> bool:
        is_part = ids.PART_NAME.match(name)
        return bool(name) and not is_part and not ids.AUDIO_FOLDER.fullmatch(name)

    paths = [[top, *filter(says_who, folder.split("/"))] for folder in folders]
    levels = zip(*paths, strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {
        folder: ids.visible(ids.without_escapes(path[: shared + 1][-1]))
        for folder, path in zip(folders, paths, strict=True)
    }


def _by_label(
    entries: list[Entry], settings: CorpusSettings, findings: CorpusFindings
) -> list[Entry]:
    doubtful = [row.text for row, _ in entries if _MAY_HAVE_LABEL.search(row.text)]
    names = [_label(match) for match in map(_ANY_LABEL.match, doubtful) if match]
    are_names = len(set(names)) <= 0.7 * len(names) or all(map(str.isascii, names))
    by_name = are_names and len(names) >= _NEARLY_ALL * len(entries)
    pattern = _ANY_LABEL if by_name or settings.speaker_labels else _CODE_LABEL
    labelled = {t for t in doubtful if pattern.match(t) or _CODE_LABEL.search(t)}
    if not labelled:
        return entries
    # If only a few rows have labels, the speakers of the other rows are unknown.
    is_common = sum(row.text in labelled for row, _ in entries) >= _NEARLY_ALL * len(entries)
    is_known = settings.speakers != "auto" or any(row.speaker for row, _ in entries)

    kept, taken = [], set()
    for row, path in entries:
        match = pattern.match(row.text) if row.text in labelled else None
        if row.text not in labelled:
            kept.append((row, path))
        elif inner := _CODE_LABEL.search(row.text, match.end() if match else 0):
            fix = _(
                "Give each speaker's words a clip of their own. {if_spoken}", if_spoken=_IF_SPOKEN
            )
            findings.reject(
                row,
                Problem(
                    _("speaker's label"), _("{label} is in the text", label=_label(inner)), fix
                ),
            )
        elif match and (is_common or is_known):
            taken.add(_label(match))
            speaker = row.speaker or _label(match)
            kept.append((replace(row, text=row.text[match.end() :], speaker=speaker), path))
        elif match:
            fix = _(
                "Label every row, or set corpus.speakers=one to drop the labels. {if_spoken}",
                if_spoken=_IF_SPOKEN,
            )
            detail = _("it starts with {label}, and many rows name no speaker", label=_label(match))
            findings.reject(row, Problem(_("speaker's label"), detail, fix))
    if taken:
        shown = printable(some_of(sorted(taken)))
        log.warning("Speaker labels were removed from the texts: %s. %s", shown, _IF_SPOKEN)
    return kept


def _label(match: re.Match[str]) -> str:
    return ids.visible(match[1] or match[2])
