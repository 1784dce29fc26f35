#include "workgroup/words.h"

#include "text/strings.h"

namespace wavelens::workgroup {

std::string describe(Bytes bytes) {
  return bytes.end == bytes.begin + 1 ? concat("byte ", bytes.begin)
                                      : concat("bytes ", bytes.begin, " to ", bytes.end - 1);
}

std::string describeSize(const Launch& launch) {
  const auto [x, y, z] = launch.size;
  return concat(x, y * z > 1 ? concat(" x ", y) : "", z > 1 ? concat(" x ", z) : "");
}

std::string witnessOf(const Program& program, const Race& race) {
  const auto verbOf = [](const Race::Side& side) { return side.writes ? " writes " : " reads "; };
  const bool isOneWave = race.earlier.wave == race.later.wave;
  const std::string place = program.describe(program.instructions[race.earlier.instruction].site);
  return concat("wave ", race.later.wave, verbOf(race.later), describe(race.bytes),
                !race.isLds       ? " behind a global pointer"
                : race.isRelative ? " behind an address in LDS"
                                  : "",
                ", which ", isOneWave ? "it" : concat("wave ", race.earlier.wave), verbOf(race.earlier),
                race.earlier.instruction == race.later.instruction
                    ? "here too"
                    : concat(place.starts_with("line") ? "on " : "at ", place));
}

} // namespace wavelens::workgroup
