"""Users' samples and labels, from JSON Lines, a table, or plain text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsp_el.errors import InputError
from nsp_el.files.cells import SPREADSHEET_ERRORS, header_key
from nsp_el.files.documents import scan_plain
from nsp_el.files.fields import as_offset, as_text
from nsp_el.files.records import holds_json, scan_records
from nsp_el.files.source import BadRecord, strictly
from nsp_el.files.tables import Header, Table, open_table_or_text
from nsp_el.tasks.cloze import Gap
from nsp_el.tasks.coref import Reference
from nsp_el.tasks.labels import check_labels, label_index

# Each field, and the keys or headers that it may go by. FewCLUE's are among them.
FIELDS = {
    "text": ("text", "sentence", "content", "文本", "正文", "内容", "句子"),
    "first": ("first", "sentence1", "text1", "text_a", "premise", "abst", "句子1"),
    "second": ("second", "sentence2", "text2", "text_b", "hypothesis", "keywords", "keyword", "句子2"),
    "options": ("options", "candidates", "选项"),
    "pronoun": ("pronoun", "span2_text", "代词"),
    "pronoun_start": ("pronoun_start", "span2_index"),
    "noun": ("noun", "span1_text", "名词"),
    "label": ("label", "answer", "标签", "类别", "答案"),
    "description": ("description", "描述"),
}
_NO_LABEL = {"", "-", "nan", "NaN", "n/a", "N/A", *SPREADSHEET_ERRORS}  # OCNLI writes "-"


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Name the file and line in any complaint about a sample."""
    try:
        yield
    except BadRecord:
        raise
    except InputError as error:
        raise BadRecord(place, str(error)) from error


def joined(keywords: str | Sequence[str]) -> str:
    return keywords if isinstance(keywords, str) else ",".join(keywords)


@dataclass(frozen=True, slots=True)
class Row:
    """One record of a user's file, and the samples that can be made from it."""

    place: str
    record: Mapping[str, Any]

    def find(self, field: str) -> Any:
        target = self.record.get("target")  # CLUEWSC nests its spans
        values = {**(target if isinstance(target, dict) else {}), **self.record}
        by_key = {header_key(key): value for key, value in values.items() if value is not None}
        return next((by_key[key] for key in map(header_key, FIELDS[field]) if key in by_key), None)

    def text(self, field: str = "text") -> str:
        return as_text(self._need(field), field, self.place)

    def texts(self, field: str) -> list[str]:
        """A list, or one cell with | between its items."""
        value = self._need(field)
        items = value if isinstance(value, list) else self.text(field).split("|")
        return [as_text(item, field, self.place).strip() for item in items]

    def pair(self) -> tuple[str, str]:
        is_list = isinstance(self.find("second"), list)
        return self.text("first"), joined(self.texts("second")) if is_list else self.text("second")

    def gap(self, blank: str | None = None) -> Gap:
        with at_place(self.place):
            return Gap(self.text(), self.texts("options"), blank)

    def reference(self, noun: str | None = None) -> Reference:
        start = self.find("pronoun_start")
        offset = None if start in (None, "") else as_offset(start, "pronoun_start", self.place)
        with at_place(self.place):
            return Reference(
                self.text(), self.text("pronoun"), self.text("noun") if noun is None else noun, offset
            )

    def references(self) -> list[Reference]:
        with at_place(self.place):
            return [
                self.reference(noun) for noun in check_labels(self.texts("options"), "candidates", least=1)
            ]

    def label(self) -> str | None:
        """None where the label is empty, or is a mark for no value."""
        value = self.find("label")
        label = str(value).lower() if isinstance(value, bool) else as_text(value, "label", self.place).strip()
        return None if label in _NO_LABEL else label

    def label_among(self, labels: Sequence[str]) -> str:
        return labels[label_index(self.label() or "", labels, self.place)]

    def answer(self, options: Sequence[str]) -> str:
        """The right option, given as itself or as its index from 0."""
        label = self.label() or ""
        is_index = isinstance(self.find("label"), int) or label not in options
        if is_index and label.isdecimal() and int(label) < len(options):
            return options[int(label)]
        return self.label_among(options)

    def _need(self, field: str) -> Any:
        value = self.find(field)
        if value is None:
            keys = ", ".join(self.record) or "none"
            raise BadRecord(self.place, f'the record has no "{field}". Its keys are: {keys}.')
        return value


def read_rows(path: str | Path, fields: Sequence[str], *, encoding: str = "utf-8") -> Iterator[Row]:
    """`fields` are those that a table must have. A plain file gives one field a line."""
    header = Header([FIELDS[field] for field in fields], uses=FIELDS["pronoun_start"] + FIELDS["description"])
    with open_table_or_text(path, header, encoding=encoding) as opened:
        if isinstance(opened, Table):
            for place, cells in strictly(opened.rows):
                yield Row(place, dict(zip(opened.columns, cells, strict=True)))
        elif holds_json(opened) or len(fields) > 1:
            yield from (Row(*record) for record in strictly(scan_records(opened)))
        else:
            for number, line in enumerate(strictly(scan_plain(opened)), 1):
                yield Row(opened.place(number), {fields[0]: line.text})


def read_labelled_rows(
    path: str | Path, fields: Sequence[str], *, encoding: str = "utf-8"
) -> tuple[list[Row], int]:
    """The rows that have a label, and how many have none."""
    rows = list(read_rows(path, [*fields, "label"], encoding=encoding))
    labelled = [row for row in rows if row.label() is not None]
    if not labelled:
        raise InputError(f'{path} has no labelled examples. Each needs a "label".')
    return labelled, len(rows) - len(labelled)


def read_labels(path: str | Path, *, encoding: str = "utf-8") -> dict[str, str]:
    """Labels with their descriptions: one a line with a tab between, records, a table or one JSON object."""
    labels: dict[str, str] = {}
    for row in read_rows(path, ["label"], encoding=encoding):
        if row.find("label") is None:
            found = [(name, as_text(text, name, row.place)) for name, text in row.record.items()]
        else:
            name, _, after_tab = row.text("label").partition("\t")
            found = [(name, as_text(row.find("description"), "description", row.place) or after_tab)]
        for name, description in found:
            if name.strip() in labels:
                raise BadRecord(row.place, f"the label {name!r} is given twice. Give each once.")
            if name.strip():
                labels[name.strip()] = description.strip()
    return labels
