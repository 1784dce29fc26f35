// What scripts/tidy.py precompiles. A header that is missing here only costs time in each file that has it.
//
// LLVM's headers stay out. Many declare a class again after its definition, and that hides the members of a
// class such as StringRef from readability-container-size-empty.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#ifdef GTEST_HAS_PTHREAD // Set for the tests alone.
#include <gmock/gmock.h>
#endif
