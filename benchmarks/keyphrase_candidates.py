"""Recall and speed of the candidate rankers, beside YAKE if an interpreter that has it is given."""

import argparse
import json
import subprocess
import time
from pathlib import Path

from benchmarks.keyphrase_data import agreed_keys, mean_scores, plain_key, read_crowd, read_inspec, read_wiki20_texts
from benchmarks.keyphrase_speed import forget_stems
from inference.keyphrase import extract_candidates
from inference.keyphrase.candidates import RANKERS

# YAKE is under the AGPL, so it runs in an environment of its own.
YAKE = """
import json, sys, time, yake
texts, started = json.load(sys.stdin), time.process_time()
extractor = yake.KeywordExtractor(n=3, top=15)
found = [[phrase for phrase, _ in extractor.extract_keywords(text.replace("\\n\\n", ". "))] for text in texts]
json.dump([found, time.process_time() - started], sys.stdout)
"""


def rank(name: str, texts: list[str], yake_python: str) -> tuple[list[list[str]], float]:
    """The phrases of each text, and the CPU seconds that they took from a cold start."""
    if name == "yake":
        done = subprocess.run(
            [yake_python, "-I", "-c", YAKE], input=json.dumps(texts), capture_output=True, text=True, check=True
        )
        return tuple(json.loads(done.stdout))
    forget_stems()
    started = time.process_time()
    found = [[candidate.phrase for candidate in best] for best in extract_candidates(texts, name)]
    return found, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds keyphrases/")
    parser.add_argument("--yake-python", help="a Python interpreter with yake installed")
    arguments = parser.parse_args()
    folder = arguments.data / "keyphrases"
    abstracts, phrases = read_inspec(folder)
    gold = [(task, set(map(plain_key, listed))) for task, listed in phrases.items()]
    teams = {task: agreed_keys(lists.values(), 3) for task, lists in read_crowd(folder, "wiki20").items()}
    sets = [
        (abstracts, {"Inspec": dict(gold), "Inspec, even rows": dict(gold[::2]), "Inspec, odd rows": dict(gold[1::2])}),
        (read_wiki20_texts(folder), {"wiki20": teams}),
    ]
    print("| data | ranker | P@5 | R@5 | F1@5 | R@15 | CPU seconds |\n|---|---|---|---|---|---|---|")
    for texts, parts in sets:
        for name in [*RANKERS, *(["yake"] if arguments.yake_python else [])]:
            found, seconds = rank(name, list(texts.values()), arguments.yake_python)
            ranked = dict(zip(texts, found, strict=True))
            for part, wanted in parts.items():
                figures = [*mean_scores(ranked, wanted, 5), mean_scores(ranked, wanted, 15)[1]]
                timing = f"{seconds:.1f}" if len(wanted) == len(texts) else ""
                print(f"| {part} | {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} | {timing} |")


if __name__ == "__main__":
    main()
