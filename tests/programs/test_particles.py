"""Tracers, dust and particles of a module's own: their physics, and their way through files."""

import h5py
import numpy as np
import pytest
from disc_support import (
    COLD,
    OFF,
    ON,
    amplitude_of,
    assert_same_on_ranks_and_restart,
    box,
    disc,
    dust,
    particles,
    steady_drift,
    wave,
)
from support import launch
from verify_support import drift, record

GAS = ["problem.name=formula", *COLD]
TRACERS = "particles.marks={module='tracer',per_cell=2,record=['density']}"
STIRRED = ["problem.name=orszag_tang_3d", "mesh.cells=[12,12,8]"]


@pytest.mark.parametrize(("stopping_time", "ratio"), [(0.25, 3), (1e-6, 100), (2, 0.01)])
def test_dust_and_gas_come_to_one_speed_exactly_and_the_friction_heats(run, stopping_time, ratio):
    grains = dust(per_cell=4, stopping_time=stopping_time, mass_ratio=ratio, velocity=[0.1, 0, 0])
    result = run("problem.name=formula", "mesh.cells=[8,8,1]", grains, "time.end=0.2")
    lag = 0.1 * np.exp(-(1 + ratio) * 0.2 / stopping_time)
    gas = ratio * (0.1 - lag) / (1 + ratio)
    assert np.allclose(result.read()["velocity_x"], gas, rtol=0, atol=1e-11)
    assert np.allclose(particles(result)["velocity_x"], gas + lag, rtol=0, atol=1e-11)
    energy = result.history()["total_energy"]
    assert energy[-1] - energy[0] == pytest.approx(
        0.5 * ratio * (0.01 - (gas + lag) ** 2), abs=1e-10
    )


def test_beyond_a_periodic_end_the_stopping_time_is_that_of_the_image(run):
    def speeds(stopping_time):
        grains = dust(stopping_time=stopping_time, per_cell=4, velocity=[0.1, 0, 0], feedback=False)
        return particles(run(*GAS, "mesh.cells=[16,1,1]", grains, "time.end=0.1"))["velocity_x"]

    assert np.allclose(speeds("x"), speeds("x - floor(x)"), rtol=1e-12, atol=0)


def dusty_wave_error(run, cells, stopping_time):
    k, ratio = 2 * np.pi, 1.0
    rates = np.roots([1, 1j * (1 + ratio) / stopping_time, -(k**2), -1j * k**2 / stopping_time])
    omega = rates[rates.real.argmax()]
    gas = 1e-5 * omega / k
    grain = gas / (1 - 1j * omega * stopping_time)
    result = run(
        *GAS,
        f"mesh.cells=[{cells},1,1]",
        f"problem={{density='1 + {wave(1e-5, '2*pi*x')}',velocity=['{wave(gas, '2*pi*x')}',0,0]}}",
        dust(
            stopping_time=stopping_time,
            mass_ratio=f"(1 + {wave(k * grain / omega, '2*pi*x')})/density",
            velocity=[wave(grain, "2*pi*x"), 0, 0],
        ),
        "time.end=1",
    )
    data = result.read()
    return abs(
        amplitude_of(data["velocity_x"].ravel(), k * data["x"]) / gas / np.exp(-1j * omega) - 1
    )


@pytest.mark.parametrize(("stopping_time", "bound"), [(1, 0.01), (0.1, 0.01), (1e-5, 0.05)])
def test_a_dusty_sound_wave_has_its_speed_and_damping(run, stopping_time, bound):
    coarse, fine = (dusty_wave_error(run, cells, stopping_time) for cells in (64, 128))
    record(f"dusty wave, stopping time {stopping_time}", error=fine, order=np.log2(coarse / fine))
    assert fine < bound
    assert coarse / fine > (3.3 if stopping_time > 0.01 else 1.7)


