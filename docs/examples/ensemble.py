"""The mean and spread of the speed of driven turbulence, over several seeds.

Start it as `mpirun -n 4 python3 ensemble.py`. Each pair of ranks takes its share of the seeds.
"""

import lodestone
import numpy as np
from mpi4py import MPI

SEEDS = range(6)
TIMES = [0.1, 0.2, 0.3]
RANKS_PER_GROUP = 2
TURBULENCE = {
    "problem": {"name": "plane_wave", "field": [0.3, 0, 0]},
    "mesh": {"cells": [24, 24, 1], "upper": [1, 1, 1]},
    "time.end": TIMES[-1],
    "driving.acceleration": 3,
    "output.enabled": False,
}


def speeds_of_member(seed: int, ranks: MPI.Comm) -> list[float]:
    """The root-mean-square speed at each of the times."""
    speeds = []
    member = {"driving.seed": seed}
    with lodestone.Simulation("mhd", TURBULENCE, member, comm=ranks, log=False) as run:
        for time in TIMES:
            run.run(until=time)
            square = sum(np.mean(run[f"velocity_{axis}"] ** 2) for axis in "xyz")
            speeds.append(float(np.sqrt(square)))
    return speeds


world = MPI.COMM_WORLD
groups = max(world.size // RANKS_PER_GROUP, 1)
group = world.rank * groups // world.size
own_ranks = world.Split(group)
members = [speeds_of_member(seed, own_ranks) for seed in SEEDS[group::groups]]

# Every rank of a group has the same results, so only its first hands them in.
shares = world.gather(members if own_ranks.rank == 0 else [])
if shares is not None:
    ensemble = np.array([member for share in shares for member in share])
    print("time      mean    spread")
    for time, speeds in zip(TIMES, ensemble.T, strict=True):
        print(f"{time:4}  {speeds.mean():.6f}  {speeds.std(ddof=1):.6f}")
