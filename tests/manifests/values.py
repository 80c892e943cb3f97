"""Values that YAML parsers disagree about."""

_WORDS = """
y Y n N yes No ON off true False TRUE tRUE null Null NULL ~ None nan inf = << _ _1 . - -- -x --flag
0 -0 +1 007 08 0o17 0O17 0x1F 0b101 -0b11 1_000 1__0 0_7 1e3 1e-5 1E+2 1.0 1.10 1. .5 -.5 +.5e1 1e999
1.2.3 09:30 1:30:00 190:20:30.15 2027-01-01 2027-1-1 2027-01-01T09:00:00Z 9223372036854775807 0x 1e ٣
"""
SPELLINGS = [*_WORDS.split(), "2027-01-01 09:00:00"]
_FRAGMENTS = [
    *SPELLINGS,
    *" \n\t\r#:'\"\\{}[],&*!|>%@`é🚀\x1b\x7f\x85\xa0\u2028\ufeff",
    ": ",
    " #",
    "\n---\n",
    "\n\n",
    "word",
]


def random_text(dice):
    return "".join(dice.choices(_FRAGMENTS, k=dice.choice([0, 1, 1, 2, 3, 6])))


def random_value(dice, depth=0):
    match dice.randrange(6 if depth < 3 else 4):
        case 0:
            return dice.choice([None, True, False, 0, -7, 2**62, 0.5, 1e-5, 1.5e300])
        case 4:
            return [random_value(dice, depth + 1) for _ in range(dice.randrange(4))]
        case 5:
            return {random_text(dice): random_value(dice, depth + 1) for _ in range(dice.randrange(4))}
    return random_text(dice)
