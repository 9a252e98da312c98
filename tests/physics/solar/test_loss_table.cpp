#include <fstream>

#include "lodestone/solar.hpp"
#include "support/catch.hpp"

using namespace lodestone;

namespace test {
namespace {

solar::LossCurve parse(const Folder& folder, const std::string& text) {
  const std::filesystem::path path = folder.path() / "losses.dat";
  std::ofstream(path, std::ios::binary) << text;
  Input input;
  input.set("table.path=" + path.string());
  return solar::builtin_modules().losses.make("table", input.section("table"));
}

/// A table whose loss is the square of its temperature, spaced at random.
std::string squares(Random& random, int rows) {
  const auto pick = [&](std::array<const char*, 3> choices) {
    return choices.at(random.whole(0, 2));
  };
  const auto line_end = [&] { return pick({"\n", " \r\n", "\n\t\n"}); };
  std::string text = pick({"", "\xef\xbb\xbf", "\n  "}) + std::to_string(rows);
  for (int row = 1; row <= rows; ++row) {
    text += line_end() + std::to_string(row) + pick({"", ".0", "E+00"}) + pick({" ", "\t", "   "}) +
            std::to_string(row * row);
  }
  return text + pick({"", "\n", "\r\n\r\n"});
}

}  // namespace

TEST_CASE("a loss table reads the same however it is spaced") {
  const Folder folder;
  Random random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const int rows = random.whole(2, 9);
    const solar::LossCurve curve = parse(folder, squares(random, rows));
    REQUIRE(std::ssize(curve) == rows - 1);
    CHECK(curve.back().to == rows);
    CHECK(std::abs(curve.back().exponent - 2) + std::abs(curve.back().log_factor) < 1e-13);
  }
}

TEST_CASE("a stray character in a loss table is refused with a line") {
  const Folder folder;
  Random random(6);
  const std::string strays = ",;xD\"\xff";
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = squares(random, 4);
    text.insert(random.whole(0, static_cast<int>(text.size())), 1, strays.at(random.whole(0, 5)));
    CHECK(mentions(message_of([&] { parse(folder, text); }), "losses.dat:"));
  }
}

}  // namespace test
