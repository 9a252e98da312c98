#include "run/regridder.hpp"

#include <fmt/format.h>

#include "grid/block_mesh.hpp"
#include "particles/files.hpp"
#include "run/memory.hpp"
#include "run/phase.hpp"

namespace lodestone::detail {
namespace {

/// The level that each leaf should have at least.
std::vector<int> levels_requested(const Tree& tree, const std::vector<Requests>& requests,
                                  int finest) {
  std::vector<int> levels(requests.size());
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const Requests& own = requests[leaf];
    const auto ask = [&](int of, Index direction) {
      const int level = tree[leaf].level + (has(own.finer, direction) ? 1 : 0);
      levels[of] = has(own.no_coarser, direction) ? std::max(levels[of], std::min(level, finest))
                                                  : levels[of];
    };
    if (own.no_coarser == 0) {
      continue;
    }
    ask(leaf, {});
    // A neighbour that is coarser needs no keeping, and splits only for a cell that asks for more.
    for (const Neighbour& other : tree.neighbours(leaf)) {
      if (other.level >= tree[leaf].level || has(own.finer, other.direction)) {
        ask(other.leaf, other.direction);
      }
    }
  }
  return levels;
}

}  // namespace

Regridder::Regridder(const Plan& plan, Domain& domain)
    : plan_(&plan), settings_(plan.refinement.get()), domain_(&domain) {}

std::vector<Leaf> Regridder::next_leaves(Tree& tree, double time, bool may_merge) {
  std::vector<int> levels(static_cast<std::size_t>(tree.size()));
  plan_->solver->prepare_regrid(*domain_);
  if (!settings_->criteria.empty()) {
    if (!survey_) {
      survey_.emplace(*settings_, *domain_);
    }
    levels =
        levels_requested(tree, survey_->ask(*domain_, *plan_->fields, time), settings_->levels);
  }
  std::vector<Wish> wishes;
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const int wanted = std::max(levels[leaf], settings_->least_level(tree, tree[leaf]));
    const bool calm = may_merge && wanted < tree[leaf].level;
    tree.set_calm_checks(leaf,
                         calm ? std::min(tree[leaf].calm_checks + 1, settings_->patience) : 0);
    const Wish otherwise = tree[leaf].calm_checks >= settings_->patience ? Wish::merge : Wish::stay;
    wishes.push_back(wanted > tree[leaf].level ? Wish::split : otherwise);
  }
  return tree.adapted(wishes);
}

std::string Regridder::find_shortage(const Tree& next) const {
  const std::string remedy = "lower refinement.levels, raise a criterion's refine_above";
  if (next.size() > settings_->most_blocks) {
    return fmt::format(
        "the mesh needs {} blocks, but refinement.max_blocks is {}; {}, or raise that limit",
        next.size(), settings_->most_blocks, remedy);
  }
  const Communicator& ranks = domain_->communicator();
  const MemoryNeed need = memory_for(*plan_, plan_->block_of(ranks.rank(), next));
  const double held = memory_for(*plan_, domain_->block()).fields;
  const std::string shortage = find_memory_shortage(need, ranks, held);
  return shortage.empty() ? ""
                          : fmt::format("with {} blocks {}; {}, or use more nodes", next.size(),
                                        shortage, remedy);
}

void Regridder::carry_state_to(Tree next, double time) {
  Solver& solver = *plan_->solver;
  survey_.reset();
  solver.release();
  const auto has_merged = [&, &tree = domain_->blocks().tree()](const Leaf& leaf) {
    return tree.find_holder(leaf.level, leaf.at) < 0;
  };
  Fields guide =
      std::ranges::any_of(next.leaves(), has_merged) ? solver.regrid_guide(*domain_) : Fields();
  domain_->regrid(std::move(next), guide, [&](const LevelCrossing& cells) {
    solver.mend_new_blocks(*domain_, cells, guide);
  });
  guide = {};
  rehome_particles(solver, *domain_);
  solver.allocate(*domain_);
  solver.state_changed(*domain_, time);
}

void Regridder::refine_start(const Counters& counters, const Scalars& scalars) {
  Solver& solver = *plan_->solver;
  const bool interpolates = domain_->has_loaded();
  while (true) {
    Tree& tree = domain_->blocks().tree();
    Tree next = tree.with(next_leaves(tree, 0, false));
    if (!interpolates) {
      next = settings_->with_regions(std::move(next));
    }
    if (tree.has_same(next.leaves())) {
      return;
    }
    if (const std::string shortage = find_shortage(next); !shortage.empty()) {
      plan_->keys.section("refinement").reject("levels", "at the start " + shortage);
    }
    if (interpolates) {
      carry_state_to(std::move(next), 0);
      continue;
    }
    survey_.reset();
    solver.release();
    domain_->reset(std::move(next));
    solver.counters() = counters;
    solver.scalars() = scalars;
    solver.allocate(*domain_);
    solver.initialize(*domain_);
    solver.state_changed(*domain_, 0);
  }
}

Regridder::Outcome Regridder::adapt(std::int64_t step, double time) {
  if (settled_ || step % settings_->interval != 0) {
    return {};
  }
  const Phase phase("regridding");
  Tree& tree = domain_->blocks().tree();
  std::vector<Leaf> leaves = next_leaves(tree, time, true);
  if (tree.has_same(leaves)) {
    settled_ = settings_->criteria.empty();
    return {};
  }
  Tree next = tree.with(std::move(leaves));
  std::string shortage = find_shortage(next);
  if (shortage.empty()) {
    carry_state_to(std::move(next), time);
  }
  return {shortage.empty(), shortage};
}

std::string describe_blocks(const Tree& tree) {
  std::string text = fmt::format("{} block(s)", tree.size());
  for (int level = 0; level <= tree.finest_level() && tree.finest_level() > 0; ++level) {
    text += fmt::format("{} {} at level {}", level == 0 ? ":" : ",",
                        std::ranges::count(tree.leaves(), level, &Leaf::level), level);
  }
  return text;
}

std::string describe_tree(const Plan& plan) {
  const RefinementSettings& settings = *plan.refinement;
  std::string text = fmt::format("# {}; {:.0f} cells\n", describe_blocks(*plan.first_tree),
                                 plan.first_tree->cell_count());
  if (!settings.criteria.empty()) {
    auto bytes_of = [&, blocks = plan.block_of(0)](int count) mutable {
      blocks.count = count;
      return memory_for(plan, blocks).fields;
    };
    text += fmt::format("# the criteria will add blocks, up to {:.0f} in all; each takes {}\n",
                        settings.mesh.refined(settings.levels).cell_count() /
                            static_cast<double>(Range{{}, settings.block}.size()),
                        describe_bytes(bytes_of(2) - bytes_of(1)));
  }
  return text;
}

}  // namespace lodestone::detail
