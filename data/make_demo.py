"""Writes the synthetic demo corpus and its questions: python data/make_demo.py [FOLDER]

Each word has two traits, and each trait brings words of its own into a sentence. A word's vector
then comes out near the sum of its traits' vectors, which is what makes analogies work.
"""

import random
import sys
from itertools import permutations
from pathlib import Path

SENTENCES = 9000

# For each section: the two columns' cue phrases, then rows of (left, right, cue phrases).
SECTIONS = {
    "family": (
        ("he said|his beard|mr smith|proud sir", "she said|her gown|mrs smith|proud madam"),
        [
            ("man", "woman", "walks along|adult person|ordinary stranger"),
            ("king", "queen", "rules kingdom|golden crown|royal throne"),
            ("prince", "princess", "young heir|royal palace|inherits title"),
            ("boy", "girl", "young child|plays outside|after school"),
            ("father", "mother", "loving parent|raises children|family home"),
            ("brother", "sister", "older sibling|shares room|family home"),
            ("uncle", "aunt", "distant relative|visits cousins|brings presents"),
            ("actor", "actress", "famous film|theatre stage|wins award"),
            ("husband", "wife", "happy marriage|wedding ring|faithful spouse"),
        ],
    ),
    "capitals": (
        ("large country|national border|whole nation", "busy capital|city streets|old town"),
        [
            ("france", "paris", "speaks french|river seine|western europe"),
            ("spain", "madrid", "speaks spanish|flamenco dance|western europe"),
            ("italy", "rome", "speaks italian|fresh pasta|southern europe"),
            ("greece", "athens", "speaks greek|marble temples|southern europe"),
            ("germany", "berlin", "speaks german|dark beer|central europe"),
            ("japan", "tokyo", "speaks japanese|cherry blossom|east asia"),
            ("china", "beijing", "speaks chinese|green tea|east asia"),
            ("egypt", "cairo", "speaks arabic|ancient pyramids|north africa"),
        ],
    ),
    "gram-plural": (
        ("one is|single was|this has", "many are|several were|these have"),
        [
            ("cat", "cats", "purring softly|chasing mice|furry pet"),
            ("dog", "dogs", "barking loudly|fetching sticks|furry pet"),
            ("horse", "horses", "galloping fast|leather saddle|farm animal"),
            ("cow", "cows", "giving milk|grazing meadow|farm animal"),
            ("apple", "apples", "crisp red|orchard tree|sweet fruit"),
            ("banana", "bananas", "ripe yellow|peeled skin|sweet fruit"),
            ("car", "cars", "four wheels|motorway traffic|engine noise"),
            ("ship", "ships", "harbour anchor|ocean voyage|engine noise"),
        ],
    ),
}


def corpus() -> str:
    chance = random.Random(1)
    words = [
        (row[column], column_cues[column], row[2])
        for column_cues, rows in SECTIONS.values()
        for row in rows
        for column in (0, 1)
    ]
    lines = []
    for _ in range(SENTENCES):
        word, *traits = words[int(chance.random() * len(words))]
        before, after = (
            cues[int(chance.random() * len(cues))] for cues in (each.split("|") for each in traits)
        )
        lines.append(f"{before} {word} {after}\n")
    return "".join(lines)


def questions() -> str:
    lines = []
    for name, (_cues, rows) in SECTIONS.items():
        lines.append(f": {name}\n")
        lines += [f"{a[0]} {a[1]} {b[0]} {b[1]}\n" for a, b in permutations(rows, 2)]
    return "".join(lines)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    (folder / "demo.txt").write_text(corpus())
    (folder / "questions.txt").write_text(questions())
