"""Spots, emerging tubes, ambipolar diffusion, stars, and boxes that are extended upwards."""

import numpy as np
import pytest
from solar_support import (
    IDEAL_PERIODIC,
    NO_LIMITS,
    SMALL_BOX,
    WEIGHTLESS,
    centres,
    integral,
    start_from,
)
from solar_tables import ATOMIC_MASS, BOLTZMANN, GAUSS_PER_UNIT, saha
from support import LONG, ROOT, launch

SAMPLES = ROOT / "apps/solar/inputs"


@pytest.fixture
def solar(run):
    return lambda *arguments, **options: run(*arguments, app="solar", **options)


@pytest.mark.parametrize("rows", [48, 1], ids=["tube", "sheet"])
def test_a_spot_has_its_flux_and_its_two_fields_without_divergence(solar, rows):
    """It lies across the periodic edge."""
    box = [f"mesh={{cells=[48,{rows},40],upper=[6e8,6e8,2.16e8]}}", "problem.field=[0,0,0]"]
    spot = "spot.a={position=[6.25e6,2.0625e8],radius=1e8,field=-2000,bottom_field=-4000}"
    result = solar(*box, spot, "problem.surface_height=1.5e8", "time.end=0", ranks=2)
    field = result.read()["mag_field_z"]
    flux = -2000 * (np.pi * 1e16 if rows > 1 else np.sqrt(np.pi) * 1e8 * 6e8)
    assert field.mean(axis=(1, 2)) * 6e8**2 == pytest.approx(flux, rel=1e-9)
    axis = field[:, 16 if rows > 1 else 0, 0]
    assert axis[[0, 27]] == pytest.approx([-4000, -2000], rel=0.02)
    divergence = 0
    for axis, (name, size) in enumerate([("z", 5.4e6), ("y", 1.25e7), ("x", 1.25e7)]):
        b = [np.roll(result.read()[f"mag_field_{name}"], -n, axis) for n in (1, -1, 2, -2)]
        divergence += (8 * (b[0] - b[1]) - (b[2] - b[3])) / (12 * size)
    assert np.abs(divergence[2:-2]).max() * 5.4e6 < 1e-8 * 4000


def test_a_spot_grows_dark_and_is_held(solar):
    box = ["mesh={cells=[64,1,60],upper=[1.2e9,1e8,2.16e8]}", "time.end=900"]
    result = solar(*box, "spot.a={radius=1.5e8,field=3000,bottom_field=4500}")
    light = result.read(series="intensity")["intensity"].ravel()
    assert light[30:35].mean() < 0.4 * np.r_[light[:10], light[-10:]].mean()
    gas = result.read()
    assert gas["mag_field_z"][0, 0, 28:36].mean() > 3000
    speeds = np.abs(gas["velocity_z"][0, 0])
    assert speeds[30:34].mean() < 0.1 * np.r_[speeds[:16], speeds[-16:]].mean()


@pytest.mark.parametrize("ring", [0, 0.25])
def test_an_upflow_carries_in_the_exact_tube(solar, ring):
    """The gas already rises as fast as the tube, whose field is too weak to stir it."""
    cells = (32, 48, 48) if ring else (32, 1, 48)
    upper = (0.6, 1, 0.6)
    start = start_from(cells, upper, density=1, internal_energy=4, velocity=(0, 0, 1))
    tube = f"emergence={{field=0.01,radius=0.1,twist=0.8,ring_radius={ring},speed=1}}"
    found = solar(*start, *IDEAL_PERIODIC[:-1], tube, "time.end=0.35").read()
    x, y, z = centres(cells, upper)
    x, y, z = x - 0.3, (y - 0.5) * (ring > 0), z - 0.15 + (ring or 1e6)
    far = np.hypot(y, z)
    out = far - (ring or 1e6)
    axial = 0.01 * np.exp(-(x**2 + out**2) / 0.01)
    turn = 8 * axial * (ring or 1e6) / far
    exact = np.array(
        [turn * out, (axial * z - turn * x * y) / far, -(axial * y + turn * x * z) / far]
    )
    error = np.linalg.norm([found[f"mag_field_{a}"] for a in "xyz"] - exact) / np.linalg.norm(exact)
    print(f"\nemerged tube: {error:.3f}")
    assert error < 0.05


