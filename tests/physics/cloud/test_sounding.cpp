#include <fmt/format.h>

#include <fstream>

#include "lodestone/cloud/modules.hpp"
#include "support/catch.hpp"

namespace test_sounding {

using lodestone::cloud::Sounding;

Sounding read(const test::Folder& folder, const std::string& text) {
  std::ofstream(folder.path() / "sounding", std::ios::binary) << text;
  return lodestone::cloud::read_sounding(folder.path() / "sounding");
}

TEST_CASE("a malformed sounding is refused with its line") {
  const test::Folder folder;
  const std::string head = "1000 300 14\n100 300 14 0 0\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "sounding:1: the sounding ends"},
      {"1000 300 14\n", "sounding:1: the sounding ends"},
      {"Norman, 3 May\n" + head, "sounding:1: the surface pressure is 'Norman'"},
      {"100000 300 14\n", "sounding:1: the surface pressure is '100000'; give a number from 300"},
      {head + "\n200 300 14 0\n", "sounding:4: found 4 value(s), but this line needs 5"},
      {head + "200 300,5 14 0 0\n", "sounding:3: found 6 value(s)"},
      {head + "200 27 14 0 0\n", "sounding:3: the potential temperature is '27'"},
      {head + "200 300 -999 0 0\n", "sounding:3: the mixing ratio is '-999'"},
      {head + "200 300 14 nan 0\n", "sounding:3: the u is 'nan'"},
      {head + "200m 300 14 0 0\n", "sounding:3: the height is '200m'"},
      {head + "100 300 14 0 0\n", "sounding:3: the height 100 m follows 100 m"},
      {std::string{'1', '\0', '0', '\0'}, "UTF-16"},
      {std::string(5 << 20, '\n'), "larger than 4 MiB"}};
  for (const auto& entry : cases) {
    CHECK(test::mentions(test::message_of([&] { read(folder, entry.first); }), entry.second));
  }
}

TEST_CASE("a random sounding is read back exactly, and a damaged one is read or refused") {
  const test::Folder folder;
  test::Random random(8);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> thetas{300};
    std::string text = "1000 300 14\n";
    for (int level = random.whole(1, 8), height = 0; level > 0; --level) {
      thetas.push_back(random.real(250, 500));
      text += fmt::format("{1}{0}{2}{0}1e1{0}+3{0}-4{3}", random.whole(0, 1) == 0 ? "\t" : " , ",
                          height += random.whole(1, 900), thetas.back(),
                          random.whole(0, 1) == 0 ? "\r\n" : " ! a remark\n\n");
    }
    CHECK(std::ranges::equal(read(folder, text).levels, thetas, {},
                             &lodestone::cloud::Level::potential_temperature));
    text[random.whole(0, static_cast<int>(text.size()) - 1)] =
        static_cast<char>(random.whole(1, 255));
    Sounding damaged;
    const std::string refusal = test::message_of([&] { damaged = read(folder, text); });
    CHECK(std::ranges::is_sorted(damaged.levels, {}, &lodestone::cloud::Level::height));
    CHECK((refusal.empty() || test::mentions(refusal, "sounding:")));
  }
}

}  // namespace test_sounding
