#include <lodestone/mhd.hpp>

int main(int argc, char** argv) {
  return lodestone::run_app(argc, argv,
                            lodestone::mhd::app("lodestone-orszag-tang", "orszag_tang_3d"));
}
