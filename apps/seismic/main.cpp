#include <lodestone/seismic.hpp>

int main(int argc, char** argv) {
  return lodestone::run_app(argc, argv, lodestone::seismic::app("lodestone-seismic"));
}
