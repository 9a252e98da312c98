"""Orbital advection, the modules for discs, bodies, and driving at a fixed power."""

from pathlib import Path

import numpy as np
import pytest
from disc_support import COLD, OFF, ON, amplitude_of, assert_same_on_ranks_and_restart, box, disc
from support import launch
from verify_support import INPUTS, coordinates, drift, integrate, record

PLANET = "body.planet={mass=1e-3,position=[1,0,0],softening=0.1}"
RINGS = "refinement.region.ring={lower=[0.9,-4,-1],upper=[1.05,4,1],level=1}"


def lumpy_disc(geometry, *more):
    """Magnetised and hot, with a dense lump and a field loop, between closed walls."""
    if geometry == "cylindrical":
        mesh = "cells=[16,32,8],lower=[0.6,'-pi',-0.2],upper=[1.6,'pi',0.2]"
        ends, potential = "[reflecting,periodic,periodic]", "['0.3*loop',0,'loop']"
    else:
        mesh = "cells=[16,8,32],lower=[0.6,1.47,'-pi'],upper=[1.6,1.67,'pi']"
        ends, potential = "[reflecting,reflecting,periodic]", "['0.3*loop','loop',0]"
    loop = "1e-2*max(0.09 - (r - 1.1)^2 - 0.1*phi^2 - 30*cart_z^2, 0)"
    velocity = ["0", "0", "0"]
    velocity[1 if geometry == "cylindrical" else 2] = "r_cyl^-0.5"
    return [
        f"mesh={{geometry='{geometry}',{mesh}}}",
        f"mesh.boundary={ends}",
        "potential.rod={module='formula',formula='-1/r_cyl'}",
        "problem={name='formula',pressure=0.01,density='1 + exp(-30*(r - 1)^2 - phi^2)'}",
        f"problem.velocity={velocity}",
        f"problem.vector_potential={potential.replace('loop', loop)}",
        "problem.scalars=['abs(phi) < 1']",
        "mhd.scalars=1",
        "time.end=1",
        *more,
    ]


def test_a_thin_disc_takes_five_times_fewer_steps_and_stays_in_balance(run):
    fast, slow = (run(*disc((32, 128, 1)), "time.end=3", *more) for more in ([], [OFF]))
    assert ON in fast.log
    assert "off, since mhd.orbital_advection is false" in slow.log
    assert 5 * fast.history()["step"][-1] < slow.history()["step"][-1]
    data = fast.read()
    assert np.abs(data["density"] * data["x"] - 1)[..., 3:-3].max() < 0.02
    assert np.allclose(data["pressure"] / data["density"], 0.0025 / data["x"], rtol=1e-13)


@pytest.mark.parametrize(
    ("geometry", "more"),
    [
        ("cylindrical", ["diffusion.viscosity.coefficient=1e-4"]),
        ("spherical", ["mhd.reconstruction=wenoz", "time.integrator=rk3"]),
        ("cylindrical", ["mhd.emf=uct_hlld"]),
        (
            "cylindrical",
            ["mesh.block=[8,8,8]", RINGS],
        ),
    ],
)
def test_sliding_rings_conserve_and_agree_with_plain_steps(run, geometry, more):
    fast = run(*lumpy_disc(geometry, *more))
    history = fast.history()
    assert ON in fast.log
    for column in ("mass", "angular_momentum", "scalar_0_mass"):
        assert drift(history[column]) < 1e-13
    if RINGS not in more:
        assert drift(history["total_energy"] + history["potential_energy"]) < 1e-12
    assert history["max_div_b"].max() < 1e-14
    data, plain = fast.read(), run(*lumpy_disc(geometry, *more, OFF)).read()
    assert np.abs(data["scalar_0"] - 0.5).max() < 0.5 + 1e-12
    assert np.abs(data["density"] - plain["density"]).mean() < 0.02
    assert np.corrcoef(data["mag_field_x"].ravel(), plain["mag_field_x"].ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        lumpy_disc("spherical", "mesh.cells=[6,4,48]", "time.end=9"),
        lumpy_disc("cylindrical", "mesh.block=[8,8,8]", "time.integrator=rk3", "mhd.precision=32"),
        disc(
            (8, 96, 1),
            PLANET,
            "body.planet={feels_gas=true,accretion_time=3}",
            "relaxation.damping={}",
        ),
        box(
            (8, 48, 1),
            (8, 4, 1),
            "time.end=9",
            "problem.velocity=['0.1*sin(pi*y/2)','-1.5*x',0]",
            "problem.field=[0.1,0,0.1]",
        ),
    ],
)
def test_ranks_that_cut_the_azimuth_and_restarts_change_no_bit(run, settings):
    assert ON in assert_same_on_ranks_and_restart(run, settings, ranks=(4, 3)).log


