"""The solar gas solved another way than the library's, and files in MURaM's layouts."""

from pathlib import Path

import numpy as np

BOLTZMANN, PLANCK, VOLT = 1.380649e-16, 6.62607015e-27, 1.602176634e-12
ELECTRON_MASS, ATOMIC_MASS, STEFAN_BOLTZMANN = 9.1093837015e-28, 1.6605390666e-24, 5.670374419e-5
GAUSS_PER_UNIT = np.sqrt(4 * np.pi)

# Logarithmic abundance, mass, and the weight and energy of each stage of ionisation.
ELEMENTS = [
    (12.00, 1.008, [(2, 0), (1, 13.598)]),
    (11.00, 4.003, [(1, 0), (2, 24.587), (1, 24.587 + 54.418)]),
    (8.43, 12.01, [(9.3, 0), (6, 11.260)]),
    (7.83, 14.01, [(4.1, 0), (9, 14.534)]),
    (8.69, 16.00, [(8.7, 0), (4, 13.618)]),
    (7.93, 20.18, [(1, 0), (5.4, 21.565)]),
    (6.24, 22.99, [(2.1, 0), (1, 5.139)]),
    (7.60, 24.31, [(1.03, 0), (2, 7.646)]),
    (6.45, 26.98, [(5.9, 0), (1, 5.986)]),
    (7.51, 28.09, [(9.5, 0), (5.7, 8.152)]),
    (7.12, 32.06, [(8.3, 0), (4.2, 10.360)]),
    (5.03, 39.10, [(2.2, 0), (1, 4.341)]),
    (6.34, 40.08, [(1.2, 0), (2.2, 6.113)]),
    (7.50, 55.85, [(28, 0), (43, 7.902)]),
]


# The two atoms, the dissociation energy, and the constants of Huber and Herzberg (1979) in 1/cm.
MOLECULES = [
    (0, 0, 4.478, (4401.21, 121.34, 60.853, 3.062, 4.71e-2)),
    (2, 4, 11.09, (2169.81, 13.288, 1.9313, 0.0175, 6.12e-6)),
]


def excitation(kt, binding, constants):
    """The sum over a molecule's bound levels, and their mean energy."""
    vibration, anharmonicity, rotation, coupling, stretching = constants
    v, j = np.meshgrid(np.arange(int(vibration / anharmonicity / 2)), np.arange(250))
    b, spin = rotation - coupling * (v + 0.5), j * (j + 1)
    levels = v * (vibration - anharmonicity * (v + 1)) + b * b * spin / (b + stretching * spin)
    levels = levels * PLANCK * 2.99792458e10
    levels, weights = levels[levels < binding], (2 * j + 1)[levels < binding]
    values, places = np.unique(kt, return_inverse=True)
    odds = weights * np.exp(-levels / values[:, None])
    return (a[places].reshape(kt.shape) for a in (odds.sum(1), odds @ levels / odds.sum(1)))


def saha(density, temperature, metallicity=0, molecules=True):
    """The snapshot fields of this gas, by bisection and a sum over every species."""
    density, temperature = np.broadcast_arrays(density, temperature)
    kt = BOLTZMANN * temperature
    shares = [10 ** (a - 12 + metallicity * (a < 11)) for a, *_ in ELEMENTS]
    masses = [mass * ATOMIC_MASS for _, mass, _ in ELEMENTS]
    hydrogen = density / np.dot(shares, masses)

    def states(mass):
        return (2 * np.pi * mass * kt / PLANCK**2) ** 1.5

    bonds = []
    for a, b, volts, constants in MOLECULES if molecules else []:
        weight, energy = excitation(kt, volts * VOLT, constants)
        weight = weight / (2 if a == b else 1)
        atoms = np.prod([ELEMENTS[n][2][0][0] * states(masses[n]) for n in (a, b)], axis=0)
        affinity = weight * states(masses[a] + masses[b]) * np.exp(volts * VOLT / kt) / atoms
        bonds.append((a, b, affinity, energy - volts * VOLT, weight * np.exp(energy / kt)))

    def species(electrons):
        """The number, charge, energy, weight and mass of each."""
        room = 2 * states(ELECTRON_MASS) / electrons
        odds = [
            [u * room**z * np.exp(-e * VOLT / kt) for z, (u, e) in enumerate(stages)]
            for *_, stages in ELEMENTS
        ]
        free = [share * hydrogen for share in shares]
        for a, b, affinity, energy, weight in bonds:
            strength = affinity * odds[a][0] / sum(odds[a]) * odds[b][0] / sum(odds[b])
            uses = 2 if a == b else 1  # count = strength (first - uses count) (second - uses count)
            product = free[a] * free[b] / uses**2
            middle = ((free[a] + free[b]) / uses + 1 / (strength * uses**2)) / 2
            count = product / middle / (1 + np.sqrt(np.maximum(1 - product / middle / middle, 0)))
            yield count + 1e-200, 0, energy, weight, masses[a] + masses[b]
            free[a] = np.maximum(free[a] - count, 0)
            free[b] = np.maximum(free[b] - count, 0)
        for n, (*_, stages) in enumerate(ELEMENTS):
            for z, (u, e) in enumerate(stages):
                yield free[n] * odds[n][z] / sum(odds[n]) + 1e-200, z, e * VOLT, u, masses[n]

    low, high = 1e-30 * hydrogen, 2 * hydrogen
    for _ in range(36):
        middle = np.sqrt(low * high)
        more = sum(count * z for count, z, *_ in species(middle)) > middle
        low, high = np.where(more, middle, low), np.where(more, high, middle)
    everything = [*species(low), (low, 0, 0, 2, ELECTRON_MASS)]
    pressure = kt * sum(count for count, *_ in everything)
    binding = sum(count * energy for count, _, energy, *_ in everything)
    entropy = sum(n * (2.5 + np.log(u * states(mass) / n)) for n, _, _, u, mass in everything)
    return {
        "density": density,
        "temperature": temperature,
        "pressure": pressure,
        "internal_energy": 1.5 * pressure + binding + 0.5 * 4.478 * VOLT * hydrogen,
        "entropy": BOLTZMANN * entropy / density,
        "electron_density": low,
    }


