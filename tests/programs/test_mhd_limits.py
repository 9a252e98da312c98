"""Strong fields, floors and the range of passive scalars, in lodestone-mhd."""

import numpy as np
import pytest
from disc_support import disc
from verify_support import FIFTH, HYDRO, centres, record, start_from

# The pressure inside, the field and the end time (Balsara and Spicer 1999).
BLASTS = {"2.5e-4": (1e3, 100, 0.01), "2.5e-6": (1e4, 1000, 0.001)}


@pytest.mark.parametrize(
    "more",
    [
        [],
        FIFTH,
        ["mhd.emf=uct_hlld", "diffusion.ohmic.coefficient=1e-3"],
        ["mesh.cells=[16,16,16]"],
    ],
    ids=str,
)
@pytest.mark.parametrize("beta", BLASTS)
def test_a_blast_in_a_strong_field_makes_no_energy(run, beta, more):
    pressure, field, end = BLASTS[beta]
    part = field / np.sqrt(8 * np.pi)
    result = run(
        f"problem={{name='blast',inner_pressure={pressure},field=[{part},{part},0]}}",
        "mhd.gamma=1.4",
        "mesh.cells=[48,48,1]",
        f"time.end={end}",
        *more,
    )
    history = result.history()
    heat = (history["total_energy"] - history["magnetic_energy"])[0]
    gained = history["total_energy"][-1] - history["total_energy"][0]
    record(f"blast at beta {beta}, {more}", drift=gained / heat)
    assert abs(gained) < 1e-4 * heat
    assert history["floor_energy"][-1] == pytest.approx(gained, abs=1e-9 * heat)
    assert result.read()["pressure"].min() > 0.03, "the gas ahead of the blast has lost its 0.1"
    assert "warning" not in result.log


@pytest.mark.parametrize("more", [[], ["mhd.scalars=1"]], ids=str)
def test_a_field_that_grows_strong_is_noticed(run, more):
    """The gas cools from a beta of 2 to one of 2e-5, while a wave goes on."""
    history = run(
        "problem={name='circular_alfven_wave',pressure=1,amplitude=0.01}",
        "mesh.cells=[32,16,1]",
        "mhd.sources=[thin_cooling]",
        "source.thin_cooling={temperatures=[1e-5,1],rates=[1e3,1e3]}",
        *more,
    ).history()
    assert 0 < history["first_order_cells"][-1] <= 32 * 16
    assert history["floor_energy"][-1] == 0


EMPTYING = [
    "problem={name='blast',inner_pressure=100,field=[1,1,0]}",
    "mesh.cells=[24,24,1]",
    "time.end=0.1",
]


@pytest.mark.parametrize(
    "more", [[], ["mhd.precision=32"], ["mhd.scalars=1", "mesh.stretch.x=2", *FIFTH]], ids=str
)
def test_floors_hold_and_account_for_what_they_add(run, more):
    result = run(*EMPTYING, "mhd={density_floor=0.3,pressure_floor=0.15,max_alfven_speed=2}", *more)
    slack = 1e-5 if "mhd.precision=32" in more else 1e-12
    data, history = result.read(), result.history()
    field = np.linalg.norm([data[f"mag_field_{axis}"] for axis in "xyz"], axis=0)
    assert data["density"].min() == pytest.approx(0.3, rel=slack)
    assert result.read(0)["pressure"].min() == pytest.approx(0.15, rel=10 * slack)
    assert data["pressure"].min() > 0.15 * (1 - 10 * slack)
    assert (field / np.sqrt(data["density"])).max() == pytest.approx(2, rel=slack)
    assert history["floor_mass"][-1] > 0.01
    assert history["mass"] - history["floor_mass"] == pytest.approx(1, abs=slack)
    assert np.ptp(history["total_energy"] - history["floor_energy"]) < 10 * slack
    assert result.log.splitlines()[-1].startswith("warning: floors")
    assert "mhd.density_floor" in result.log.splitlines()[-1]


def test_a_floor_keeps_an_isothermal_gas_isothermal(run):
    data = run(
        "problem={name='blast',inner_density=0.01}",
        "mesh.cells=[16,16,1]",
        "mhd={eos='isothermal',density_floor=0.2,scalars=1}",
        "time.end=0",
    ).read()
    assert data["density"].min() == 0.2
    assert data["pressure"] == pytest.approx(data["density"])
    assert data["scalar_0"].max() == pytest.approx(1)


