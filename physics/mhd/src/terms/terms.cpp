#include "terms/term.hpp"

namespace lodestone::mhd::detail {

// Each is defined in the file of its name.
TermKind diffusion_term();
TermKind super_steps_term();
TermKind scalars_term();
TermKind gravity_term();
TermKind changing_gravity_term();
TermKind self_gravity_term();
TermKind rotation_term();
TermKind driving_term();
TermKind sources_term();
TermKind formula_sources_term();
TermKind source_emfs_term();
TermKind bodies_term();
TermKind relaxation_term();

namespace {

std::vector<TermKind> chosen_terms(const Settings& settings) {
  std::vector<TermKind> terms{diffusion_term(),       super_steps_term(),      scalars_term(),
                              gravity_term(),         changing_gravity_term(), self_gravity_term(),
                              rotation_term(),        driving_term(),          sources_term(),
                              formula_sources_term(), source_emfs_term(),      bodies_term(),
                              relaxation_term()};
  std::erase_if(terms, [&](const TermKind& term) { return !term.is_chosen(settings); });
  return terms;
}

}  // namespace

template <class Real>
Terms<Real> make_terms(Workspace& work) {
  Terms<Real> terms;
  for (const TermKind& term : chosen_terms(work.settings)) {
    if constexpr (simd::is_narrow<Real>) {
      terms.push_back(term.make_narrow(work));
    } else {
      terms.push_back(term.make_wide(work));
    }
  }
  return terms;
}

template Terms<float> make_terms(Workspace&);
template Terms<double> make_terms(Workspace&);

double term_bytes(const Settings& settings, const Block& block) {
  double bytes = 0;
  for (const TermKind& term : chosen_terms(settings)) {
    bytes += term.bytes(settings, block);
  }
  return bytes;
}

}  // namespace lodestone::mhd::detail