def test_rings_that_slide_by_whole_cells_are_copied_exactly(run):
    """The centres of the rings lie at odd x, and move by that many cells in a step."""
    stripes = box((4, 24, 1), (8, 1.5 * 0.125 * 24, 1), *COLD, "eos.isothermal.sound_speed=0.01")
    stripes += ["problem.velocity=[0,'-1.5*x',0]", "mhd.scalars=1", "problem.scalars=['noise()']"]
    result = run(*stripes, "time={end=0.625,max_dt=0.125}")
    first, last = (result.read(n)["scalar_0"][0] for n in (0, -1))
    assert result.history()["step"][-1] == 5
    for ring, x in enumerate((-3, -1, 1, 3)):
        assert np.allclose(last[:, ring], np.roll(first[:, ring], -5 * x), rtol=0, atol=1e-12)


def test_a_dense_band_that_slides_keeps_its_even_pressure(run):
    band = "problem={density='1 + 9*exp(-100*y^2)',pressure=0.01,velocity=[0,'-1.5*x',0]}"
    result = run(
        *box((16, 32, 1), (2, 1, 1), "mhd.magnetic=false"), band, "time.max_steps=1", "time.end=1"
    )
    assert ON in result.log
    assert result.read()["pressure"][:, :, 4:-4] == pytest.approx(0.01, rel=1e-10)


def shearing_wave_error(run, cells, *more):
    """Against the linear equations of an isothermal wave that the shear winds up."""
    k0, field, end = 2 * np.pi * np.array([-2, 1, 1]) / 4, np.array([0.1, 0.2, 0]), 2.0
    start = np.array([1, 0.5, -0.3, 0.2, 0, 0, 0], complex)

    def slope(time, w):
        k, b0 = k0 + [1.5 * time * k0[1], 0, 0], field - [0, 1.5 * time * field[0], 0]
        v, b = w[1:4], w[4:]
        push = -1j * k * (0.04 * w[0] + b0 @ b) + 1j * (k @ b0) * b + [2 * v[1], -0.5 * v[0], 0]
        stretch = 1j * (k @ b0) * v - 1j * b0 * (k @ v) - [0, 1.5 * b[0], 0]
        return np.concatenate([[-1j * k @ v], push, stretch])

    exact = integrate(slope, start, np.linspace(0, end, 800))[-1]
    ripple = "1e-6*cos(pi*(-2*x + y + z)/2)"
    result = run(
        *box((2 * cells, cells, cells), (4, 4, 4), "mhd.eos=isothermal", f"time.end={end}", *more),
        "eos.isothermal.sound_speed=0.2",
        f"problem={{density='1 + {ripple}',field={field.tolist()}}}",
        f"problem.velocity=['0.5*{ripple}','-1.5*x - 0.3*{ripple}','0.2*{ripple}']",
    )
    assert ON in result.log
    data = result.read()
    x, y, z = coordinates(data)
    data["velocity_y"] += 1.5 * x
    names = ["density"] + [f"{name}_{axis}" for name in ("velocity", "mag_field") for axis in "xyz"]
    phase = (k0[0] + 1.5 * end * k0[1]) * x + k0[1] * y + k0[2] * z
    found = [1e6 * amplitude_of(data[name] - data[name].mean(), phase) for name in names]
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def test_a_magnetised_shearing_wave_converges_at_second_order(run):
    coarse, fine = (shearing_wave_error(run, cells) for cells in (16, 32))
    record("shearing wave with orbital advection", error=fine, order=np.log2(coarse / fine))
    assert fine < 0.02
    assert coarse / fine > 3.5


