// A report as one HTML file that loads nothing. It reads without its script too.
#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "cli/page_assets.h"
#include "cli/report/document.h"
#include "cli/report/figures.h"
#include "cli/report/json.h"

namespace osmlash {
namespace {

constexpr std::string_view skeleton = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>osmlash {command}: {source}</title>
<style>{style}</style>
</head>
<body>
<header class="{tone}"><h1>{subject}{verdict}</h1>{summary}</header>
<div class="overview">{lead}</div>
<div class="jobs">{jobs}</div>
{drawings}<div class="overview">{overview}</div>
{plots}{details}<footer>osmlash {command}, version {version}</footer>
<script>{script}</script>
</body>
</html>
)";

const char* class_of(Tone tone) {
  constexpr std::array<const char*, 4> classes{"", "good", "warning", "bad"};
  return classes[static_cast<std::size_t>(tone)];
}

std::string html_of(const std::vector<std::string>& paragraphs) {
  std::string out;
  for (const std::string& text : paragraphs) out += fmt::format("<p>{}</p>", html_text(text));
  return out;
}

// A cable is given as its switch's number and its port.
std::string button_for(const Report& report, const Section& section, std::size_t row) {
  const Pick& pick = section.picks[row - 1];
  if (pick.cables.empty()) return "";
  std::vector<std::string> cables;
  cables.reserve(pick.cables.size());
  for (const PortRef cable : pick.cables) {
    cables.push_back(
        fmt::format("{} {}", raw(pick.routing->graph.switch_of[cable.node]), raw(cable.port)));
  }
  return fmt::format(R"(<button class="control" aria-label="Show {}" data-mark="{}" )"
                     R"(data-side="{}" data-caption="{}" data-cables="{}">Show</button>)",
                     html_text(section.rows[row].front().text),
                     section.mark ? mark_key(report, *section.mark) : "",
                     report.side_of(pick.routing), html_text(pick.caption), fmt::join(cables, ","));
}

std::string table_of(const Report& report, const Section& section) {
  std::string out;
  for (std::size_t r = section.has_heading() ? 0 : 1; r < section.rows.size(); ++r) {
    out += "<tr>";
    if (!section.picks.empty()) {
      out += fmt::format(R"(<td class="control">{}</td>)",
                         r == 0 ? "" : button_for(report, section, r));
    }
    for (std::size_t i = 0; i < section.rows[r].size(); ++i) {
      const Cell& cell = section.rows[r][i];
      out += fmt::format(R"(<{0} class="{1} {2}">{3}</{0}>)", r == 0 ? "th" : "td",
                         section.alignment[i], class_of(cell.tone), html_text(cell.text));
    }
    out += "</tr>\n";
  }
  return out.empty() ? out : R"(<div class="scroll"><table>)" + out + "</table></div>";
}

std::string html_of(const Report& report, const std::vector<Section>& sections) {
  std::string out;
  for (const Section& section : sections) {
    out += fmt::format("<section><h2>{}</h2>{}{}</section>\n", html_text(section.title),
                       html_of(section.paragraphs), table_of(report, section));
  }
  return out;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += fmt::format("&#{};", int{c});
    }
  }
  return out;
}

std::string as_page(const Report& report) {
  const Document document = compose(report);
  const std::string subject =
      document.subject.empty() ? "" : fmt::format("<span>{}: </span>", document.subject);
  return valid_utf8(fmt::format(
      skeleton, fmt::arg("subject", subject), fmt::arg("command", report.command),
      fmt::arg("source", html_text(report.source)), fmt::arg("style", page_style),
      fmt::arg("tone", class_of(document.verdict.tone)),
      fmt::arg("verdict", html_text(document.verdict.text)),
      fmt::arg("summary", html_of(document.summary)),
      fmt::arg("lead", html_of(report, document.lead)),
      fmt::arg("jobs", html_of(report, document.jobs)),
      fmt::arg("overview", html_of(report, document.overview)),
      fmt::arg("drawings", draw_fabrics(report, document)), fmt::arg("plots", draw_plots(report)),
      fmt::arg("details", html_of(report, document.details)), fmt::arg("version", OSMLASH_VERSION),
      fmt::arg("script", page_script)));
}

}  // namespace osmlash
