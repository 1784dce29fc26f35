// The command line. LLVM's spellings are turned into ours first, so that one of its command lines can be
// pasted.
#include "cli/command_line.h"

#include "cli/builds.h"
#include "cli/terminal.h"
#include "diagnostics/codes.h"
#include "support/trace.h"
#include "target/arguments.h"
#include "target/budgets.h"
#include "target/defines.h"
#include "target/gpu.h"
#include "target/launch_options.h"
#include "target/limit_names.h"
#include "target/target_id.h"
#include "text/file_system.h"
#include "text/strings.h"

#include <CLI/CLI.hpp>

#include <unistd.h>

namespace wavelens::cli {
namespace {

constexpr const char* Examples = R"(Examples:
  wavelens check kernel.s                         diagnostics, with the target that the file states
  wavelens check --mcpu=gfx942 -I inc kernels/    every AMDGPU file in a folder
  wavelens check --mcpu=gfx90a librocrand.so      the code for one GPU in a library
  wavelens list --function=gemm kernel.hsaco      the lines that the diagnostics cite
  wavelens check --fix kernel.s                   apply the safe fixes
  wavelens check --format=sarif . > out.sarif     for a code scanning service
  wavelens diff old/ new/                         what has changed, function by function
  wavelens report --tree shader.ll                figures and the call tree
  llc -mcpu=gfx1100 a.ll -o - | wavelens report - read standard input

Exit status: 0 clean, 1 a warning or an error was found, 2 wrong usage or a file that was not checked.)";

constexpr std::size_t HelpColumn = 32;

/// The options as typed, before they are checked.
struct Typed {
  std::vector<std::string> features;
  std::vector<std::string> defsyms;
  std::vector<std::string> defines;
  std::vector<std::string> disabled;
  std::optional<std::string> workgroupSize;
  std::optional<std::string> dynamicLds;
  std::vector<std::string> kernelArguments;
  std::vector<std::string> latencies;
  std::string language;
  std::string format = "text";
  std::string colour = "auto";
  bool fix = false;
  bool unsafeFixes = false;
};

/// Our name for an option that takes a value; empty for any other.
std::string_view ownName(std::string_view name) {
  if (isOneOf(name, {"triple", "mtriple", "target"}))
    return "triple";
  return isOneOf(name, {"mcpu", "mattr", "defsym"}) ? name : "";
}

/// Gives the arguments for CLI11, and puts LLVM's own into `llvmFlags`.
std::vector<std::string> respelt(const std::vector<std::string>& arguments,
                                 std::vector<std::string>& llvmFlags) {
  std::vector<std::string> result;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    if (argument == "--") {
      result.insert(result.end(), next - 1, arguments.end());
      break;
    }
    const std::size_t dashes = std::min(argument.find_first_not_of('-'), argument.size());
    const std::size_t equals = std::min(argument.find('='), argument.size());
    const std::string name = dashes > 0 ? argument.substr(dashes, equals - dashes) : "";
    const bool hasValue = equals < argument.size() || next != arguments.end();
    const auto value = [&] { return equals < argument.size() ? argument.substr(equals + 1) : *next++; };
    if (!ownName(name).empty() && hasValue) {
      if (const std::string text = value(); !text.empty())
        result.push_back(concat("--", ownName(name), '=', text));
    } else if (isOneOf(name, {"o", "filetype", "march", "arch"}) && hasValue) {
      value();
    } else if (const std::optional<std::string> flag = allowedLlvmFlag(argument)) {
      setLlvmFlag(llvmFlags, *flag);
    } else if (next != arguments.end() && allowedLlvmFlag(concat(argument, '=', *next))) {
      setLlvmFlag(llvmFlags, *allowedLlvmFlag(concat(argument, '=', *next++)));
    } else if (!isOneOf(name, {"verify-machineinstrs", "show-encoding"})) {
      result.push_back(argument);
    }
  }
  return result;
}

void require(const std::string& problem);