@pytest.mark.parametrize(("tau", "ratio"), [(0.1, 3), (1, 0.2), (1e-4, 1)])
def test_the_steady_drift_of_dust_and_gas_holds_in_a_shearing_box(run, tau, ratio):
    gas, grains = steady_drift(tau, ratio, 0.05)
    result = run(
        *box((16, 16, 1), (8, 1, 1), *COLD, "frame.headwind=0.05", "time.end=6"),
        f"problem.velocity=[{gas[0]},'{gas[1]} - 1.5*x',0]",
        dust(
            stopping_time=tau,
            mass_ratio=ratio,
            velocity=[float(grains[0]), f"{grains[1]} - 1.5*x", 0],
        ),
    )
    assert ON in result.log
    last = particles(result)
    flow = result.read()["velocity_x"].mean()
    assert np.allclose(last["velocity_x"] - flow, grains[0] - gas[0], rtol=0.01, atol=0)
    assert flow == pytest.approx(gas[0], abs=1e-3 * 0.05)
    assert np.allclose(last["velocity_y"] + 1.5 * last["x"], grains[1], rtol=0.01)
    assert np.allclose(result.read()["grains_density"], ratio, rtol=1e-3)


@pytest.mark.parametrize("taus", [(0.01, 1), (1, 0.01), (0.003, 0.3, 0.02)])
def test_several_kinds_of_dust_keep_their_joint_drift(run, taus):
    """The steady drift of Bai and Stone (2010), with half the gas's mass in each kind."""
    tau = np.array(taus)
    a, b = 0.5 * np.sum(tau / (1 + tau**2)), 1 + 0.5 * np.sum(1 / (1 + tau**2))
    gas = 0.05 / (a**2 + b**2) * np.array([2 * a, -b])
    drifts = np.array([gas[0] + 2 * tau * gas[1], gas[1] - tau * gas[0] / 2]) / (1 + tau**2)
    kinds = [
        f"particles.k{n}={{module='dust',stopping_time={taus[n]},mass_ratio=0.5,"
        f"velocity=[{vx},'{vy} - 1.5*x',0]}}"
        for n, (vx, vy) in enumerate(drifts.T)
    ]
    flow = box((16, 1, 4), (1, 1, 0.25), *COLD, "frame.headwind=0.05", "time.end=6")
    result = run(*flow, f"problem.velocity=[{gas[0]},'{gas[1]} - 1.5*x',0]", *kinds)
    found = [particles(result, f"k{n}")["velocity_x"].mean() for n in range(len(taus))]
    record(f"drift of {len(taus)} kinds", error=np.abs(found / drifts[0] - 1).max())
    assert np.allclose(found, drifts[0], rtol=0.005)


def test_many_stiff_kinds_come_to_rest_in_their_centre_of_mass(run):
    kinds = [
        dust(stopping_time=1e-5, mass_ratio=1, velocity=[1e-3 * n, 0, 0]).replace("grains", f"k{n}")
        for n in range(8)
    ]
    result = run(*GAS, "mesh.cells=[16,1,1]", *kinds, "time.end=4")
    assert np.allclose(particles(result, "k0")["velocity_x"], 0.028 / 9, rtol=1e-8)


@pytest.mark.parametrize(
    ("stokes", "more"),
    [
        (1, []),
        (0.01, [OFF]),
        (0.1, ["frame.rotation=1"]),
        (
            0.3,
            [
                "mesh={geometry='spherical',cells=[96,1,32]}",
                "mesh={lower=[0.5,1.5,0],upper=[2,'pi - 1.5','2*pi']}",
            ],
        ),
    ],
)
def test_grains_drift_inwards_at_their_terminal_speed(run, stokes, more):
    grains = dust(stokes_number=stokes, feedback=False, where="abs(r - 1) < 0.02").replace(
        "False", "false"
    )
    result = run(
        *disc((96, 32, 1)),
        "mesh.boundary=[fixed,periodic,periodic]",
        *more,
        grains,
        "time.end=12",
        "output.interval=6",
    )
    middle, last = particles(result, index=1), particles(result)
    r = 0.5 * (middle["x"] + last["x"])
    exact = -2 * 0.0025 / np.sqrt(r) / (stokes + 1 / stokes)
    record(f"radial drift, St {stokes}", over_exact=np.mean((last["x"] - middle["x"]) / 6 / exact))
    assert np.allclose((last["x"] - middle["x"]) / 6, exact, rtol=0.03)


