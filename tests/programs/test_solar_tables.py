"""Equations of state and opacities, computed and read from files."""

from pathlib import Path

import numpy as np
import pytest
from solar_support import (
    NEEDS_REFERENCE,
    NO_LIMITS,
    REFERENCE,
    SMALL_BOX,
    WEIGHTLESS,
    integral,
    start_from,
)
from solar_tables import (
    STEFAN_BOLTZMANN,
    saha,
    write_muram_eos,
    write_muram_opacity,
    write_muram_snapshot,
)
from support import assert_identical, launch, read_csv, write_initial_file

NAMES = ["temperature", "pressure", "entropy", "electron_density"]


def look_up(run, density, internal_energy, *settings):
    """What a snapshot says of these points, each of which fills a column of cells 1 cm high."""
    start = start_from(
        (len(density), 1, 4), (1e9, 1, 4), density=density, internal_energy=internal_energy
    )
    result = run(
        *start, "time.end=0", "mesh.boundary=[periodic,periodic,closed]", *settings, app="solar"
    )
    return {name: values[-1, 0] for name, values in result.read().items() if values.ndim == 3}


def opacity_at_500_nm(found):
    return found["optical_depth"] / (0.5 * found["density"])


def random_gas(densities, temperatures, **mixture):
    random = np.random.default_rng(1)
    points = (np.exp(random.uniform(*np.log(ends), 500)) for ends in (densities, temperatures))
    return saha(*points, **mixture)


@pytest.mark.parametrize("metallicity", [0, -1.5])
def test_the_table_matches_a_direct_solution(run, metallicity):
    exact = random_gas((1e-17, 1e-3), (3000, 1e7), metallicity=metallicity)
    found = look_up(
        run, exact["density"], exact["internal_energy"], f"solar.metallicity={metallicity}"
    )
    for name, limit in zip(NAMES, [2e-3, 2e-3, 2e-4, 1e-2], strict=True):
        assert found[name] == pytest.approx(exact[name], rel=limit), name


def test_molecular_gas_obeys_the_first_law(run):
    """T ds = de + p dV, while hydrogen goes from molecules to atoms."""
    energy, density = np.linspace(4e11, 2e12, 200), np.geomspace(1e-6, 1e-8, 200)
    found = look_up(run, density, density * energy)
    assert found["pressure"][0] == pytest.approx(
        saha(1e-6, found["temperature"][0])["pressure"], 1e-3
    )
    work = integral(found["pressure"], 1 / density)
    heat = integral(found["temperature"], found["entropy"])
    assert heat == pytest.approx(1.6e12 + work, rel=2e-4)


def test_the_photospheric_check_point(run):
    """Energy and entropy keep the zeros of a gas without molecules, of which this has few."""
    found = look_up(run, [2e-7] * 2, 2e-7 * 2.0946e12)
    for name, value in zip(NAMES[:3], [6000, 7.704e4, 1.5607e9], strict=True):
        assert found[name] == pytest.approx(value, rel=2e-3), name
    assert opacity_at_500_nm(found) == pytest.approx(0.30, rel=0.02)


@NEEDS_REFERENCE
def test_wittmanns_equation_of_state(run):
    """MURaM's routines give H2 no energy of rotation or vibration. That shows where the gas is both
    cool and denser than an umbra's, so it is compared at the same temperature there."""
    table = read_csv(REFERENCE / "eos_reference_wittmann.csv")
    density, temperature = table["rho_g_cm3"], table["T_K"]
    same_temperature = look_up(run, density, saha(density, temperature)["internal_energy"])
    same_energy = look_up(run, density, density * table["e_erg_g"])
    thin = (density <= 1e-6) | (temperature > 5000)
    errors = [
        np.abs(same_temperature["pressure"] / table["p_dyn_cm2"] - 1).max(),
        np.abs(same_temperature["electron_density"] / table["ne_cm3"] - 1).max(),
        np.abs(same_energy["pressure"] / table["p_dyn_cm2"] - 1)[thin].max(),
        np.abs(same_energy["temperature"] / temperature - 1)[thin].max(),
    ]
    print("\nWittmann:", *(f"{error:.2%}" for error in errors))
    assert np.less(errors, [0.003, 0.02, 0.015, 0.015]).all()


