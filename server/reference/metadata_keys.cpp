// The keys of HSA and PAL metadata, by the map that they stand in.
#include "reference/settings.h"

#include "reference/glossary.h"
#include "text/strings.h"

namespace wavelens::reference {
namespace {

constexpr std::string_view Required;
constexpr std::string_view Boolean = "true or false";
constexpr std::string_view Count = "0 or more";
constexpr std::string_view Text = "a string";
constexpr std::string_view Map = "a map";
constexpr std::string_view Hash = "two 64-bit integers";

struct Key {
  std::string_view names;
  std::string_view meaning;
  std::string_view range = Boolean;
  std::string_view byDefault = range == Boolean ? "false" : "not stated";
};

constexpr Key HsaTop[]{
    {"amdhsa.version", "The version of the metadata: [1, 1] for code object v4, [1, 2] from v5.",
     "two integers", Required},
    {"amdhsa.target", "The triple and the GPU, as in .amdgcn_target.", Text},
    {"amdhsa.printf", "For each call of printf, its id, the sizes of its arguments and its format.",
     "a list of strings"},
    {"amdhsa.kernels", "One entry for each kernel.", "a list of maps", Required},
};

constexpr Key HsaKernel[]{
    {".name", "The kernel's name in its source.", Text, Required},
    {".symbol", "The symbol of the kernel's descriptor: its label and .kd.", Text, Required},
    {".kind", "Whether the loader runs the kernel by itself, after loading or before unloading.",
     "normal, init or fini", "normal"},
    {".language", "The source language.", "OpenCL C, OpenCL C++, HCC, HIP, OpenMP or Assembler"},
    {".language_version", "The source language's major and minor version.", "two integers"},
    {".args", "The arguments, hidden ones included. The runtime lays them out from this list.",
     "a list of maps"},
    {".kernarg_segment_size", "The size of all arguments, in bytes.", Count, Required},
    {".kernarg_segment_align", "The alignment of the arguments, in bytes.", "a power of 2", Required},
    {".group_segment_fixed_size", "LDS for each workgroup, in bytes. It should equal the descriptor's.",
     "0 to {lds}", Required},
    {".private_segment_fixed_size", "Scratch for each lane, in bytes. It should equal the descriptor's.",
     Count, Required},
    {".uses_dynamic_stack", "The stack has no known bound, because of recursion, an indirect or external "
                            "call, or a dynamic alloca."},
    {".wavefront_size", "The lanes of a wave.", "32 or 64; this target has {wave}", Required},
    {".sgpr_count", "The SGPRs that a wave needs, with VCC, FLAT_SCRATCH and XNACK_MASK.",
     "0 to {sgprs}, and those", Required},
    {".vgpr_count", "The VGPRs that each lane needs; where they share a file with AGPRs, both together.",
     "0 to {vgprs}", Required},
    {".agpr_count", "The AGPRs that each lane needs.", "0 to 256"},
    {".sgpr_spill_count .vgpr_spill_count",
     "How many times the compiler stores such a register to make room.", Count},
    {".max_flat_workgroup_size", "The most work-items that a workgroup may be launched with.", "1 to 1024",
     Required},
    {".reqd_workgroup_size", "The only size of workgroup that the kernel may be launched with.",
     "three integers", "any size"},
    {".workgroup_size_hint", "The likely size of a workgroup.", "three integers"},
    {".cluster_dims", "The size of a cluster, in workgroups.", "three integers"},
    {".max_num_workgroups_x .max_num_workgroups_y .max_num_workgroups_z",
     "The most workgroups in this dimension.", "1 or more", "no limit"},
    {".uniform_work_group_size", "The grid is a whole number of workgroups in each dimension.", "0 or 1",
     "0"},
    {".workgroup_processor_mode",
     "A workgroup may spread over both compute units of a workgroup processor. From GFX10.", "0 or 1"},
    {".vec_type_hint", "The vector type that an OpenCL kernel mostly computes with.", Text},
    {".device_enqueue_symbol", "The handle through which other kernels launch this one.", Text},
};

constexpr Key HsaArgument[]{
    {".name", "The argument's name.", Text},
    {".type_name", "The argument's type in its source.", Text},
    {".size", "The argument's size, in bytes.", Count, Required},
    {".offset", "Where the argument lies, in bytes from the kernarg pointer.", Count, Required},
    {".value_kind", "What the runtime puts there.",
     "by_value, global_buffer, dynamic_shared_pointer, sampler, image, pipe, queue, or one of hidden_*",
     Required},
    {".value_type", "No longer used; the assembler still accepts it.", Text},
    {".pointee_align", "The alignment of the LDS that a dynamic_shared_pointer points at.", "a power of 2"},
    {".address_space", "Where a pointer points.", "private, global, constant, local, generic or region"},
    {".access", "The access that the source declares.", "read_only, write_only or read_write"},
    {".actual_access", "The access that the kernel really makes.", "read_only, write_only or read_write"},
    {".is_const .is_restrict .is_volatile .is_pipe", "The argument has this qualifier in its source."},
};

constexpr Key PalTop[]{
    {"amdpal.version", "The version of the metadata. From 3, named keys replace raw registers.",
     "two integers", Required},
    {"amdpal.pipelines", "The pipeline, as the one entry of a list.", "a list of maps", Required},
};

constexpr Key PalPipeline[]{
    {".name", "The pipeline's name, for tools.", Text},
    {".type", "Which stages the pipeline has.", "VsPs, Gs, Cs, Ngg, Tess, GsTess or NggTess"},
    {".api", "The graphics API that the pipeline was made for.", Text},
    {".api_create_info", "What the API was given to make the pipeline, for tools.", "bytes"},
    {".internal_pipeline_hash", "The compiler's hash of the pipeline.", Hash},
    {".shaders", "For each of the API's shaders, the hardware stages that run it.", Map},
    {".hardware_stages", "One entry point for each hardware stage in use.", Map},
    {".shader_functions", "The functions that are not entry points, by their symbols.", Map},
    {".registers", "Hardware registers by their numbers, with the values that the driver writes.", Map},
    {".compute_registers", "Settings of a compute dispatch.", Map},
    {".graphics_registers", "Settings of the graphics pipeline.", Map},
    {".user_data_limit", "One more than the highest entry of user data that the pipeline reads.", Count},
    {".spill_threshold", "The first entry of user data that is in memory, not in SGPRs.", "0 to 0xffff"},
    {".uses_viewport_array_index", "The pipeline chooses among viewports."},
    {".es_gs_lds_size", "LDS for passing data from the ES to the GS stage, in bytes.", Count},
    {".num_interpolants", "The attributes that the pixel shader interpolates.", Count},
    {".mesh_scratch_memory_size", "Scratch that a mesh shader needs, in bytes.", Count},
};

constexpr Key PalStages[]{
    {".cs", "The compute stage.", Map},
    {".ps", "The pixel stage.", Map},
    {".vs", "The vertex stage, the last before rasterising where there is no primitive shader.", Map},
    {".gs", "The geometry stage. From GFX9 it also runs the ES stage's work.", Map},
    {".hs", "The hull stage. From GFX9 it also runs the LS stage's work.", Map},
    {".es", "The stage that feeds the geometry stage, before GFX9.", Map},
    {".ls", "The stage that feeds the hull stage, before GFX9.", Map},
};

constexpr Key PalCode[]{
    {".backend_stack_size",
     "The stack that the code needs, in bytes for each lane: its own frame and that of its deepest chain of "
     "calls. Drivers size scratch from the largest in the pipeline.",
     Count},
    {".frontend_stack_size", "The stack that the front end manages, in bytes for each lane.", Count},
    {".lds_size", "LDS in use, in bytes.", "0 to {lds}", "0"},
    {".vgpr_count", "The VGPRs in use.", "0 to {vgprs}"},
    {".agpr_count", "The AGPRs in use.", "0 to 256"},
    {".sgpr_count", "The SGPRs in use, with VCC, FLAT_SCRATCH and XNACK_MASK.", "0 to {sgprs}, and those"},
};

constexpr Key PalStage[]{
    {".entry_point", "The stage's fixed name, or in older metadata the symbol of its code.", Text},
    {".entry_point_symbol", "The symbol of the stage's code.", Text},
    {".scratch_memory_size", "Scratch for each lane, in bytes: the backend stack size rounded up to 16.",
     Count, "0"},
    {".scratch_en", "The stage uses scratch."},
    {".vgpr_limit .sgpr_limit", "The most such registers that the compiler was allowed.", Count},
    {".user_sgprs", "The SGPRs that are preloaded with user data.", "0 to 32", "0"},
    {".user_data_reg_map", "For each user SGPR, the entry of user data that it gets.", "a list of integers"},
    {".wavefront_size", "The lanes of a wave.", "32 or 64; this target has {wave}"},
    {".threadgroup_dimensions", "The size of a workgroup.", "three integers"},
    {".dynamic_vgpr_saved_count",
     "The VGPRs that scratch has room for below the frame, for a context switch in dynamic-VGPR mode.", Count,
     "0"},
    {".perf_data_buffer_size", "The buffer for performance data, in bytes.", Count},
    {".checksum_value", "A checksum of the code, for profilers.", "a 32-bit integer"},
    {".float_mode", "The first rounding and denormal modes, two bits each.", "0 to 255"},
    {".fp16_overflow", "A 16-bit float that overflows becomes the largest finite one."},
    {".ieee_mode", "Signalling NaNs are quieted, as IEEE 754 says."},
    {".wgp_mode", "A workgroup may spread over both compute units of a workgroup processor."},
    {".mem_ordered", "Loads and samples report their completion in the order of their issue."},
    {".forward_progress", "Waves are scheduled so that each makes progress."},
    {".debug_mode", "Waves start in single-step mode."},
    {".trap_present", "A trap handler is installed."},
    {".excp_en", "The exceptions that trap, one bit each.", "0 to 511", "0"},
    {".image_op", "The stage has image instructions."},
    {".offchip_lds_en", "Tessellation data is kept in memory, not in LDS."},
    {".shared_vgpr_cnt", "Blocks of 8 VGPRs that the two halves of a wave of 64 share.", "0 to 15", "0"},
    {".uses_uavs", "The stage reads or writes unordered-access views."},
    {".writes_uavs", "The stage writes unordered-access views."},
    {".uses_rovs", "The stage uses rasteriser-ordered views."},
    {".writes_depth", "The stage writes depth."},
    {".uses_append_consume", "The stage uses append or consume buffers."},
    {".uses_prim_id", "The stage reads the primitive's id."},
};

constexpr Key PalFunction[]{
    {".stack_frame_size_in_bytes", "The function's own frame, in bytes for each lane.", Count},
    {".api_shader_hash", "The hash of the shader that the function comes from.", Hash},
    {".shader_subtype", "The kind of shader that the function is, as in ray tracing.", Text},
};

constexpr Key PalShaders[]{
    {".compute .task .vertex .hull .domain .geometry .mesh .pixel", "One of the API's shaders.", Map},
    {".api_shader_hash", "The hash of the shader's source.", Hash, Required},
    {".hardware_mapping", "The hardware stages that run the shader.", "a list of stages", Required},
};

constexpr Key PalCompute[]{
    {".tgid_x_en .tgid_y_en .tgid_z_en", "Preloads the workgroup's id in this dimension."},
    {".tg_size_en", "Preloads the wave's place in its workgroup."},
    {".tidig_comp_cnt", "The work-item ids that are preloaded: 0 for X, 1 for X and Y, 2 for all three.",
     "0 to 2", "0"},
    {".dynamic_vgpr_en", "Waves start with few VGPRs and ask for more with s_alloc_vgpr."},
};

constexpr Key PalGraphics[]{
    {".spi_ps_input_ena", "The inputs that the hardware computes for the pixel shader.", Map},
    {".spi_ps_input_addr", "The inputs that have VGPRs set aside, computed or not.", Map},
    {".ps_extra_lds_size", "LDS that the pixel shader needs besides its attributes.", Count, "0"},
};

constexpr Key PalPixelInputs[]{
    {".persp_sample_ena .persp_center_ena .persp_centroid_ena",
     "Two VGPRs of perspective-correct barycentrics, at this point of the pixel."},
    {".persp_pull_model_ena", "Three VGPRs from which the shader computes barycentrics itself."},
    {".linear_sample_ena .linear_center_ena .linear_centroid_ena",
     "Two VGPRs of screen-space barycentrics, at this point of the pixel."},
    {".line_stipple_tex_ena", "One VGPR with the position in a line's stipple pattern."},
    {".pos_x_float_ena .pos_y_float_ena .pos_z_float_ena .pos_w_float_ena",
     "One VGPR with this coordinate of the pixel."},
    {".front_face_ena", "One VGPR that says which way the primitive faces."},
    {".ancillary_ena", "One VGPR with the sample's number and the render target's layer."},
    {".sample_coverage_ena", "One VGPR with the mask of covered samples."},
    {".pos_fixed_pt_ena", "One VGPR with the pixel's X and Y as 16-bit integers."},
};

struct Place {
  MetadataKind kind;
  /// With blanks between them; empty for the top.
  std::string_view parents;
  std::span<const Key> keys;
};

constexpr std::string_view Stages = ".cs .ps .vs .gs .hs .es .ls";

constexpr Place Places[]{
    {MetadataKind::Hsa, "", HsaTop},
    {MetadataKind::Hsa, "amdhsa.kernels", HsaKernel},
    {MetadataKind::Hsa, ".args", HsaArgument},
    {MetadataKind::Pal, "", PalTop},
    {MetadataKind::Pal, "amdpal.pipelines", PalPipeline},
    {MetadataKind::Pal, ".hardware_stages", PalStages},
    {MetadataKind::Pal, Stages, PalCode},
    {MetadataKind::Pal, Stages, PalStage},
    {MetadataKind::Pal, ".shader_functions", PalCode},
    {MetadataKind::Pal, ".shader_functions", PalFunction},
    {MetadataKind::Pal, ".shaders", std::span(PalShaders).first(1)},
    {MetadataKind::Pal, PalShaders[0].names, std::span(PalShaders).subspan(1)},
    {MetadataKind::Pal, ".compute_registers", PalCompute},
    {MetadataKind::Pal, ".graphics_registers", PalGraphics},
    {MetadataKind::Pal, ".spi_ps_input_ena .spi_ps_input_addr", PalPixelInputs},
};

bool isUnder(const Place& place, std::string_view parent) {
  const std::vector<std::string_view> parents = wordsOf(place.parents);
  return parents.empty() ? parent.empty()
                         : std::find(parents.begin(), parents.end(), parent) != parents.end();
}

SettingFacts factsOf(const Key& key, std::string_view name, const Gpu& gpu) {
  return {name, key.meaning, withLimitsOf(gpu, key.range), std::string(key.byDefault)};
}

} // namespace

std::vector<SettingFacts> metadataKeysUnder(MetadataKind kind, std::string_view parent, const Gpu& gpu) {
  std::vector<SettingFacts> found;
  for (const Place& place : Places)
    if (place.kind == kind && isUnder(place, parent))
      for (const Key& key : place.keys)
        for (const std::string_view name : wordsOf(key.names))
          found.push_back(factsOf(key, name, gpu));
  return found;
}

std::optional<SettingFacts> metadataKey(MetadataKind kind, std::string_view parent, std::string_view key,
                                        const Gpu& gpu) {
  std::optional<SettingFacts> found;
  for (const Place& place : Places)
    for (const Key& candidate : place.keys)
      for (const std::string_view name : wordsOf(candidate.names))
        if (name == key && place.kind == kind && (!found || isUnder(place, parent)))
          found = factsOf(candidate, name, gpu);
  return found;
}

} // namespace wavelens::reference