def test_the_magnetorotational_instability_grows_at_its_rate_in_a_wide_box(run):
    result = run(
        INPUTS / "mri.toml",
        "mesh={cells=[16,8,32],lower=[-8,0,0],upper=[8,0.5,1]}",
        "output.series.channels.slice.y=0.25",
        "time.end=4",
    )
    assert ON in result.log
    first, last = (np.abs(result.read(n)["mag_field_x"]).mean() for n in (0, -1))
    record("MRI with orbital advection", growth=np.log(last / first) / 4)
    assert np.log(last / first) / 4 == pytest.approx(0.75, rel=0.01)


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (
            ["reset.a={module='formula',where='abs(phi) < 0.1',velocity=[0,0,0]}"],
            "a reset may vary",
        ),
        (
            [
                "potential.a={module='point_mass',position=[3,0,0],strength=0.01}",
                "gravity.potentials=[point_mass,a]",
            ],
            "a potential varies",
        ),
        (
            [
                "mesh.block=[8,8,1]",
                "refinement={levels=1,region.a={lower=[1,0,-1],upper=[1.2,1,1],level=1}}",
            ],
            "not whole rings",
        ),
        (
            [
                "mhd.eos=isothermal",
                "eos.isothermal.sound_speed=0.7",
                "problem.slope=0",
                "mesh.cells=[64,8,1]",
            ],
            "would not lengthen",
        ),
    ],
)
def test_it_stays_off_where_it_is_not_valid_or_does_not_pay(run, more, reason):
    log = run(*disc(), *more, "time.max_steps=1").log
    assert "orbital advection is off" in log
    assert reason in log


def test_a_retrograde_disc_slides_backwards(run):
    result = run(*lumpy_disc("cylindrical", "problem.velocity=[0,'-r^-0.5',0]", "time.max_steps=2"))
    assert ON in result.log
    assert result.history()["dt"][-1] > 0.03


@pytest.mark.parametrize("beta", [2.0, 1e-4])
def test_beta_cooling_takes_the_time_beta_over_omega(run, beta):
    still = box(
        (4, 4, 1),
        (1, 1, 1),
        "mhd.magnetic=false",
        "problem.velocity=[0,'-3*x',0]",
        "frame.rotation=2",
    )
    data = run(*still, "time.end=1", f"relaxation.beta_cooling={{beta={beta},goal=0.25}}").read()
    assert np.allclose(data["temperature"], 0.25 + 0.75 * np.exp(-2 / beta), rtol=1e-12)


def test_damping_zones_relax_only_their_cells_at_their_rate(run):
    """A source of mass stands against the damping, which pulls the density back to 1."""
    still = box((20, 1, 1), (2, 1, 1), *COLD, "eos.isothermal.sound_speed=1e-6", "frame.shear=0")
    still += ["mesh.boundary=outflow", "frame.rotation=1e-9", "source.a={module='formula',mass=1}"]
    zones = "relaxation.damping={inner=-0.5,outer=0.6,orbits='1e-9/(2*pi)'}"
    data = run(*still, zones, "time={end=1,max_dt=1e-3}").read()
    x = data["x"]
    rate = np.maximum(np.maximum((-0.5 - x) / 0.5, (x - 0.6) / 0.4), 1e-4) ** 2
    assert np.allclose(data["density"].ravel(), 1 - np.expm1(-rate) / rate, atol=5e-4)


def test_a_table_without_keys_turns_its_module_on_or_is_pointed_out():
    Path("bare.toml").write_text(
        "[problem]\nname = 'disc'\n[relaxation.damping]\n[diffusion.viscosity]\n"
    )
    report = launch("bare.toml", "--check")
    assert 'mhd.relaxations = ["damping"]' in report
    assert "bare.toml:4: [diffusion.viscosity] has no keys" in report
    assert "relaxation.damping] has no keys" not in report
    assert "relaxation.dampign.module" in launch("bare.toml", "relaxation.dampign={}", status=2)


def test_half_a_disc_gives_a_planet_the_torque_of_the_whole(run):
    torques = [
        run(
            "problem.name=disc",
            f"mesh={{geometry='spherical',cells=[16,{cells},48]}}",
            f"mesh={{lower=[0.5,'pi/2 - 0.1',0],upper=[2,'pi/2 + {beyond}','2*pi']}}",
            *("mhd={magnetic=false,eos='locally_isothermal'}", PLANET, "time.end=2"),
        ).history()["planet_torque"][-1]
        for cells, beyond in ((4, 0), (8, 0.1))
    ]
    assert torques[0] == pytest.approx(torques[1], rel=1e-6)


def test_alpha_viscosity_is_that_of_its_formula(run):
    runs = [
        run(*disc(), "time.end=1", f"diffusion.viscosity={{{law}}}").read()["velocity_x"]
        for law in (
            "law='alpha',coefficient=0.1",
            "coefficient='0.1*temperature*r^1.5'",
            "coefficient=0",
        )
    ]
    assert np.abs(runs[0] - runs[1]).max() < 1e-9 * np.abs(runs[0] - runs[2]).max()


