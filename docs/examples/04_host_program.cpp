// A program that owns MPI and Kokkos. Each half of its ranks steps a blast wave of its own, until
// the density has doubled somewhere.

#include <iostream>
#include <lodestone/mhd.hpp>

using namespace lodestone;

double peak_density(const Domain& domain) {
  const Fields u = domain.state();
  const double local = max_over(
      "host::peak", domain.block().interior(),
      KOKKOS_LAMBDA(Index at) { return u(mhd::state::density, at); });
  return domain.communicator().reduce(local, Reduction::max);
}

void run_member(int member, MPI_Comm ranks) {
  Input input = Input::from_text("problem.name = 'blast'\noutput.enabled = false");
  input.set("problem.inner_pressure=" + std::to_string(10 + 30 * member));
  Simulation simulation(input, mhd::solver(), {.communicator = ranks, .log = nullptr});
  while (!simulation.finished() && peak_density(simulation.domain()) < 2) {
    simulation.step();
  }
  if (simulation.domain().communicator().rank() == 0) {
    std::cout << "member " + std::to_string(member) +
                     " doubled at t = " + std::to_string(simulation.time()) + "\n";
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
  try {
    run_member(rank % 2, group);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_free(&group);
  Kokkos::finalize();
  MPI_Finalize();
}
