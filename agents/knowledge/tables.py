"""Reads questions and answers from CSV and xlsx."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

MOST_UNPACKED_MEGABYTES = 200
_HEADER_WITHIN = 20
_QUESTION = re.compile(r"q|questions?|title|问|(?:标准|常见|用户|客户)?问题|标准问法?|标题|提问")
_ANSWER = re.compile(r"a|answers?|reply|response|答|(?:标准)?(?:答案|回答|回复|答复|解答)(?:内容)?")
_SIMILAR = re.compile(r"(?:similar(?:questions?)?|alias(?:es)?|keywords?|相似问[题法]?|扩展问|关键[词字])[0-9]*")
_NO_HEADER = f"no header in the first {_HEADER_WITHIN} rows; name two columns question and answer (or 问题 and 答案)"


def csv_entries(text: str) -> Iterator[tuple[str, str]]:
    for delimiter in ",;\t|":
        if _header(csv.reader(text[:50_000].splitlines(), delimiter=delimiter, skipinitialspace=True)):
            break
    else:
        raise ValueError(_NO_HEADER)
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise ValueError(f"row {len(rows) + 1}: {error}; check its quotation marks") from None
    return _entries(rows, "")


def xlsx_entries(file: Path) -> Iterator[tuple[str, str]]:
    """Sheets that are hidden, or have no header, hold notes."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_MEGABYTES * 2**20:
                raise ValueError(f"larger than {MOST_UNPACKED_MEGABYTES} MB unpacked; split it")
        with CalamineWorkbook.from_path(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = [(name, book.get_sheet_by_name(name, load_merged_cells=True)) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"not a readable workbook ({error}); save it as xlsx, with no password") from None
    read = False
    for name, sheet in sheets:
        rows = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        if _header(rows):
            read = True
            yield from _entries(rows, f"sheet {name}, ")
    if not read:
        raise ValueError(_NO_HEADER)


def _cell(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _name(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", cell[:100]).casefold())


def _header(rows: Iterable[Sequence[str]]) -> tuple[int, list[int], list[int]] | None:
    """Its row number, the columns that hold wordings of the question, and those of the answer."""
    for number, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
        questions, similar, answers = (
            [at for at, cell in enumerate(row) if kind.fullmatch(_name(cell))]
            for kind in (_QUESTION, _SIMILAR, _ANSWER)
        )
        if questions and answers:
            return number, questions + similar, answers
    return None


def _entries(rows: list[list[str]], where: str) -> Iterator[tuple[str, str]]:
    if not (header := _header(rows)):
        raise ValueError(_NO_HEADER)
    top, questions, answers = header
    if len(answers) > 1:
        raise ValueError(f"{where}row {top}: {len(answers)} columns are named as the answer; rename all but one")
    names = rows[top - 1]
    for number, row in enumerate(rows[top:], top + 1):
        if any(cell.strip() for cell in row[len(names) :]):
            raise ValueError(f"{where}row {number}: more cells than the header; quote text that holds the separator")
        cells = [cell.strip() for cell in row] + [""] * len(names)
        question, answer = "\n".join(filter(None, (cells[at] for at in questions))), cells[answers[0]]
        if question and answer:
            if answer != names[answers[0]].strip():  # a repeated header
                yield question, answer
        elif question or answer:
            raise ValueError(f"{where}row {number}: the {'answer' if question else 'question'} is empty")
