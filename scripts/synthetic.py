"""Text that transcripts seldom hold, but then in bulk, for the estimator's fit."""

import base64
import random
import string
import unicodedata
import uuid
from collections.abc import Iterator

SPINNERS = ("|/-\\", "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", "⣾⣽⣻⢿⡿⣟⣯⣷", "◐◓◑◒", "▁▃▄▅▆▇", "·✢✳✶✻✽", ".oO")
BARS = ("=> ", "=>-", "=>.", "## ", "##-", "##.", "█▌ ", "█▏ ", "██░", "▓▓░", "━╸━", "━╺ ", "■■□", "** ", "⣿⣦⣀")
BOXES = (
    ("─", "│", "┌┬┐", "├┼┤", "└┴┘"),
    ("─", "│", "╭┬╮", "├┼┤", "╰┴╯"),
    ("━", "┃", "┏┳┓", "┡╇┩", "┗┻┛"),
    ("═", "║", "╔╦╗", "╠╬╣", "╚╩╝"),
    ("-", "|", "+++", "+++", "+++"),
)
LABELS = ("Loading", "Downloading", "Building", "Installing packages", "waiting", "PASS", "error", "src/main.rs", "ok")


def synthetic_texts(*, all_scripts: bool) -> Iterator[str]:
    """Random letters of all scripts distort a fit that has no real text in them."""
    rng = random.Random(0)
    for kind in (_encoded, _numbers, _terminal, _runs_and_emoji):
        yield from kind(rng)
    if all_scripts:
        yield from _random_letters(rng)


def _encoded(rng: random.Random) -> Iterator[str]:
    for _ in range(100):
        yield base64.b64encode(rng.randbytes(3000)).decode()
        yield base64.urlsafe_b64encode(rng.randbytes(600)).decode()
        yield base64.b64encode(bytes(rng.choices((string.ascii_lowercase + "    \n").encode(), k=600))).decode()
        yield rng.choice([str.lower, str.lower, str.upper])(rng.randbytes(800).hex())
        yield "\n".join(str(uuid.UUID(bytes=rng.randbytes(16))) for _ in range(20))


def _numbers(rng: random.Random) -> Iterator[str]:
    for _ in range(1500):
        yield f"column\n{_table(rng)}\nend"
    for _ in range(4000):
        numbers = [round(rng.uniform(-0.2, 1) * 10 ** rng.randrange(10), rng.choice([None, 2, 6])) for _ in range(6)]
        yield "row " + rng.choice([",", ", ", " ", "\t"]).join(map(str, numbers)) + "\nend"


def _table(rng: random.Random) -> str:
    """Each column has one size of number, one notation and one width."""
    notations = [".0f", ".0f", ".0f", ",.0f", ".1f", ".2f", ".3f", ".6f", ".15f", ".4e", "08.0f"]
    columns = [
        (rng.choice([0, 0, -1]), 10 ** rng.randrange(14), rng.choice(notations), rng.choice([0, 0, 0, 4, 8, 12, 20]))
        for _ in range(rng.choice([1, 1, 2, 3, 5, 8]))
    ]
    between, end = rng.choice([",", ", ", " ", "  ", "\t", ";", " | ", ":"]), rng.choice(["\n", "\n", "\r\n", ",\n"])
    rows = [
        [format(rng.uniform(low, 1) * size, notation).rjust(width) for low, size, notation, width in columns]
        for _ in range(rng.randrange(3, 12))
    ]
    return end.join(map(between.join, rows))


def _terminal(rng: random.Random) -> Iterator[str]:
    for _ in range(700):
        frames, label, back = rng.choice(SPINNERS), rng.choice(LABELS) + rng.choice(["", "...", "…"]), _back(rng)
        colour, reset = _colour(rng) if rng.random() < 0.4 else ("", "")
        erase = back * (len(label) + 2) if back == "\b" else back
        yield "".join(f"{colour}{frame}{reset} {label}{erase}" for frame in frames * 2)
    for _ in range(700):
        yield "".join(_progress(rng))
    for _ in range(700):
        yield "".join(_coloured_word(rng) + rng.choice([" ", " ", "", "\n", "\r\n", "  ", ": "]) for _ in range(20))
    for _ in range(400):
        yield _box(rng)
    controls = [chr(code) for code in (*range(32), 127)]
    for _ in range(300):
        yield "".join(
            rng.choice(controls) * rng.choice([1, 1, 1, 2, 5, 30]) + rng.choice(["", *"a1 "]) for _ in range(40)
        )
        yield "".join(letter + "\b" + letter for letter in rng.choice(LABELS))  # bold, as a manual page prints it
    for _ in range(100):
        yield rng.randbytes(400).decode(errors="replace")
        yield "plot\n" + "".join(chr(0x2800 + rng.choice([0, 0, rng.randrange(256)])) for _ in range(200))