@NEEDS_REFERENCE
def test_hot_gas_is_as_it_was_without_molecules(run):
    recipe = read_csv(REFERENCE / "eos_reference_recipe.csv")
    recipe = recipe[recipe["T_K"] >= 8000]
    found = look_up(run, recipe["rho_g_cm3"], recipe["rho_g_cm3"] * recipe["e_erg_g"])
    assert found["pressure"] == pytest.approx(recipe["p_dyn_cm2"], rel=0.005)
    assert found["entropy"] == pytest.approx(recipe["s_erg_g_K"], rel=1e-4)
    coronal = (found["temperature"] > 2e4) & (found["pressure"] < 1e5)
    expected = np.where(coronal, 0, recipe["kappa500_cm2_g"])
    assert opacity_at_500_nm(found) == pytest.approx(expected, rel=0.08)


@NEEDS_REFERENCE
@pytest.mark.parametrize(("density", "temperature"), [(1e-7, 2800), (1e-6, 3300), (1e-6, 4000)])
def test_an_umbras_grey_opacity_is_murams(run, density, temperature):
    """A thin slab on a black floor radiates in proportion to its opacity."""
    start = start_from((1, 1, 8), (1e6, 1e6, 8e5), **saha(density, float(temperature)))
    case = [*start, "time.end=0", "mesh.boundary=[periodic,periodic,closed]"]
    theirs = ["radiation.opacity=muram", f"opacity.muram.path={REFERENCE / 'kappa_grey.dat'}"]
    ours, murams = (run(*case, *more, app="solar").read() for more in ([], theirs))
    ratio = (ours["radiative_heating"] / murams["radiative_heating"])[4, 0, 0]
    print(f"\ngrey opacity at {temperature} K over MURaM's: {ratio:.2f}")
    assert ratio == pytest.approx(1, abs=0.2)


def test_murams_equation_of_state_file(run):
    write_muram_eos("eos.dat")
    exact = random_gas((1e-11, 1e-5), (4000, 1e5), molecules=False)
    found = look_up(
        run, exact["density"], exact["internal_energy"], "solar.eos=muram", "eos.muram.path=eos.dat"
    )
    for name, limit in zip(NAMES, [1e-2, 1e-2, 1e-3, 5e-2], strict=True):
        assert found[name] == pytest.approx(exact[name], rel=limit), name


def test_murams_opacity_file(run):
    def opacity(temperature, pressure):
        return 0.3 * (temperature / 6000) ** 5 * (pressure / 1e5) ** 0.5

    write_muram_opacity("opacity.dat", opacity, [0.6, 0.3, 0.1])
    settings = ["radiation.opacity=muram", "opacity.muram.path=opacity.dat"]
    gas = random_gas((1e-9, 1e-6), (4000, 1.5e4))
    found = look_up(run, gas["density"], gas["internal_energy"], *settings)
    assert opacity_at_500_nm(found) == pytest.approx(
        opacity(found["temperature"], found["pressure"]), rel=1e-5
    )
    start = start_from((4, 4, 4), (1e8,) * 3, **saha(2e-7, 6000.0))
    light = run(*start, *settings, "time.end=0", app="solar").read(series="intensity")
    assert light["intensity"] == pytest.approx(STEFAN_BOLTZMANN * 6000**4 / np.pi, rel=1e-3)


@pytest.mark.parametrize("opacity", ["grey", "four_bin"])
def test_isothermal_gas_shines_as_a_black_body(run, opacity):
    start = start_from((4, 4, 4), (1e8,) * 3, **saha(2e-7, 6000.0))
    light = run(*start, f"radiation.opacity={opacity}", "time.end=0", app="solar").read(
        series="intensity"
    )
    assert light["intensity"] == pytest.approx(STEFAN_BOLTZMANN * 6000**4 / np.pi, rel=1e-3)
    assert light["intensity_500nm"] == pytest.approx(3.1757e14, rel=2e-3)


def test_murams_snapshot_layout(run):
    random = np.random.default_rng(2)
    fields = saha(random.uniform(1e-7, 2e-7, (7, 6, 5)), 6000.0)
    for axis in "xyz":
        fields[f"velocity_{axis}"] = random.normal(0, 1e5, (7, 6, 5))
        fields[f"mag_field_{axis}"] = random.normal(0, 100, (7, 6, 5))
    write_muram_snapshot("saved", fields, (4e6, 5e6, 3e6))
    settings = ["problem.name=muram_snapshot", "problem.path=saved", "time.end=0"]
    found = run(*settings, app="solar", ranks=3).read()
    for name in fields.keys() - set(NAMES):
        assert found[name] == pytest.approx(fields[name], rel=1e-6), name
    assert [found[axis][0] for axis in "xyz"] == pytest.approx([2e6, 2.5e6, 1.5e6])
    Path("saved/result_prim_6.000120").write_bytes(b"short")
    assert "result_prim_6.000120 has 5 bytes" in launch(*settings, "--check", app="solar", status=2)


