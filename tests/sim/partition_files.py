"""Random partitions.conf files, in every spelling and layout that OpenSM takes, and some not."""
from collections.abc import Sequence
from random import Random

NAMES = ["red", "blue", "ipoib", "Default", "two words", "", "rate", "n" * 40]
PKEYS = ["1", "0x2", "0x8002", "010", "0x100", "0x7fff", "0xffff", "0", "0x8000"]
KEYWORDS = ["ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "NONE", "AL", "ALL_", "S", ""]
MEMBERSHIPS = ["full", "limited", "both", "limi", "f", "b", "fulll", "Full", ""]
GROUP_FLAGS = ["sl=1", "sl=0xf", "Q_Key=0x1234", "Q=7", "TClass=300", "T=2", "FlowLabel=9", "",
               "scope=2", "s=5", "scope=8", "mut=5", "rate", "qkey=1"]
CODES = ["rate=2", "rat=5", "r=0x6", "rate=3x", "rate=10", "mtu=3", "m=5", "=2"]
PARTITION_FLAGS = ["ipoib", "ipoib", "ipoib", "ip", "indx0", "indx", "defmember=full", "def=b",
                   "defmember=", "defmember=no", "defmember"]
COMMENTS = ["", "", "", " # a note; with: all, sorts", "# sl=2", " #" + " " * 30 + ",TClass=5"]
SLIPS = [(";", ""), (":", " "), (",", " "), ("ALL", "node[01-16]"), (";", ";;"), (",", "\n,")]


class FileMaker:
    def __init__(self, seed: int, guids: Sequence[int]) -> None:
        self.random = Random(seed)
        self.guids = guids

    def file(self) -> str:
        text = "".join(self.definition() + self.random.choice(["", " ", self.line_end()])
                       for _ in range(self.random.randint(1, 4))) + "\n"
        return text.replace(*self.random.choice(SLIPS), 1) if self.chance(0.1) else text

    def definition(self) -> str:
        name, pkey = self.random.choice(NAMES), self.random.choice(PKEYS)
        title = self.random.choice([f"{name}={pkey}", f"{name}={pkey}", name, pkey])
        # The default partition's groups would outlive the file, and meet the next one.
        grouped = not any(word in title for word in ("Default", "fff"))
        flags = [*self.some(PARTITION_FLAGS, 3), *self.some(GROUP_FLAGS + CODES, 3)]
        flags = [flag for flag in flags if grouped or not flag.startswith("ip")]
        text = self.listed([title, *flags]) + self.spaced(":")
        for _ in range(self.random.randint(0, 4)):
            if grouped and self.chance(0.3):
                text += self.group() + self.line_end()
            else:
                text += self.member() + self.random.choice([",", ", ", self.line_end()])
        return text + (self.member() if self.chance(0.9) else "") + self.spaced(";")

    def group(self) -> str:
        prefix = self.random.choice(["ff12:401b", "ff12:601b", "ff12:1", "ff12:2"])
        flags = self.some(GROUP_FLAGS + ([] if prefix.endswith("1b") else CODES), 2)
        return self.listed([f"mgid={prefix}::{self.random.getrandbits(16):x}", *flags])

    def member(self) -> str:
        guid = self.random.choice([*self.guids, 0x99])
        name = self.random.choice([f"{guid:#x}", f"{guid:#018X}", str(guid),
                                   self.random.choice(KEYWORDS)])
        return name + (self.spaced("=") + self.random.choice(MEMBERSHIPS)) * self.chance(0.6)

    def listed(self, entries: Sequence[str]) -> str:
        return self.spaced(",").join(entry.replace("=", self.spaced("=")) for entry in entries)

    def spaced(self, delimiter: str) -> str:
        return delimiter.join(self.random.choices(["", "", " ", "\t"], k=2))

    def line_end(self) -> str:
        return self.random.choice(COMMENTS) + "\n" + self.random.choice(["", "  ", "\t"])

    def some(self, choices: Sequence[str], most: int) -> list[str]:
        return self.random.choices(choices, k=self.random.randint(0, most))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability
