// The test binary is also the process that its own workers are forked from.
#include "backend/worker/worker.h"

#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  wavelens::serveWorkersIfAsked(argc, argv);
  // Property tests are seeded, unless the caller picks a seed.
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
