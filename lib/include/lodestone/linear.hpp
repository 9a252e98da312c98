#pragma once

// The linear algebra of lodestone::core.

#include "lodestone/linear/block_tridiagonal.hpp"
#include "lodestone/linear/fourier.hpp"
#include "lodestone/linear/krylov.hpp"
#include "lodestone/linear/multigrid.hpp"
#include "lodestone/linear/pencils.hpp"
#include "lodestone/linear/stencil_matrix.hpp"
#include "lodestone/linear/tree_laplacian.hpp"
