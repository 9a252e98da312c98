#include "run/mesh_survey.hpp"

#include "grid/block_mesh.hpp"
#include "lodestone/loops.hpp"

namespace lodestone::detail {
namespace {

int most_watched_fields(const RefinementSettings& settings) {
  int most = 0;
  for (const ChosenCriterion& criterion : settings.criteria) {
    int fields = 0;
    for (const auto& names : criterion.quantities) {
      fields += static_cast<int>(names.size());
    }
    most = std::max(most, fields);
  }
  return most;
}

Range surveyed_cells(const Block& block) {
  return block.interior().grown(
      {block.active(0) ? 1 : 0, block.active(1) ? 1 : 0, block.active(2) ? 1 : 0});
}

double noise_of(const Domain& domain, const Fields& values, int first, int components) {
  using Ends = std::array<double, 2>;
  Ends ends = reduce(
      "lodestone::refinement::range", domain.block().interior(), Ends{-HUGE_VAL, 0},
      KOKKOS_LAMBDA(Index at) {
        double size = 0;
        for (int part = 0; part < components; ++part) {
          size = simd::max(size, simd::abs(values(first + part, at)));
        }
        return Ends{-values(first, at), size};
      },
      EachLarger{});
  domain.communicator().reduce(ends, Reduction::max);
  const bool positive_everywhere = components == 1 && -ends[0] > 1e-15 * ends[1];
  return positive_everywhere ? 0 : 1e-3 * ends[1];
}

struct AskCriterion {
  Fields values;
  Metric metric;
  const Quantity* quantities;
  int count;
  double time;
  DeviceRef<Criterion> criterion;
  double refine_above;
  double coarsen_below;
  Range far_from_sides;
  Requests* requests;

  /// The cell's own block, and those within the margin of it.
  LODESTONE_INLINE Directions blocks_near(Index at) const {
    const auto widened = [&](Directions set, int axis, int shift) {
      return set | (at[axis] < far_from_sides.begin[axis] ? set >> shift : 0) |
             (at[axis] >= far_from_sides.end[axis] ? set << shift : 0);
    };
    return widened(widened(widened(only({}), 0, 1), 1, 3), 2, 9);
  }

  LODESTONE_INLINE static void add(Directions& requested, Directions more) {
    if ((*static_cast<volatile Directions*>(&requested) & more) != more) {
      Kokkos::atomic_fetch_or(&requested, more);
    }
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    const double indicator =
        criterion->indicator(Stencil(values, metric, quantities, count, at, time));
    if (indicator >= coarsen_below) {
      add(requests[at.block].no_coarser, blocks_near(at));
    }
    if (indicator > refine_above) {
      add(requests[at.block].finer, blocks_near(at));
    }
  }
};

}  // namespace

MeshSurvey::MeshSurvey(const RefinementSettings& settings, const Domain& domain)
    : settings_(&settings),
      values_("lodestone::refinement::values", most_watched_fields(settings),
              surveyed_cells(domain.block())),
      quantities_("lodestone::refinement::quantities", values_.count()),
      requests_("lodestone::refinement::requests", domain.block().count) {}

double MeshSurvey::bytes(const RefinementSettings& settings, const Block& block) {
  return sizeof(double) *
         static_cast<double>(most_watched_fields(settings) * surveyed_cells(block).size());
}

std::vector<Quantity> MeshSurvey::load(const ChosenCriterion& criterion, const Domain& domain,
                                       const NamedFields& fields) const {
  std::vector<Quantity> quantities;
  int next = 0;
  for (const auto& names : criterion.quantities) {
    const int first = next;
    for (const std::string& name : names) {
      fields.copy(domain, name, Fields(values_.data(next++), 1, values_.range()));
    }
    quantities.push_back({first, next - first, noise_of(domain, values_, first, next - first)});
  }
  return quantities;
}

std::vector<Requests> MeshSurvey::ask(const Domain& domain, NamedFields& fields,
                                      double time) const {
  const Block& block = domain.block();
  const Tree& tree = domain.blocks().tree();
  const auto requests = Kokkos::create_mirror_view(requests_);
  std::fill_n(requests.data(), requests.size(), Requests{});
  Kokkos::deep_copy(requests_, requests);
  const auto quantities = Kokkos::create_mirror_view(quantities_);
  fields.prepare(domain, time);
  for (const ChosenCriterion& criterion : settings_->criteria) {
    std::ranges::copy(load(criterion, domain, fields), quantities.data());
    Kokkos::deep_copy(quantities_, quantities);
    for_each(
        "lodestone::refinement::criterion", block.interior(),
        AskCriterion{values_, domain.metric(), quantities_.data(),
                     static_cast<int>(criterion.quantities.size()), time, criterion.module.device(),
                     criterion.refine_above, criterion.coarsen_below,
                     block.interior().grown(-settings_->margin * tree.active()), requests_.data()});
  }
  Kokkos::deep_copy(requests, requests_);
  std::vector<Requests> all(static_cast<std::size_t>(tree.size()));
  std::copy_n(requests.data(), requests.size(),
              all.begin() + domain.blocks().here().first_leaf(tree));
  if (const Communicator& ranks = domain.communicator(); ranks.size() > 1) {
    MPI_Allreduce(MPI_IN_PLACE, all.data(), 2 * tree.size(), MPI_UINT32_T, MPI_BOR, ranks.handle());
  }
  return all;
}

}  // namespace lodestone::detail
