#include "fabric/io/guid_list.h"

#include "fabric/io/scanner.h"

namespace osmlash {

std::vector<Guid> parse_guid_list(std::string_view text, std::string_view file_name) {
  std::vector<Guid> guids;
  Lines lines(text, file_name);
  while (std::optional<Scanner> line = lines.next()) {
    if (line->rest().empty() || line->take("#")) continue;
    Scanner word(line->word());
    const auto guid = word.hex();
    const bool is_whole = word.rest().empty() || word.take("#");
    guids.push_back(Guid{lines.expect(is_whole ? guid : std::nullopt, "a GUID")});
  }
  return guids;
}

}  // namespace osmlash