@pytest.mark.parametrize(("cells", "ranks"), [((1, 1, 32), 1), ((24, 1, 24), 2)], ids=str)
def test_ambipolar_diffusion_damps_an_alfven_wave_and_heats_the_gas(solar, cells, ranks):
    """A standing wave of circular polarisation, whose field obeys b'' + ηk² b' + v²k² b = 0."""
    gas, size, field = saha(1e-10, 4500.0), 1e6, 100.0
    ions, mass = gas["electron_density"], 0.504 * ATOMIC_MASS
    neutrals = gas["pressure"] / (BOLTZMANN * 4500) - 2 * ions
    friction = ions * neutrals * mass * 5e-15 * np.sqrt(8 * BOLTZMANN * 4500 / (np.pi * mass))
    diffusivity = (neutrals / (neutrals + ions) * field / GAUSS_PER_UNIT) ** 2 / friction
    x, _, z = centres(cells)
    along = np.array([cells[0] > 1, 0, 1]) / np.sqrt(1 + (cells[0] > 1))
    k = 2 * np.pi / size / along[2]
    phase = 2 * np.pi * (z + x * (cells[0] > 1))
    across = np.cross([0, 1, 0], along)
    parts = [
        field * along[n] + np.cos(phase) * across[n] + np.sin(phase) * (n == 1) for n in range(3)
    ]
    start = start_from(cells, (size,) * 3, field=parts, **gas)
    case = [*WEIGHTLESS, *NO_LIMITS, "mesh.boundary=periodic", "ambipolar.enabled=true"]
    end = 1 / (diffusivity * k**2)
    case += ["solar={alfven_limit=1e10,diffusion=false}", f"time={{end={end},max_dt={end / 200}}}"]
    result = solar(*start, *case, ranks=ranks)
    a, b = np.roots([1, diffusivity * k**2, (k * field / GAUSS_PER_UNIT) ** 2 / 1e-10])
    exact = np.real((a * np.exp(a * end) - b * np.exp(b * end)) / (a - b))
    assert 2 * np.mean(result.read()["mag_field_y"] * np.sin(phase)) == pytest.approx(
        exact, abs=5e-3
    )
    history = result.history()
    heat = (result.read()["internal_energy"] - result.read(0)["internal_energy"]).mean() * size**3
    lost = -np.diff((history["magnetic_energy"] + history["kinetic_energy"])[[0, -1]])[0]
    assert heat == pytest.approx(lost, rel=0.01)
    assert integral(history["ambipolar_heating"], history["time"]) == pytest.approx(heat, rel=0.01)


def test_stiff_ambipolar_diffusion_keeps_the_step_and_the_energy(solar):
    """A current sheet in a gas too heavy to move, far beyond the explicit limit."""
    z = centres((1, 1, 64))[2]
    start = start_from(
        (1, 1, 64), (1e5,) * 3, field=(50 * np.sin(2 * np.pi * z), 0, 0), **saha(1e-9, 3200.0)
    )
    case = [*start, *WEIGHTLESS, *NO_LIMITS, "mesh.boundary=periodic", "time.end=0.05"]
    case += ["ambipolar.enabled=true"]
    history, short = (solar(*case, *more).history() for more in ([], ["time.max_dt=2e-5"]))
    assert history["step"][-1] < 0.1 * short["step"][-1]
    assert short["magnetic_energy"][-1] < 0.7 * short["magnetic_energy"][0]
    assert history["magnetic_energy"][-1] == pytest.approx(short["magnetic_energy"][-1], rel=0.02)
    assert history["total_energy"][-1] == pytest.approx(history["total_energy"][0], rel=5e-3)


def test_a_relaxed_box_is_refined_extended_and_given_a_field(solar):
    first = solar(*SMALL_BOX, "time.end=60", "problem.arcade=50")
    start = ["problem.name=from_file", f"problem.path={first.files('checkpoint')[-1]}"]
    taller = ["mesh={cells=[24,20,200],upper=[1.5e8,1.25e8,5.4e8]}", "corona.enabled=true"]
    second = solar(*start, *taller, "problem.field=[0,0,20]", "time.end=0.5", ranks=2)
    old, new = first.read(), second.read(0)
    assert new["density"][:80].mean() == pytest.approx(old["density"].mean(), rel=1e-12)
    assert new["mag_field_z"].mean(axis=(1, 2)) == pytest.approx(
        old["mag_field_z"].mean() + 20, abs=0.1
    )
    assert new["temperature"][-1] == pytest.approx(5e5, rel=1e-3)
    pressure, density = (new[name].mean(axis=(1, 2))[79:100] for name in ("pressure", "density"))
    assert -np.diff(pressure) / 2.7e6 == pytest.approx(
        2.74e4 * (density[1:] + density[:-1]) / 2, rel=0.03
    )
    wave = np.abs(np.fft.rfft(new["mag_field_z"].mean(1))[[79, 89], 1])
    assert wave[1] / wave[0] == pytest.approx(np.exp(-2 * np.pi * 2.7e7 / 1.5e8), rel=1e-3)
    assert "warning" not in second.log


