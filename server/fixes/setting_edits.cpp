#include "fixes/setting_edits.h"

#include "analysis/register_counts.h"
#include "target/resources.h"
#include "text/strings.h"

#include <algorithm>
#include <charconv>

namespace wavelens {
namespace {

std::string inBase(std::uint64_t value, int base) {
  std::array<char, 64> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, base).ptr};
}

bool isLiteral(std::string_view text) { return isOneOf(text, {"true", "false"}) || parseInteger(text); }

} // namespace

std::string spelledLike(std::string_view model, std::uint64_t value) {
  if (isOneOf(model, {"true", "false"}))
    return value != 0 ? "true" : "false";
  if (model.size() < 2 || model[0] != '0')
    return std::to_string(value);
  const char mark = lowerCase(model)[1];
  if (mark != 'x' && mark != 'b')
    return '0' + inBase(value, 8);
  std::string digits = inBase(value, mark == 'x' ? 16 : 2);
  if (model.find_first_of("ABCDEF", 2) != std::string_view::npos)
    std::ranges::transform(digits, digits.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  const std::size_t width = model[2] == '0' ? model.size() - 2 : 0;
  return concat(model.substr(0, 2), std::string(std::max(width, digits.size()) - digits.size(), '0'), digits);
}

bool SettingEdits::isEditable(Site site) const {
  const Context::Kind kind = program_.contexts[site.context].kind;
  return site.range.size() > 0 && (kind == Context::Kind::File || kind == Context::Kind::Include) &&
         !program_.countsAreRounded;
}

void SettingEdits::append(Edit edit) {
  markUnsafe();
  addEdit(std::move(edit));
}

void SettingEdits::addEdit(Edit edit) {
  const auto same = std::ranges::find(fix_.edits, edit.location, &Edit::location);
  if (same == fix_.edits.end())
    fix_.edits.push_back(std::move(edit));
  else if (edit.location.range.size() == 0)
    same->text += edit.text;
  else if (same->text != edit.text)
    giveUp();
}

void SettingEdits::replaceNumber(Site site, std::uint64_t bits) {
  const std::string_view text = program_.textAt(site);
  if (isEditable(site) && isLiteral(text))
    return addEdit({program_.spelling(site), spelledLike(text, bits)});
  const Symbol* symbol = isEditable(site) ? program_.findSymbol(text) : nullptr;
  if (!symbol || symbol->assignments.size() != 1)
    return giveUp();
  Site definition = symbol->assignments[0].site;
  const std::string_view statement = program_.textAt(definition);
  const std::string_view value = trimmed(statement.substr(statement.find_last_of(",=") + 1));
  definition.range.begin = definition.range.end - value.size();
  if (!isEditable(definition) || !isLiteral(value))
    return giveUp();
  // The code may use the symbol too.
  distrust();
  addEdit({program_.spelling(definition), spelledLike(value, bits)});
}

void SettingEdits::set(const Stated& stated, std::uint64_t value) {
  if (!stated || stated.value == value)
    return;
  fix_.mayBeSafe = fix_.mayBeSafe && value > stated.value;
  if (stated.width == 0)
    return replaceNumber(stated.setting->valueSite, value);
  const std::uint64_t field = (value + stated.unit - 1) / stated.unit - stated.bias;
  const std::uint64_t mask = (std::uint64_t{1} << stated.width) - 1;
  if (field > mask)
    return giveUp();
  const auto old = static_cast<std::uint32_t>(*stated.setting->number);
  replaceNumber(stated.setting->valueSite, (old & ~(mask << stated.shift)) | field << stated.shift);
}

void SettingEdits::insertBefore(const Setting& neighbour, std::string_view text, bool mayBeInline) {
  if (!isEditable(neighbour.keySite))
    return giveUp();
  const Location key = program_.spelling(neighbour.keySite);
  const SourceFile& file = *program_.files[key.file];
  const std::string_view before = file.slice({0, key.range.begin});
  const Location place{key.file, {key.range.begin, key.range.begin}};
  if (mayBeInline && trimmed(before).ends_with('{'))
    return addEdit({place, concat(text, ", ")});
  // The first key of a list item shares its line with the dash.
  std::string indent(before.substr(file.lineRange(file.lineOf(key.range.begin)).begin));
  std::ranges::replace_if(indent, [](char c) { return c != '\t'; }, ' ');
  addEdit({place, concat(text, file.lineEnding(), indent)});
}

void SettingEdits::add(const Declaration& descriptor, std::string_view key, std::uint64_t value) {
  if (descriptor.root.children.empty() || descriptor.kind == Declaration::Kind::Config)
    return giveUp();
  insertBefore(descriptor.root.children.front(),
               concat(key, descriptor.kind == Declaration::Kind::KernelCode ? " = " : " ", value), false);
}

void SettingEdits::add(const Setting& map, std::string_view key, std::string_view value) {
  if (map.children.empty() || map.find(key))
    return giveUp();
  insertBefore(map.children.front(), concat(key, ": ", value), true);
}

void SettingEdits::setOrAdd(const Stated& stated, const Declaration& descriptor, std::string_view key,
                            std::uint64_t value) {
  if (stated)
    set(stated, value);
  else
    add(descriptor, key, value);
}

void SettingEdits::offer(Diagnostic& diagnostic, std::string title) {
  if (!isPossible_ || fix_.edits.empty())
    return;
  fix_.title = std::move(title);
  std::ranges::sort(fix_.edits);
  diagnostic.fixes.push_back(std::move(fix_));
}

void raiseSgprCount(const Function& function, unsigned count, SettingEdits& edits) {
  const Declared& declared = function.declared;
  if (!declared.sgprs.primary || declared.sgprs.primary.value >= count)
    return;
  // Only `.amdhsa_next_free_sgpr` leaves the extra SGPRs out.
  const bool isDescriptor = declared.descriptor && declared.descriptor->kind == Declaration::Kind::Descriptor;
  edits.raise(declared.sgprs.primary, count + (isDescriptor ? 0 : countsOf(function).extraSgprs));
  edits.raise(declared.sgprs.metadata, count + countsOf(function).extraSgprs);
  if (count + extraSgprs(*function.gpu, true, true, true) > addressableSgprs(*function.gpu))
    edits.distrust();
}

} // namespace wavelens
