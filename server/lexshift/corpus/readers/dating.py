"""Decides a text's years from its metadata table, its own header, its name and its folder."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

from lexshift.corpus.readers import columns
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dates import DAY, MONTH, DateColumn, is_blank, names_decades
from lexshift.corpus.readers.file_format import Dating, Text
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.metadata import Description
from lexshift.corpus.readers.name_dates import NamesInFolder
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.text.errors import InputError
from lexshift.text.periods import Years


class PathDates:
    """Dates the files of a source by their names and their folders."""

    def __init__(
        self, files: Sequence[SourceFile], options: ReaderOptions, pattern: DatePattern | None
    ) -> None:
        self._date_from = options.date_from
        self._pattern = pattern
        stems: dict[PurePosixPath, set[str]] = defaultdict(set)
        subfolders: dict[PurePosixPath, set[str]] = defaultdict(set)
        for file in files:
            stems[file.path.parent].add(file.stem)
            for folder in file.path.parents[:-1]:
                subfolders[folder.parent].add(folder.name)
        has_decades = names_decades(file.name for file in files)
        self._files_in = cache(lambda folder: NamesInFolder(stems[folder], has_decades))
        self._folders_in = cache(lambda folder: NamesInFolder(subfolders[folder], has_decades))

    def dating(self, file: SourceFile) -> Dating | None:
        """None if neither has a year. A year that is in doubt is refused."""
        if self._date_from == "document":
            return None
        if self._pattern:
            return self._by_pattern(file, self._pattern)
        named = self._by_name(file) if self._date_from != "folder" else None
        folder = self._by_folder(file) if self._date_from != "name" else None
        if named and folder:
            # A folder such as 1850 may stand for the decade.
            is_round = folder.first == folder.last and folder.first % 10 == 0
            if not folder.first <= named.first <= named.last <= folder.last + 9 * is_round:
                raise InputError(
                    f"its name says {named.short} and its folder {folder.short}; "
                    "choose with --date-from name or --date-from folder"
                )
        if named:
            return Dating(named, "file name")
        return Dating(folder, "folder name") if folder else None

    def _by_pattern(self, file: SourceFile, pattern: DatePattern) -> Dating | None:
        names = [file.stem, file.path.name] if self._date_from != "folder" else []
        if self._date_from != "name":
            names += [*reversed(file.path.parent.parts), str(file.path.with_name(file.stem))]
            names.append(str(file.path))
        years = next(filter(None, map(pattern.years, names)), None)
        return Dating(years, pattern.origin) if years else None

    def _by_name(self, file: SourceFile) -> Years | None:
        try:
            return self._files_in(file.path.parent).years(file.stem)
        except InputError as error:
            raise InputError(f"its name {error}") from error

    def _by_folder(self, file: SourceFile) -> Years | None:
        try:
            for folder in file.path.parents[:-1]:
                # Newspapers are filed as 1824/1217, by year and then by month and day.
                if re.fullmatch(rf"\d{{4}}/{MONTH}{DAY}", f"{folder.parent.name}/{folder.name}"):
                    continue
                if years := self._folders_in(folder.parent).years(folder.name):
                    return years
        except InputError as error:
            raise InputError(f"its folder {error}") from error
        return None


def table_dating(described: Sequence[Description]) -> Dating | None:
    """The date that metadata tables give. Of two that agree, the narrower is taken."""
    for description in described:
        if description.problem and not description.is_blank:
            raise InputError(description.problem)
    datings = sorted((each.dating for each in described if each.dating), key=_width)
    for other in datings[1:]:
        years = datings[0].years
        if not other.years.first <= years.first <= years.last <= other.years.last:
            raise InputError(f"the metadata dates it both {years.short} and {other.years.short}")
    return datings[0] if datings else None


def own_dating(text: Text, options: ReaderOptions, pattern: DatePattern | None) -> Dating | None:
    """The date that a text's header or attributes give."""
    if options.date_from in ("name", "folder"):
        return None
    if text.dating and not options.date_column:
        return text.dating
    date = columns.date_column({key: [value] for key, value in text.fields.items()}, options)
    if date and not is_blank(text.fields[date]):
        return Dating(DateColumn((), pattern).years(text.fields[date]), f"attribute {date!r}")
    if options.date_column and text.sentences is not None and text.fields:
        raise InputError(
            f"it has no attribute {options.date_column!r}, only {columns.listed(text.fields)}"
        )
    return text.dating


def _width(dating: Dating) -> int:
    return dating.years.last - dating.years.first
