from argparse import ArgumentParser
from typing import Any

import pandas as pd

from inference.family import InferenceError
from inference.keyphrase.candidates import DEFAULT_RANKER, RANKERS, check_length, extract_candidates
from inference.progress import progress_bar
from tasks_app.exchange.errors import BadFile, excerpt, quote_names
from tasks_app.exchange.tables.item_file import read_items
from tasks_app.management.tables import TableCommand, open_input, write_table

TEXT_COLUMNS = ("title", "abstract", "text")


class Command(TableCommand):
    help = "Propose keyphrases for documents: id, and title with abstract or text. Needs no database."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        ranker = "How to rank the phrases (%(default)s)."
        parser.add_argument("--ranker", choices=list(RANKERS), default=DEFAULT_RANKER, help=ranker)
        parser.add_argument("--top", type=int, default=15, metavar="N", help="Phrases per document (%(default)s).")

    def handle(self, **options: Any) -> None:
        documents = self._read_documents(options)
        rows, keys_without = [], []
        with progress_bar("Extracting") as report:
            found = extract_candidates(list(documents.values()), options["ranker"], options["top"])
            for done, (key, candidates) in enumerate(zip(documents, found, strict=True)):
                rows += [(key, rank, phrase, score) for rank, (phrase, score) in enumerate(candidates, 1)]
                if not candidates:
                    keys_without.append(key)
                report(done / len(documents))
        write_table(options["output"], pd.DataFrame(rows, columns=["task", "rank", "phrase", "score"]))
        if keys_without:
            self.report(f"Documents with no candidates: {len(keys_without)} ({quote_names(keys_without, 5)}).")

    def _read_documents(self, options: dict[str, Any]) -> dict[str, str]:
        """Read the texts by id, reporting every faulty row at once."""
        documents: dict[str, str] = {}
        with open_input(options["file"]) as stream:
            file = read_items(stream, options["file"], self.read_options(options))
            if not set(TEXT_COLUMNS) & set(file.data_columns.values()):
                file.table.require("text")
            for row in file:
                text = "\n\n".join(row.data[name] for name in TEXT_COLUMNS if name in row.data)
                try:
                    check_length(text)
                    if not row.key or documents.setdefault(row.key, text) != text:
                        raise InferenceError(f"The id “{excerpt(row.key)}” is blank, or already used for another text.")
                except InferenceError as error:
                    file.table.faults.add(row.number, str(error))
            file.table.faults.raise_if_any()
        if not documents:
            raise BadFile(options["file"], "There are no documents below the header.")
        return documents
