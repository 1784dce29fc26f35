#include "analysis/arguments.h"

#include "analysis/declaration_index.h"
#include "analysis/entry_state.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {

std::string_view Argument::textOf(std::string_view key) const {
  const Setting* setting = entry->find(key);
  return setting ? std::string_view(setting->text) : std::string_view{};
}

std::string Argument::name() const {
  const std::string_view kind = textOf(".value_kind");
  const std::string_view written = kind.starts_with("hidden_") ? kind : textOf(".name");
  return written.empty() ? concat("argument ", index) : concat('\'', written, '\'');
}

const std::vector<Argument>& argumentsOf(const Function& kernel) {
  return kernel.results.get("arguments", [&] {
    std::vector<Argument> arguments;
    const Setting* list = kernel.declared.metadata ? kernel.declared.metadata->find(".args") : nullptr;
    for (std::size_t i = 0; list && i < list->children.size(); ++i) {
      const Setting* entry = &list->children[i];
      const std::int64_t offset = numberOf(entry, ".offset").value_or(-1);
      const std::int64_t size = numberOf(entry, ".size").value_or(0);
      if (offset >= 0 && offset <= UINT32_MAX && size > 0 && size <= UINT32_MAX)
        arguments.push_back({entry, i, offset, size});
    }
    std::ranges::stable_sort(arguments, {}, &Argument::offset);
    return arguments;
  });
}

const Argument* argumentAt(const Function& kernel, std::int64_t offset) {
  const std::vector<Argument>& all = argumentsOf(kernel);
  const auto after = std::ranges::upper_bound(all, offset, {}, &Argument::offset);
  return after != all.begin() && offset < std::prev(after)->end() ? &*std::prev(after) : nullptr;
}

std::optional<std::int64_t> argumentOffsetOf(const Function& kernel, Value value) {
  const auto reg = static_cast<Reg>(value.id);
  const EntryRegister* input =
      value.is(Value::Kind::Loaded) || value.isEntryOf(reg) ? entryStateOf(kernel).holding(reg) : nullptr;
  if (!input)
    return std::nullopt;
  if (value.is(Value::Kind::Loaded))
    return input->input == Input::KernargPointer && input->registers.first == reg
               ? std::optional<std::int64_t>(value.signedOffset())
               : std::nullopt;
  if (input->input != Input::PreloadedKernarg || !kernel.declared.descriptor)
    return std::nullopt;
  const std::int64_t skipped =
      numberOf(&kernel.declared.descriptor->root, ".amdhsa_user_sgpr_kernarg_preload_offset").value_or(0);
  return (static_cast<std::uint16_t>(skipped) + indexOf(reg) - indexOf(input->registers.first)) * 4;
}

} // namespace wavelens
