#include <cmath>

#include "input/words.hpp"
#include "lodestone/mesh.hpp"
#include "support/catch.hpp"

using namespace lodestone;

namespace test {
namespace {

const std::string sample =
    "[mesh]\ncells = [8, 4, 1]\nupper = [2, 1.5, 1]\nboundary = [[\"reflecting\", \"outflow\"], "
    "\"periodic\", \"periodic\"]\n";

std::string settings_of(const Input& input) {
  read_mesh(input);
  input.reject_unknown_keys();
  return input.settings();
}

std::string error_in(const std::string& text) {
  return message_of([&] { settings_of(Input::from_text(text, "case.toml")); });
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

TEST_CASE("errors name the file, line, key and remedy") {
  CHECK(error_in(sample + "lowr = [0, 0, 0]") ==
        "case.toml:5: unknown key mesh.lowr; did you mean mesh.lower?");
  CHECK(mentions(error_in(sample + "[mseh]\nlower = 1"), "did you mean mesh.lower?"));
  CHECK(mentions(error_in(sample + "refinement = 2"), "takes boundary, cells, lower, upper"));
  CHECK(mentions(error_in("[mesh]\ncels = [8, 1, 1]"),
                 "case.toml:2: unknown key mesh.cels; did you mean mesh.cells"));
  CHECK(mentions(error_in("mesh.cells = [8, 0, 1]"),
                 "case.toml:1: mesh.cells = [8, 0, 1]: expected three"));
  CHECK(mentions(error_in("mesh.cells = [8, 1.5, 1]"), "whole number"));
  CHECK(mentions(error_in(sample + "lower = [nan, 0, 0]"), "finite"));
  CHECK(mentions(error_in(sample + "lower = [3, 0, 0]"), "must exceed"));
  CHECK(mentions(error_in(sample + "Cells = [1, 2, 3]"), "is also set at case.toml:"));
  CHECK(mentions(error_in(sample + "lower = .5"), "case.toml:5:"));
  CHECK(mentions(error_in(replaced(sample, "outflow", "outflwo")), "did you mean outflow?"));
  CHECK(mentions(error_in(replaced(sample, "outflow", "periodic")), "both ends"));
  CHECK(mentions(error_in(replaced(std::string(100000, 'a'), "a", "a.") + "b = 1"), "dots"));
  CHECK(mentions(error_in(replaced(std::string(100000, 'a'), "a", R"("\",".)") + "b = 1"), "dots"));
}

TEST_CASE("a long list may stand on one line") {
  const Input input = Input::from_text(
      "a.rows = [" + replaced(std::string(5000, 'a'), "a", R"("0.5 1.5", )") + "]");
  CHECK(input.section("a").require<std::vector<std::string>>("rows").size() == 5000);
}

TEST_CASE("a file as people save it gives the clean file's settings") {
  const std::string clean = settings_of(Input::from_text(sample));
  for (const std::string& text :
       {"\xEF\xBB\xBF" + sample, replaced(sample, "\n", "\r\n"), replaced(sample, " ", "\t"),
        replaced(sample, "\n", "  # note\n\n  "),
        replaced(replaced(sample, "[mesh]", "[Mesh]"), "cells", "CELLS"),
        replaced(sample, "outflow", "OutFlow"), replaced(sample, "[8,", "[8.0,")}) {
    CHECK(settings_of(Input::from_text(text)) == clean);
  }
}

TEST_CASE("overrides are TOML or bare words, and come before the file and the defaults") {
  Input input = Input::from_text("a = { x = 1, y = 2 }");
  input.add_defaults("a = { x = 7, y = 7, z = 7, unused = 7 }");
  for (const char* assignment : {"A.X=1e5", "a.word=out/run 2", "a.year=2024",
                                 "a.list=[outflow, periodic]", "a.t={on=true}"}) {
    input.set(assignment);
  }
  const Section keys = input.section("a");
  CHECK(Index{keys.require<int>("x"), keys.require<int>("y"), keys.require<int>("z")} ==
        Index{100000, 2, 7});
  CHECK(keys.require<std::string>("word") == "out/run 2");
  CHECK(keys.require<std::string>("year") == "2024");
  CHECK(keys.require<std::vector<std::string>>("list") ==
        std::vector<std::string>{"outflow", "periodic"});
  CHECK(keys.section("t").require<bool>("on"));
  CHECK_NOTHROW(input.reject_unknown_keys());
  input.set("a.x=3000000000");
  CHECK(mentions(message_of([&] { keys.require<int>("x"); }), "command line: a.x = 3000000000"));
}

TEST_CASE("the settings in force read back as the same values") {
  Random random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const double number = random.real(-1, 1) * std::pow(10.0, random.whole(-30, 30));
    std::string text;
    for (int length = random.whole(0, 12); length > 0; --length) {
      text +=
          random.whole(0, 9) == 0 ? "é" : std::string(1, static_cast<char>(random.whole(1, 127)));
    }
    const Input written;
    written.section("a").get("number", number);
    written.section("a").get("text", text);
    const Section read = Input::from_text(written.settings()).section("a");
    REQUIRE(read.require<double>("number") == number);
    REQUIRE(read.require<std::string>("text") == text);
  }
}

TEST_CASE("damaged text is read or refused with an InputError") {
  const std::string letters = "[]{}=.,\"'#\n -+e0189x_\\\xff";
  Random random(3);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text =
        trial % 2 == 0 ? sample : "mesh.boundary=[[reflecting,outflow],periodic,periodic]";
    for (int edits = random.whole(1, 3); edits > 0; --edits) {
      text[random.whole(0, static_cast<int>(text.size()) - 1)] =
          letters[random.whole(0, static_cast<int>(letters.size()) - 1)];
    }
    const std::string error = message_of([&] {
      Input input = Input::from_text(trial % 2 == 0 ? text : sample);
      input.set(trial % 2 == 0 ? "mesh.lower=[0,0,0]" : text);
      settings_of(input);
    });
    refused += error.empty() ? 0 : 1;
  }
  CHECK(refused > 2500);
}

TEST_CASE("edit distance counts a swap as one") {
  CHECK(detail::edit_distance("gamma", "gamam") == 1);
  CHECK(detail::edit_distance("kitten", "sitting") == 3);
  CHECK(detail::edit_distance("", "cfl") == 3);
}

}  // namespace test