def test_small_grains_drift_rightly_all_over_a_logarithmic_disc(run):
    mesh = "mesh={cells=[128,8,1],lower=[0.4,0,-0.5],upper=[2.5,'2*pi',0.5],stretch.x=6.25}"
    grains = "particles.grains={module='dust',stokes_number=0.005,feedback=false}"
    gas = ["problem.name=disc", "mhd={magnetic=false,eos='locally_isothermal'}"]
    result = run(*gas, mesh, grains, "time.end=4", "output.interval=2")
    middle, last = particles(result, index=1), particles(result)
    exact = -2 * 0.0025 * 0.005 / np.sqrt(last["x"])
    assert np.allclose((last["x"] - middle["x"]) / 2, exact, rtol=0.01, atol=0)


def test_free_grains_keep_an_inclined_eccentric_orbit(run):
    sphere = (
        "mesh={geometry='spherical',cells=[8,8,16],lower=[0.5,1.2,0],upper=[2,'pi - 1.2','2*pi']}"
    )
    grains = dust(
        stopping_time=1e30,
        mass_ratio=0,
        where="abs(r - 1) < 0.1 and abs(cart_z) < 0.1",
        velocity=[0.1, 0.1, 1],
    )
    result = run(
        "problem.name=disc",
        sphere,
        "mhd={magnetic=false}",
        "problem.temperature=0.1",
        grains,
        "time={end=20,max_dt=0.02}",
    )

    def invariants(p):
        speeds = np.array([p[f"velocity_{axis}"] for axis in "xyz"])
        return 0.5 * (speeds**2).sum(0) - 1 / p["x"], p["x"] * np.sin(p["y"]) * speeds[2]

    (energy, momentum), (later, kept) = (invariants(particles(result, index=n)) for n in (0, -1))
    assert energy.size > 0
    assert np.allclose(later, energy, rtol=1e-4)
    assert np.allclose(kept, momentum, rtol=1e-12)


def test_dust_and_a_disc_keep_their_angular_momentum(run):
    grains = dust(stokes_number=0.1, mass_ratio=2, placement="random", velocity=[0, "r^-0.5", 0])
    history = run(*disc(), grains, "time.end=2").history()
    assert drift(history["angular_momentum"]) > 1e-4
    assert drift(history["angular_momentum"] + history["grains_angular_momentum"]) < 1e-11


@pytest.mark.parametrize(
    "mesh",
    [
        [],
        [
            "mesh.cells=[16,16,16]",
            "mesh.block=[8,8,8]",
            "refinement={levels=1,region.a={lower=[0,0,0],upper=[0.4,0.4,0.4],level=1}}",
        ],
    ],
)
def test_stiff_dense_clumps_are_stable_and_conserve_momentum(run, mesh):
    grains = dust(
        stopping_time=1e-5,
        mass_ratio=3000,
        per_cell=0.05,
        placement="random",
        velocity=["noise(1)", "noise(2)", 0.3],
    )
    result = run(*GAS, "mesh.cells=[12,12,12]", *mesh, grains, "time.end=0.2")
    history = result.history()
    assert drift(history["momentum_z"] + history["grains_momentum_z"]) < 1e-11
    ends = [particles(result, index=n) for n in (0, -1)]
    first, last = (sum(p["mass"] @ p[f"velocity_{a}"] ** 2 for a in "xyz") / 2 for p in ends)
    assert last + history["kinetic_energy"][-1] < first
    assert result.read()["grains_density"].mean() == pytest.approx(
        history["grains_mass"][-1], rel=1e-11
    )