@pytest.mark.parametrize(("rotation", "growth"), [(0, 0), (0.7, 0), (0, 3)])
def test_a_body_keeps_its_eccentric_orbit_round_a_star_that_it_moves(run, rotation, growth):
    axis = 0.9 / (1 - 0.3)
    period = 2 * np.pi * np.sqrt(axis**3 / 1.01)
    body = "body.a={mass=0.01,position=[0.9,0,0],eccentricity=0.3,softening=0.5,"
    body += f"growth_time={growth}}}"
    last = run(
        *disc((8, 16, 1)), body, f"frame.rotation={rotation}", f"time.end={period}"
    ).history()[-1]
    assert abs(complex(last["a_x"], last["a_y"]) - 0.9 * np.exp(-1j * rotation * period)) < 1e-7


def test_two_bodies_circle_each_other_only_if_they_feel_each_other(run):
    gas = [
        "problem.name=formula",
        "mesh={cells=[8,8,1],lower=[-4,-4,0],upper=[4,4,1]}",
        "problem.pressure=9",
        "mhd.magnetic=false",
    ]
    pair = [
        f"body.{name}={{mass=0.5,position=[{side / 2},0,0],"
        f"velocity=[0,{side / 2},0],feels_bodies=true}}"
        for name, side in (("a", 1), ("b", -1))
    ]
    last = run(*gas, *pair, "time.end=2").history()[-1]
    assert abs(complex(last["a_x"], last["a_y"]) - 0.5 * np.exp(2j)) < 1e-5
    assert run(*gas, *pair, "body.a.feels_bodies=false", "time.end=2").history()[-1][
        "a_y"
    ] == pytest.approx(1)


def test_gas_and_an_accreting_body_keep_their_mass_and_momentum(run):
    body = "body.a={mass=0.05,position=[0.5,0.5,0.5],velocity=[1.5,0.3,0],"
    body += "feels_gas=true,accretion_time=0.5,softening=0.15}"
    history = run(
        "problem.name=formula", "mesh.cells=[12,12,12]", *COLD, body, "time.end=0.5"
    ).history()
    assert history["a_mass"][-1] > 0.053
    assert drift(history["mass"] + history["a_mass"]) < 1e-13
    assert history["a_velocity_x"][-1] < 1.45
    assert drift(history["momentum_x"] + history["a_mass"] * history["a_velocity_x"]) < 1e-4


def test_accretion_leaves_the_pull_on_a_body_as_it_is_in_physical_units(run):
    size = 1.5e13
    settings = [
        f"problem={{name='formula',density='1e-9*(2 + sin(2*pi*x/{size}))',velocity=[3e6,0,0]}}",
        f"mesh={{cells=[8,8,8],upper=[{size},{size},{size}]}}",
        *COLD,
        f"body.a={{mass=1,position=[{size / 2},{size / 2},{size / 2}],softening={size / 5}}}",
        "time={end=1e9,max_steps=1}",
    ]
    plain = run(*settings).history()["a_force_x"][0]
    assert plain < 0
    assert run(*settings, "body.a.accretion_time=1e6").history()["a_force_x"][0] == plain


def test_gas_cannot_leap_past_a_body_that_goes_the_other_way(run):
    def first_step(gas, body):
        flow = f"problem={{name='formula',velocity=[0,'{gas}*r^-0.5',0]}}"
        planet = f"body.a={{mass=1e-9,position=[1,0,0],velocity=[0,{body},0],softening=0.03}}"
        star = ["mesh.geometry=cylindrical", "gravity.potentials=[point_mass]"]
        result = run(*disc(), *star, flow, planet, "time={end=9,max_steps=2}")
        return result.history()["dt"][-1]

    assert first_step(-1, 1) == pytest.approx(first_step(1, -1), rel=0.01)
    assert first_step(-1, -1) > 2 * first_step(-1, 1)


