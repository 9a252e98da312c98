#include <lodestone/aero.hpp>

int main(int argc, char** argv) {
  return lodestone::run_app(argc, argv, lodestone::aero::app("lodestone-aero"));
}
