"""Refined meshes against exact solutions and uniform meshes, with every kind of physics."""

import numpy as np
import pytest
from mhd_cases import (
    CONDUCTING,
    DOWN,
    DRIFTING,
    HYDRO,
    INPUTS,
    RESISTIVE,
    RK3,
    RKL2,
    SAHA,
    SCALARS,
    STAR,
    UCT,
    WALLS,
)
from refinement_support import CONSERVED, EVERY_STEP, Leaves, assert_conserved, checkpoint, region
from support import FIELDS, assert_identical

BLAST = ["problem={name='blast',radius=0.3}", "mesh.cells=[16,16,16]"]
PLANE = [*BLAST, "mesh.cells=[32,24,1]"]
WEDGE = [
    "problem={name='blast',centre=[1.3,0.7,0],radius=0.4}",
    "mesh={geometry='spherical',cells=[16,16,16],lower=[1,1,0],upper=[2,2,1]}",
    "mesh.boundary=[reflecting,reflecting,periodic]",
]
MERIDIAN = [
    "problem={name='blast',centre=[0,0,0.3],radius=0.4}",
    "mesh={geometry='spherical',cells=[24,32,1],lower=[0,0,0],upper=[1,3.1416,6.2832]}",
    "mesh.boundary=[['axis','reflecting'],'axis','periodic']",
]
JET_PLANE = [
    "problem={name='blast',centre=[0,0,0],radius=0.5}",
    "mesh={geometry='cylindrical',cells=[24,1,32],lower=[0,0,-1],upper=[1,6.2832,1]}",
    "mesh.boundary=[['axis','reflecting'],'periodic','periodic']",
]
WENOZ = ["mhd.reconstruction=wenoz", RK3]
STRONG = "problem.field=[30,20,10]"
CLOSED = ["mass", "total_energy"]
COOLING = ["mhd.sources=[thin_cooling]", "source.thin_cooling={temperatures=[0.01,100],rates=[1,30]}"]

# The settings, and the totals that must not change.
CASES = {
    "wenoz": ([*BLAST, *WENOZ, SCALARS], [*CONSERVED, "scalar_1_mass"]),
    "ppm_hll": ([*PLANE, "mhd={reconstruction='ppm',riemann='hll'}", RK3], CONSERVED),
    "mp5_roe": ([*PLANE, "mhd={reconstruction='mp5',riemann='roe'}", RK3], CONSERVED),
    "llf_walls": ([*BLAST, "mhd.riemann=llf", WALLS], []),
    "fixed": ([*PLANE, "mesh.boundary=fixed", SCALARS], []),
    "uct": ([*BLAST, UCT], CONSERVED),
    "hydro": ([*BLAST, HYDRO], CONSERVED),
    "isothermal": (["problem.name=orszag_tang_2d", PLANE[-1], "mhd.eos=isothermal"], CONSERVED[:4]),
    "gas_module": ([*PLANE, *SAHA], CLOSED),
    "strong_field": ([*BLAST, STRONG], CONSERVED),
    "strong_field_uct_resistive": ([*PLANE, STRONG, UCT, RESISTIVE], CONSERVED),
    "strong_field_yz": ([*BLAST, "mesh.cells=[1,24,32]", STRONG], CONSERVED),
    "stretched": ([*BLAST, "mesh.stretch={x=2,z=0.5}", SCALARS], [*CONSERVED, "scalar_0_mass"]),
    "wedge": (WEDGE, CLOSED),
    "wedge_rotating_star": ([*WEDGE, *STAR, "frame.rotation=0.7"], ["mass"]),
    "meridian_resistive": ([*MERIDIAN, RESISTIVE], CLOSED),
    "axisymmetric": ([*JET_PLANE, SCALARS], [*CLOSED, "momentum_z", "scalar_0_mass"]),
    "disc": ([INPUTS / "disc.toml", "mesh={cells=[32,32,1],boundary=['reflecting','periodic','periodic']}"], ["mass", "angular_momentum"]),
    "gravity": ([*PLANE, "mesh.cells=[24,1,32]", *DOWN, "mesh.boundary=reflecting"], ["mass"]),
    "cooling": ([*PLANE, *COOLING], CONSERVED[:4]),
    "driving": ([*PLANE, "driving.acceleration=2"], CONSERVED[:4]),
    "conducting": ([*PLANE, CONDUCTING, RESISTIVE], CONSERVED),
    "drifting": ([*PLANE, DRIFTING, RK3], CONSERVED),
    "rkl2": ([*PLANE, RESISTIVE, CONDUCTING, RKL2], CONSERVED),
    "floors": ([*PLANE, "mhd={density_floor=0.9,pressure_floor=0.2}"], []),
    "narrow": ([*PLANE, "mhd.precision=32", SCALARS], None),
}
ADAPTING = ["refinement={levels=1,interval=2,patience=1,margin=0}", "criterion.curvature={refine_above=0.6,coarsen_below=0.55}"]


def blocks_of(case):
    cells = [text for text in map(str, case) if "cells=" in text][-1].split("cells=[")[1].split("]")[0]
    return f"mesh.block={[1 if side == '1' else 8 for side in cells.split(',')]}"


@pytest.mark.parametrize("name", CASES)
def test_each_feature_on_blocks_gives_the_bits_of_one_block(run, name):
    case = [*CASES[name][0], "time.max_steps=3"]
    assert_identical(run(*case, blocks_of(case)).read(), run(*case).read())


@pytest.mark.parametrize("name", CASES)
def test_each_feature_conserves_and_keeps_its_bits_on_a_mesh_that_adapts(run, name):
    case, totals = CASES[name]
    lowest = [1, 1, 0] if case[1] == WEDGE[1] else [-1, -1, -1]
    corner = region(lowest, [x + (0.1 if x >= 0 else 1.6 if name == "disc" else 1.1) for x in lowest], 1)
    settings = [*case, blocks_of(case), corner, *ADAPTING, EVERY_STEP, "output.blocks=false"]
    whole = run(*settings, "time.max_steps=9")
    print(name, whole.history()["cells"], np.bincount(checkpoint(whole)["blocks"][0, :, 0].astype(int)))
    if totals is not None:
        assert_conserved(whole, totals, 1e-12)
    parts = run(*settings, "time.max_steps=5", ranks=2)
    assert_identical(checkpoint(parts.go("--restart", "auto", "time.max_steps=9")), checkpoint(whole))