def test_a_k_dwarf_finds_its_temperature(solar):
    star = ["solar={effective_temperature=4900,gravity=3.7e4,metallicity=-0.3}", "output.maps=[]"]
    result = solar(*star, "mesh.cells=[48,1,60]")
    history = result.history()
    late = history[history["time"] > 0.6 * history["time"][-1]]
    print(f"\nK dwarf: {late['effective_temperature'].mean():.0f} K")
    assert late["effective_temperature"].mean() == pytest.approx(4900, abs=25)
    assert "warning" not in result.log


def test_the_model_of_the_sun_is_the_built_in_box():
    report = launch("solar.effective_temperature=5772", "--check", app="solar")
    found = dict(line.split(" = ") for line in report.splitlines() if " = " in line)
    assert float(found["bottom.entropy"]) == pytest.approx(1.7205e9, rel=2e-3)
    assert float(found["bottom.pressure"]) == pytest.approx(6.3e6, rel=0.05)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("solar={effective_temperature=7900,gravity=1e4}", "not convective"),
        ("solar={effective_temperature=7000,gravity=30}", "would lift its gas"),
        ("solar={effective_temperature=5772,gravity=4.44}", "not log g"),
        ("solar.effective_temperature=500", "solar.effective_temperature"),
        ("solar.metallicity=3", "solar.metallicity"),
        ("spot.a={radius=2}", "give it in cm"),
        ("spot.a={radius=1e8,position=[7e8,0]}", "between mesh.lower and mesh.upper"),
        ("spot.a={radius=1e8,field=2000,bottom_field=-3000}", "the same sign"),
        ("emergence={field=1e3,radius=5e7,ring_radius=4e8}", "wider than the whole ring"),
    ],
)
def test_the_impossible_is_refused(setting, message):
    assert message in launch(setting, "--check", app="solar", status=2)


def test_radiation_in_32_bits_heats_as_in_64(solar):
    path = solar(*SMALL_BOX, "time.end=100").files("checkpoint")[-1]
    start = ["problem.name=from_file", f"problem.path={path}", "time.end=0"]
    wide, narrow = (solar(*start, f"radiation.precision={bits}", ranks=2) for bits in (64, 32))
    heating = [one.read()["radiative_heating"] for one in (wide, narrow)]
    error = np.abs(heating[1] - heating[0]).max(axis=(1, 2)) / np.abs(heating[0]).max(axis=(1, 2))
    print(f"\n32 bits: {error.max():.1e} of a layer's largest heating")
    assert 0 < error.max() < 1e-3


def measure_spot(result, index):
    """The umbra's intensity over the quiet one, and how much deeper its surface lies."""
    light, surface = result.read(index, "intensity"), result.read(index, "tau1")
    x, y = (light[axis] - light[axis].mean() for axis in "xy")
    radius = np.hypot(*np.meshgrid(x, y))
    umbra, quiet = radius < 1.5e8, radius > 0.9 * x.max()
    intensity, height = light["intensity"][0], surface["tau1_height"][0]
    return intensity[umbra].mean() / intensity[quiet].mean(), height[quiet].mean() - height[
        umbra
    ].mean()


@LONG
def test_the_sample_sunspot(solar):
    result = solar(SAMPLES / "sunspot.toml", "output={fields=[],checkpoints=false}")
    darkness, depression = np.mean([measure_spot(result, n) for n in range(-10, 0)], axis=0)
    print(f"\numbra {darkness:.3f}, Wilson depression {depression / 1e5:.0f} km")
    assert 0.15 < darkness < 0.3
    assert 4e7 < depression < 7e7


@LONG
def test_the_sample_eruption_in_a_plane(solar):
    result = solar(SAMPLES / "eruption.toml", "mesh.cells=[128,1,192]", "output.interval=100")
    history = result.history()
    early = history[history["time"] < 800]
    gained = early["magnetic_energy"][-1] - early["magnetic_energy"][0]
    assert integral(early["poynting_flux"], early["time"]) == pytest.approx(gained, rel=0.1)
    assert history["free_magnetic_energy"][-1] < 0.1 * history["free_magnetic_energy"].max()
    assert max(result.read(n)["temperature"][:50].max() for n in range(15, 22)) > 5e6
