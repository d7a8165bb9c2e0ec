"""Edits and runs in any order. The general state machine has a project of choices, so these steps live here."""

import os
from random import Random

STEPS = int(os.getenv("CLUSTER_STEPS", "25"))
NAMES = ["A", "B", "C", "1", "4"]


def read_placing(pets):
    return pets.table("labels").set_index("item")["cluster"].to_dict()


def test_an_edit_moves_just_its_items_a_run_moves_none_and_an_undo_restores_all(pets):
    random, placing = Random(int(os.getenv("CLUSTER_SEED", "0"))), read_placing(pets)
    for step in range(STEPS):
        used = sorted(set(placing.values()))
        cluster, other = random.choice(used), random.choice(used)
        keys = random.sample(sorted(placing), random.randint(1, 5))
        members = [key for key in placing if placing[key] == cluster]
        free = random.choice([name for name in NAMES if name not in used] or [f"new {step}"])
        match random.choice(["rename", "move", "split", "merge", "merge and undo", "run"]):
            case "rename":
                pets.act("rename", cluster=cluster, name=free)
                placing |= dict.fromkeys(members, free)
            case "move":
                pets.act("move", items=keys[:2], cluster=cluster)
                placing |= dict.fromkeys(keys[:2], cluster)
            case "split":
                pets.act("split", items=keys, name=free)
                placing |= dict.fromkeys(keys, free)
            case "merge" if cluster != other:
                pets.act("merge", cluster=cluster, into=other)
                placing |= dict.fromkeys(members, other)
            case "merge and undo" if cluster != other:
                ids = pets.table("clusters").query("merged_into == ''").set_index("cluster")["cluster_id"]
                pets.act("merge", cluster=cluster, into=other)
                pets.infer()
                pets.act("unmerge", cluster_id=ids[cluster])
            case "run":
                pets.infer()
                for key in keys:
                    pets.call("delete", f"items/{pets.item(key)['number']}/verdict/")
                # Which cluster such an item falls back to is the run's to say.
                placing |= {key: name for key, name in read_placing(pets).items() if key in keys}
        assert read_placing(pets) == placing
