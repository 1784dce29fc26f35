# Fails the build if a layer of server/ includes one that it must not know. Each line names a layer, then those that it
# builds on; it may also include all that they may.
cmake_minimum_required(VERSION 3.25)
set(layers
    "support"
    "text"
    "diagnostics text"
    "target diagnostics support"
    "isa target"
    "program isa"
    "flow program"
    "analysis flow"
    "timing analysis"
    "workgroup timing"
    "cycles workgroup"
    "fixes timing"
    "advice workgroup"
    "checks fixes cycles advice"
    "syntax isa"
    "reference isa"
    "backend program reference"
    "engine backend checks"
    "features engine syntax"
    "lsp features"
    "cli engine")

foreach(line IN LISTS layers)
  separate_arguments(below UNIX_COMMAND ${line})
  list(POP_FRONT below layer)
  set(known_${layer} ${layer})
  foreach(other IN LISTS below)
    list(APPEND known_${layer} ${known_${other}})
  endforeach()
endforeach()

file(GLOB_RECURSE files RELATIVE ${SERVER} ${SERVER}/*.h ${SERVER}/*.cpp)
list(FILTER files INCLUDE REGEX "/")
foreach(file IN LISTS files)
  string(REGEX MATCH "^[^/]+" layer ${file})
  file(STRINGS ${SERVER}/${file} lines REGEX "^#include \"|namespace (llvm::)?AMDGPU {|textAt\\(|[.>]text\\(\\)|mnemonic.*\"")
  foreach(line IN LISTS lines)
    if(line MATCHES "^#include \"([a-z]+)/")
      if(NOT CMAKE_MATCH_1 IN_LIST known_${layer} AND NOT CMAKE_MATCH_1 STREQUAL "llvm")
        message(SEND_ERROR "server/${file}: ${layer}/ must not know ${CMAKE_MATCH_1}/; see cmake/layers.cmake")
      endif()
    elseif(line MATCHES "AMDGPU {" AND NOT file STREQUAL "target/llvm_private.h")
      message(SEND_ERROR "server/${file}: LLVM's private functions are declared in target/llvm_private.h")
    elseif(layer MATCHES "^(flow|analysis|timing|workgroup|advice|cycles|checks)$" AND line MATCHES "textAt|text\\(\\)|mnemonic(\\.| [=!]= \"|, [{]?\"[a-z_])")
      message(SEND_ERROR "server/${file}: ask isa/ or program/, not the text:\n${line}")
    endif()
  endforeach()
endforeach()
