"""MHD in 32 bits, against exact solutions and the 64-bit solver. -s prints the figures."""

import numpy as np
import pytest
from support import FIELDS, SMALL_VORTEX, assert_identical, largest_difference
from test_accuracy import SCHEMES, error_after_one_period, scheme
from test_parallel import CASES

NARROW = "mhd.precision=32"


@pytest.mark.parametrize("reconstruction", SCHEMES)
def test_the_circular_alfven_wave_converges(run, reconstruction):
    settings = ["problem.name=circular_alfven_wave", NARROW, *scheme(reconstruction)]
    coarse, fine = (error_after_one_period(run, [2 * n, n, 1], *settings) for n in (64, 128))
    print(f"\n{reconstruction}: error {fine:.1e}, order {np.log2(coarse / fine):.2f}")
    assert np.log2(coarse / fine) > 1.9


@pytest.mark.parametrize("case", [name for name in CASES if name != "fallback"])
def test_it_follows_64_bits(run, case):
    settings = [*CASES[case], "time.max_steps=20"]
    wide, narrow = (run(*settings, *more, app="test-modules").read() for more in ([], [NARROW]))
    error = max(np.abs(wide[name] - narrow[name]).mean() for name in FIELDS)
    print(f"\n{case}: mean difference {error:.1e}")
    assert 0 < error < 1e-4


@pytest.mark.parametrize("case", CASES)
def test_ranks_and_restarts_change_nothing(run, case):
    settings = [*CASES[case], NARROW]
    resumed = run(*settings, "time.max_steps=3", app="test-modules", ranks=3)
    resumed.go(*settings, "--restart", "auto", app="test-modules", ranks=2, threads=2)
    assert "at step 3" in resumed.log
    assert_identical(run(*settings, app="test-modules").read(), resumed.read())


def test_conservation_to_round_off(run):
    history = run(*SMALL_VORTEX, NARROW, "time.end=0.4").history()
    for name in ("mass", "total_energy"):
        print(f"\n{name}: {np.ptp(history[name]) / history[name][0]:.1e}")
        assert np.ptp(history[name]) < 1e-6 * history[name][0]
    print(f"div B: {history['max_div_b'].max():.1e}")
    assert history["max_div_b"].max() < 2e-5


@pytest.mark.parametrize("reconstruction", SCHEMES)
def test_shocks(run, reconstruction):
    wide, narrow = (run(*scheme(reconstruction), *more).read() for more in ([], [NARROW]))
    assert np.abs(wide["density"] - narrow["density"]).mean() < 2e-4
    blast = run(*CASES["fallback"], "time.max_steps=200", NARROW, *scheme(reconstruction))
    assert blast.history()["first_order_cells"][-1] > 0
    assert blast.read()["pressure"].min() > 0


def test_a_run_can_change_its_precision(run):
    mixed = run(*SMALL_VORTEX, "time.max_steps=4")
    mixed.go("--restart", "auto", NARROW, "time.max_steps=8")
    mixed.go("--restart", "auto", "mhd.precision=64", "time.max_steps=12")
    assert (
        0 < largest_difference(mixed.read(), run(*SMALL_VORTEX, "time.max_steps=12").read()) < 1e-4
    )


def test_units_that_32_bits_cannot_hold_are_refused(run):
    thin = ["problem.name=blast", "problem.density=1e-24", NARROW]
    assert "mhd.precision" in run(*thin, status=2).log
