# One test binary for the units, the command line and the protocol; one fuzzer for each file of tests/fuzz.
find_package(GTest REQUIRED)
find_library(WAVELENS_RAPIDCHECK rapidcheck REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/unit/*.cpp tests/cli/*.cpp tests/lsp/*.cpp)
add_executable(wavelens-tests ${test_sources})
target_include_directories(wavelens-tests PRIVATE tests)
target_compile_definitions(wavelens-tests PRIVATE WAVELENS_LLVM_TOOLS="${llvm_tools}")
target_link_libraries(wavelens-tests PRIVATE wavelens-core GTest::gmock ${WAVELENS_RAPIDCHECK})
if(NOT WAVELENS_SANITIZE)
  # Test bodies are long and run once, so optimising them only slows the build.
  target_compile_options(wavelens-tests PRIVATE -O0)
endif()
set_source_files_properties(tests/unit/support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
                            "WAVELENS_ROOT=\"${PROJECT_SOURCE_DIR}\";WAVELENS_BINARY=\"$<TARGET_FILE:wavelens>\"")
add_dependencies(wavelens-tests wavelens)
include(GoogleTest)
gtest_discover_tests(wavelens-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

if(WAVELENS_SANITIZE MATCHES "fuzzer")
  file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*.cpp)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(fuzz-${name} ${source})
    target_link_libraries(fuzz-${name} PRIVATE wavelens-core)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
