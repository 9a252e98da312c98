// Means over the layers of a mesh, weighted by volume.

#include "lodestone/loops.hpp"
#include "remap/remap.hpp"
#include "summaries/summaries.hpp"
#include "summaries/sums.hpp"

namespace lodestone::detail {
namespace {

void multiply_by(const Fields& volumes, const Fields& values) {
  for_each(
      "lodestone::profile::weigh", values.range(),
      KOKKOS_LAMBDA(Index at) { values(0, at) *= volumes(0, at); });
}

/// The layers of a profile's own level, and how those of every level of the blocks lie among them.
class Layers {
 public:
  Layers(const Summary& profile, const Domain& domain)
      : domain_(&domain), axis_(profile.axis), mesh_(domain.mesh().refined(profile.level)) {
    for (int level = 0; level <= domain.finest_level(); ++level) {
      const Remap remap(domain.mesh(level), mesh_, {{}, mesh_.cells});
      levels_.emplace_back(remap, axis_, remap.volume_weight(axis_), Range{});
    }
  }

  int count() const { return mesh_.cells[axis_]; }
  double centre(int layer) const { return mesh_.centre(axis_, layer); }

  /// Collective. The sum in each layer of what the cells hold. A coarser cell is shared by volume.
  std::vector<double> totals(const Fields& amounts) const {
    const std::vector<std::vector<double>> by_level = totals_by_level(amounts);
    std::vector<double> sums(static_cast<std::size_t>(count()));
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      for (int layer = 0; layer < count(); ++layer) {
        for (const Overlap& part : levels_[level].overlaps(layer)) {
          sums[layer] += part.size * by_level[level][part.cell];
        }
      }
    }
    domain_->communicator().reduce(sums, Reduction::sum);
    return sums;
  }

 private:
  std::vector<std::vector<double>> totals_by_level(const Fields& amounts) const {
    std::vector<std::vector<double>> by_level;
    by_level.reserve(levels_.size());
    for (int level = 0; level <= domain_->finest_level(); ++level) {
      by_level.emplace_back(domain_->mesh(level).cells[axis_]);
    }
    const std::vector<double> lines = sum_across(amounts, axis_);
    const auto length = static_cast<std::size_t>(domain_->block().cells[axis_]);
    for (std::size_t n = 0; n < lines.size(); ++n) {
      const Placement& place = domain_->placements()[n / length];
      by_level[place.level][place.offset[axis_] + n % length] += lines[n];
    }
    return by_level;
  }

  const Domain* domain_;
  int axis_;
  Mesh mesh_;
  std::vector<WeightedAxis> levels_;
};

}  // namespace

std::vector<HistoryColumns> profile_rows(const Summary& profile, const Domain& domain,
                                         const NamedFields& fields) {
  const Layers layers(profile, domain);
  const Fields volumes("lodestone::profile::volumes", 1, domain.block().interior());
  fields.copy_volumes(domain, volumes);
  const std::vector<double> layer_volumes = layers.totals(volumes);
  std::vector<HistoryColumns> rows(layer_volumes.size());
  for (int layer = 0; layer < layers.count(); ++layer) {
    rows[layer].emplace_back(std::string(1, "xyz"[profile.axis]), layers.centre(layer));
  }
  const Fields values("lodestone::profile::values", 1, volumes.range());
  for (const std::string& name : profile.fields) {
    fields.copy(domain, name, values);
    multiply_by(volumes, values);
    const std::vector<double> totals = layers.totals(values);
    for (int layer = 0; layer < layers.count(); ++layer) {
      rows[layer].emplace_back(name, totals[layer] / layer_volumes[layer]);
    }
  }
  return rows;
}

}  // namespace lodestone::detail
