"""The jobs of a busy cluster, for a fabric's servers."""
import math
import random
import re
from collections import Counter

Job = list[str]


def natural(name: str) -> list[tuple[str, int]]:
    """A key by which node9 comes before node10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def servers(topology: str) -> list[str]:
    """The first words of the hosts' descriptions. One that several hosts share names no server."""
    descriptions = Counter(re.findall(r'^Ca\s.*# "(.*)"', topology, re.M))
    return sorted({text.split()[0] for text, count in descriptions.items()
                   if count == 1 and text.strip() and "Aggregation Node" not in text}, key=natural)


def busy_cluster(names: list[str], seed: int) -> list[Job]:
    """Jobs of two servers up to a quarter of all, evenly spread in the logarithm of their size.
    Each takes the first free servers, as Slurm does without a topology plugin, and random ones end
    when the next finds too few."""
    dice = random.Random(seed)
    owner: dict[str, int] = {}
    for job in range(300 if len(names) > 1 else 0):
        size = round(math.exp(dice.uniform(math.log(2), math.log(max(2, len(names) / 4)))))
        while len(names) - len(owner) < size:
            ended = dice.choice(sorted(set(owner.values())))
            owner = {name: number for name, number in owner.items() if number != ended}
        owner.update(dict.fromkeys([name for name in names if name not in owner][:size], job))
    return [[name for name in names if owner.get(name) == job]
            for job in sorted(set(owner.values()))]


def full_cluster(names: list[str], seed: int) -> list[Job]:
    """The same with one more job, on all servers that were free."""
    jobs = busy_cluster(names, seed)
    taken = {name for job in jobs for name in job}
    rest = [name for name in names if name not in taken]
    return jobs + [rest] if len(rest) > 1 else jobs


def scattered_job(names: list[str], size: int, seed: int) -> Job:
    return sorted(random.Random(seed).sample(names, min(size, len(names))), key=natural)


def jobs_file(jobs: list[Job]) -> str:
    return "".join(",".join(job) + "\n" for job in jobs)