def _back(rng: random.Random) -> str:
    """A way to get back to where a line began."""
    moves = [
        "\x1b[2K\x1b[1G",
        "\r\x1b[K",
        "\x1b[1G\x1b[0K",
        "\n\x1b[1A\x1b[2K",
        "\r\x1b[2K",
        "\x1b[?25l\r",
        "\x1b[999D\x1b[J",
    ]
    return rng.choice(["\b", "\b", "\r", "\r", "\n", "\r\n", f"\x1b[{rng.randrange(50)};{rng.randrange(99)}H", *moves])


def _colour(rng: random.Random) -> tuple[str, str]:
    plain, shade = rng.choice([1, 2, 4, *range(30, 38), *range(90, 98)]), rng.randrange(256)
    codes = [plain, plain, plain, f"1;{plain}", f"01;{plain}", f"38;5;{shade}", f"38;2;{shade};{plain};{255 - shade}"]
    return f"\x1b[{rng.choice(codes)}m", rng.choice(
        ["\x1b[0m", "\x1b[0m", "\x1b[39m", "\x1b[22m", "\x1b[m", "\x1b[m\x1b[K"]
    )


def _coloured_word(rng: random.Random) -> str:
    colour, reset = _colour(rng)
    return colour + rng.choice([*LABELS, *"✓✗.:|", "", str(rng.randrange(999))]) + reset


def _progress(rng: random.Random) -> Iterator[str]:
    (full, tip, empty), (left, right) = rng.choice(BARS), rng.choice(["[]", "||", "  "])
    width, total, label, back = rng.randrange(10, 70), rng.randrange(9999), rng.choice(LABELS), _back(rng)
    colour, reset = _colour(rng) if rng.random() < 0.3 else ("", "")
    for done in sorted(rng.sample(range(width), 6)):
        bar = f"{left}{colour}{full * done}{reset}{tip}{empty * (width - done)}{right}"
        yield f"{label} {done / width:4.0%}{bar} {total * done // width}/{total} {rng.uniform(0, 99):.1f} MB/s{back}"


def _box(rng: random.Random) -> str:
    line, side, *corners = rng.choice(BOXES)
    widths = [rng.randrange(8, 40) for _ in range(rng.randrange(1, 5))]
    top, middle, bottom = (
        left + cross.join(line * (width + 2) for width in widths) + right for left, cross, right in corners
    )
    cells = [[rng.choice([*LABELS, str(rng.randrange(9999))]).ljust(width) for width in widths] for _ in range(4)]
    rows = [f"{side} " + f" {side} ".join(row) + f" {side}" for row in cells]
    tree = ["│   " * rng.randrange(4) + rng.choice(["├── ", "└── "]) + rng.choice(LABELS) for _ in range(3)]
    return "\n".join([top, rows[0], middle, *rows[1:], bottom, *tree])


def _runs_and_emoji(rng: random.Random) -> Iterator[str]:
    for unit in [*string.printable[:-2], "\r\n", " \n", "\0", *"─━═█░…"]:
        for _ in range(16 if unit.isspace() else 2):
            yield f"from {unit * rng.randrange(4000, 16000)} to"
    emoji = [chr(code) for code in (*range(0x1F300, 0x1F650), *range(0x1F680, 0x1F6C0), *range(0x2600, 0x27C0))]
    for _ in range(500):
        yield "".join(f"ok{rng.choice(['', ' ', ' ', chr(10)])}{mark} " for mark in rng.choices(emoji, k=8))


def _random_letters(rng: random.Random) -> Iterator[str]:
    assigned = [chr(code) for code in range(0xA0, 0x1FB00) if unicodedata.category(chr(code))[0] != "C"]
    for start in range(0, len(assigned), 64):
        block = assigned[start : start + 64]
        yield " ".join("".join(rng.choices(block, k=rng.randrange(1, 6))) for _ in range(12))
