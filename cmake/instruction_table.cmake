# Which GPUs have each mnemonic, and how each opcode is written. Only LLVM's assembler and printer know, and
# neither runs in the server's process, so a tool asks them once, here.
file(GLOB table_tool_sources CONFIGURE_DEPENDS tools/instruction_table/*.cpp)
add_executable(instruction-table ${table_tool_sources})
target_link_libraries(instruction-table PRIVATE ${llvm_libraries} ${WAVELENS_ZLIB} ${WAVELENS_ZSTD} ${CMAKE_DL_LIBS})
target_include_directories(instruction-table PRIVATE server)
target_include_directories(instruction-table SYSTEM PRIVATE ${llvm_include})
set_target_properties(instruction-table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

set(instruction_table ${PROJECT_BINARY_DIR}/instruction_table.cpp)
add_custom_command(OUTPUT ${instruction_table} COMMAND instruction-table ${instruction_table}
                   DEPENDS instruction-table COMMENT "Reading LLVM's AMDGPU instructions")
target_sources(wavelens-core PRIVATE ${instruction_table})