void addOptions(CLI::App& app, Invocation& invocation, Typed& typed) {
  const auto repeatable = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->allow_extra_args(false);
  };
  Options& options = invocation.options;
  app.option_defaults()->take_last();
  app.add_option("paths", invocation.paths, "Files, folders, or - for standard input")
      ->required()
      ->take_all()
      ->type_name("PATH");
  app.add_option("--triple", options.triple, "Such as amdgcn-amd-amdhsa")->type_name("TRIPLE");
  app.add_option("--mcpu", options.cpu, "Such as gfx942 or gfx90a:xnack-; in a fat binary, the code to read")
      ->type_name("GPU");
  repeatable("--mattr", typed.features, "Such as +wavefrontsize64,-xnack")->take_all()->type_name("FEATURES");
  repeatable("-I", options.includeDirs, "Look for included files here")->take_all()->type_name("DIR");
  repeatable("-D", typed.defines, "Define a macro of the C preprocessor")
      ->take_all()
      ->type_name("NAME[=VALUE]");
  repeatable("--defsym", typed.defsyms, "Define a symbol")->take_all()->type_name("NAME=VALUE");
  repeatable("--disable", typed.disabled, "Turn checks off, with commas between them")
      ->take_all()
      ->type_name("CODE");
  app.add_option("--language", typed.language, "Else by the extension, else asm")
      ->check(CLI::IsMember({"asm", "mir", "ir"}).description(""))
      ->type_name("asm|mir|ir");
  repeatable("--function", options.functionPatterns,
             "Only these functions, mangled or not; * and ? match any text")
      ->take_all()
      ->type_name("PATTERN");
  app.add_option("-j,--jobs", invocation.jobs, "Files to work on at once; default: all cores")
      ->type_name("N");
  app.add_option("--workgroup-size", typed.workgroupSize, "Else as the file states it, else a guess")
      ->type_name("X[,Y[,Z]]")
      ->group("The launch");
  app.add_option("--dynamic-lds", typed.dynamicLds, "The bytes of LDS that the launch adds")
      ->type_name("N")
      ->group("The launch");
  repeatable("--latency", typed.latencies,
             "What the estimate of cycles assumes: memory, lds, scalar or barrier")
      ->take_all()
      ->type_name("NAME=CYCLES");
  repeatable("--arg", typed.kernelArguments, "A kernel argument, by name or offset")
      ->take_all()
      ->type_name("NAME=VALUE")
      ->group("The launch");
  for (const LimitName& limit : LimitNames) {
    std::uint64_t& value = invocation.limits.*limit.value;
    app.add_option(std::string(limit.option), value, concat(limit.description, "; default: ", value))
        ->check(CLI::Range(std::uint64_t{1}, limit.most).description(""))
        ->type_name("N")
        ->group("Limits");
  }
  app.footer(
      concat("LLVM's spellings work too: -mtriple=, -mcpu=, -mattr=, -O2, -global-isel, -start-before=.\n\n",
             Examples));
}

void addFindingOptions(CLI::App& app, Invocation& invocation, Typed& typed) {
  app.add_option("--format", typed.format, "Default: text")
      ->check(CLI::IsMember({"text", "json", "sarif"}).description(""))
      ->type_name("text|json|sarif");
  app.add_option("--color", typed.colour, "Default: auto")
      ->check(CLI::IsMember({"auto", "always", "never"}).description(""))
      ->type_name("auto|always|never");
  app.add_flag_callback("--no-fold", [&] { invocation.folds = false; }, "Print every repeat of a finding");
  app.add_flag("--all-run-lines", invocation.allRunLines,
               "Check a test once for each target of its RUN lines");
  app.add_flag("--advice", invocation.options.givesAdvice, "Give hints on speed too");
  for (const BudgetName& name : BudgetNames)
    app.add_option_function<std::string>(
           concat("--", name.option),
           [&](const std::string& bound) { require(addBudget(invocation.options, name, bound)); },
           std::string(name.description))
        ->type_name("N")
        ->group("Budgets");
}

