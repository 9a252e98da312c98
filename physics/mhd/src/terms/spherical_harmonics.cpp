#include "terms/spherical_harmonics.hpp"

#include <numbers>

#include "lodestone/loops.hpp"

namespace lodestone::mhd::detail {
namespace {

using Tables = SphericalHarmonics::Tables;
constexpr const char* harmonics_label = "lodestone::mhd::spherical_harmonics";

/// sqrt((l - m)! / (l + m)!) times the associated Legendre function, for every harmonic.
std::vector<double> legendre_at(const Tables& tables, double angle) {
  std::vector<double> values;
  for (int order = 0; order < tables.orders; ++order) {
    const int m = order * tables.order_step;
    double own = 1;
    for (int n = 1; n <= m; ++n) {
      own *= std::sin(angle) * std::sqrt((2 * n - 1.0) / (2 * n));
    }
    double before = 0;
    for (int l = m; l < tables.degrees; ++l) {
      values.push_back(own);
      before = std::exchange(
          own, ((2 * l + 1) * std::cos(angle) * own - std::sqrt(l * l - m * m) * before) /
                   std::sqrt((l + 1) * (l + 1) - m * m));
    }
  }
  return values;
}

/// Their means over a cell, by Gauss's rule of three points.
std::vector<double> mean_legendre(const Tables& tables, double centre, double width) {
  std::vector<double> means(static_cast<std::size_t>(tables.count()));
  double total = 0;
  for (const int point : {-1, 0, 1}) {
    const double angle = centre + 0.5 * width * point * std::sqrt(0.6);
    const double weight = (point == 0 ? 8 : 5) * std::sin(angle);
    std::ranges::transform(means, legendre_at(tables, angle), means.begin(),
                           [weight](double sum, double value) { return sum + weight * value; });
    total += weight;
  }
  std::ranges::transform(means, means.begin(), [total](double sum) { return sum / total; });
  return means;
}

/// Fields over x from `first` to `end`. `column(field, x)` gives the `rows` values along y.
Fields tabulate_columns(int count, int first, int end, int rows,
                        const std::function<std::vector<double>(int, int)>& column) {
  const Fields table(harmonics_label, count, {{first, 0, 0}, {end, rows, 1}});
  for (int field = 0; field < count; ++field) {
    const auto host = Kokkos::create_mirror_view(table.view(field));
    for (int x = first; x < end; ++x) {
      for (int row = 0; const double value : column(field, x)) {
        host(0, row++, x - first) = value;
      }
    }
    Kokkos::deep_copy(table.view(field), host);
  }
  return table;
}

Tables make_tables(const Domain& domain, int highest) {
  const Mesh& mesh = domain.mesh();
  const Block& block = domain.block();
  const int resolved =
      mesh.active(1) ? static_cast<int>(0.5 * std::numbers::pi / mesh.spacing(1)) : 0;
  const int degrees = std::min(highest, resolved) + 1;
  const int step = mesh.active(2) ? SphericalHarmonics::wedges_in_turn(mesh) : degrees;
  Tables tables{
      degrees,     std::min((degrees - 1) / step, (mesh.cells.z - 1) / 2) + 1, step, {}, {}, {},
      block.offset};
  tables.legendre =
      tabulate_columns(2, -1, block.cells.y + 1, tables.count(), [&](int field, int y) {
        const int index = mesh.active(1) ? block.offset.y + y : 0;
        const bool has_mass = field == 1 && y >= 0 && y < block.cells.y;
        return has_mass ? mean_legendre(tables, mesh.centre(1, index), mesh.width(1, index))
                        : legendre_at(tables, mesh.centre(1, index));
      });
  tables.waves = tabulate_columns(2, 0, block.cells.z, tables.orders, [&](int field, int z) {
    std::vector<double> waves;
    for (int order = 0; order < tables.orders; ++order) {
      const double phase = order * step * mesh.centre(2, block.offset.z + z);
      waves.push_back(field == 0 ? std::cos(phase) : std::sin(phase));
    }
    return waves;
  });
  tables.radii = tabulate_columns(1, -1, mesh.cells.x + 1, 1, [&](int /*field*/, int x) {
    return std::vector{std::abs(mesh.centre(0, x))};
  });
  return tables;
}

template <class Real>
void sum_rings(const Tables& tables, const Metric& metric, const BasicFields<Real>& u,
               double copies, const Fields& rings) {
  const int length = tables.waves.range().end.x;
  for_each(
      harmonics_label, rings.range(), KOKKOS_LAMBDA(Index at) {
        double cosines = 0;
        double sines = 0;
        for (int z = 0; z < length; ++z) {
          const Index cell{at.x, at.y, z};
          const double mass = u(0, cell) * metric.volume(cell);
          cosines += mass * tables.waves(0, {z, at.z, 0});
          sines += mass * tables.waves(1, {z, at.z, 0});
        }
        rings(0, at) = copies * cosines;
        rings(1, at) = copies * sines;
      });
}

void sum_shells(const Tables& tables, const Fields& rings, const Fields& shells) {
  const Index cells = rings.range().end;
  for_each(
      harmonics_label, {{}, {cells.x, tables.degrees, tables.orders}}, KOKKOS_LAMBDA(Index at) {
        const int harmonic = tables.first_of(at.z) + at.y;
        for (int part = 0; part < 2 && harmonic < tables.first_of(at.z + 1); ++part) {
          double sum = 0;
          for (int y = 0; y < cells.y; ++y) {
            sum += tables.legendre(1, {y, harmonic, 0}) * rings(part, {at.x, y, at.z});
          }
          shells(part, {tables.offset.x + at.x, harmonic, 0}) = sum;
        }
      });
}

/// Each shell counts as r<^l / r>^(l + 1), from the smaller and the larger of the two radii.
void sum_radially(const Tables& tables, const Fields& shells, const Fields& radial) {
  const int last = radial.range().end.x - 1;
  for_each(
      harmonics_label, {{}, {tables.degrees, tables.orders, 2}}, KOKKOS_LAMBDA(Index at) {
        const int harmonic = tables.first_of(at.y) + at.x;
        if (harmonic >= tables.first_of(at.y + 1)) {
          return;
        }
        const int degree = at.y * tables.order_step + at.x;
        const auto radius = [&](int x) { return tables.radii(0, {x, 0, 0}); };
        const auto own = [&](int x) { return shells(at.z, {x, harmonic, 0}) / radius(x); };
        double sum = 0;
        radial(at.z, {-1, harmonic, 0}) = 0;
        for (int x = 0; x <= last; ++x) {
          sum = sum * std::pow(radius(x - 1) / radius(x), degree + 1) + own(x);
          radial(at.z, {x, harmonic, 0}) = sum;
        }
        sum = 0;
        for (int x = last - 1; x >= -1; --x) {
          sum = (sum + own(x + 1)) * std::pow(radius(x) / radius(x + 1), degree);
          radial(at.z, {x, harmonic, 0}) += sum;
        }
      });
}

void sum_harmonics(const Tables& tables, const Fields& radial, const Range& cells, double constant,
                   const Fields& potential) {
  for_each(
      harmonics_label, cells, KOKKOS_LAMBDA(Index at) {
        double sum = 0;
        for (int order = 0; order < tables.orders; ++order) {
          for (int part = 0; part < 2; ++part) {
            double amplitude = 0;
            for (int n = tables.first_of(order); n < tables.first_of(order + 1); ++n) {
              amplitude +=
                  tables.legendre(0, {at.y, n, 0}) * radial(part, {tables.offset.x + at.x, n, 0});
            }
            sum += (order == 0 ? 1 : 2) * amplitude * tables.waves(part, {at.z, order, 0});
          }
        }
        potential(0, at) = -constant * sum;
      });
}

}  // namespace

int SphericalHarmonics::wedges_in_turn(const Mesh& mesh) {
  const double wedges = 2 * std::numbers::pi / (mesh.upper.z - mesh.lower.z);
  return std::abs(wedges - std::round(wedges)) < 1e-3 * wedges
             ? static_cast<int>(std::round(wedges))
             : 0;
}

SphericalHarmonics::SphericalHarmonics(const Domain& domain, int highest)
    : domain_(&domain),
      tables_(make_tables(domain, highest)),
      copies_(2 * std::numbers::pi / (domain.mesh().upper.z - domain.mesh().lower.z)),
      rings_(harmonics_label, 2, domain.block().interior().with(2, 0, tables_.orders)),
      shells_(harmonics_label, 2, tables_.radii.range().with(1, 0, tables_.count())),
      radial_(harmonics_label, 2, shells_.range()) {}

template <class Real>
void SphericalHarmonics::expand(const BasicFields<Real>& u) {
  sum_rings(tables_, domain_->metric(), u, copies_, rings_);
  set_to_zero(shells_);
  sum_shells(tables_, rings_, shells_);
  adder_.add_up(shells_, 2, domain_->communicator());
  sum_radially(tables_, shells_, radial_);
}

void SphericalHarmonics::evaluate(const Range& cells, double constant,
                                  const Fields& potential) const {
  sum_harmonics(tables_, radial_, cells, constant, potential);
}

template void SphericalHarmonics::expand(const BasicFields<float>&);
template void SphericalHarmonics::expand(const Fields&);

}  // namespace lodestone::mhd::detail
