#include <lodestone/solar.hpp>

int main(int argc, char** argv) {
  return lodestone::run_app(argc, argv, lodestone::solar::app("lodestone-solar"));
}
