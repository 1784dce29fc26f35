// Tests state a snippet with its right results in comments, and pass it to one helper.
#pragma once

#include "engine/engine.h"

namespace wavelens::testing {

/// The one engine of the test process.
Engine& engine();

/// Analyses a text as if it were the file `name`, whose extension gives the language.
SnapshotRef snapshotOf(std::string_view text, const Options& options = {}, std::string_view name = "test.s",
                       const FileSystem& files = {});
Options on(std::string_view cpu, std::string_view triple = "amdgcn-amd-amdhsa",
           std::string_view features = "");

/// Requires just the findings that lines ask for with `expect: CODE` or `expect: CODE (information), CODE`,
/// and the figures of each `figure: FUNCTION frameSize=16 vgprs=3`, by their names in the JSON report.
SnapshotRef check(std::string_view text, const Options& options = {}, std::string_view name = "test.s",
                  const FileSystem& files = {});

/// Throws if there is none.
const Diagnostic& diagnosticOf(const Snapshot& snapshot, std::string_view code);
const Function& functionNamed(const Snapshot& snapshot, std::string_view name);
/// The checked text after a fix of the first diagnostic with this code.
std::string fixed(const Snapshot& snapshot, std::string_view code, std::size_t which = 0);
/// Every diagnostic but the hints, as "LINE CODE" or "LINE CODE (information)". One that is given twice is
/// there twice.
std::vector<std::string> findings(const Snapshot& snapshot);

} // namespace wavelens::testing