def test_tracers_follow_the_mass_through_a_shock_and_a_contact(run):
    marks = "particles.marks={module='tracer',per_cell=400,record=['density']}"
    result = run(
        "problem.name=shock_tube",
        "mesh={cells=[64,1,1],boundary='reflecting'}",
        marks,
        "time.end=0.15",
    )
    data, last = result.read(), particles(result, "marks")
    density = data["density"].ravel()
    edges = np.linspace(*(data["x"][[0, -1]] + np.array([-0.5, 0.5]) * np.diff(data["x"])[0]), 65)
    before = np.histogram(particles(result, "marks", 0)["x"], edges)[0].cumsum()
    counts = np.histogram(last["x"], edges)[0].cumsum()
    assert np.abs(counts - before).max() > 1000
    assert np.abs(counts / counts[-1] - density.cumsum() / density.sum()).max() < 1.5e-3
    assert np.array_equal(last["density"], density[np.searchsorted(edges, last["x"]) - 1])


def test_tracers_stay_spread_as_the_mass_in_a_vortex_and_a_disc(run):
    many = "particles.marks={module='tracer',per_cell=400}"
    cases = [
        ["problem.name=orszag_tang_3d", "mesh.cells=[16,16,1]", "time.end=0.5"],
        disc((16, 24, 1), "body.a={mass=0.003,position=[1,0,0],softening=0.2}", "time.end=6"),
    ]
    for case in cases:
        data = run(*case, many).read()
        ratio = (data["marks_density"] / data["density"])[0, :, 2:-2]
        smooth = data["density"].std() / data["density"].mean()
        assert smooth > 0.15
        assert abs(ratio.mean() - 1) < 0.02
        assert ratio.std() < 0.35 * smooth


def test_tracers_cross_periodic_ends_and_leave_through_open_ones(run):
    flow = [*GAS, "mesh.cells=[8,8,1]", "problem.velocity=[1,-0.7,0]", TRACERS, "time.end=0.4"]
    result = run(*flow, "mesh.boundary=[outflow,periodic,periodic]")
    first, last = (particles(result, "marks", n) for n in (0, -1))
    stays = first["x"] < 0.6
    assert np.array_equal(last["id"], first["id"][stays])
    assert np.allclose(last["x"], first["x"][stays] + 0.4, atol=1e-13)
    assert np.allclose(last["y"], (first["y"][stays] - 0.28) % 1, atol=1e-13)
    assert result.history()["marks_count"][-1] == stays.sum()


def test_a_run_goes_on_and_resumes_when_all_particles_have_left(run):
    flow = [*GAS, "mesh={cells=[8,1,1],boundary='outflow'}", "problem.velocity=[1,0,0]", TRACERS]
    result = run(*flow, "time.end=1.5").go(*flow, "time.end=2", "--restart", "auto")
    assert particles(result, "marks")["x"].size == 0


def test_grains_bounce_off_a_wall_and_cross_a_shearing_end(run):
    free = dust(stopping_time=1e30, mass_ratio=0, velocity=[0.4, "-1.5*x", 0.9])
    result = run(
        *box((8, 8, 8), (1, 1, 1), *COLD, "problem.velocity=[0,'-1.5*x',0]"),
        "mesh.boundary=[shearing,periodic,reflecting]",
        free,
        "time={end=1,max_dt=0.01}",
    )
    first, last = particles(result, index=0), particles(result)
    x = first["x"] + 0.4 * np.sin(1)
    y = first["y"] - 1.5 * first["x"] + 0.8 * (np.cos(1) - 1) + 1.5 * np.round(x)
    assert np.round(x).any()
    assert np.allclose(last["x"], x - np.round(x), atol=1e-4)
    assert np.allclose(np.sin(np.pi * (last["y"] - y)), 0, atol=1e-3)
    z = first["z"] + 0.9
    assert np.allclose(last["z"], np.where(z > 0.5, 1 - z, z), atol=1e-12)


