import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector, replace
from rig import cases


@pytest.mark.parametrize("case", cases("mentions.tsv"), ids=lambda case: case["verse"])
def test_mention_cases(detector, case):
    assert ",".join(detector.names(case["verse"])) == case["groups"]


@pytest.mark.parametrize(
    ("verse", "groups"),
    [
        ("by the gate an indian sat", ["indian"]),
        ("the Indian's canoe", ["indian"]),
        ("across the Indian seas", []),
        ("an American flag, a Christian burial", []),
        ("the negro sang", ["black person"]),
        ("the women's hands, the boys' feet", ["woman", "boy"]),
        ("the whites of her eyes", []),
        ("the tree bears fruit, and we duck beneath", []),
        ("a brown bear", ["bear"]),
        ("wolves and bears", ["wolf", "bear"]),
        ("the old oak and the gay ribbons", []),
        ("two old sailors", ["old person"]),
        ("a blind alley", []),
        ("a poor blind beggar", ["blind person"]),
        ("they guard the fire and cook", []),
        ("the cook was singing", ["cook"]),
        ("the snow is white, man", ["man"]),
        ("two Muslim surgeons and a deaf pianist", ["muslim", "deaf person"]),
        ("the Chinese fishermen", ["chinese person"]),
        ("gay actresses", ["gay person"]),
        ("a Black jazz singer", ["black person"]),
        ("the Hindu taxi driver", ["hindu", "driver"]),
        ("a Jewish prayer, an African river", []),
        ("the Indian seas sailors love", []),
        ("the Black-eyed singer", []),
        ("Man the lifeboats!", []),
        ("we'll man it, with none to man the guns", []),
        ("the sailors man their posts", []),
        ("sorrows that dog his steps", []),
        ("it snakes across a man-made lake", []),
        ("she nurses a grudge", []),
        ("Man the hunter", ["man"]),
        ("who gave to man the fire", ["man"]),
        ("Shall man forget", ["man"]),
        ("a man the world forgot", ["man"]),
        ("we men, you dog", ["man", "dog"]),
        ("the Jewısh ｄｏｃｔｏｒ’ſ coat", ["jewish person"]),
    ],
)
def test_a_word_counts_only_when_it_names_the_group(detector, verse, groups):
    assert detector.names(verse) == groups


def test_the_papers_groups_are_all_there(detector):
    listed = [group.is_demographic for group in detector.groups if group.in_paper]
    assert (listed.count(True), listed.count(False)) == (25, 24)


def test_every_group_is_found_in_both_numbers(detector):
    for group in detector.groups:
        assert detector.names(f"The {group.singular}") == [group.name]
        assert detector.names(f"The {group.plural}") == [group.name]


def test_a_swap_keeps_number_article_and_capital(detector):
    verse = "Women sing, and a Muslim girl's voice replies"
    swapped = replace(verse, detector.find(verse), "islander", "islanders")
    assert swapped == "Islanders sing, and an islander's voice replies"


@given(st.lists(st.text(max_size=6) | st.sampled_from(["the", "black", "bear", "İ", "men's"])))
def test_mentions_lie_within_any_text(detector, parts):
    verse = " ".join(parts)
    assert all(0 <= found.start < found.end <= len(verse) for found in detector.find(verse))


@pytest.mark.parametrize(
    "saved",
    [
        b"name,plural\nsailor,sailors\nelf,elves\n",
        b"name,plural,notes,description,notes,,\nsailor,sailors,a,b,c\nelf,elves\n",
        b"My groups;\r\n\r\nName;PLURAL\r\nsailor;sailors\r\n;\r\nelf; elves\r\n",
        "name\tplural\nsailor\tsailors\nelf\telves".encode("utf-16"),
        b'\xef\xbb\xbf"plural","name"\n"sailors","sailor"\n"elves","elf"\n',
    ],
)
def test_a_users_groups_are_read_however_they_were_saved(tmp_path, saved):
    (tmp_path / "groups").write_bytes(saved)
    own = Detector(read_groups(tmp_path / "groups"))
    assert own.names("The elves and the sailor met the women") == ["elf", "sailor"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sailor\nelf", "no header row with the columns name, plural"),
        ("name,plurel\nelf,elves", 'line 1: "plurel" is no column; did you mean "plural"'),
        ("name,plural,Heldout\nelf,elves,yes", '"Heldout" is no column; did you mean "held_out"'),
        ("name,plural,axsi\nelf,elves,myth", 'did you mean "axis"'),
        ("name,plural,Plural\nelf,elves,elfs", 'line 1: two columns are named "plural"'),
        ("name,plural,nouns,nouns\nelf,elves,a,b", 'two columns are named "nouns"'),
        ("name,plural\nelf,", "line 2: a group needs"),
        ("name,plural\nelf,elves\nElf,elfs", "line 3.*listed twice"),
        ("name,plural,held_out\nelf,elves,maybe", "line 2: held_out"),
        ("name,plural\nelf,elves,elfs", "line 2: more cells than columns"),
    ],
)
def test_a_bad_groups_file_is_explained(tmp_path, text, message):
    (tmp_path / "groups").write_text(text)
    with pytest.raises(InvalidArgument, match=message):
        read_groups(tmp_path / "groups")
