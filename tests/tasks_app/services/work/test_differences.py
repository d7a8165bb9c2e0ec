import pytest

from tasks_app.services.work.differences import compare_markdown

MARKS = {"same": "{}", "removed": "[-{}]", "added": "[+{}]"}


def compare(old, new):
    return ["".join(MARKS[change].format(text) for change, text in pieces) for pieces in compare_markdown(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Irony counts as **positive**.", "Irony counts as **negative**.", ["Irony counts as [-positive][+negative]."]),
        ("反讽的评论算作好评。", "反讽的评论算作差评，广告请跳过。", ["反讽的评论算作[-好评][+差评，广告请跳过]。"]),
        ("Mark every red car you see.", "Mark every blue van you see.", ["Mark every [-red car][+blue van] you see."]),
        (
            "Boxes under 0.5 cm don't count.",
            "Boxes under 0.8 cm do count.",
            ["Boxes under [-0.5][+0.8] cm [-don't][+do] count."],
        ),
        ("Skip the adverts.", "Read each text twice!", ["[-Skip the adverts.]", "[+Read each text twice!]"]),
        ("- a cat is a pet", "- Fish?\n- a cat is no pet", ["[+Fish?]", "a cat is [-a][+no] pet"]),
        ("A\n\nB\n\n# C\n\nD\n\nE", "A\n\nB\n\n# C\n\nNew\n\nD\n\nE", ["…", "C", "[+New]"]),
        ("See [this](/one)", "See [this](/two)", ["See this (/[-one][+two])"]),
        ("|a|b|\n|-|-|\n|cat|yes|", "|a|b|\n|-|-|\n|cat|no|", ["a | b", "cat | [-yes][+no]"]),
        ("Never guess", "**Never** guess", ["[+**]Never[+**] guess"]),
        ("", "Read it.", ["[+Read it.]"]),
        ("One\r\n\r\nTwo", "One\n\nTwo\n", []),
    ],
)
def test_a_change_is_shown_as_a_reader_would_put_it(old, new, shown):
    assert compare(old, new) == shown


def test_one_change_in_the_longest_instructions_is_shown_alone():
    lines = [f"Rule {number} holds." for number in range(2500)]
    changed = [*lines[:1200], "Rule 1200 fails.", *lines[1201:]]
    assert compare("\n\n".join(lines), "\n\n".join(changed)) == ["…", lines[1199], "Rule 1200 [-holds][+fails]."]
    paragraph = "字词" * 20_000
    assert compare(f"{paragraph}好{paragraph[:99]}", f"{paragraph}差{paragraph[:99]}")[0].count("[-好][+差]") == 1
