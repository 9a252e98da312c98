"""The same bits on any number of ranks and threads, and the same values on any back end."""

import shutil

import pytest
from support import SMALL_VORTEX, Run, assert_identical, largest_difference

VORTEX = ["mesh.cells=[29,23,19]", "time.max_steps=6"]
CASES = {
    "wenoz": VORTEX,
    "plm along x": [
        "mesh.cells=[150,5,4]",
        "time.max_steps=6",
        "mhd.reconstruction=plm",
        "time.integrator=rk2",
    ],
    "walls": [
        *VORTEX,
        "mhd.reconstruction=ppm",
        "mhd.riemann=hll",
        "mesh.boundary=[[fixed,outflow],[reflecting,fixed],[outflow,reflecting]]",
    ],
    "modules": [
        *VORTEX,
        "mhd.eos=opaque",
        "mhd.sources=[heating]",
        "mesh.boundary=[blend,[blend,reflecting],periodic]",
    ],
    "thin blocks": [
        "mesh.cells=[5,4,8]",
        "time.max_steps=6",
        "mesh.boundary=[periodic,outflow,[blend,reflecting]]",
    ],
    "fallback": [
        "problem.name=blast",
        "problem.beta=1e-4",
        "problem.inner_pressure=1000",
        "mesh.cells=[40,40,1]",
        "time.max_steps=25",
    ],
}


@pytest.mark.parametrize("case", CASES)
def test_bitwise_on_any_ranks_and_threads(run, case):
    def state(*more, **how):
        result = run(*CASES[case], *more, app="test-modules", **how)
        counts = result.history()[["first_order_cells", "floored_cells"]][-1]
        return {
            **result.read(),
            **result.read(series="checkpoint"),
            "counts": counts.copy().astype("f8,f8"),
        }

    alone = state()
    for how in [
        {"ranks": 2},
        {"ranks": 3},
        {"ranks": 7},
        {"threads": 2},
        {"threads": 5},
        {"ranks": 4, "threads": 2},
    ]:
        assert_identical(alone, state(**how))
    for ranks in (2, 4, 7):
        assert_identical(alone, state("mpi.overlap=on", ranks=ranks))


def test_a_block_cut_into_slabs_gives_the_same_bits(run):
    large = [
        "mesh.cells=[168,160,158]",
        "time.max_steps=1",
        "output.fields=[]",
        "mhd.reconstruction=plm",
    ]
    assert_identical(
        *(run(*large, app="orszag-tang", ranks=n).read(series="checkpoint") for n in (1, 2))
    )


@pytest.mark.parametrize("case", [name for name in CASES if name != "fallback"])
def test_back_ends_agree_after_20_steps(run, other_build, case):
    settings = [*CASES[case], "time.max_steps=20"]
    ours = run(*settings, app="test-modules").read()
    difference = largest_difference(
        ours, run(*settings, app="test-modules", build=other_build).read()
    )
    print(f"\n{case}: back ends differ by {difference:.1e}")
    assert difference < 1e-10


def test_back_ends_read_each_others_checkpoints(run, other_build, tmp_path):
    unbroken = run(*SMALL_VORTEX, "time.max_steps=20").read()
    mixed = run(*SMALL_VORTEX, "time.max_steps=6").go(
        "--restart", "auto", "time.max_steps=12", build=other_build
    )
    shutil.move(mixed.path, tmp_path / "moved")
    resumed = Run(tmp_path / "moved").go("--restart", "auto", "time.max_steps=20")
    assert "at step 12" in resumed.log
    assert largest_difference(unbroken, resumed.read()) < 1e-10
