# Compiler and linker flags for every target.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# Clang reports a deprecation inside GCC 12's own std::stable_sort.
add_compile_options(-Wno-deprecated-declarations)

find_program(WAVELENS_LLD ld.lld-22)
if(WAVELENS_LLD AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(--ld-path=${WAVELENS_LLD})
endif()
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

if(WAVELENS_SANITIZE)
  add_compile_options(-fsanitize=${WAVELENS_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WAVELENS_SANITIZE})
else()
  # Relocating LLVM's tables at each start would cost more than checking a small file.
  add_compile_options(-fno-pie)
  add_link_options(-no-pie -static-libstdc++ -static-libgcc)
endif()