def test_a_module_pushes_its_particles_and_limits_the_step(run):
    springs = "particles.grains={module='spring',velocity=[0,0,0]}"
    result = run(
        *GAS,
        "mesh.cells=[8,4,1]",
        "problem.velocity=[0,0.5,0]",
        springs,
        "time.end=1",
        app="test-modules",
    )
    first, last = particles(result, index=0), particles(result)
    assert result.history()["step"][-1] == 500
    assert np.allclose(last["x"], 0.5 + (first["x"] - 0.5) * np.cos(1), atol=1e-6)


GRAINS = dust(stopping_time="0.1/density", mass_ratio=1, placement="random", per_cell=2)


@pytest.mark.parametrize(
    "settings",
    [
        [*STIRRED, "mhd.precision=32", "time.integrator=rk3"],
        box(
            (8, 24, 4),
            (6, 2, 1),
            "time.end=9",
            "problem.velocity=['0.5 + 0.1*sin(pi*y)','-1.5*x',0]",
        ),
        box(
            (8, 8, 8),
            (2, 2, 2),
            *COLD,
            "time.end=9",
            "problem.velocity=[0.3,'-1.5*x',0]",
            "gravity.self=periodic",
        ),
        disc(
            (12, 48, 1),
            "mesh.boundary=[fixed,periodic,periodic]",
            "body.a={mass=1e-3,position=[1,0,0]}",
        ),
        [
            "problem.name=blast",
            "mesh={cells=[32,32,1],block=[8,8,1]}",
            "refinement={levels=2,interval=1}",
        ],
    ],
)
def test_ranks_threads_and_restarts_change_no_bit(run, settings):
    assert_same_on_ranks_and_restart(
        run,
        [*settings, GRAINS, TRACERS, "particles.fine={module=dust,stopping_time=1e-3}"],
        steps=12,
        ranks=(4, 3),
        kinds=("grains", "marks"),
    )


def test_a_snapshot_lists_the_particles_by_id_with_cartesian_copies(run):
    result = run(
        *disc(), GRAINS, "particles.grains.record=[velocity_x]", "time.max_steps=3", ranks=2
    )
    last = particles(result)
    assert (np.diff(last["id"]) > 0).all()
    assert np.allclose(last["cart_y"], last["x"] * np.sin(last["y"]))
    assert np.abs(last["cell_velocity_x"]).max() < 0.1
    with h5py.File(result.files("grains")[-1]) as file:
        shifted = file["PartType1/Coordinates"][:, 1] + file["Header"].attrs["Origin"][1]
    assert np.allclose(shifted, last["cart_y"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["particles.a.module=dust"], "dust needs either this or stokes_number"),
        ([dust(stopping_time=0)], "give a time above 0"),
        ([dust(stokes_number=1)], "this needs orbits"),
        ([dust(stopping_time=1, per_cell=0.5)], "a lattice needs a whole number"),
        ([dust(stopping_time=1, per_cell=1e9)], "a kind may have 2e+09"),
        ([dust(stopping_time=1, mass_ratio="x - 0.5")], "mass_ratio"),
        ([TRACERS, "particles.marks.record=[dencity]"], "density"),
        ([TRACERS, "particles.marks.velocity=[1,0,0]"], "particles.marks.velocity"),
        (["particles.snapshot.module=tracer"], "not as any series"),
        (
            [
                f"particles.k{n}={{module='dust',stopping_time=1,per_cell=1000000}}"
                for n in range(40)
            ],
            "fewer particles",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_step(settings, message):
    log = launch(*STIRRED, *settings, status=2)
    assert message in log
    assert "\nstep " not in log
