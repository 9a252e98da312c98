#include <lodestone/cloud.hpp>

int main(int argc, char** argv) {
  return lodestone::run_app(argc, argv, lodestone::cloud::app("lodestone-cloud"));
}
