// A folder of dumps, as each of the tools that write one fills it.
#pragma once

#include <initializer_list>

#include "fabric/io/dump_formats.h"

namespace osmlash::dump {

inline constexpr std::string_view how_to_dump =
    "opensm writes its dumps into dump_files_dir when it runs with -D 0x43";

// Has one file open at a time.
class OpenFolder {
 public:
  // `path` is for messages only.
  OpenFolder(const Source& source, const std::filesystem::path& path);

  // The first of these that is there.
  bool open(std::initializer_list<std::string_view> names);
  bool open(std::string_view name) { return open({name}); }
  Lines lines() { return Lines(file()); }
  TextStream& file();
  const std::string& name() const { return name_; }

 private:
  const Source& source_;
  std::string name_;
  std::optional<TextStream> file_;
};

// Each gives nothing if the folder has no cabling from that tool.
std::optional<RoutingDumps> read_opensm_folder(OpenFolder& folder);
std::optional<RoutingDumps> read_ibdiagnet_folder(OpenFolder& folder);
std::optional<Fabric> read_opensm_cabling(OpenFolder& folder);
std::optional<Fabric> read_ibdiagnet_cabling(OpenFolder& folder);

// Where nothing tells how many VLs the links operate, no VL may count as one too many.
void admit_every_vl(RoutingDumps& dumps);

}  // namespace osmlash::dump
