#pragma once

// Particles for any solver. They lie on the device, with the rank whose block holds them. The run
// loop writes them to snapshots and checkpoints, and hands them on when blocks move.

#include "lodestone/particles/deposit.hpp"
#include "lodestone/particles/seeding.hpp"
