// What the run found, in words.
#pragma once

#include "workgroup/workgroup.h"

namespace wavelens::workgroup {

/// "byte 4" or "bytes 4 to 7".
std::string describe(Bytes bytes);
/// "256" or "16 x 16".
std::string describeSize(const Launch& launch);
/// "wave 2 reads bytes 256 to 259, which wave 0 writes on line 57".
std::string witnessOf(const Program& program, const Race& race);

} // namespace wavelens::workgroup