@pytest.mark.parametrize("kind", ["eos", "opacity"])
def test_damaged_tables_are_refused_by_name(kind):
    if kind == "eos":
        write_muram_eos("table.dat", shape=(5, 9))
        settings = ["solar.eos=muram", "eos.muram.path=table.dat", "radiation.enabled=false"]
    else:
        write_muram_opacity("table.dat", lambda t, p: t + p, [1])
        settings = ["radiation.opacity=muram", "opacity.muram.path=table.dat"]
    whole = Path("table.dat").read_bytes()
    launch(*settings, "--check", app="solar")
    random = np.random.default_rng(3)
    cuts = [whole[:length] for length in [0, *random.integers(len(whole), size=3)]]
    wrong_sizes = [whole[:4] + random.bytes(8) + whole[12:] for _ in range(3)]
    for damaged in [*cuts, *wrong_sizes, whole + b"\0", b"\xff" * len(whole)]:
        Path("table.dat").write_bytes(damaged)
        assert f"{kind}.muram.path" in launch(*settings, "--check", app="solar", status=2)


def test_the_cache_is_used_and_a_damaged_one_replaced(run):
    settings = [*SMALL_BOX, "time.end=0", "radiation.enabled=false"]
    fresh = run(*settings, "eos.saha.cache=tables", app="solar").read()
    (table,) = Path("tables").iterdir()
    written, whole = table.stat().st_ino, table.read_bytes()
    assert_identical(run(*settings, "eos.saha.cache=tables", app="solar").read(), fresh)
    assert table.stat().st_ino == written
    table.write_bytes(whole[:1000] + b"damage" + whole[1006:])
    assert_identical(run(*settings, "eos.saha.cache=tables", app="solar").read(), fresh)
    assert table.read_bytes() == whole


def test_leaving_a_table_is_counted_and_reported(run):
    start = start_from((4, 4, 4), (1e8,) * 3, **saha(2e-2, 1e6))
    result = run(
        *start, *WEIGHTLESS[:2], *NO_LIMITS, "time.end=1e3", "time.max_steps=2", app="solar"
    )
    for name in ("outside_eos_table", "outside_opacity_table"):
        assert result.history()[name][[0, -1]].tolist() == [64, 192]
        assert f"{name}: 192" in result.log


def test_sound_in_the_tabulated_gas_of_the_mhd_solver(run):
    gas = saha(1e-7, 11000.0)  # a third ionised, far from an ideal gas
    colder, denser = saha(1e-7, 10999.0), saha(1.001e-7, 11000.0)
    cooling = (denser["entropy"] - gas["entropy"]) / (gas["entropy"] - colder["entropy"])
    squeezed = (
        denser["pressure"] - gas["pressure"] - cooling * (gas["pressure"] - colder["pressure"])
    )
    speed = np.sqrt(squeezed / 1e-10)
    assert speed**2 < 1.25 * gas["pressure"] / 1e-7
    wave = 1e-4 * np.sin(2 * np.pi * (np.arange(64) + 0.5) / 64).reshape(1, 1, 64)
    write_initial_file(
        "start.h5",
        (64, 1, 1),
        density=1e-7 * (1 + wave),
        pressure=gas["pressure"] + 1e-7 * speed**2 * wave,
        velocity_x=speed * wave,
        **dict.fromkeys(
            ["velocity_y", "velocity_z", "face_field_x", "face_field_y", "face_field_z"], 0
        ),
    )
    result = run(
        "problem.name=from_file",
        "problem.path=start.h5",
        "mesh.cells=[64,1,1]",
        "mhd.eos=saha",
        "mhd.reconstruction=wenoz",
        f"time.end={1 / speed}",
    )
    assert result.read(0)["pressure"].mean() == pytest.approx(gas["pressure"], rel=1e-9)
    assert np.abs(result.read()["velocity_x"] / speed - wave).max() < 1e-6