@pytest.mark.parametrize("reconstruction", ["plm", "ppm", "wenoz", "mp5"])
@pytest.mark.parametrize("cells", [[32, 32, 1], [12, 12, 12]], ids=str)
def test_a_scalar_stays_within_its_range(run, reconstruction, cells):
    x, y, z = centres(cells, [0, 0, 0], [1, 1, 1])
    distance = np.sqrt((x - 0.4) ** 2 + (y - 0.5) ** 2 + (z - 0.5) ** 2)
    result = run(
        *start_from(
            x.shape,
            density=np.where(x < 0.5, 1, 0.05),
            pressure=np.where(distance < 0.2, 30, 1),
            scalar_0=distance < 0.2,
            scalar_1=np.where(x + y < 0.8, 0.7, -0.2),
            **{f"velocity_{axis}": 20 for axis in "xyz"},
        ),
        HYDRO,
        f"mhd={{scalars=2,reconstruction='{reconstruction}'}}",
        "time={end=0.03,integrator='rk3'}",
        "output.interval=0.005",
    )
    for name, lowest, highest in [("scalar_0", 0, 1), ("scalar_1", -0.2, 0.7)]:
        frames = np.array([result.read(index)[name] for index in range(7)])
        assert lowest - 1e-12 < frames.min() < frames.max() < highest + 1e-12
        assert np.ptp(frames[-1]) > 0.3
        assert np.ptp(result.history()[f"{name}_mass"]) < 1e-14


@pytest.mark.parametrize(
    ("speed", "more"),
    [
        (20, ["mhd.eos=isothermal"]),
        (5, ["mhd.eos=isothermal", HYDRO, *FIFTH]),
        (10, ["problem={left.pressure=1,right.pressure=1}", "mhd.sources=[thin_cooling]"]),
    ],
    ids=str,
)
def test_streams_of_cooling_gas_make_a_dense_slab(run, speed, more):
    """The shocks of an isothermal gas compress it by the square of their Mach number."""
    table = "source.thin_cooling={temperatures=[1,10],rates=[100,1e4]}"
    density = run(
        f"problem.left={{density=1,velocity=[0,{speed},0]}}",
        f"problem.right={{density=1,velocity=[0,{-speed},0]}}",
        "mesh.cells=[1,128,1]",
        f"time.end={speed / 10}",
        *more,
        *([table] if speed == 10 else []),
    ).read()["density"]
    exact = (speed + np.hypot(speed, 2)) ** 2 / 4
    assert np.median(density[density > 0.3 * exact]) == pytest.approx(exact, rel=0.03)
    assert density.max() < 1.1 * exact


@pytest.mark.parametrize("reconstruction", ["plm", "wenoz"])
def test_a_scalar_stays_within_its_range_across_a_shear(run, reconstruction):
    x, y, _ = centres([16, 16, 1], [-0.5, 0, 0], [0.5, 1, 1])
    case = [
        *start_from(x.shape, velocity_x=0.5, velocity_y=-1.5 * x, scalar_0=np.abs(y - 0.5) < 0.2),
        "mesh={lower=[-0.5,0,0],upper=[0.5,1,1],boundary=['shearing','periodic','periodic']}",
        f"mhd={{scalars=1,reconstruction='{reconstruction}'}}",
        "frame={rotation=1,shear=1.5}",
        "time.end=1",
        "output.interval=0.1",
    ]
    result = run(*case)
    frames = np.array([result.read(index)["scalar_0"] for index in range(11)])
    assert -1e-12 < frames.min() < frames.max() < 1 + 1e-12
    assert np.ptp(result.history()["scalar_0_mass"]) < 1e-14


def test_super_steps_keep_a_cold_shear_layer_positive(run):
    x, _, _ = centres([128, 1, 1], [0, 0, 0], [1, 1, 1])
    history = run(
        *start_from(x.shape, pressure=1e-3, velocity_y=np.sign(x - 0.5)),
        HYDRO,
        "diffusion={integrator='rkl2',viscosity.coefficient=1}",
        "time.end=0.01",
        "output.history_interval=1",
    ).history()
    assert history["kinetic_energy"][-1] < 0.9 * history["kinetic_energy"][0]
    assert np.ptp(history["total_energy"]) < 1e-13


@pytest.mark.parametrize(("cells", "warns"), [(20, True), (24, False)])
def test_an_atmosphere_that_the_mesh_does_not_resolve_is_doubted(run, cells, warns):
    result = run(
        "problem={name='atmosphere',temperature=0.05}", f"mesh.cells=[4,{cells},1]", "time.end=0.1"
    )
    assert ("a scale height thick" in result.log.splitlines()[-1]) == warns


@pytest.mark.parametrize("rotation", [0, 1])
@pytest.mark.parametrize(("aspect_ratio", "warns"), [(0.009, True), (0.0105, False)])
def test_a_disc_that_the_mesh_does_not_resolve_is_doubted(run, aspect_ratio, warns, rotation):
    """Each cell is ln(4)/24 of its radius wide, which is six times 0.0096."""
    cold = f"eos.locally_isothermal.aspect_ratio={aspect_ratio}"
    result = run(*disc((24, 1, 1)), cold, f"frame.rotation={rotation}", "time.end=0.1")
    assert ("six scale heights wide" in result.log.splitlines()[-1]) == warns
