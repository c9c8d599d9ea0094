"""One batch run: every input record gets one output record, in order, however often the run is killed."""

import logging
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from nsp_el.errors import InputError, NspElError
from nsp_el.files.inputs import Texts
from nsp_el.files.outputs import PAGE_OUTPUTS, RECORD_OUTPUTS, TABLE_OUTPUTS, OutputFile, has_data, is_stream
from nsp_el.files.records import json_line
from nsp_el.files.source import COMPRESSORS, suffix_of
from nsp_el.files.tables import TABLE_SUFFIXES
from nsp_el.files.writing import dump_table
from nsp_el.kb.watching import Watch
from nsp_el.names.properties import is_code_header
from nsp_el.records.results import Document
from nsp_el.runs.journal import Journal, fingerprint
from nsp_el.runs.rejects import Rejects
from nsp_el.runs.result_table import record_rows, result_rows, stored_records

logger = logging.getLogger(__name__)

Result = Mapping[str, Any]
# Loads the model, and gives one result for each document. It is called only when there is work to do.
Process = Callable[[Iterator[Document]], Iterable[Result]]


@dataclass(frozen=True, slots=True)
class RunCounts:
    """`resumed` records were there already, and `written` were added."""

    resumed: int
    written: int
    rejected: int


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchRun:
    """Where results go. `inputs` are the files that the run reads, and `kb` must not change under it."""

    output: str | Path = "-"
    inputs: Sequence[str | Path] = ()
    kb: Path | None = None
    rejects: Path | None = None
    overwrite: bool = False
    resume_anyway: bool = False
    row_per_mention: bool = False

    def __post_init__(self) -> None:
        if self.overwrite and self.resume_anyway:
            raise InputError("Pass --overwrite or --resume-anyway, not both.")
        if self.row_per_mention and not self.writes_table:
            raise InputError("--row-per-mention needs an --output that ends in .csv, .tsv or .xlsx.")
        if str(self.rejects) == "-":
            raise InputError("--rejects needs a file, since stdout is for results.")
        # Whether a file that exists may be continued or replaced is judged in `run`, under the lock.
        OutputFile(self.output, True, self.inputs, (*RECORD_OUTPUTS, *TABLE_OUTPUTS))
        for path in self._companions:
            OutputFile(path, True, self.inputs)
        self._rejects()

    @property
    def writes_table(self) -> bool:
        return suffix_of(self.output) in TABLE_OUTPUTS

    @property
    def written(self) -> list[str | Path]:
        """Every file that the run may write."""
        return [self.output, *self._companions, *filter(None, [self.rejects])]

    def run(
        self,
        texts: Texts,
        process: Process,
        settings: Callable[[], Mapping[str, str]],
        *,
        total: int | None = None,
        progress: bool = False,
        show: Callable[[Result], None] | None = None,
    ) -> RunCounts:
        """`settings` is what the results depend on besides the input. `show` stands in for stdout."""
        from tqdm import tqdm

        rejects, watch = self._rejects(), self.kb and Watch(self.kb.expanduser())
        documents = rejects.sift(texts.items)

        def checked(results: Iterable[tuple[str, Result]], done: int = 0) -> Iterable[tuple[str, Result]]:
            results = self._of_one_state(results, watch, done) if watch else results
            return tqdm(results, initial=done, total=total, unit=" texts", disable=None if progress else True)

        written = 0
        if is_stream(self.output):
            if not self.overwrite:
                rejects.check_free(resuming=False)
            results = _start(documents, process)
            with rejects.writing(), OutputFile(self.output).open() as stream:
                for _, result in checked(results):
                    if show:
                        show(result)
                    else:
                        stream.write(json_line(result).encode())
                        stream.flush()
                    written += 1
            return RunCounts(0, written, rejects.count)

        with OutputFile(self.output, True).locked():
            journal = Journal(self._journal_path(), settings())
            if not self.overwrite:
                journal.skip_done(documents, anyway=self.resume_anyway)
                rejects.check_free(resuming=journal.changed_settings() is not None)
            results = _start(documents, process)
            with rejects.writing(), journal.writing(like=Path(self.output)):
                for of_input, result in checked(results, journal.kept):
                    journal.append(of_input, result)
                    written += 1
            if journal.path == self._unfinished:
                self._finish(journal, texts)
        return RunCounts(journal.kept, written, rejects.count)

    @property
    def _is_converted(self) -> bool:
        """A table or a compressed file cannot be continued, so it is made from JSON Lines at the end."""
        return self.writes_table or Path(self.output).suffix.lower() in COMPRESSORS

    @property
    def _unfinished(self) -> Path:
        return Path(f"{self.output}.unfinished.jsonl")

    @property
    def _companions(self) -> list[str | Path]:
        beside = (f"{self.output}.run", self._unfinished, f"{self._unfinished}.run")
        return [] if is_stream(self.output) else list(beside)

    def _rejects(self) -> Rejects:
        taken = [*self.inputs, self.output, *self._companions]
        if self.rejects is None:
            return Rejects(None)
        # Like a log, it may have any name that does not promise another format.
        is_misnamed = suffix_of(self.rejects) in (*TABLE_SUFFIXES, ".xls", *PAGE_OUTPUTS)
        return Rejects(OutputFile(self.rejects, True, taken, RECORD_OUTPUTS if is_misnamed else None))

    def _journal_path(self) -> Path:
        """The output itself, unless it is converted or an old one has to stay whole until the end."""
        exists, is_unfinished = has_data(Path(self.output)), has_data(self._unfinished)
        if exists and is_unfinished and not self.overwrite:
            raise InputError(
                f"{self.output} exists, and a run that was to replace it has stopped at {self._unfinished}. "
                f"To go on with that run, move {self.output} away. To start again, pass --overwrite."
            )
        if self._is_converted:
            OutputFile(self.output, self.overwrite)
        is_staged = self._is_converted or is_unfinished or (exists and self.overwrite)
        return self._unfinished if is_staged else Path(self.output)

    def _of_one_state(
        self, results: Iterable[tuple[str, Result]], watch: Watch, done: int
    ) -> Iterator[tuple[str, Result]]:
        for number, result in enumerate(results, done):
            if watch.has_changed():
                changed = f"{watch.path} was changed during the run, after record {number:,}."
                if not self.resume_anyway:
                    raise NspElError(
                        f"{changed} The run has stopped, so as not to mix two states of it. Pass --overwrite "
                        "to start again, or --resume-anyway to keep the records so far and go on."
                    )
                logger.warning("%s", changed)
                watch = Watch(watch.path)
            yield result

    def _finish(self, journal: Journal, texts: Texts) -> None:
        try:
            with OutputFile(self.output, self.overwrite).open_locked() as file:
                if self.writes_table:
                    self._dump_table(file, journal.path, texts)
                else:
                    with journal.path.open("rb") as results:
                        shutil.copyfileobj(results, file)
        except NspElError as error:
            raise NspElError(f"{error} The results are all in {journal.path}.") from error
        journal.path.unlink()
        if self._is_converted:
            journal.ledger.unlink()
        else:
            journal.ledger.replace(f"{self.output}.run")

    def _dump_table(self, file: IO[bytes], path: Path, texts: Texts) -> None:
        results = stored_records(path, are_files=texts.are_files, row_per_mention=self.row_per_mention)
        format, copy = suffix_of(self.output)[1:], texts.copy
        if copy is None:
            given = record_rows(results)
        elif format == "xlsx":
            codes = (at for at, header in enumerate(texts.columns or ()) if is_code_header(header))
            given = copy.typed_rows(keep_as_text=[texts.position, *codes])
        else:
            given = copy.rows()
        rows = result_rows(results, given, row_per_mention=self.row_per_mention)
        dump_table(file, rows, format, str(self.output), title_rows=copy.title_rows if copy else 0)


def _start(documents: Iterator[Document], process: Process) -> Iterator[tuple[str, Result]]:
    """Read the first document and load the model now, so that either can fail before a file is touched.

    `process` reads ahead. An error in the input is therefore held until every earlier result is out.
    """
    first = next(documents, None)
    if first is None:
        return iter(())
    waiting: deque[str] = deque()
    failures: list[InputError] = []

    def fed() -> Iterator[Document]:
        try:
            for document in chain([first], documents):
                waiting.append(fingerprint(document))
                yield document
        except InputError as error:
            failures.append(error)

    def paired(results: Iterable[Result]) -> Iterator[tuple[str, Result]]:
        for result in results:
            yield waiting.popleft(), result
        if failures:
            raise failures[0]

    return paired(process(fed()))
