// Power spectra, summed over shells of the wave vector.

#include "lodestone/linear/fourier.hpp"
#include "lodestone/linear/pencils.hpp"
#include "lodestone/loops.hpp"
#include "run/tree_snapshot.hpp"
#include "summaries/shells.hpp"
#include "summaries/summaries.hpp"
#include "summaries/sums.hpp"

namespace lodestone::detail {
namespace {

/// Complex numbers with these real parts.
Fields as_complex(const Fields& real) {
  Fields result("lodestone::spectrum::values", 2, real.range());
  for_each(
      "lodestone::spectrum::values", real.range(),
      KOKKOS_LAMBDA(Index at) { result(0, at) = real(0, at); });
  Kokkos::fence();
  return result;
}

/// Collective. This rank's part of a field on the uniform mesh of `level`, in that mesh's indices.
Fields uniform_field(const Domain& domain, const NamedFields& fields, const std::string& name,
                     int level) {
  if (domain.has_tree()) {
    const Series series{.fields = {{.name = name}},
                        .level = level,
                        .region = {{}, domain.mesh().refined(level).cells}};
    return as_complex(TreeSnapshot(domain, fields, series).uniform(0));
  }
  const Range cells = domain.block().interior();
  const Fields values("lodestone::spectrum::values", 2, cells);
  fields.copy(domain, name, Fields(values.data(0), 1, cells));
  return values.reshaped(cells.shifted(domain.block().offset));
}

/// Collective. Leaves each rank with whole lines along the last axis that has several cells.
Fields fourier_transform(Fields values, const Mesh& mesh, const Communicator& ranks) {
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.active(axis)) {
      values = linear::redistribute(values, linear::pencil_of(mesh.cells, axis, ranks), ranks);
      const Range lines = values.range();
      Fields spare("lodestone::spectrum::spare", 2, lines);
      const linear::FourierTransform transform(mesh.cells[axis], axis);
      transform.apply(linear::FourierTransform::Direction::forward, lines, values, spare);
      Kokkos::fence();
    }
  }
  return values;
}

/// Each call gathers what one plane of modes gives to one shell, so no two calls write to the same
/// sum, and the order of the terms is fixed.
struct GatherShell {
  Shells shells;
  Fields modes;
  int axis;     ///< along which the lines are whole
  Fields sums;  ///< over the shells along x, and the planes along y

  /// Of the line that begins with `mode`.
  KOKKOS_FUNCTION double power_in_line(Index mode, int shell) const {
    const auto power = [&](int n) {
      const Index at = mode + along(axis, n);
      return modes(0, at) * modes(0, at) + modes(1, at) * modes(1, at);
    };
    const int length = shells.cells[axis];
    const double inner = shell > 0 ? shell - 0.5 : 0;
    const double across = shells.radius(mode);
    const double nearest = inner > across ? std::sqrt(inner * inner - across * across) : 0;
    double sum = 0;
    for (auto n = static_cast<int>(nearest / shells.step[axis]); 2 * n <= length; ++n) {
      const double own_shell = shells.shell_of(mode + along(axis, n));
      if (own_shell > shell) {
        break;
      }
      if (own_shell == shell) {
        sum += power(n) + (n > 0 && 2 * n < length ? power(length - n) : 0);
      }
    }
    return sum;
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const int next = (axis + 1) % 3;
    double sum = 0;
    for (int n = modes.range().begin[next]; n < modes.range().end[next]; ++n) {
      sum += power_in_line(along(next, n) + along((axis + 2) % 3, at.y), at.x);
    }
    sums(0, at) = sum;
  }
};

/// Collective. The shells' shares of the mean square of the field that has these `modes`.
std::vector<double> power_by_shell(const Fields& modes, const Mesh& mesh,
                                   const Communicator& ranks) {
  const Shells shells(mesh);
  const auto count = static_cast<int>(shells.count());
  const int axis = mesh.active(2) ? 2 : (mesh.active(1) ? 1 : 0);
  const int last = (axis + 2) % 3;
  const Range planes{{0, modes.range().begin[last], 0}, {count, modes.range().end[last], 1}};
  const Fields sums("lodestone::spectrum::shells", 1, planes);
  for_each("lodestone::spectrum::shells", planes, GatherShell{shells, modes, axis, sums});
  std::vector<double> power = sum_across(sums, 0);
  power.resize(static_cast<std::size_t>(count));
  ranks.reduce(power, Reduction::sum);
  for (double& share : power) {
    share /= mesh.cell_count() * mesh.cell_count();
  }
  return power;
}

}  // namespace

std::vector<HistoryColumns> spectrum_rows(const Summary& spectrum, const Domain& domain,
                                          const NamedFields& fields) {
  const Mesh mesh = domain.mesh().refined(spectrum.level);
  const Communicator& ranks = domain.communicator();
  const Shells shells(mesh);
  std::vector<HistoryColumns> rows;
  rows.reserve(static_cast<std::size_t>(shells.count()));
  for (int shell = 0; shell < shells.count(); ++shell) {
    rows.push_back({{"k", shell * shells.width}, {"power", 0}});
  }
  for (const std::string& name : spectrum.fields) {
    const Fields modes =
        fourier_transform(uniform_field(domain, fields, name, spectrum.level), mesh, ranks);
    const std::vector<double> power = power_by_shell(modes, mesh, ranks);
    for (std::size_t shell = 0; shell < rows.size(); ++shell) {
      rows[shell][1].second += power[shell];
      rows[shell].emplace_back(name, power[shell]);
    }
  }
  return rows;
}

}  // namespace lodestone::detail
