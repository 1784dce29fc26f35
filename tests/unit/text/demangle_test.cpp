#include "text/demangle.h"
#include "text/strings.h"

#include <gtest/gtest.h>

namespace wavelens {
namespace {

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i)
    text += piece;
  return text;
}

TEST(Demangle, GivesTheSignatureOrOnlyTheName) {
  constexpr std::string_view Symbol = "_ZN2ck5spillIfLi96EEEvPNS_4TileIT_XT0_EEEPKS2_i";
  EXPECT_EQ(demangled(Symbol), "void ck::spill<float, 96>(ck::Tile<float, 96>*, float const*, int)");
  EXPECT_EQ(qualifiedName(Symbol), "ck::spill<float, 96>");
  EXPECT_EQ(shortName(Symbol), "ck::spill<float, 96>");
  EXPECT_EQ(shortName("_Z4pickPfi.1"), "pick.1");
}

TEST(Demangle, LeavesOtherNamesWhole) {
  for (const std::string& name :
       std::vector<std::string>{"", "f", "i", "_Z", "_Z9x", repeated("gemm_", 40)}) {
    EXPECT_EQ(demangled(name), name);
    EXPECT_EQ(shortName(name), name);
  }
}

TEST(Demangle, DropsNamespacesFirst) {
  EXPECT_EQ(shortName("_ZN6detail4gemmINS_4TileILi8EEEEEvv", 20), "gemm<Tile<8>>");
}

TEST(Demangle, DropsInnerArgumentsBeforeItCuts) {
  constexpr std::string_view Symbol = "_Z4gemmI4TileI5ShapeILi128ELi256ELi64EEELi12345EEvv";
  EXPECT_EQ(shortName(Symbol), "gemm<Tile<Shape<128, 256, 64>>, 12345>");
  EXPECT_EQ(shortName(Symbol, 30), "gemm<Tile<Shape<...>>, 12345>");
  EXPECT_EQ(shortName(Symbol, 22), "gemm<Tile<...>, 12345>");
  EXPECT_EQ(shortName(Symbol, 15), "gemm<Tile...45>");
}

TEST(Demangle, CutsBetweenCharacters) {
  EXPECT_EQ(shortName(concat("_Z40", repeated("é", 20), "v"), 15), "éééé...é");
}

TEST(Demangle, GivesUpOnDeepNames) {
  for (const std::string_view step : {"P", "U1a", "N1aI", "Dtng", "Z", "1aIJ", "DTildi1a"})
    for (const std::size_t count : {1500, 100'000}) {
      const std::string name = concat("_Z1f", repeated(step, count), "i");
      EXPECT_EQ(demangled(name), name) << step;
    }
}

TEST(Demangle, GivesUpOnANameThatDoublesAtEachStep) {
  std::string name = "_Z1f1aIiiE";
  for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
    name += concat("S_IS", last, "_S", last, "_E");
  EXPECT_EQ(demangled(name), name);
  EXPECT_EQ(shortName(name), "f");
}

} // namespace
} // namespace wavelens