void addBaselineOptions(CLI::App& check, Invocation& invocation) {
  CLI::Option* read =
      check.add_option("--baseline", invocation.baseline, "Leave out the findings that this file accepts");
  const auto write = [&](const std::string& path) {
    std::tie(invocation.baseline, invocation.writesBaseline) = std::pair(path, true);
  };
  check.add_option_function<std::string>("--write-baseline", write, "Accept today's findings into this file")
      ->type_name("FILE")
      ->excludes(read->type_name("FILE"));
}

void addDiffOptions(CLI::App& diff, Invocation& invocation, Typed& typed) {
  diff.get_option("paths")->description("The old and the new build: each a file, a folder or a JSON report");
  diff.add_option("--format", typed.format, "Default: text")
      ->check(CLI::IsMember({"text", "markdown"}).description(""))
      ->type_name("text|markdown");
  std::vector<std::string> figures{"any"};
  for (const ComparedFigure& figure : ComparedFigures)
    figures.emplace_back(figure.name);
  diff.add_option("--fail-on", invocation.failOn,
                  concat("Exit with 1 if these are worse: ", join(figures, ", ")))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->take_all()
      ->check(CLI::IsMember(figures).description(""))
      ->type_name("FIGURE,...");
  diff.add_option("--tolerance", invocation.tolerance, "How much worse a figure may be; default: 0")
      ->type_name("PERCENT");
}

void require(const std::string& problem) {
  if (!problem.empty())
    throw CLI::ValidationError(problem);
}

void checkTarget(const Options& options) {
  const TargetId triple = parseTriple(options.triple);
  if (!options.triple.empty() && triple.triple.empty())
    require(concat("--triple: '", options.triple, "' is not an AMDGPU triple, such as amdgcn-amd-amdhsa"));
  for (const std::string& cpu : {parseCpu(options.cpu).cpu, triple.cpu, triple.familyCpu})
    if (!cpu.empty() && !Gpu::isKnown(cpu) && successorOf(cpu).empty())
      require(explainUnknownGpu(cpu));
}

/// As llc does, it goes on without a feature of another LLVM.
std::string knownFeatures(const std::string& list) {
  std::vector<std::string> known;
  for (const std::string& feature : splitFeatures(list)) {
    if (Gpu::isKnownFeature(feature.substr(1)) || Gpu::isKnownFeature(lowerCase(feature.substr(1))))
      known.push_back(feature);
    else
      std::cerr << "wavelens: warning: LLVM 22 has no feature " << harmless(feature)
                << ", so it is ignored\n";
  }
  return join(known, ",");
}

LaunchOptions launchOf(const Typed& typed) {
  LaunchOptions launch;
  if (typed.workgroupSize)
    require(setWorkgroupSize(launch, *typed.workgroupSize));
  if (typed.dynamicLds)
    require(setDynamicLds(launch, *typed.dynamicLds));
  for (const std::string& definition : typed.latencies)
    require(addLatency(launch, definition));
  for (const std::string& definition : typed.kernelArguments)
    require(addKernelArgument(launch, definition));
  return launch;
}

void finish(const Typed& typed, Invocation& invocation) {
  Options& options = invocation.options;
  options.features = knownFeatures(join(typed.features, ","));
  checkTarget(options);
  for (std::string& dir : options.includeDirs)
    dir = normalPath(dir);
  for (const std::string& definition : typed.defines)
    require(addDefine(options, definition));
  for (const std::string& definition : typed.defsyms)
    require(addDefsym(options, definition));
  require(disableChecks(options, join(typed.disabled, ",")));
  options.launches.all = launchOf(typed);
  for (const auto& [language, name] : LanguageNames)
    if (name == typed.language)
      options.language = language;
  invocation.format = typed.format == "text"    ? Format::Text
                      : typed.format == "json"  ? Format::Json
                      : typed.format == "sarif" ? Format::Sarif
                                                : Format::Markdown;
  invocation.colour = typed.colour == "always" || (typed.colour == "auto" && wantsColour(STDOUT_FILENO));
  invocation.fixing = typed.unsafeFixes ? Fixing::All : typed.fix ? Fixing::Safe : Fixing::None;
  if (invocation.fixing != Fixing::None &&
      std::count(invocation.paths.begin(), invocation.paths.end(), "-") > 0)
    require("--fix rewrites files, so it cannot take standard input");
}

} // namespace

