#define CATCH_CONFIG_RUNNER
#include "lodestone/app.hpp"
#include "support/catch.hpp"

int main(int argc, char** argv) {
  return lodestone::run_main(argc, argv, [&] { return Catch::Session().run(argc, argv); });
}
