# LLVM 22's AMDGPU target and Clang's preprocessor, linked statically so that the binary needs no LLVM on the machine.
find_program(WAVELENS_LLVM_CONFIG llvm-config-22 REQUIRED)

function(llvm_config result)
  execute_process(COMMAND ${WAVELENS_LLVM_CONFIG} --link-static ${ARGN}
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${result} ${output} PARENT_SCOPE)
endfunction()

llvm_config(llvm_include --includedir)
llvm_config(llvm_tools --bindir)
llvm_config(llvm_libraries --libfiles amdgpu asmparser irreader mirparser object passes supportlsp)
list(FILTER llvm_libraries EXCLUDE REGEX "Polly")
llvm_config(llvm_library_folder --libdir)
find_library(WAVELENS_CLANG_LEX libclangLex.a PATHS ${llvm_library_folder} NO_DEFAULT_PATH REQUIRED)
find_library(WAVELENS_CLANG_BASIC libclangBasic.a PATHS ${llvm_library_folder} NO_DEFAULT_PATH REQUIRED)
list(PREPEND llvm_libraries ${WAVELENS_CLANG_LEX} ${WAVELENS_CLANG_BASIC})
find_library(WAVELENS_ZLIB libz.a REQUIRED)
find_library(WAVELENS_ZSTD libzstd.a REQUIRED)

add_library(wavelens-llvm INTERFACE)
target_include_directories(wavelens-llvm SYSTEM INTERFACE ${llvm_include})
target_link_libraries(wavelens-llvm INTERFACE ${llvm_libraries} ${WAVELENS_ZLIB} ${WAVELENS_ZSTD} ${CMAKE_DL_LIBS})

# Sends LLVM's own calls of one of its functions to a definition of ours.
function(wrap_llvm symbol)
  target_link_options(wavelens-llvm INTERFACE LINKER:--wrap=${symbol} LINKER:--undefined=__wrap_${symbol})
endfunction()
# For server/backend/assembly/expansions.cpp.
wrap_llvm(_ZN4llvm12MemoryBuffer16getMemBufferCopyENS_9StringRefERKNS_5TwineE)
# For server/backend/codegen/mir_reader.cpp.
wrap_llvm(_ZNK4llvm15MachineFunction6verifyEPNS_4PassEPKcPNS_11raw_ostreamEb)
