from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from inference.embedding import Encoder, PictureEncoder, TextEncoder, check_installed
from inference.progress import progress_bar
from tasks_app.exchange.errors import BadFile, quote_names
from tasks_app.exchange.media.images import is_image_upload
from tasks_app.management.embedding_sources import PictureSource, read_texts
from tasks_app.management.tables import TableCommand, write_table


class Command(TableCommand):
    help = "Turn pictures or texts into a features file, for infer and replay. Needs no database."
    file_help = "A folder or ZIP of pictures, or a table of id and text; - for standard input."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--model",
            default="",
            metavar="NAME",
            help=f"A name on the Hugging Face Hub, or a folder. By default {PictureEncoder.default_name} for pictures "
            f"and {TextEncoder.default_name} for texts.",
        )

    def handle(self, **options: Any) -> None:
        check_installed()
        source, output = Path(options["file"]), options["output"]
        if source.is_dir() or is_image_upload(source.name):
            table = self._embed_pictures(source, options["model"])
        else:
            table = self._embed_texts(options)
        write_table(output, table.rename_axis("task").reset_index())
        self.report(f"Wrote {len(table):,} rows of {table.shape[1]:,} features.")

    def _embed_pictures(self, path: Path, model: str) -> pd.DataFrame:
        pictures = PictureSource(path)
        table = _embed(PictureEncoder(model), pictures, pictures.count)
        self.report(*pictures.describe_left_out())
        if table.empty:
            raise BadFile(str(path), "There are no readable pictures in it.")
        return table

    def _embed_texts(self, options: dict[str, Any]) -> pd.DataFrame:
        texts = read_texts(options["file"], self.read_options(options))
        if blank := [key for key, text in texts.items() if not text]:
            self.report(f"Left out for having no text: {len(blank):,} ({quote_names(blank, 5)}).")
        filled = {key: text for key, text in texts.items() if text}
        if not filled:
            raise BadFile(options["file"], "There are no texts below the header.")
        # Texts of one length need no padding, which halves the time.
        by_length = sorted(filled.items(), key=lambda pair: len(pair[1]))
        return _embed(TextEncoder(options["model"]), by_length, len(filled)).loc[list(filled)]


def _embed(encoder: Encoder, inputs: Iterable[tuple[str, Any]], count: int) -> pd.DataFrame:
    keys: list[str] = []
    remaining = iter(inputs)

    def encode() -> Iterator[np.ndarray]:
        with progress_bar("Embedding") as report:
            while batch := list(islice(remaining, encoder.batch_size)):
                keys.extend(key for key, _contents in batch)
                yield encoder.encode([contents for _key, contents in batch])
                report(len(keys) / count)

    blocks = list(encode())
    return pd.DataFrame(np.vstack(blocks), keys, dtype=float).round(5).add_prefix("e") if blocks else pd.DataFrame()