def test_the_gas_round_a_planet_is_the_same_whether_its_ring_slides_or_not(run):
    """One frame turns with the planet. In the other it goes 1.3 cells a step."""

    def envelope(rotation):
        result = run(
            *disc(),
            "mesh={cells=[32,384,1],lower=[0.75,'-pi',-0.5],upper=[1.27,'pi',0.5],stretch.x=1.0}",
            "body.a={mass=1e-3,position=[1,0,0],softening=0.04,growth_time=3}",
            "diffusion.viscosity.coefficient=1e-5",
            f"frame.rotation={rotation}",
            "time={end=12,cfl=0.45,max_dt='1.3*2*pi/384'}",
            "output.history_interval=0.1",
        )
        history = result.history()
        return result.read()["density"].max(), history["a_torque"][history["time"] > 6].mean()

    sliding, still = envelope(0), envelope(1.001**0.5)
    record("gas round a planet", peak=sliding[0] / still[0], torque=sliding[1] / still[1])
    assert sliding == pytest.approx(still, rel=0.25)


def test_a_body_grows_as_the_square_of_a_sine_and_reports_the_torque_of_the_gas(run):
    result = run(*disc(), PLANET, "body.planet.growth_time=3", "time.end=1")
    last, data = result.history()[-1], result.read()
    assert last["planet_mass"] == pytest.approx(1e-3 * np.sin(np.pi / 6) ** 2)
    r, phi, _ = coordinates(data)
    masses = data["density"] * r * np.diff(data["x_faces"]) * 2 * np.pi / 48
    place = complex(last["planet_x"], last["planet_y"])
    way = r * np.exp(1j * phi) - place
    force = last["planet_mass"] * np.sum(masses * way / (np.abs(way) ** 2 + 0.01) ** 1.5)
    assert last["planet_torque"] == pytest.approx((place.conjugate() * force).imag, rel=1e-8)


def test_a_new_run_from_a_checkpoint_takes_over_the_bodies_where_they_are(run):
    more = ["body.planet={growth_time=0.2,accretion_time=1}", "relaxation.damping.orbits=0.5"]
    first = run(*disc(), PLANET, *more, "time.max_steps=20")
    start = ["problem.name=from_file", "mesh.cells=[32,64,1]", "time.end=0.1"]
    second = run(*start, f"problem.path={first.files('checkpoint')[-1]}")
    for column in ("planet_x", "planet_velocity_y", "planet_mass"):
        assert second.history()[column][0] == pytest.approx(first.history()[column][-1], rel=1e-14)
    assert "give body.planet.position" in launch(
        *start, f"problem.path={first.files()[-1]}", status=2
    )


@pytest.mark.parametrize("more", [[], ["mhd.precision=32"]])
def test_driving_at_a_fixed_power_adds_just_that_energy_and_no_momentum(run, more):
    gas = [
        "problem={name='formula',density='2 + sin(2*pi*x)',field=[0,0,0.1]}",
        "mesh.cells=[12,12,12]",
    ]
    settings = [*gas, "driving.power=0.3", "time.end=0.5", *more]
    history = run(*settings).history()
    tolerance = 1e-5 if more else 1e-12
    gained = history["total_energy"] - history["total_energy"][0]
    assert np.allclose(gained, 0.3 * 2 * history["time"], rtol=0, atol=tolerance)
    assert np.abs(history["momentum_y"]).max() < tolerance
    assert history["kinetic_energy"][-1] > 0.2
    assert_same_on_ranks_and_restart(run, settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["mhd.orbital_advection=true"], "it needs cells along x and along a periodic"),
        (["driving={power=1,acceleration=1}"], "not both"),
        (["relaxation.beta_cooling.beta=1"], "this needs orbits"),
        (["mhd.eos=locally_isothermal"], "give this as a formula"),
        ([*disc(), "relaxation.beta_cooling.beta=1"], "cannot cool"),
        ([*disc(), "mhd.riemann=roe"], "roe needs"),
        ([*disc(), PLANET, "mesh.upper=[2,0,0.5]"], "whole, periodic turn"),
        ([*disc(), "body.a.mass=1"], "body.a.position"),
        ([*disc(), "body.a={mass=1,position=[0,0,0]}"], "the star lies there"),
        ([*disc(), "mesh={lower=[0.5,'-pi',0],upper=[2,'pi',1]}"], "far above the disc"),
        (
            lumpy_disc(
                "cylindrical",
                "mhd.orbital_advection=true",
                "mesh.boundary=[outflow,periodic,reflecting]",
                "problem.field=[0,0,0.01]",
            ),
            "threads a reflecting wall",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_step(settings, message):
    log = launch(*settings, status=2)
    assert message in log
    assert "\nstep " not in log