std::variant<Invocation, ExitStatus> parseCommandLine(const std::vector<std::string>& arguments) {
  Invocation invocation;
  Typed typed;
  CLI::App app("A linter and language server for AMDGPU assembly, MIR, LLVM IR and code objects.",
               "wavelens");
  app.get_formatter()->column_width(HelpColumn);
  app.set_version_flag("--version", "wavelens " WAVELENS_VERSION);
  CLI::App* check = app.add_subcommand("check", "Print diagnostics");
  CLI::App* report =
      app.add_subcommand("report", "Print each function's stack, scratch, registers and occupancy");
  CLI::App* list = app.add_subcommand("list", "Print the listing whose lines the diagnostics cite");
  CLI::App* diff = app.add_subcommand("diff", "Compare the figures of two builds");
  CLI::App* lsp = app.add_subcommand("lsp", "Run the language server on standard input and output");
  app.require_subcommand(0, 1)->footer(Examples);
  check->add_flag("--fix", typed.fix, "Apply the safe fixes, then print what is left");
  check->add_flag("--unsafe-fixes", typed.unsafeFixes,
                  "Apply all fixes, also those that may change what the code computes");
  report->add_flag("--tree", invocation.tree, "Print the call tree too");
  report->add_flag("--loops", invocation.loops, "Print each loop's estimated cycles and stalls too");
  report->add_flag("--full-names", invocation.fullNames,
                   "Print each C++ function's signature and symbol too");
  list->add_flag("--objects", invocation.namesOnly, "Print only the name of each code object");
  lsp->add_flag("--stdio")->description("Accepted, since editors pass it");
  lsp->add_option("--clientProcessId")->description("Accepted, since editors pass it");
  for (CLI::App* command : {check, report, list, lsp})
    command
        ->add_option_function<std::string>("--trace", trace::start,
                                           "Write where the time went, as a Chrome trace")
        ->type_name("FILE");
  for (CLI::App* command : {check, report, list, diff})
    addOptions(*command, invocation, typed);
  for (CLI::App* command : {check, report})
    addFindingOptions(*command, invocation, typed);
  addBaselineOptions(*check, invocation);
  addDiffOptions(*diff, invocation, typed);
  report->add_flag("--graph", invocation.graph, "Print each function's flow graph instead, in Graphviz's DOT")
      ->excludes("--format");
  try {
    const std::vector<std::string> words = respelt(arguments, invocation.options.llvmFlags);
    std::vector<std::string> reversed(words.rbegin(), words.rend());
    app.parse(reversed);
    if (app.get_subcommands().empty())
      require("name a command: check, report, list, diff or lsp");
    if (*diff && invocation.paths.size() != 2)
      require("diff takes two paths: the old build and the new one");
    finish(typed, invocation);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0)
      return static_cast<ExitStatus>(app.exit(error));
    std::cerr << "wavelens: " << harmless(error.what()) << "\nRun with --help for the options.\n";
    return ExitStatus::Trouble;
  }
  invocation.command = *lsp      ? Command::Lsp
                       : *report ? Command::Report
                       : *diff   ? Command::Diff
                       : *list   ? Command::List
                                 : Command::Check;
  if (*list)
    for (const DiagnosticCode& code : DiagnosticCodes)
      if (code.name != "limit")
        invocation.options.disabledChecks.emplace(code.name);
  return invocation;
}

} // namespace wavelens::cli
