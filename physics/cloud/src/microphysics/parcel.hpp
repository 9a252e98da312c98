#pragma once

#include "microphysics/spectrum.hpp"

namespace lodestone::cloud::detail {

/// Per kg of dry air.
struct Category {
  double mass;
  double number;

  /// Gives up to `amount` to `to`, with the same share of the particles. Returns their number.
  KOKKOS_FUNCTION double give(double& to, double amount) {
    const double before = mass;
    const double lost = transfer(mass, to, amount) > 0 ? number * (1 - mass / before) : 0;
    number -= lost;
    return lost;
  }

  /// As `give`, for particles that live on in `to`.
  KOKKOS_FUNCTION void become(Category& to, double amount) { to.number += give(to.mass, amount); }
};

/// The water of one cell during a step, with the spectra at its start.
struct Parcel {
  double vapour;
  double cloud;
  Category rain;
  Category ice;
  Category snow;
  Category graupel;
  Spectrum drops{};
  Spectrum crystals{};
  Spectrum flakes{};
  Spectrum pellets{};

  constexpr Water water() const {
    return {vapour, cloud + rain.mass, ice.mass + snow.mass + graupel.mass};
  }

  LODESTONE_INLINE void drop_traces() {
    const auto drop = [this](Category& kind) {
      transfer(kind.mass, vapour, kind.mass > trace ? 0 : trace);
    };
    drop(rain);
    drop(ice);
    drop(snow);
    drop(graupel);
  }
};

}  // namespace lodestone::cloud::detail