def write_muram_eos(path, densities=(1e-12, 1e-4), energies=(1.7e12, 1e14), shape=(60, 400)):
    """A gas without molecules. The tables that Lodestone does not read are zeros."""
    energy_offset, entropy_offset = -1.4e12, 1e9
    xs = np.linspace(*np.log(np.add(energies, energy_offset)), shape[1])
    ys = np.linspace(*np.log(densities), shape[0])
    gas = saha(np.exp(ys)[:, None], np.geomspace(1500, 1e6, 600), molecules=False)
    along = np.log(gas["internal_energy"] / gas["density"] + energy_offset)
    functions = [
        np.log(gas["pressure"]),
        np.log(gas["temperature"]),
        gas["entropy"] + entropy_offset,
        np.log(gas["electron_density"]),
    ]
    tables = [[np.interp(xs, x, f) for x, f in zip(along, rows, strict=True)] for rows in functions]
    sizes = [shape[1], shape[0], 3, 2]
    header = [*sizes, xs[0], xs[-1], ys[0], ys[-1], 0, 1, 0, 1, energy_offset, entropy_offset]
    unused = np.zeros(2 * xs.size * ys.size + 2 * 3 * 2)
    np.concatenate([header, np.ravel(tables), unused]).astype("<f4").tofile(path)


def write_muram_opacity(path, opacity, shares):
    """`opacity(temperature, pressure)` in every bin, each with its share of the Planck function."""
    log_t, log_p = np.array([3.3, 3.5, 3.6, 3.65, 3.7, 3.9, 4.3, 5]), np.linspace(-4, 8, 7)
    kappa = np.log(opacity(10 ** log_t[:, None], 10**log_p))
    planck = np.log(STEFAN_BOLTZMANN / np.pi * 10 ** (4 * log_t))
    arrays = [kappa, planck, *[kappa] * len(shares), *[planck + np.log(s) for s in shares]]
    Path(path).write_bytes(
        np.array([1, log_t.size, log_p.size, len(shares), 0, 0, 0, 0], "<i4").tobytes()
        + np.concatenate([log_t, log_p]).astype("<f8").tobytes()
        + b"".join(array.astype("<f4").tobytes() for array in arrays)
    )


def write_muram_snapshot(folder, fields, spacing, axes="zxy"):
    """`fields` are named and shaped as in Lodestone's snapshots. `axes` are the file's 0 to 2."""
    folder = Path(folder)
    folder.mkdir()
    sizes = [fields["density"].shape["zyx".index(a)] for a in axes]
    header = [*sizes, *(spacing["xyz".index(a)] for a in axes), 0, 0, 0]
    (folder / "Header.000120").write_text(" ".join(map(str, header)))
    names = ["density", *(f"velocity_{a}" for a in axes), "internal_energy"]
    values = [fields[name] for name in names] + [
        fields[f"mag_field_{a}"] / GAUSS_PER_UNIT for a in axes
    ]
    for number, array in enumerate(values):
        stored = array.transpose(["zyx".index(a) for a in reversed(axes)])
        stored.astype("<f4").tofile(folder / f"result_prim_{number}.000120")
