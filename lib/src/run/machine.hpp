#pragma once

#include <string>

#include "lodestone/communicator.hpp"

namespace lodestone::detail {

bool mpi_accepts_device_pointers();
bool mpi_allows_threads();

/// Bytes that this node and the process's control group allow.
double host_memory();
/// Free bytes on this rank's GPU; 0 without one.
double gpu_memory();

/// Gives each rank of a node its own GPU and a share of the cores, unless the user's environment
/// says otherwise. Call before Kokkos is initialised.
void share_node(const Communicator& node);

/// Such as "OpenMP with 2 threads".
std::string describe_backend();

}  // namespace lodestone::detail
